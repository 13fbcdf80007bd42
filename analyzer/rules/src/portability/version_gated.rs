//! What the target's version of OpenCL C does not have.

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::VERSION_GATED;
use cllint_base::source::FileId;
use cllint_base::target::Version;
use cllint_base::token::TokenId;
use cllint_front::sema::errors::version_gated::needs;
use cllint_front::unit::{Context, Unit};

use super::builtin_uses::builtin_uses;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks =
    Checks::of(&VERSION_GATED, &[Check::Item(check), Check::Program(check_null)]);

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

/// Finds the first `NULL` that the program does not define, nor test for with `#ifndef`.
fn check_null(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let output = unit.preprocessed;
    let Some(null) = unit.symbols.find("NULL").filter(|_| unit.target.version < Version::V2_0)
    else {
        return;
    };
    let is_builtin = |&token: &TokenId| {
        output.tokens[token.index()].file == FileId::PREDEFINED
            && output.macro_of(token) == Some(null)
    };
    if output.is_macro(null)
        && !output.is_tested("NULL")
        && let Some(token) =
            output.uses.iter().flat_map(|it| it.tokens.clone()).map(TokenId).find(is_builtin)
    {
        let diagnostic = needs(unit, token, "`NULL`", Version::V2_0).severity(Severity::Info);
        found.push(
            diagnostic.note("some drivers define it earlier, as clang does").help("write `0`"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::VERSION_GATED;
    use crate::testing::check_rule;

    #[test]
    fn null_came_with_2_0() {
        let source = "int f(global int *p) { return p == NULL; }";
        check_rule(&VERSION_GATED, &format!("{source}\n// expect: info: version-gated"));
        check_rule(&VERSION_GATED, &format!("// options: -cl-std=CL2.0\n{source}"));
        check_rule(&VERSION_GATED, &format!("#ifndef NULL\n#define NULL 0\n#endif\n{source}"));
    }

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
