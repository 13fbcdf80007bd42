//! Code that builds for one version or device and not for another.

mod builtin_uses;
mod float_atomics;

use crate::builtins::Missing;
use crate::diagnostic::Diagnostic;
use crate::token::TokenId;
use crate::unit::Source;

rule_group! {
    version_gated,
    feature_gated,
    extension_gated,
    deprecated,
    device_limit,
    builtin_redefinition,
    inline_linkage,
    recursion,
    vector_subscript,
    double_literal,
}

/// The error for a builtin that other targets have.
pub(crate) fn unavailable(cx: &Source<'_>, at: TokenId, what: &str, why: Missing) -> Diagnostic {
    match why {
        Missing::Version(version) => version_gated::needs(cx, at, what, version),
        Missing::RemovedIn(version) => version_gated::removed(at, what, version),
        Missing::Feature(feature) => feature_gated::missing(cx, at, what, feature),
        Missing::Extension(extension) => extension_gated::missing(cx, at, what, extension),
    }
}
