use std::sync::Arc;

use cllint_base::finding::{Finding, Location};
use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_base::target::{Target, Version};

use super::{GAP_TOKENS, shared_ends};
use crate::session::Session;

/// `@` marks the places to edit. Each function has findings, or causes some in the others.
const PROGRAM: &str = "\
#define TWICE(x) ((x) + (x))
void wait(void);
kernel void early(global int *out) { if (get_local_id(0)) wait(); @ }
struct pair { int a, b; };
void wait(void) {
    @ barrier(CLK_LOCAL_MEM_FENCE); @
} float scale(struct pair *p) { int spare; @ return TWICE(p->a) * 0.5 + later; }
struct triple { int2 c; };
constant int later = __LINE__;
kernel void last(global double *out, image2d_t image) {
    struct triple t; int a[4]; @
#ifdef NEVER
    old();
#endif
    if (get_local_id(0)) wait();
    out[0] = t.c.z + a[4] + scale(&t) + missing;
}
";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\n", "int n = 1;", "n++;", "missing;", "return;", "wait();", "spare = 1;", "TWICE(", "TWICE(1);", "(", ")",
    "{", "}", "{ }", "} void f(void) {", "/*", "*/", "//", "\"", "é", "struct local { int m; } l;", "double d = 1.0;",
    "\n#undef TWICE\n", "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", "\n#if 0\n", "a[9] = 0;", "if (", "else",
];

fn check(session: &mut Session, text: &str) -> Vec<String> {
    let main = Arc::new(SourceFile::new("k.cl", text));
    let target = Arc::new(Target::for_version(Version::V1_2));
    let program = Program::new(main, BuildOptions::default(), target);
    session.check(&program, &DiskLoader::default()).findings.iter().map(show).collect()
}

fn show(finding: &Finding) -> String {
    let at = |location: &Location, text: &str| format!("{:?} {text}", location.range);
    let related = finding.related.iter().map(|it| at(&it.location, &it.message));
    let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|it| at(&it.location, &it.text));
    let parts = Vec::from_iter(related.chain(edits).chain(finding.help.clone()));
    format!("{} {parts:?} {:?}", at(&finding.location, &finding.message), finding.notes)
}

fn filled(pieces: &[&str]) -> String {
    PROGRAM
        .split('@')
        .zip(pieces.iter().chain(&[""]))
        .flat_map(|(text, piece)| [text, piece])
        .collect()
}

#[test]
fn edits_in_bodies_give_the_findings_of_a_fresh_check() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut session, mut pieces, mut place) = (Session::default(), [""; 5], 0);
    for _ in 0..200 {
        if random.u8(..6) == 0 {
            // Most pieces break what follows, so they seldom stay.
            pieces[place] = if random.u8(..4) == 0 { pieces[place] } else { "" };
            place = random.usize(..pieces.len());
        } else {
            pieces[place] = PIECES[random.usize(..PIECES.len())];
        }
        let text = filled(&pieces);
        assert_eq!(check(&mut session, &text), check(&mut Session::default(), &text), "{text}");
    }
}

#[test]
fn other_bodies_are_kept_while_the_edits_fit_the_gap() {
    let mut session = Session::default();
    let mut last_function = |piece: &str| {
        let text = filled(&["", piece, "", "", ""]);
        assert_eq!(check(&mut session, &text), check(&mut Session::default(), &text));
        let item = session.unit().unwrap().items.last().unwrap();
        (item.range, item.ast.exprs.as_ptr())
    };
    last_function("");
    let after_first_edit = last_function("1;");
    assert_eq!(last_function("int n = (1 +"), after_first_edit);
    assert_eq!(last_function(""), after_first_edit);
    assert_ne!(last_function(&"1;".repeat(GAP_TOKENS as usize)).0, after_first_edit.0);
}

#[test]
fn an_edit_goes_on_from_the_start_of_the_last_edited_body() {
    let mut session = Session::default();
    let mut edit = |pieces: [&str; 5]| {
        let text = filled(&pieces);
        assert_eq!(check(&mut session, &text), check(&mut Session::default(), &text), "{text}");
        session.last.as_ref().unwrap().last_body.is_some()
    };
    assert!(!edit([""; 5]));
    for piece in ["TWICE(1);", "TWICE(n);", "/*", "", "spare = TWICE(2);"] {
        edit(["", "", "", piece, ""]);
    }
    assert!(edit(["", "", "", "spare = 1;", ""]));
    assert!(edit(["", "", "", "spare = 1;", "a[9] = TWICE(0);"]));
    assert!(!edit(["\n#undef TWICE\n", "", "", "spare = 1;", "a[9] = TWICE(0);"]));
}

#[test]
fn shared_ends_do_not_overlap() {
    let long = "x".repeat(600);
    let ends = |old: &str, new: &str| shared_ends(old.as_bytes(), new.as_bytes());
    assert_eq!(ends(&format!("{long}a{long}"), &format!("{long}bc{long}")), (600, 600));
    assert_eq!(ends(&long, &format!("{long}x")), (600, 0));
}
