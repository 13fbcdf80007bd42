#![no_main]

use std::sync::Arc;

use cllint_analyzer::{Finding, Program, Session, SourceFile};

/// What is typed between two checks, in bytes.
const TYPED: usize = 3;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (program, header) = cllint_fuzz::program(bytes);
    let text = program.main.text();
    let cursor = text.floor_char_boundary(text.len() * 2 / 3);
    let mut session = Session::default();
    // The first edit of a function prepares it, and the second takes the short way.
    for missing in [2 * TYPED, TYPED] {
        let typed = &text[..text.floor_char_boundary(cursor.saturating_sub(missing))];
        session.check(&with_text(&program, [typed, &text[cursor..]].concat()), &header);
    }
    let edited = session.check(&program, &header).findings;
    let fresh = Session::default().check(&program, &header).findings;
    assert_eq!(describe(&edited), describe(&fresh));
    ask_everything(&session, cursor as u32);
});

fn with_text(program: &Program, text: String) -> Program {
    let mut edited = program.clone();
    edited.main = Arc::new(SourceFile::new(program.main.path(), text));
    edited
}

fn describe(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| format!("{:?} {}", it.location.range, it.message)).collect()
}

fn ask_everything(session: &Session, cursor: u32) {
    let Some(view) = session.views().next() else { return };
    drop((view.highlights(), view.outline(), view.folds(), view.links(), view.hints(0..cursor)));
    drop((view.hover(cursor), view.signature_help(cursor), view.declarations(cursor)));
    drop(view.completions(cursor, true));
    drop(view.search(cursor, Some("renamed")).map(|search| search.rename()));
}
