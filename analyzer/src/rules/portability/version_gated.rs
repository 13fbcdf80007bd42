//! What the target's version of OpenCL C does not have.

use super::builtin_uses::builtin_uses;
use crate::diagnostic::{Diagnostic, Place};
use crate::target::Version;
use crate::unit::{Context, Source};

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
    /// It is a warning where clang has the name at every version, as it has `float3` and
    /// `atomic_add` in 1.0.
    name: "version-gated", severity: Error, spec: "unified-spec", checks: [Item(check)]
}

pub(crate) fn needs(
    cx: &Source<'_>,
    place: impl Into<Place>,
    what: &str,
    version: Version,
) -> Diagnostic {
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

/// Warns of what clang accepts at every version, and an older device's compiler does not know.
fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    if cx.target.version >= Version::V1_2 {
        return;
    }
    for used in builtin_uses(cx, |_| true) {
        if let Some(version) =
            used.requirement.unchecked_version().filter(|&it| it > cx.target.version)
        {
            let what = format!("`{}`", used.name);
            found.push(needs(cx, used.token, &what, version).warning().once_per(what));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::check_rule;

    #[test]
    fn what_clang_accepts_too_early_is_a_warning() {
        let source = r"
void f(global int *p, image1d_t line) {
    //                ^^^^^^^^^ warning: version-gated
    atomic_inc(p);
    // since 1.1
    float3 v;
    // since 1.1
}";
        let at_1_0 = source.replace("since 1.1", "expect: warning: version-gated");
        check_rule(&RULE, &format!("// options: -cl-std=CL1.0{at_1_0}"));
        check_rule(&RULE, &format!("// options: -cl-std=CL1.1{source}"));
    }
}
