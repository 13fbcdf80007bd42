use cllint_front::sema::model::ItemId;

use super::keys::{Keys, Outliner};
use super::{Lints, MostWork};
use crate::session::Session;
use crate::testing::{NoFiles, program};

/// The key of the function `f`.
fn key(source: &str) -> Option<u64> {
    // Symbols are numbered as they are met, so each session meets the same ones first.
    let mut session = Session::default();
    session.check(&program(SPELLINGS), &NoFiles);
    session.check(&program(source), &NoFiles);
    let unit = session.unit().unwrap();
    let outliner = Outliner::new(unit);
    let outlines = Vec::from_iter(unit.contexts().map(|cx| outliner.outline(&cx)));
    let is_f = |name| unit.text(name) == "f";
    let own = unit.contexts().find(|cx| cx.function().is_some_and(|it| is_f(it.0.name.symbol)));
    Keys::new(&outlines).key(own.unwrap().id)
}

const SPELLINGS: &str = "typedef int T; void g(void); T f(T a) { g(); return a + N * 2 + 1; }";
const USER: &str = "; T f(T a) { g(); return a + N * 2; }";

#[test]
fn a_key_ignores_what_the_declaration_does_not_use() {
    let start = "#define N 1\n#define M 2\n;typedef int T; void g(void);";
    let plain = key(&format!("{start}{USER}"));
    assert!(plain.is_some());
    assert_eq!(
        key(&format!("{start} constant int b = M;\nvoid one(void) {{}};{USER} int two();")),
        plain
    );
}

#[test]
fn declarations_that_need_each_other_have_no_key() {
    let source = "void g(void); void f(void) { g(); } void g(void) { f(); }";
    assert_eq!(key(source), None);
}

/// All that a user sees.
fn shown(session: &mut Session, source: &str) -> Vec<String> {
    let report = session.check(&program(source), &NoFiles);
    let findings =
        report.findings.iter().map(|it| format!("{:?} {}", it.location.range, it.message));
    findings.chain(report.kernels.iter().map(|it| format!("{:?}", it.race_reason()))).collect()
}

/// `@` is first the one text and then the other. Only the second brings a finding, in a declaration
/// that is itself unchanged.
#[test]
fn a_change_reaches_the_declarations_that_rest_on_it() {
    for (source, harmless, harmful) in [
        (
            "enum { N = @ };\nenum { M = N };\nint f(void) { int a[M] = {0}; return a[3]; }",
            "4",
            "3",
        ),
        ("typedef @ T;\nint f(T a) { for (T i = a; i >= 0; i--) a++; return a; }", "int", "uint"),
        ("constant int n = @;\nint f(int a) { return a / n; }", "1", "0"),
        (
            "typedef struct s T;\nstruct s { int a[@]; };\nint f(global T *p) { return p->a[3]; }",
            "4",
            "3",
        ),
        ("@\nvoid g(void);\n;int f(int a) { if (a) return 1; g(); }", "_Noreturn", ""),
        (
            "void g(void);\nkernel void k(void) { if (get_local_id(0)) g(); }\n;\n@",
            "void g(void) {}",
            "void g(void) { barrier(CLK_LOCAL_MEM_FENCE); }",
        ),
        ("#define @\n;\nint f(int a) { return N * a; }", "N (1 + 2)", "N 1 + 2"),
        ("#define A @\n;\n;float f(float a) { return a * A; }", "0.5f", "0.5"),
        (
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : @\n;\n;\
             void f(global long *p) { atom_inc(p); }",
            "enable",
            "disable",
        ),
        (
            ";\n// cllint: launch local = [@]\n\
             kernel void k(global int *p) { local int t[8]; t[get_local_id(0)] = 1; }",
            "8",
            "9",
        ),
    ] {
        let mut session = Session::default();
        let [before, after] = [harmless, harmful].map(|it| {
            // The declaration in front keeps this from being an edit of one body.
            let source = format!("constant int first{} = 0;\n;{source}", it.len()).replace('@', it);
            let source = source.replacen(";#", ";\n#", 1);
            let reused = shown(&mut session, &source);
            assert_eq!(reused, shown(&mut Session::default(), &source), "{source}");
            reused.len()
        });
        assert!(after > before, "{source}");
    }
}

#[test]
fn findings_and_reasons_move_with_their_code() {
    let code = "
void put(global int *out, int at) { out[at] = get_global_id(0); }
kernel void scatter(global int *out, global int *at, int n) {
    int spare;
    put(out, get_global_id(0) * n % 7 + at[0] * get_global_id(0));
}";
    let mut session = Session::default();
    let first = shown(&mut session, &format!(";{code}"));
    let moved = format!("constant int a = 1;\nconstant int b = 2;\n;{code}");
    let second = shown(&mut session, &moved);
    assert_eq!(second, shown(&mut Session::default(), &moved));
    assert!(first.iter().zip(&second).all(|(a, b)| a != b), "{first:?} {second:?}");
}

#[test]
fn kernels_past_the_programs_budget_are_unknown_until_an_edit_frees_it() {
    let verdicts = |lints: &mut Lints, first: &str| {
        let kernel =
            |name| format!("kernel void {name}(global int *a) {{ a[get_global_id(0)] = 1; }}");
        let program = program(&format!(
            "kernel void first(global int *a) {{ {first} }} {} {}",
            kernel("second"),
            kernel("third")
        ));
        let mut session = Session::default();
        session.check(&program, &NoFiles);
        lints.update(session.unit().unwrap(), &program, true);
        [0, 1, 2].map(|it| format!("{:?}", lints.verdict(ItemId::new(it)).unwrap()))
    };
    let mut lints = Lints { most_work: MostWork(500), ..Lints::default() };
    let costly = String::from_iter((0..200).map(|it| format!("a[get_global_id(0)] += {it};")));
    for (first, others) in [("", "Free"), (&costly, "Unknown(ProgramBudget)"), ("", "Free")] {
        let [first, second, third] = verdicts(&mut lints, first);
        assert!(first.starts_with("Free"), "{first}");
        assert!(second.starts_with(others) && third == second, "{second} {third}");
        lints.forget(&[ItemId::new(0)]);
    }
}
