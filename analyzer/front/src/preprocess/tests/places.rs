use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::finding::Finding;
use cllint_base::rules::PREPROCESSOR;
use cllint_base::token::TokenRange;

use super::{Files, Fixture, program};

const SOURCE: &str = "#define INNER(a, b) a + b\n#define OUTER(c) (INNER(c, two))\n\
                      #define ONE one\nstart OUTER(left * right) ONE INNER(x, y) end";

fn range(fixture: &Fixture, first: &str, last: &str) -> Place {
    TokenRange::from(fixture.token(first)).to(fixture.token(last)).into()
}

/// A finding at `place`, with a fix that puts `text` there.
fn locate(fixture: &Fixture, place: Place, text: &str) -> Finding {
    let fix = Suggestion::new(Safety::Safe, "advice").replace(place, text);
    fixture.output().locate(&Diagnostic::new(&PREPROCESSOR, place, "").fix(fix), &fixture.symbols)
}

#[test]
fn a_place_shows_what_the_user_wrote_and_is_edited_only_there() {
    let fixture = Fixture::of(SOURCE);
    for (first, last, shown, is_editable) in [
        ("left", "right", "left * right", true),
        ("left", "two", "OUTER(left * right)", false),
        ("+", "+", "OUTER(left * right)", false),
        ("(", ")", "OUTER(left * right)", true),
        ("start", "left", "start OUTER(left * right)", false),
        ("one", "one", "ONE", true),
        ("x", "y", "INNER(x, y)", true),
        ("y", "end", "INNER(x, y) end", false),
    ] {
        let finding = locate(&fixture, range(&fixture, first, last), "new");
        assert_eq!(finding.location.text(), shown);
        let edited = finding.fix.as_ref().map(|fix| fix.edits[0].location.text());
        assert_eq!(edited, is_editable.then_some(shown), "{first}..{last}");
        assert_eq!(finding.help.as_deref(), (!is_editable).then_some("advice"));
    }
}

#[test]
fn an_insertion_may_go_at_the_edge_of_a_macro_but_not_inside() {
    let fixture = Fixture::of(SOURCE);
    let column = |place| Some(locate(&fixture, place, "!").fix?.edits[0].location.start().column);
    assert_eq!(column(Place::Before(fixture.token("("))), Some(7));
    assert_eq!(column(Place::After(fixture.token(")"))), Some(26));
    assert_eq!(column(Place::Before(fixture.token("left"))), Some(13));
    assert_eq!(column(Place::After(fixture.token("two"))), None);
}

#[test]
fn a_fault_in_a_macro_points_at_its_definitions() {
    let fixture = Fixture::of(SOURCE);
    let related = locate(&fixture, fixture.token("+").into(), "").related;
    let related = Vec::from_iter(related.iter().map(|it| (it.location.text(), &*it.message)));
    assert_eq!(related, [("+", "in the macro `INNER`"), ("INNER", "in the macro `OUTER`")]);

    let fixture = Fixture::run(&program("T", "-D T=flaot"), &Files(&[]));
    let notes = locate(&fixture, fixture.token("flaot").into(), "").notes;
    assert_eq!(notes, ["`T` comes from a `-D` option: `#define T flaot`"]);
}

#[test]
fn a_deletion_takes_blanks_and_an_emptied_line() {
    let fixture = Fixture::of("a  b\r\n  c \r\nd e\n");
    let deleted = |word| locate(&fixture, fixture.token(word).into(), "").fix.unwrap().edits;
    let deleted = ["a", "c", "e"].map(|word| deleted(word)[0].location.text().to_owned());
    assert_eq!(deleted, ["a  ", "  c \r\n", " e"]);
}

#[test]
fn a_finding_lists_the_includes_that_lead_to_it() {
    let files = Files(&[("a.h", "\n\n#include <b.h>"), ("b.h", "X")]);
    let fixture = Fixture::run(&program("#include <b.h>\n#define X y\n#include <a.h>", ""), &files);
    let chain = |word| {
        let includes = locate(&fixture, fixture.token(word).into(), "").included_from;
        Vec::from_iter(includes.iter().map(|at| format!("{}:{}", at.start().line, at.text())))
    };
    assert_eq!(chain("X"), ["1:<b.h>"]);
    assert_eq!(chain("y"), ["3:<a.h>", "3:<b.h>"]);
}

#[test]
fn tokens_know_their_pragmas_and_guards() {
    let fixture = Fixture::of(
        "a\n#ifndef ext\n#else\n#endif\n#if !defined(ext)\n#define HAS\n#define T c\n#endif\n\
         #pragma OPENCL EXTENSION ext : enable\n#ifdef HAS\nb\n#endif\n\
         #pragma OPENCL EXTENSION all : disable\nT d",
    );
    let (output, tokens) = (fixture.output(), ["a", "b", "c", "d"].map(|it| fixture.token(it)));
    assert_eq!(tokens.map(|at| output.is_enabled("ext", at)), [false, true, false, false]);
    assert_eq!(tokens.map(|at| output.is_guarded_by("ext", at)), [false, true, true, false]);
}

#[test]
fn editors_get_skipped_lines_and_macro_references() {
    let fixture = Fixture::of("#define F(a, ...) a\n#ifndef F\r\n  no\n  #else\nF(1)\n#endif");
    let output = fixture.output();
    assert_eq!(Vec::from_iter(output.skipped.iter().map(|&span| output.text(span))), ["  no\n"]);
    let references = Vec::from_iter(output.macro_references(cllint_base::source::FileId::MAIN));
    let lines = references.iter().map(|&(_, span)| output.location(span).start().line);
    assert_eq!(Vec::from_iter(lines), [5, 2]);
    assert_eq!(output.macros.show(references[0].0, &fixture.symbols), "#define F(a, ...) a");
}
