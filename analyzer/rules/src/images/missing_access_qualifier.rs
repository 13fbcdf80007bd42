//! Images that rely on the default access.

use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::rules::{IMAGE_ACCESS, MISSING_ACCESS_QUALIFIER};
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::builtins;
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&MISSING_ACCESS_QUALIFIER, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let Some((_, function)) = cx.function() else { return };
    for parameter in &function.parameters {
        let (Kind::Image(..), None, Some(name)) =
            (parameter.ty.kind, parameter.written_access, parameter.name)
        else {
            continue;
        };
        let mut misuses = cx.item.diagnostics.iter().filter(|it| *it.rule == IMAGE_ACCESS);
        if misuses
            .any(|it| it.related.iter().any(|(place, _)| *place == Place::from(parameter.range)))
        {
            continue;
        }
        let name = cx.text(name.symbol);
        let title = format!("declare `{name}` as `read_only`");
        let fix = if is_spelled_out(cx, parameter.type_token) {
            Suggestion::lexical(title)
        } else {
            Suggestion::new(Safety::Safe, title)
        };
        let message = format!("image `{name}` has no access qualifier, so it is `read_only`");
        found.push(
            MISSING_ACCESS_QUALIFIER
                .at(parameter.range, message)
                .fix(fix.insert_before(parameter.type_token, "read_only ")),
        );
    }
}

/// Whether the parameter reads `image2d_t name`, with no macro, typedef or `#if` in it that could
/// bring a qualifier under other options.
fn is_spelled_out(cx: &Context<'_>, ty: TokenId) -> bool {
    let (first, last) = (ty.previous(), ty.next().next());
    matches!((cx.token_text(first), cx.token_text(last)), ("(" | ",", ")" | ","))
        && builtins::type_named(cx.token_text(ty), cx.target).is_some()
        && cx.preprocessed.is_verbatim(TokenRange { first, last })
}
