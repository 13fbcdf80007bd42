//! What needs an extension that the device lacks.

use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::rules::EXTENSION_GATED;
use cllint_base::target::Version;
use cllint_base::token::{TokenId, TokenRange};

use crate::preprocess::Source;
use crate::sema::Checker;
use crate::syntax::ast::ExprId;

pub const HALF: &str = "cl_khr_fp16";

fn error(place: impl Into<Place>, message: String) -> Diagnostic {
    EXTENSION_GATED.at(place, message).severity(cllint_base::severity::Severity::Error)
}

fn needs_half(cx: &Source<'_>, place: TokenRange, fault: &str, other_way: &str) -> Diagnostic {
    let help = match cx.target.has(HALF) {
        true => format!("{other_way}, or add `#pragma OPENCL EXTENSION {HALF} : enable`"),
        false => format!("{other_way}: `{}` lacks the extension", cx.target.name),
    };
    error(place, format!("{fault} needs `{HALF}`")).help(help).once_per(HALF)
}

/// The target does not have `extension`.
pub fn missing(
    cx: &Source<'_>,
    place: impl Into<Place>,
    what: &str,
    extension: &str,
) -> Diagnostic {
    let mut help = format!("put it under `#ifdef {extension}`, with another way for such devices");
    if !cx.target.is_profile {
        let has_it =
            |&it: &Version| it > cx.target.version && cx.target.with_version(it).has(extension);
        help += &match Version::ALL.into_iter().find(has_it) {
            Some(it) => format!(", or check against `CL{it}` or a profile that lists it"),
            None => ", or check against a profile that lists it".to_owned(),
        };
    }
    error(
        place,
        format!("{what} needs the extension `{extension}`, which `{}` lacks", cx.target.name),
    )
    .help(help)
    .once_per(format!("no {extension}"))
}

/// Whether a pragma has enabled `extension` at this token. AMD's `double` has a pragma of its own.
pub fn is_enabled(cx: &Source<'_>, extension: &str, at: TokenId) -> bool {
    const AMD_DOUBLE: &str = "cl_amd_fp64";
    cx.preprocessed.is_enabled(extension, at)
        || extension == "cl_khr_fp64"
            && cx.target.has(AMD_DOUBLE)
            && cx.preprocessed.is_enabled(AMD_DOUBLE, at)
}

pub(crate) fn half_value(cx: &Source<'_>, place: TokenRange, what: &str) -> Diagnostic {
    needs_half(cx, place, &format!("{what} is a `half` value, which"), "use `float`")
}

pub(crate) fn half_access(
    cx: &Checker<'_>,
    object: ExprId,
    verb: &str,
    function: &str,
) -> Diagnostic {
    let fault = format!("`{}` is a `half`, and to {verb} one directly", cx.quote(object));
    needs_half(cx, cx.range(object), &fault, &format!("use `{function}`"))
}

pub(crate) fn half_literal(cx: &Source<'_>, token: TokenId) -> Diagnostic {
    let text = cx.token_text(token);
    let as_float = format!("{}f", &text[..text.len() - 1]);
    let fix =
        Suggestion::new(Safety::Unsafe, format!("write `{as_float}`")).replace(token, as_float);
    needs_half(cx, token.into(), &format!("the `half` literal `{text}`"), "use a `float`").fix(fix)
}
