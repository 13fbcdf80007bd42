//! Says whether the work-items of a group agree on a variable, and why not.

use cllint_flow::{Facts, Origin, Uniformity};
use cllint_front::sema::model::{DeclId, Entity};
use cllint_front::types::Kind;

use crate::markdown::escape;
use crate::references::Reference;

const MOST_STEPS: usize = 4;

/// Markdown. `None` for what is no private variable, and in a function with errors.
pub(crate) fn describe(Reference { cx, token, entity, .. }: &Reference<'_>) -> Option<String> {
    let Entity::Decl(id @ DeclId::Local(_)) = *entity else { return None };
    if matches!(
        cx.decl(id).ty.kind,
        Kind::Array(_) | Kind::Image(..) | Kind::Opaque(_) | Kind::Pipe(..)
    ) {
        return None;
    }
    Some(match Facts::uniformity_at(cx, *token)? {
        Uniformity::Uniform => {
            "Uniform: here it is the same for all work-items of a group.".to_owned()
        }
        Uniformity::Unknown if !cx.function()?.1.is_kernel => {
            "Whether it is uniform may depend on the function's callers.".to_owned()
        }
        Uniformity::Unknown => "Whether it is uniform here is not known.".to_owned(),
        Uniformity::Varying(chain) => {
            let (mut names, mut source) = (Vec::new(), None);
            for origin in chain {
                match origin {
                    Origin::Variable(variable) => names.push(cx.token_text(variable)),
                    Origin::Call(call) => {
                        source = Some(call);
                        break;
                    }
                }
            }
            names.retain(|name| *name != cx.token_text(*token));
            names.dedup();
            names.truncate(MOST_STEPS);
            let source = source.map(|call| {
                let line = cx.preprocessed.location(cx.preprocessed.span(call)).start().line;
                format!(": it depends on {} at line {line}", escape(&cx.snippet(call)))
            });
            let way = (!names.is_empty()).then(|| format!(", through `{}`", names.join("`, `")));
            format!("Not uniform{}{}.", source.unwrap_or_default(), way.unwrap_or_default())
        }
    })
}
