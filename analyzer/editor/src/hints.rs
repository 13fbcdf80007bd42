//! The names of parameters, shown in front of a call's arguments.

use std::ops::Range;

use cllint_front::sema::model::{DeclKind, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::unit::Context;

use crate::View;
use crate::references::typed_exprs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: u32,
    pub parameter: String,
}

impl View<'_> {
    /// In order.
    pub fn hints(&self, within: Range<u32>) -> Vec<Hint> {
        let mut hints = Vec::new();
        for cx in self.contexts() {
            let shown = self.range(cx.item.range);
            if shown.is_none_or(|shown| shown.start <= within.end && within.start <= shown.end) {
                typed_exprs(cx).for_each(|(call, _)| self.hint_call(cx, call, &mut hints));
            }
        }
        hints.retain(|hint| within.start <= hint.offset && hint.offset <= within.end);
        hints.sort_by_key(|hint| hint.offset);
        hints.dedup_by_key(|hint| hint.offset);
        hints
    }

    fn hint_call(&self, cx: Context<'_>, call: ExprId, hints: &mut Vec<Hint>) {
        let ExprKind::Call(_, arguments) = cx.ast[call].kind else { return };
        for (&argument, parameter) in cx.ast[arguments].iter().zip(parameter_names(cx, call)) {
            let tokens = cx.range(argument);
            // The `(` or `,` tells where the call is written, even if the argument is a macro.
            let separator = tokens.first.previous();
            let is_obvious = parameter.trim_start_matches('_').is_empty()
                || cx.token_text(tokens.last).eq_ignore_ascii_case(parameter);
            if self.is_written_in_place(separator) && !is_obvious {
                let next =
                    self.text().count_before(cx.preprocessed.tokens[separator.index()].offset + 1);
                hints.push(Hint {
                    offset: self.text().range(next).start,
                    parameter: parameter.to_owned(),
                });
            }
        }
    }
}

/// Empty for those that have none, or none worth showing.
fn parameter_names<'a>(cx: Context<'a>, call: ExprId) -> Vec<&'a str> {
    if let Some(call) = cx.builtin_call(call) {
        // `sin(x: angle)` and `min(x: a, y: b)` say nothing.
        let names = call.overload.family.parameter_names().into_iter();
        let is_telling = |name: &str| name.len() > 1 && name != "..." && call.arguments.len() > 1;
        return names.map(|name| if is_telling(name) { name } else { "" }).collect();
    }
    let Meaning::Decl(callee) = cx.facts(call).meaning else { return Vec::new() };
    let DeclKind::Function(function) = &cx.decl(callee).kind else { return Vec::new() };
    let names = function.parameters.iter().map(|parameter| parameter.name);
    names.map(|name| name.map_or("", |name| cx.text(name.symbol))).collect()
}
