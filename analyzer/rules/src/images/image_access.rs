//! Images used against their access qualifier.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::IMAGE_ACCESS;
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&IMAGE_ACCESS, &[Check::Item(qualified_images)]);

fn qualified_images(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let Some((_, function)) = cx.function() else { return };
    for parameter in &function.parameters {
        let ty = parameter.ty;
        if !matches!(ty.kind, Kind::Image(..)) || !(ty.is_const() || ty.is_volatile()) {
            continue;
        }
        let word = if ty.is_const() { "const" } else { "volatile" };
        let token = parameter.range.iter().find(|&token| cx.token_text(token) == word);
        let name = cx.snippet(parameter.name.map_or(parameter.range, |name| name.token.into()));
        let warning = IMAGE_ACCESS
            .at(
                token.map_or(parameter.range, Into::into),
                format!("image `{name}` is `{word}`, which some drivers refuse"),
            )
            .fix(token.map(|token| {
                Suggestion::new(Safety::Safe, format!("remove `{word}`")).delete(token)
            }));
        found.push(warning.warning());
    }
}
