use std::io;
use std::path::Path;
use std::sync::Arc;

use cllint_base::finding::Finding;
use cllint_base::limits::{DECLARATIONS, ERRORS, FINDINGS, MEMBERS, OVERLOADS};
use cllint_base::severity::Severity;
use cllint_base::source::{Loader, SourceFile};
use proptest::prelude::*;

use crate::session::Session;
use crate::testing::{findings, program};

const HEADER: &str = "
#define SCALE(x) ((x) * 2)
typedef struct { int count; float4 sum; } totals;
void wait(void);
void pause_if(int n) { if (get_local_id(0) < n) wait(); }
";

const KERNEL: &str = r#"#include "common.h"
void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
float first(totals t) { struct pair { int a, b; } p = {1, 2}; return SCALE(t.sum.x) + p.a; }
enum { TILE = 16 };
kernel void add(global totals *all, global const float4 *in, image2d_t out) {
    local float tile[TILE];
    size_t i = get_local_id(0);
    for (int k = 0; k < 4; k++) { tile[i] = first(all[k]); }
    all[get_global_id(0)].sum = in[i] * tile[(i + 1) % TILE] + (float4)(0.5f, 1, 2, 3);
    pause_if(3);
}
kernel void last(global int *out) { int spare; out[get_global_id(0)] = max(TILE, 0.5); }
"#;

struct Header(Arc<SourceFile>);

impl Header {
    fn new(text: &str) -> Self {
        Self(Arc::new(SourceFile::new("common.h", text)))
    }
}

