//! Declarations that clash.

use cllint_base::diagnostic::{Diagnostic, Place};
use cllint_base::rules::REDEFINITION;

use crate::sema::Checker;
use crate::sema::model::DeclId;
use crate::syntax::ast::Name;
use crate::types::{Tag, TagKind, Type};

pub fn repeated(what: &str, place: impl Into<Place>, earlier: impl Into<Place>) -> Diagnostic {
    REDEFINITION.at(place, format!("{what} is already defined")).related(earlier, "first here")
}

pub fn name(cx: &Checker<'_>, name: Name, earlier: DeclId) -> Diagnostic {
    repeated(&format!("`{}`", cx.text(name.symbol)), name.token, cx.decl(earlier).name.token)
}

pub fn builtin(cx: &Checker<'_>, name: Name, kind: &str) -> Diagnostic {
    let message = format!("`{}` is already a builtin {kind}", cx.text(name.symbol));
    REDEFINITION.at(name.token, message).help("choose another name")
}

pub(crate) fn conflicting_types(
    cx: &Checker<'_>,
    name: Name,
    ty: Type,
    earlier: DeclId,
) -> Diagnostic {
    let (text, earlier) = (cx.text(name.symbol), cx.decl(earlier));
    REDEFINITION
        .at(name.token, format!("`{text}` was declared before with another type"))
        .label(format!("here it is `{}`", ty.declare(text, cx)))
        .related(earlier.name.token, format!("here it is `{}`", earlier.ty.declare(text, cx)))
}

pub(crate) fn differs_in(cx: &Checker<'_>, name: Name, earlier: DeclId, word: &str) -> Diagnostic {
    let message = format!("the declarations of `{}` disagree on {word}", cx.text(name.symbol));
    REDEFINITION.at(name.token, message).related(cx.decl(earlier).name.token, "first declared here")
}

pub fn tag(cx: &Checker<'_>, kind: TagKind, name: Name, earlier: &Tag) -> Diagnostic {
    let (text, first) = (cx.text(name.symbol), earlier.name.unwrap_or(name).token);
    if kind == earlier.kind {
        return repeated(&format!("`{} {text}`", kind.keyword()), name.token, first);
    }
    let message =
        format!("`{text}` is declared with `{}`, not `{}`", earlier.kind.keyword(), kind.keyword());
    REDEFINITION.at(name.token, message).related(first, "first declared here")
}
