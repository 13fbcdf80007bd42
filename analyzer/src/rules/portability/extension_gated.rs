//! Extensions that are not enabled, or that the device lacks.

use crate::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use crate::sema::Checker;
use crate::syntax::ast::ExprId;
use crate::token::{TokenId, TokenRange};
use crate::unit::Source;

declare_rule! {
    /// Finds the use of an extension without its pragma, or on a profile that lacks it. Without
    /// `cl_khr_fp16`, `half` is only a storage format, so a `half` value is an error.
    /// ```opencl,bad
    /// float widen(global const half *packed) { return packed[0]; }
    /// ```
    /// Every device can convert it while loading:
    /// ```opencl,good
    /// float widen(global const half *packed) { return vload_half(0, packed); }
    /// ```
    name: "extension-gated", severity: Warning, spec: "extensions"
}

const HALF: &str = "cl_khr_fp16";

fn error(place: impl Into<Place>, message: String) -> Diagnostic {
    RULE.at(place, message).severity(crate::Severity::Error)
}

/// The target does not have `extension`.
pub(crate) fn missing(cx: &Source<'_>, place: impl Into<Place>, what: &str, extension: &str) -> Diagnostic {
    error(place, format!("{what} needs the extension `{extension}`, which `{}` lacks", cx.target.name))
        .help(format!("put it under `#ifdef {extension}`, with another way for such devices"))
        .once_per(format!("no {extension}"))
}

fn needs_half(cx: &Source<'_>, place: TokenRange, fault: &str, other_way: &str) -> Diagnostic {
    let help = match cx.target.has(HALF) {
        true => format!("{other_way}, or add `#pragma OPENCL EXTENSION {HALF} : enable`"),
        false => format!("{other_way}: `{}` lacks the extension", cx.target.name),
    };
    error(place, format!("{fault} needs `{HALF}`")).help(help).once_per(HALF)
}

pub(crate) fn half_value(cx: &Source<'_>, place: TokenRange, what: &str) -> Diagnostic {
    needs_half(cx, place, &format!("{what} is a `half` value, which"), "use `float`")
}

pub(crate) fn half_access(cx: &Checker<'_>, object: ExprId, verb: &str, function: &str) -> Diagnostic {
    let fault = format!("`{}` is a `half`, and to {verb} one directly", cx.quote(object));
    needs_half(cx, cx.range(object), &fault, &format!("use `{function}`"))
}

pub(crate) fn half_literal(cx: &Source<'_>, token: TokenId) -> Diagnostic {
    let text = cx.token_text(token);
    let as_float = format!("{}f", &text[..text.len() - 1]);
    let fix = Suggestion::new(Safety::Unsafe, format!("write `{as_float}`")).replace(token, as_float);
    needs_half(cx, token.into(), &format!("the `half` literal `{text}`"), "use a `float`").fix(fix)
}
