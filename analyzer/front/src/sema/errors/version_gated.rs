//! What the target's version of OpenCL C does not have.

use cllint_base::diagnostic::{Diagnostic, Place};
use cllint_base::rules::VERSION_GATED;
use cllint_base::target::Version;

use crate::preprocess::Source;

pub fn needs(cx: &Source<'_>, place: impl Into<Place>, what: &str, version: Version) -> Diagnostic {
    let selectable = Version::ALL.into_iter().find(|&it| it >= version && cx.target.supports(it));
    let help = match selectable {
        Some(it) => format!("build with `-cl-std=CL{it}`"),
        None => format!("`{}` supports no such version", cx.target.name),
    };
    VERSION_GATED.at(place, format!("{what} needs OpenCL C {version}")).help(help)
}

pub fn removed(place: impl Into<Place>, what: &str, version: Version) -> Diagnostic {
    VERSION_GATED.at(place, format!("{what} was removed in OpenCL C {version}"))
}
