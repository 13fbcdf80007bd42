//! Code far larger than a person writes. A walk that is quadratic in it would take minutes.

use super::with_view;
use crate::Usage;

const MANY: usize = 20_000;

fn list(separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..MANY).map(item)).join(separator)
}

#[test]
fn an_operand_that_nests_too_deep_has_no_members() {
    let members = |open: &str, depth| {
        let (open, close) = (open.repeat(depth), ")".repeat(depth));
        let fixture = format!("void f(int2 v) {{ {open}v{close}.$0 + }}");
        with_view(&fixture, |view, at| view.completions(at, true).is_some())
    };
    assert!(members("(", 10));
    assert!(!members("(", MANY) && !members("g(", MANY));
}

#[test]
fn signature_help_looks_through_a_few_unknown_calls_only() {
    let has_help = |depth| {
        let fixture = format!("void f(void) {{ sin({}$0", "g(".repeat(depth));
        with_view(&fixture, |view, at| view.signature_help(at).is_some())
    };
    assert!(has_help(3) && !has_help(MANY));
}

#[test]
fn each_term_of_a_long_sum_is_found() {
    let fixture = format!("void f(int $0x) {{ x = {}; }}", list("+", |_| "x".into()));
    let found = with_view(&fixture, |view, at| view.occurrences(at));
    assert_eq!(found.iter().filter(|it| it.usage == Usage::Read).count(), MANY);
}

#[test]
fn a_long_signature_is_cut() {
    let fixture = format!("typedef int T; int $0f({});", list(",", |n| format!("T p{n}")));
    let hover = with_view(&fixture, |view, at| view.hover(at).unwrap().markdown);
    assert!(hover.contains("T p255, ...)"), "{hover}");
}

#[test]
fn each_parameter_of_a_long_macro_is_highlighted() {
    let names = list(",", |n| format!("p{n}"));
    let highlights = with_view(&format!("#define F({names}) {names}"), |view, _| view.highlights());
    assert_eq!(highlights.len(), 1 + 2 * MANY);
}

#[test]
fn each_of_many_inner_records_is_outlined() {
    let fixture =
        format!("struct all {{ {} }};", list("", |n| format!("struct s{n} {{ int m; }};")));
    assert_eq!(with_view(&fixture, |view, _| view.outline())[0].children.len(), MANY);
}
