//! Messages give the fault and its cause, and fixes mend it.

use cllint_base::severity::Severity;

use crate::testing::{findings, fixed};

#[track_caller]
fn mends(faulty: &str, mended: &str) {
    let program = |body: &str| {
        format!(
            "struct s {{ int count; }};\nvoid f(float x, short n, float4 v, int4 i, \
             global struct s *p, global int *g, float rate) {{ {body} }}"
        )
    };
    assert_eq!(fixed(&program(faulty)), program(mended));
    assert!(findings(&program(mended)).iter().all(|it| it.severity < Severity::Error), "{mended}");
}

#[test]
fn type_faults_get_their_fix() {
    mends("x = max(x, -0.5);", "x = max(x, -0.5f);");
    mends("x = clamp(x, 0.0, 1.0);", "x = clamp(x, 0.0f, 1.0f);");
    mends("x = abs(x);", "x = fabs(x);");
    mends("x = sqrt(n + 1);", "x = sqrt((float)(n + 1));");
    mends("n = min(n, 100);", "n = min(n, (short)100);");
    mends("v = v * 0.5;", "v = v * 0.5f;");
    mends("v = (float4)i;", "v = convert_float4(i);");
    mends("v = (float4)(i + i);", "v = convert_float4(i + i);");
    mends("v = v + i;", "v = v + convert_float4(i);");
    mends("if (v > x) return;", "if (any(v > x)) return;");
    mends("n = x ? 1 : 2;", "n = x != 0 ? 1 : 2;");
    mends("p.count = 1;", "p->count = 1;");
    mends("p->cuont = 1;", "p->count = 1;");
    mends("*(char *)g = 1;", "*(global char *)g = 1;");
    mends("const int *q = g; n = *q;", "global const int *q = g; n = *q;");
    mends("x = 1f;", "x = 1.0f;");
    mends("v = float4(x, x, float(n), 1);", "v = (float4)(x, x, (float)(n), 1);");
    mends("x = select(1.0, 0.0, n > 1);", "x = select(1.0, 0.0, (long)(n > 1));");
}

#[test]
fn slips_and_habits_get_their_fix() {
    mends("x = rates;", "x = rate;");
    mends("n = get_globl_id(0);", "n = get_global_id(0);");
    mends("x = sqrtf(x);", "x = sqrt(x);");
    mends("n = threadIdx.y;", "n = get_local_id(1);");
    mends("v = make_float4(x, x, x, x);", "v = (float4)(x, x, x, x);");
    mends("atomicAdd(g, 1);", "atomic_add(g, 1);");
    mends("__syncthreads();", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
}

#[test]
fn a_call_that_fits_nothing_names_the_argument_and_one_signature() {
    let found = findings("float f(float4 a, float2 b) { return dot(a, b); }");
    assert_eq!(found[0].message, "`dot` cannot take `b`, a `float2`, as argument 2");
    assert!(
        matches!(&found[0].notes[..], [note] if note.contains("dot(gentype p0, gentype p1)")),
        "{found:?}"
    );
}

#[test]
fn an_article_follows_the_sound_of_its_type() {
    let found = findings("void f(int4 a, uint2 b) { a = b; }");
    assert_eq!(found[0].message, "cannot assign a `uint2` to `a`, which is an `int4`");
}

#[test]
fn an_image_that_is_read_too_gets_advice_and_no_fix() {
    let found =
        findings("void f(image2d_t a) { write_imagef(a, (int2)(0), read_imagef(a, (int2)(0))); }");
    assert!(found[0].fix.is_none() && found[0].help.as_ref().unwrap().contains("two images"));
}

#[test]
fn a_macro_at_fault_is_named() {
    for (source, message) in [
        (
            "#define N 4;\nconstant int a[N] = {0};",
            "macro `N` ends with a `;`, which cannot stand here",
        ),
        ("constant float M_PI = 3.14f;", "`M_PI` is a macro, so it cannot be declared"),
    ] {
        assert_eq!(findings(source)[0].message, message);
    }
}
