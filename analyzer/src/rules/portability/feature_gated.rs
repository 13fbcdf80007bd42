//! The optional features of OpenCL C 3.0.

use super::version_gated;
use crate::diagnostic::{Diagnostic, Place};
use crate::target::Version;
use crate::unit::Source;

declare_rule! {
    /// Finds the use of an optional feature of OpenCL C 3.0 that the device may lack. If the target
    /// is a profile without the feature, it is an error.
    name: "feature-gated", severity: Warning, spec: "features"
}

/// The target does not have `feature`.
pub(crate) fn missing(cx: &Source<'_>, place: impl Into<Place>, what: &str, feature: &str) -> Diagnostic {
    RULE.at(place, format!("{what} needs the feature `{feature}`, which `{}` lacks", cx.target.name))
        .severity(crate::Severity::Error)
        .help(format!("put it under `#ifdef {feature}`, with another way for such devices"))
}

/// The target does not have something that came with 2.0, and that 3.0 made a feature.
pub(crate) fn since_2_0(cx: &Source<'_>, place: impl Into<Place>, what: &str, feature: &str) -> Diagnostic {
    if cx.target.version < Version::V2_0 {
        version_gated::needs(cx, place, what, Version::V2_0)
    } else {
        missing(cx, place, what, feature)
    }
}
