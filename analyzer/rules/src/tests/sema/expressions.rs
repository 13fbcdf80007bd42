use crate::testing::check_errors;

#[test]
fn operators_yield_the_types_of_the_specification() {
    check_errors(
        r"
void f(float4 v, char4 c, short s, uint u, global int *p, double2 d) {
    v < 0.5f;
//  ^^^^^^^^ type: int4
    d == d;
//  ^^^^^^ type: long2
    c << u;
//  ^^^^^^ type: char4
    s + s;
//  ^^^^^ type: int
    s * u;
//  ^^^^^ type: uint
    p - p;
//  ^^^^^ type: ptrdiff_t
    c ? c : (char)1;
//  ^^^^^^^^^^^^^^^ type: char4
    v.zyx.hi;
//  ^^^^^^^^ type: float2
    &p[1];
//  ^^^^^ type: global int *
}",
    );
}

#[test]
fn vectors_never_convert_and_scalars_may_not_outrank_them() {
    check_errors(
        r"
void f(float4 v, int4 i, char4 c, long n) {
    v = v * n + 1;
    v = i;
//    ^ error: type-mismatch
    v + i;
//    ^ error: type-mismatch
    i + 1u;
//    ^ error: type-mismatch
    c + 1;
//    ^ error: type-mismatch
    c + (char)1;
    (float4)i;
//  ^^^^^^^^^ error: type-mismatch
    (float4)n;
    v++;
//  ^^^ error: type-mismatch
    i++;
    1 << i;
//    ^^ error: type-mismatch
}",
    );
}

#[test]
fn conditions_are_scalars_and_masks_match_their_values() {
    check_errors(
        r"
void f(float x, int4 i, long4 l, float4 v, global int *p) {
    if (x) {}
    while (p) break;
    if (i) {}
//      ^ error: type-mismatch
    x ? 1 : 2;
//  ^ error: type-mismatch
    i ? v : 0.0f;
    l ? v : v;
//    ^ error: type-mismatch
    0 < x < 1;
//        ^ error: type-mismatch
    (0 < x) < 1;
}",
    );
}

#[test]
fn only_modifiable_objects_are_assigned() {
    check_errors(
        r"
struct frozen { const int n; };
void f(const int n, constant int *c, struct frozen a, float4 v, int *const p) {
    int row[2];
    n++;
//  ^ error: type-mismatch
    c[0] = 1;
//  ^^^^ error: address-space
    a = a;
//  ^ error: type-mismatch
    row = 0;
//  ^^^ error: type-mismatch
    n + 1 = 2;
//  ^^^^^ error: type-mismatch
    v.xx = 1;
//  ^^^^ error: swizzle
    v.yx = v.xx;
    *p = 1;
    c++;
}",
    );
}

#[test]
fn pointers_keep_their_type_and_address_space() {
    check_errors(
        r"
void f(global int *g, local int *l, global const int *k) {
    global void *any = g;
    global float *wrong = g;
//                ^^^^^ error: type-mismatch
    global uint *sign = g;
//               ^^^^ warning: type-mismatch
    g = k;
//    ^ warning: type-mismatch
    g = l;
//    ^ error: address-space
    g == l;
//    ^^ error: address-space
    (int *)g;
//  ^^^^^^^^ error: address-space
    g = NULL;
    g = 1;
//    ^ error: type-mismatch
}",
    );
}

#[test]
fn generic_pointers_hold_all_but_constant_ones() {
    check_errors(
        r"
// options: -cl-std=CL2.0
void f(global int *g, constant int *c, int *p) {
    p = g;
    g = (global int *)p;
    g = to_global(p);
    g = p;
//    ^ error: address-space
    p = c;
//    ^ error: address-space
}",
    );
}

#[test]
fn components_are_counted_and_named_correctly() {
    check_errors(
        r"
void f(float2 p, int2 i, float8 w) {
    (float4)(p, 1, 2);
    (float4)(1);
    (float4)(p, 1);
//  ^^^^^^^^^^^^^^ error: vector-literal
    (float4)(i, p);
//           ^ error: vector-literal
    float4 zero = {0};
//                ^^^ error: vector-literal
    w.s7 + w.odd.w;
    p.z;
//    ^ error: swizzle
    w.xs1;
//    ^^^ error: swizzle
    w.xyzwx;
//    ^^^^^ error: swizzle
    p.rg;
//    ^^ warning: swizzle
    &p.x;
//  ^^^^ error: swizzle
}",
    );
}

#[test]
fn constants_fold_with_the_widths_of_opencl() {
    check_errors(
        r#"
struct padded { char c; float3 v; };
struct __attribute__((packed)) tight { char c; int n; };
typedef int __attribute__((aligned(16))) wide;
struct spaced { char c; wide n; };
#pragma pack(push, 2)
struct paired { char c; int n; };
#pragma pack(pop)
struct loose { char c; int n; };
_Static_assert(sizeof(struct paired) == 6 && sizeof(struct loose) == 8, "pragma pack");
enum { A = 1 << 33, B };
_Static_assert(sizeof(struct padded) == 32 && sizeof(struct tight) == 5, "layout");
_Static_assert(sizeof(struct spaced) == 32 && vec_step(float3) == 4, "alignment");
_Static_assert(B == 3 && -1 > 0u && -1 < 0L && (uchar)257 == 1 && sizeof "ab" == 3, "values");
_Static_assert(sizeof(1.0) == 4, "a literal is a double");
// expect: error: type-mismatch
"#,
    );
}

#[test]
fn half_is_a_storage_format_until_its_pragma() {
    check_errors(
        r"
float f(global half *p) { return vload_half(0, p + 1) + sizeof *p; }
float g(global half *p) { return p[0]; }
//                               ^^^^ error: extension-gated
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
half h(global half *p) { return p[0] + 1.0h; }",
    );
}

#[test]
fn jumps_need_somewhere_to_go() {
    check_errors(
        r"
int f(int n) {
    switch (n) { case 1: break; case 2 ... 4: default: goto end; case 3: ; }
//                                                                    ^ error: redefinition
    continue;
//  ^^^^^^^^ error: syntax
    case 5: goto nowhere;
//  ^^^^ error: syntax
//               ^^^^^^^ error: undeclared
end: return;
//   ^^^^^^ error: type-mismatch
}",
    );
}
