//! Images that rely on the default access.

use super::image_access;
use crate::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use crate::types::Kind;
use crate::unit::Context;

declare_rule! {
    /// Finds an image parameter with no access qualifier. It is `read_only`, but a reader cannot
    /// see that, and a write added later fails with a cryptic log or crashes the compiler.
    /// ```opencl,bad
    /// int width(image2d_t photo) { return get_image_width(photo); }
    /// ```
    /// Say what it is:
    /// ```opencl,good
    /// int width(read_only image2d_t photo) { return get_image_width(photo); }
    /// ```
    name: "missing-access-qualifier", severity: Info, spec: "access-qualifiers", checks: [Item(check)]
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let Some((_, function)) = cx.function() else { return };
    for parameter in &function.parameters {
        let (Kind::Image(..), None, Some(name)) =
            (parameter.ty.kind, parameter.written_access, parameter.name)
        else {
            continue;
        };
        let mut misuses = cx.item.diagnostics.iter().filter(|it| *it.rule == image_access::RULE);
        if misuses
            .any(|it| it.related.iter().any(|(place, _)| *place == Place::from(parameter.range)))
        {
            continue;
        }
        let name = cx.text(name.symbol);
        let fix = Suggestion::new(Safety::Safe, format!("declare `{name}` as `read_only`"));
        let message = format!("image `{name}` has no access qualifier, so it is `read_only`");
        found.push(
            RULE.at(parameter.range, message)
                .fix(fix.insert_before(parameter.type_token, "read_only ")),
        );
    }
}