impl Loader for Header {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        if path.ends_with("common.h") {
            Ok(self.0.clone())
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

/// Everything that a user sees of the findings. It slices each location, so each is in its file.
fn describe(findings: &[Finding]) -> Vec<String> {
    let one = |it: &Finding| {
        let edits = it.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.location);
        let places =
            [&it.location].into_iter().chain(it.related.iter().map(|it| &it.location)).chain(edits);
        let places = Vec::from_iter(places.map(|at| (at.file.path(), &at.range, at.text())));
        format!("{:?} {} {:?} {places:?}", it.rule, it.message, it.notes)
    };
    findings.iter().map(one).collect()
}

fn check(session: &mut Session, source: &str, header: &Header) -> Vec<String> {
    describe(&session.check(&program(source), header).findings)
}

#[test]
fn no_prefix_of_a_kernel_breaks_a_check() {
    let (mut session, header) = (Session::default(), Header::new(HEADER));
    for end in 0..=KERNEL.len() {
        let found = check(&mut session, &KERNEL[..end], &header);
        if end % 25 == 0 {
            assert_eq!(found, check(&mut Session::default(), &KERNEL[..end], &header), "{end}");
        }
    }
}

#[test]
fn a_changed_header_is_read_again() {
    let mut session = Session::default();
    let before = check(&mut session, KERNEL, &Header::new(HEADER));
    let changed = Header::new(&HEADER.replace("sum", "total"));
    let after = check(&mut session, KERNEL, &changed);
    assert_ne!(after, before);
    assert_eq!(after, check(&mut Session::default(), KERNEL, &changed));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edited_program_gives_what_a_fresh_check_gives(
        edits in prop::collection::vec((0..KERNEL.len(), 0..4usize, prop::sample::select(
            &["", " ", "}", "{", ";", "(", "x", " 1 + ", " int i; ", " return; ", "\n#define i k\n", " typedef int tile; ", " wait(); "][..]
        )), 1..6)
    ) {
        let (mut session, header, mut text) = (Session::default(), Header::new(HEADER), KERNEL.to_owned());
        check(&mut session, &text, &header);
        for (at, removed, inserted) in edits {
            let end = (at + removed).min(text.len());
            text.replace_range(at.min(end)..end, inserted);
            prop_assert_eq!(check(&mut session, &text, &header), check(&mut Session::default(), &text, &header));
        }
    }
}

#[test]
fn one_thread_and_many_give_the_same() {
    let function = |n| {
        format!("float f{n}(float4 v, int n) {{ int spare; return v.x * n + max(v.y, {n}.5); }}\n")
    };
    let source: String = (0..800).map(function).collect();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| describe(&findings(&source)))
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn compiler_warnings_alone_obey_w_and_werror() {
    let severities = |options: &str| {
        let source = format!(
            "// options: {options}\nvoid f(const int *a, int *b, long long c) {{ b = a; }}"
        );
        Vec::from_iter(findings(&source).into_iter().map(|it| (it.rule.name, it.severity)))
    };
    let reserved = ("unsupported-c", Severity::Warning);
    assert_eq!(severities(""), [reserved, ("type-mismatch", Severity::Warning)]);
    assert_eq!(severities("-w"), [reserved]);
    assert_eq!(severities("-Werror"), [reserved, ("type-mismatch", Severity::Error)]);
    assert_eq!(severities("-Werror -Wno-unused-variable"), severities("-Werror"));
    for exemption in [
        " -Wno-incompatible-pointer-types",
        "\n#pragma clang diagnostic ignored \"-Wincompatible-pointer-types\"",
        "\n_Pragma(\"GCC diagnostic warning \\\"-Wincompatible-pointer-types\\\"\")",
    ] {
        assert_eq!(severities(&format!("-Werror{exemption}")), severities(""), "{exemption}");
    }
}

#[test]
fn findings_past_the_limit_are_counted_and_errors_kept() {
    let warnings = "b = a;\n".repeat(FINDINGS + 10);
    let found = findings(&format!("void f(const int *a, int *b) {{ {warnings} b = 1; }}"));
    assert_eq!(found.len(), FINDINGS + 1);
    let errors = Vec::from_iter(
        found.iter().filter(|it| it.severity == Severity::Error).map(|it| it.rule.name),
    );
    assert_eq!(errors, ["type-mismatch"]);
    assert!(found.iter().any(|it| it.rule.name == "limit" && it.message.starts_with("11 more")));
}

fn assert_limit(source: &str, unit: &str) {
    let is_limit = |it: &Finding| it.rule.name == "limit" && it.message.ends_with(unit);
    assert_eq!(findings(source).into_iter().filter(is_limit).count(), 1, "{unit}");
}

fn numbered(template: &str, count: usize) -> String {
    (0..count).map(|number| template.replace('@', &number.to_string())).collect()
}

#[test]
fn a_file_of_broken_functions_is_not_mended_to_its_end() {
    let source = numbered("void f@(int a) { a = ; }\n", 4 * ERRORS);
    let read = crate::testing::with_unit(&source, |unit| {
        unit.contexts().filter_map(|it| it.body()).count()
    });
    assert!((ERRORS..4 * ERRORS).contains(&read), "{read}");
    assert_limit(&source, "errors");
}

#[test]
fn errors_end_the_check_wherever_they_stand() {
    let count = 2 * ERRORS;
    let statements = format!("void f(int *p) {{ {} }}", numbered("p * @;", count));
    for source in [statements, numbered("void a@;", count)] {
        let reported = crate::testing::with_unit(&source, |unit| {
            unit.items.iter().map(|item| item.diagnostics.len()).sum::<usize>()
        });
        assert_eq!(reported, ERRORS + 1);
        assert_limit(&source, "errors");
    }
}

#[test]
fn declarations_members_and_overloads_are_bounded() {
    assert_limit(&";".repeat(DECLARATIONS + 1), "declarations");
    assert_limit(&format!("struct s {{ {} }};", numbered("int a@;", MEMBERS + 1)), "members");
    let overload = "struct s@; __attribute__((overloadable)) void f(struct s@ *);";
    assert_limit(&numbered(overload, OVERLOADS + 2), "overloads");
}

#[test]
fn a_rule_that_is_off_does_not_run() {
    let mut program =
        crate::testing::program("kernel void k(global int *a) { a[get_global_id(3)] = 0; }");
    let mut session = Session::default();
    let mut count = |program: &_| session.check(program, &crate::testing::NoFiles).findings.len();
    assert_eq!(count(&program), 1);
    program.rules_off.push(&cllint_base::rules::WORK_DIM);
    assert_eq!(count(&program), 0);
    program.rules_off.clear();
    assert_eq!(count(&program), 1);
}
