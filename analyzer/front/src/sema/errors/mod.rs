//! The wording of the type checker's errors, in a file for each rule.

pub(crate) mod address_space;
mod advice;
pub(crate) mod ambiguous_call;
pub mod extension_gated;
pub mod feature_gated;
pub mod image_access;
pub(crate) mod kernel_signature;
pub(crate) mod missing_define;
pub(crate) mod no_overload;
pub mod redefinition;
pub mod swizzle;
pub(crate) mod type_mismatch;
pub mod undeclared;
pub(crate) mod vector_literal;
pub mod version_gated;

use cllint_base::diagnostic::Diagnostic;
pub(super) use cllint_base::rules::{
    ADDRESS_SPACE, IMAGE_ACCESS, KERNEL_SIGNATURE, LIMIT, NO_OVERLOAD, SYNTAX, TYPE_MISMATCH,
    UNDECLARED, UNSUPPORTED_C, VECTOR_LITERAL,
};
use cllint_base::token::TokenId;

use crate::builtins::Missing;
use crate::preprocess::Source;
pub(super) use crate::syntax::errors as syntax;

/// The error for a builtin that other targets have.
pub(crate) fn unavailable(cx: &Source<'_>, at: TokenId, what: &str, why: Missing) -> Diagnostic {
    match why {
        Missing::Version(version) => version_gated::needs(cx, at, what, version),
        Missing::RemovedIn(version) => version_gated::removed(at, what, version),
        Missing::Feature(feature) => feature_gated::missing(cx, at, what, feature),
        Missing::Extension(extension) => extension_gated::missing(cx, at, what, extension),
    }
}
