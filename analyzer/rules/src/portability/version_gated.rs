//! What the target's version of OpenCL C does not have.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::VERSION_GATED;
use cllint_base::target::Version;
use cllint_front::sema::errors::version_gated::needs;
use cllint_front::unit::Context;

use super::builtin_uses::builtin_uses;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&VERSION_GATED, &[Check::Item(check)]);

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
    use super::VERSION_GATED;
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
        check_rule(&VERSION_GATED, &format!("// options: -cl-std=CL1.0{at_1_0}"));
        check_rule(&VERSION_GATED, &format!("// options: -cl-std=CL1.1{source}"));
    }
}
