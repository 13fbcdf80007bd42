//! Tells whether other options could give a kernel other parameters.

use cllint_base::lexer::Lexer;
use cllint_base::token::TokenKind::{Hash, Identifier};
use cllint_base::token::{TokenId, TokenRange};

use super::Certainty;
use crate::sema::model::{self, Function};
use crate::unit::Context;

/// How certain the list of parameters is, and how many of them precede the first doubt.
pub(super) fn certainty(
    cx: &Context<'_>,
    function: &Function,
    name: TokenId,
    has_choices: bool,
) -> (Certainty, usize) {
    let output = cx.preprocessed;
    let after_name = name_to_body(cx, name);
    if cx.item.repaired.iter().any(|it| it.first <= after_name.last) {
        return (Certainty::Unknown, 0);
    }
    // `ARGS` and `ARGS float x` may each be several parameters, if the host defines `ARGS`.
    let may_be_several = |it: &model::Parameter| {
        let is_unresolved = |token| cx.model.unresolved.iter().any(|(it, _)| it.token == token);
        let words = it.range.iter().count();
        it.range.iter().any(is_unresolved)
            && (it.name.is_none() || is_unresolved(it.range.first) && words > 2)
    };
    let chosen = if has_choices { first_chosen(cx, function, after_name) } else { None };
    if let Some(first) = function.parameters.iter().position(may_be_several) {
        return (Certainty::Unknown, first.min(chosen.unwrap_or(first)));
    }
    match chosen {
        Some(first) if !output.tested_externals.is_empty() => (Certainty::Unknown, first),
        Some(first) => (Certainty::ThisBuild, first),
        None => (Certainty::EveryBuild, function.parameters.len()),
    }
}

/// The position of the first parameter that a directive, or a macro in the list, may move.
fn first_chosen(cx: &Context<'_>, function: &Function, list: TokenRange) -> Option<usize> {
    let output = cx.preprocessed;
    let whole = output.span(list);
    let text = &output.file(whole.file).code()[..whole.end as usize];
    let mut written = Vec::new();
    for (position, parameter) in function.parameters.iter().enumerate() {
        if output.is_from_macro_body(parameter.range.last) {
            return Some(position);
        }
        written.push(output.span(parameter.range));
    }
    // Between two parameters, anything but a comma is a directive or a macro that gave nothing.
    let mut start = output.span(list.first.into()).end as usize;
    let ends = written.iter().map(|span| (span.start, span.end)).chain([(whole.end, 0)]);
    for (position, (next, end)) in ends.enumerate() {
        let Some(between) = text.get(start..next as usize) else { return Some(position) };
        let own = text.get(next as usize..end as usize).unwrap_or_default();
        if own.contains('#') || has_word_or_directive(between, position == written.len()) {
            return Some(position);
        }
        start = end as usize;
    }
    None
}

/// From the kernel's name to the brace that opens its body.
fn name_to_body(cx: &Context<'_>, name: TokenId) -> TokenRange {
    let last = cx.body().map_or(cx.item.range.last, |body| cx.ast[body].range.first.previous());
    TokenRange::from(name).to(last)
}

/// Whether code that should be punctuation holds more. `void` may stand in an empty list.
fn has_word_or_directive(text: &str, may_be_void: bool) -> bool {
    let mut lexer = Lexer::new(text, 0);
    while let Some(lexeme) = lexer.next() {
        let is_void = may_be_void && lexer.spelling(lexeme) == "void";
        if matches!(lexeme.kind, Hash | Identifier) && !is_void {
            return true;
        }
    }
    false
}
