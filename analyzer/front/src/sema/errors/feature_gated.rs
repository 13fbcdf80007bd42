//! What needs an optional feature that the device lacks.

use cllint_base::diagnostic::{Diagnostic, Place};
use cllint_base::rules::FEATURE_GATED;
use cllint_base::target::Version;

use super::version_gated;
use crate::preprocess::Source;

/// The target does not have `feature`.
pub fn missing(cx: &Source<'_>, place: impl Into<Place>, what: &str, feature: &str) -> Diagnostic {
    FEATURE_GATED
        .at(
            place,
            format!("{what} needs the feature `{feature}`, which `{}` lacks", cx.target.name),
        )
        .severity(cllint_base::severity::Severity::Error)
        .help(format!("put it under `#ifdef {feature}`, with another way for such devices"))
}

/// The target does not have something that came with 2.0, and that 3.0 made a feature.
pub(crate) fn since_2_0(
    cx: &Source<'_>,
    place: impl Into<Place>,
    what: &str,
    feature: &str,
) -> Diagnostic {
    if cx.target.version < Version::V2_0 {
        version_gated::needs(cx, place, what, Version::V2_0)
    } else {
        missing(cx, place, what, feature)
    }
}
