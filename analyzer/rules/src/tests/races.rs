//! The three answers on races, the benefit of the doubt, and the fix.

use cllint_base::severity::Severity;

use crate::coverage::Races;
use crate::session::Session;
use crate::testing::{NoFiles, check, findings, fixed, program};

const SYNC: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

fn kernel(launch: &str, body: &str) -> String {
    format!(
        "// options: -cl-std=CL2.0\n// external: SIZE\n#define SYNC {SYNC}\n{}{launch}
        kernel void k(global int *a, global const int *in, local int *s, int n, int w) {{
            int l = get_local_id(0), i = get_global_id(0), x = 0;
            {body}
        }}",
        if launch.is_empty() { "" } else { "// cllint: launch " }
    )
}

#[track_caller]
fn assert_races(expected: Races, launch: &str, bodies: &[&str]) {
    let wrong = bodies.iter().filter_map(|body| {
        let report = Session::default().check(&program(&kernel(launch, body)), &NoFiles);
        assert!(report.findings.iter().all(|it| it.severity < Severity::Error), "{body}");
        let kernel = &report.kernels[0];
        (kernel.races() != expected)
            .then(|| format!("{body}\n  {} {:?}", kernel.races(), kernel.race_reason()))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn proves_the_usual_kernels_free_for_any_size() {
    assert_races(
        Races::Free,
        "",
        &[
            "a[i] += in[i + 1];",
            "int y = get_global_id(1); if (i < w) a[y * w + i] = y;",
            "for (int k = i; k < n; k += get_global_size(0)) a[k]++;",
            "for (int k = 0; k < w; k++) a[i * w + k] = i;",
            "s[l] = in[i]; SYNC for (int d = get_local_size(0) / 2; d > 0; d /= 2) { if (l < d) s[l] += s[l + d]; SYNC } if (l == 0) a[get_group_id(0)] = s[0];",
            "s[l] = in[i]; for (int d = 1; d < n; d *= 2) { SYNC x = l >= d ? s[l - d] : 0; SYNC s[l] += x; }",
            "if (get_group_id(0) * get_local_size(0) >= n) return; SYNC",
            "atomic_inc(&a[in[i]]);",
            "if (in[i] > n) *a = 1;",
            "a[i / 2] = in[i / 2];",
            "vstore4((int4)(i), i, a);",
            "event_t e = async_work_group_copy(s, in, n, 0); wait_group_events(1, &e); a[i] = s[l ^ 1];",
        ],
    );
}

#[test]
fn what_some_launch_or_data_makes_a_race_is_not_free() {
    assert_races(
        Races::Unknown,
        "",
        &[
            "a[get_global_id(1) * w + i] = i;",
            "a[in[i]] = i;",
            "a[in[i]] += i;",
            "s[l] = l; SYNC if ((l & (w - 1)) < w / 2) s[l] += s[l + w / 2];",
            "a[get_global_id(1) * get_global_size(1) + i] = i;",
            "for (int j = 0; j < 4; j++) a[(get_group_id(1) * get_local_size(0) + 4 * get_local_id(1) + j) * w + i] = l + j;",
            "a[l] += 1;",
            "a[i] = a[i + n];",
            "a[i % n] = i;",
            "a[(uchar)in[i]] = i;",
            "if (in[i] == n) *a = i;",
            "global int *p = (global int *)(size_t)n; p[0] = i;",
            "s[l] = l; barrier(n); a[i] = s[0];",
            "s[l] = l; x = work_group_reduce_add(l); a[i] = s[0] + x;",
            "a[i] = SIZE;",
        ],
    );
}

#[test]
fn finds_races_through_every_way_to_touch_memory() {
    assert_races(
        Races::Found,
        "",
        &[
            "a[i] = a[i + 8];",
            "a[i] = a[i + 5000];",
            "a[(uchar)i] = i;",
            "a[in[i]]++;",
            "global int *p = n ? a : (global int *)in; p[i] = 1; a[i + 1] = 2;",
            "a[in[i] & 63] += i;",
            "global int *p = in[i] > 0 ? a : a + 1; p[i] = i;",
            "vstore4((int4)(i), 0, a + 2 * i);",
            "atomic_inc(a); x = *a; s[l] = x;",
            "s[l] = l; if (n > 3) SYNC a[i] = s[l ^ 1];",
            "for (int k = 0; k < n; k++) { s[l] = k + l; SYNC x += s[l ^ 1]; } a[i] = x;",
            "s[l] = l; for (int d = SIZE / 2; d > 0; d /= 2) if (l < d) s[l] += s[l + d];",
            "event_t e = async_work_group_copy(s, in, n, 0); a[i] = s[l]; wait_group_events(1, &e);",
            "s[l] = l; SYNC event_t e = async_work_group_copy(a + 4 * get_group_id(0), s, 8, 0); wait_group_events(1, &e);",
        ],
    );
    check(
        "kernel void paints(write_only image2d_t out) {
        write_imagei(out, (int2)(get_global_id(0), 0), (int4)(get_global_id(1)));
        // expect: warning: global-race
    }",
    );
}

#[test]
fn a_launch_settles_what_the_source_leaves_open() {
    let rows = ["a[get_global_id(1) * w + i] = i;"];
    assert_races(Races::Free, "global = [100, 50], arguments = { w = 100 }", &rows);
    assert_races(Races::Found, "global = [128, 50], arguments = { w = 100 }", &rows);
    assert_races(Races::Free, "global = [64], local = [64]", &["a[l] = i;"]);
    assert_races(Races::Found, "global = [128], local = [64]", &["a[l] = i;"]);
    assert_races(Races::Found, "global = [64, 2]", &["a[i] += 1;"]);
    let exchange = |distance| {
        format!("s[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[i] = s[l ^ {distance}];")
    };
    assert_races(Races::Free, "local = [64], sub-group = 16", &[&exchange(8)]);
    assert_races(Races::Found, "local = [64], sub-group = 16", &[&exchange(16)]);
    assert_races(Races::Free, "local = [32], lock-step = 32", &["s[l] = l; a[i] = s[l ^ 1];"]);
    assert_races(Races::Found, "local = [32], lock-step = 32", &["s[l / 2] = l;"]);
}

#[test]
fn a_fault_of_some_launches_is_an_info_whose_fix_states_the_rest() {
    let source = kernel(
        "",
        "if (get_global_id(1) >= n) return; s[l] = l; SYNC a[get_global_id(1) * w + i] = s[0];",
    );
    let found = findings(&source);
    let info = found.iter().find(|it| it.rule.name == "barrier-divergence").unwrap();
    assert!(
        info.severity == Severity::Info
            && info.message.ends_with("safe only if groups have one row")
    );
    let stated = fixed(&source.replace(", x = 0", "").replace("global const int *in, ", ""));
    assert!(
        stated.contains("// cllint: launch local = [\"any\", 1]\n        kernel void k"),
        "{stated}"
    );
    assert!(findings(&stated).is_empty(), "{:?}", findings(&stated));
}

#[test]
fn one_cause_gives_one_finding_and_a_second_is_still_found() {
    check(
        r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void two_tiles(global int *a, local int *s, local int *t, global int *total) {
    int l = get_local_id(0), i = get_global_id(0);
    s[l] = a[i];
    t[l] = -a[i];
    a[i] = s[l ^ 1];
    // expect: warning: local-race
    a[i] += t[l ^ 1];
    SYNC;
    t[0] = l;
    // expect: warning: local-race
    *total += l;
    // expect: warning: global-race
}",
    );
}

#[test]
fn blames_the_test_that_really_diverges() {
    let body = "if (n > 1) { if (i / get_local_size(0) > w) return; if (l > 3) return; } SYNC";
    let found = findings(&kernel("", body));
    let finding = found.iter().find(|it| it.rule.name == "barrier-divergence").unwrap();
    assert_eq!(finding.related[0].location.text(), "l > 3");
}

#[test]
fn adds_a_barrier_only_where_that_removes_the_race() {
    let mended = |body: &str| fixed(&kernel("", &format!("{body} a[i] = x + in[n + w];")));
    for (before, after) in [
        ("s[l] = l;\n  ", "x = s[l ^ 1];"),
        ("s[l] = l;\n  ", "#pragma unroll\n for (int k = 0; k < l; k++) x += s[k];"),
        ("s[l] = l; ", "if (l > 0) { x = s[l - 1]; }"),
        ("for (int k = 0; k < n; k++) { ", "s[l] = k + l; SYNC x += s[l ^ 1]; }"),
    ] {
        let gap = if before.contains('\n') { "\n  " } else { " " };
        let expected = mended(&format!("{before}{SYNC}{gap}{after}"));
        assert_eq!(mended(&format!("{before}{after}")), expected);
        assert!(findings(&expected).is_empty(), "{expected}");
    }
    for body in [
        "s[l] = l; SYNC s[l] += s[l + 1];",
        "s[l] = l; SYNC if (l < 32) { s[l] += s[l + 32]; s[l] += s[l + 16]; }",
        "a[i] = 1; x = a[i + 1];",
    ] {
        let found = findings(&kernel("", body));
        let race = found.iter().find(|it| it.rule.name.ends_with("-race")).unwrap();
        assert!(race.fix.is_none(), "{body}");
    }
}

#[test]
fn how_a_kernel_is_spelled_changes_no_finding() {
    let bodies = [
        "for (int j = n; j < w; j++) *a += in[i + j];",
        "if (in[i] != 0) SYNC",
        "if ((l & 1) != 0) return; SYNC",
        "if (n != 0) s[0] = l;",
        "s[l] = l; a[i] = s[l + n];",
        "a[i * n + w] = a[i * n + w + n];",
        "if (l + 1 == n && w != 0) s[0] = l; x = s[0]; a[i] = x;",
        "s[l] = in[i]; SYNC a[i] = s[l ^ 1];",
    ];
    let parameters = ["global int *a", "global const int *in", "local int *s", "int n", "int w"];
    let answer = |source: &str| {
        let report = Session::default().check(&program(source), &NoFiles);
        let found = report
            .findings
            .iter()
            .filter(|it| !it.rule.name.starts_with("un") && it.rule.name != "overwritten-value");
        (Vec::from_iter(found.map(|it| (it.rule.name, it.severity))), report.kernels[0].races())
    };
    for body in bodies {
        let (source, list) = (kernel("", body), parameters.join(", "));
        let mut spellings = vec![
            source.replace(" != 0", ""),
            source.replace("int n", "int count").replace("x = 0;", "x = 0, n = count;"),
            source.replace("kernel void k", "void work")
                + &format!("\nkernel void k({list}) {{ work(a, in, s, n, w); }}"),
        ];
        spellings.extend((1..parameters.len()).map(|turn| {
            let mut order = parameters;
            order.rotate_left(turn);
            source.replace(&list, &order.join(", "))
        }));
        for spelling in spellings {
            assert_eq!(answer(&spelling), answer(&source), "{spelling}");
        }
    }
}
