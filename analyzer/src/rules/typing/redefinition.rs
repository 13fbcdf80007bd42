//! Declarations that clash.

use crate::diagnostic::{Diagnostic, Place};
use crate::sema::Checker;
use crate::sema::model::DeclId;
use crate::syntax::ast::Name;
use crate::types::{Tag, TagKind, Type};

declare_rule! {
    /// Finds a name, member, label or `case` that is defined twice, and declarations of one name
    /// that disagree.
    /// ```opencl,bad
    /// float half_of(float x) { return x / 2; }
    /// int half_of(int x) { return x / 2; }
    /// ```
    /// Rename one. Functions may share a name only if each is `__attribute__((overloadable))`,
    /// which is an extension of clang.
    /// ```opencl,good
    /// float half_of_float(float x) { return x / 2; }
    /// int half_of_int(int x) { return x / 2; }
    /// ```
    name: "redefinition", severity: Error, spec: ""
}

pub(crate) fn repeated(
    what: &str,
    place: impl Into<Place>,
    earlier: impl Into<Place>,
) -> Diagnostic {
    RULE.at(place, format!("{what} is already defined")).related(earlier, "first here")
}

pub(crate) fn name(cx: &Checker<'_>, name: Name, earlier: DeclId) -> Diagnostic {
    repeated(&format!("`{}`", cx.text(name.symbol)), name.token, cx.decl(earlier).name.token)
}

pub(crate) fn builtin(cx: &Checker<'_>, name: Name, kind: &str) -> Diagnostic {
    let message = format!("`{}` is already a builtin {kind}", cx.text(name.symbol));
    RULE.at(name.token, message).help("choose another name")
}

pub(crate) fn conflicting_types(
    cx: &Checker<'_>,
    name: Name,
    ty: Type,
    earlier: DeclId,
) -> Diagnostic {
    let (text, earlier) = (cx.text(name.symbol), cx.decl(earlier));
    RULE.at(name.token, format!("`{text}` was declared before with another type"))
        .label(format!("here it is `{}`", ty.declare(text, cx)))
        .related(earlier.name.token, format!("here it is `{}`", earlier.ty.declare(text, cx)))
}

pub(crate) fn differs_in(cx: &Checker<'_>, name: Name, earlier: DeclId, word: &str) -> Diagnostic {
    let message = format!("the declarations of `{}` disagree on {word}", cx.text(name.symbol));
    RULE.at(name.token, message).related(cx.decl(earlier).name.token, "first declared here")
}

pub(crate) fn tag(cx: &Checker<'_>, kind: TagKind, name: Name, earlier: &Tag) -> Diagnostic {
    let (text, first) = (cx.text(name.symbol), earlier.name.unwrap_or(name).token);
    if kind == earlier.kind {
        return repeated(&format!("`{} {text}`", kind.keyword()), name.token, first);
    }
    let message =
        format!("`{text}` is declared with `{}`, not `{}`", earlier.kind.keyword(), kind.keyword());
    RULE.at(name.token, message).related(first, "first declared here")
}
