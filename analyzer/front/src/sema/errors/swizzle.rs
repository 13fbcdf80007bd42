//! Vector components that do not exist, or are misused.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::SWIZZLE;

use crate::sema::Checker;
use crate::sema::swizzle::SwizzleError;
use crate::syntax::ast::{ExprId, Name};
use crate::types::Type;

pub fn invalid(cx: &Checker<'_>, name: Name, vector: Type, fault: &SwizzleError) -> Diagnostic {
    let (selector, ty) = (cx.text(name.symbol), cx.a_or_an(vector.unqualified()));
    let last = vector.lanes().map_or(0, |(_, lanes)| usize::from(lanes) - 1);
    let letters = &"xyzw"[..=last.min(3)];
    let components =
        format!("use the letters `{letters}`, or `s` and the digits 0 to {last:x}, but not both");
    let (reason, help) = match fault {
        SwizzleError::Letter(letter) => (format!("`{letter}` names no component here"), components),
        SwizzleError::OutOfRange(letter) => {
            (format!("`{letter}` is past its last component"), components)
        }
        SwizzleError::Length(length) => {
            (format!("no vector has {length} components"), "select 1, 2, 3, 4, 8 or 16".to_owned())
        }
    };
    SWIZZLE.at(name.token, format!("{ty} has no `.{selector}`: {reason}")).help(help)
}

pub(crate) fn colour_names(cx: &Checker<'_>, name: Name) -> Diagnostic {
    let selector = cx.text(name.symbol);
    let portable: String =
        selector.chars().filter_map(|letter| "xyzw".chars().nth("rgba".find(letter)?)).collect();
    let fix =
        Suggestion::new(Safety::Safe, format!("write `.{portable}`")).replace(name.token, portable);
    SWIZZLE
        .at(name.token, format!("`.{selector}` needs OpenCL C 3.0"))
        .compiler_warning()
        .fix(fix)
        .once_per("rgba")
}

pub(crate) fn repeated_target(cx: &Checker<'_>, target: ExprId) -> Diagnostic {
    SWIZZLE.at(
        cx.range(target),
        format!("cannot assign to `{}`, which names a component twice", cx.quote(target)),
    )
}

pub(crate) fn address_taken(cx: &Checker<'_>, address: ExprId, component: ExprId) -> Diagnostic {
    SWIZZLE
        .at(
            cx.range(address),
            format!("`{}` is part of a vector, so it has no address", cx.quote(component)),
        )
        .help("use a variable of its own, and copy it to the vector afterwards")
}
