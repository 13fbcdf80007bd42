//! What the target's version of OpenCL C does not have.

use crate::diagnostic::{Diagnostic, Place};
use crate::target::Version;
use crate::unit::Source;

declare_rule! {
    /// Finds a builtin, type, keyword or qualifier that is newer than the target. With no
    /// `-cl-std=`, drivers build OpenCL C 1.2, whatever the device supports.
    /// ```opencl,bad
    /// kernel void total(global int *x) { x[get_global_id(0)] = work_group_reduce_add(1); }
    /// ```
    /// Give the option to the driver, and to cllint:
    /// ```opencl,good
    /// // options: -cl-std=CL2.0
    /// kernel void total(global int *x) { x[get_global_id(0)] = work_group_reduce_add(1); }
    /// ```
    name: "version-gated", severity: Error, spec: "unified-spec"
}

pub(crate) fn needs(cx: &Source<'_>, place: impl Into<Place>, what: &str, version: Version) -> Diagnostic {
    let selectable = Version::ALL.into_iter().find(|&it| it >= version && cx.target.supports(it));
    let help = match selectable {
        Some(it) => format!("build with `-cl-std=CL{it}`"),
        None => format!("`{}` supports no such version", cx.target.name),
    };
    RULE.at(place, format!("{what} needs OpenCL C {version}")).help(help)
}

pub(crate) fn removed(place: impl Into<Place>, what: &str, version: Version) -> Diagnostic {
    RULE.at(place, format!("{what} was removed in OpenCL C {version}"))
}
