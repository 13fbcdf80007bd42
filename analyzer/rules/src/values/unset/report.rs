//! The wording for a use of an unset value.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::UNINITIALIZED;
use cllint_front::sema::model::DeclId;
use cllint_front::unit::Context;

use super::memory::ConditionKind;
use super::walker::Use;
use crate::queries::Queries;

pub(super) fn report(cx: &Context<'_>, used: &Use) -> Diagnostic {
    let (taint, read) = (&used.taint, cx.range(used.read));
    let name = cx.text(taint.name.symbol);
    let text = if cx.preprocessed.is_from_macro_body(read.first) {
        name.to_owned()
    } else {
        cx.snippet(read)
    };
    let is_named = taint.origin.frame == 0
        && cx
            .parts_of(used.read)
            .any(|it| cx.named(it) == Some(DeclId::Local(taint.origin.variable)));
    let (verb, has) = if taint.gap.is_empty() { ("is", "has") } else { ("may be", "may have") };
    let message = if taint.in_helper.is_some() {
        format!("`{text}` reads a part of `{name}` that {has} no value")
    } else if taint.read.is_some() && is_named {
        format!("`{text}` {verb} read before it is given a value")
    } else if is_named {
        format!("a part of `{name}` {verb} used before it is given a value")
    } else {
        format!("`{text}` comes from a part of `{name}` that {has} no value")
    };
    let mut diagnostic = match taint.in_helper {
        Some(inner) if taint.is_blank => {
            let message =
                format!("`{name}` {verb} read through a pointer before it is given a value");
            UNINITIALIZED.at(inner, message).related(read, "the helper is called here")
        }
        Some(inner) => UNINITIALIZED.at(read, message).related(inner, "it is read here"),
        None => UNINITIALIZED.at(read, message),
    };
    if let Some(last) = taint.gap.last() {
        let others = if taint.gap.len() > 1 && taint.is_spread {
            ", and the tests before it set nothing"
        } else {
            ""
        };
        diagnostic = match last.kind {
            ConditionKind::Test { holds, .. } => {
                diagnostic.related(last.range, format!("it gets none if this is {holds}{others}"))
            }
            ConditionKind::NoCase { value, .. } => {
                diagnostic.related(cx.range(value), "it gets none if no `case` matches this")
            }
            _ => diagnostic.related(last.range, "it gets none in this case"),
        };
    }
    diagnostic.related(taint.name.token, format!("`{name}` is declared here without one"))
}
