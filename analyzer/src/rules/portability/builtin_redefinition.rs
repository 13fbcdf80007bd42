//! Names at program scope that a builtin function already has.

use crate::builtins;
use crate::diagnostic::Diagnostic;
use crate::sema::model::{Decl, DeclKind};
use crate::unit::Unit;

declare_rule! {
    /// Finds a function, kernel, type or enumerator with a name that a builtin function of the
    /// target has. clang lets it hide the builtin. A driver that declares its builtins in a header
    /// refuses the program, or renames the kernel so that the host cannot find it.
    /// ```opencl,bad
    /// kernel void step(global float *position) { position[get_global_id(0)] += 1.0f; }
    /// ```
    /// Choose another name:
    /// ```opencl,good
    /// kernel void take_step(global float *position) { position[get_global_id(0)] += 1.0f; }
    /// ```
    /// Prototypes and `overloadable` functions are left alone. A vendor's builtins count only for
    /// a profile that has them.
    name: "builtin-redefinition", severity: Warning, spec: "built-in-functions",
    checks: [Program(check)]
}

fn check(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(unit.globals.decls.iter().filter_map(|decl| clash(unit, decl)));
}

fn clash(unit: &Unit<'_>, decl: &Decl) -> Option<Diagnostic> {
    let name = unit.text(decl.name.symbol);
    let family = *builtins::families(name, unit.target).first()?;
    let is_vendors = ["amd_", "arm_", "intel_"].iter().any(|vendor| name.starts_with(vendor));
    let kind = match &decl.kind {
        _ if is_vendors && !unit.target.is_profile => return None,
        DeclKind::Function(it) if it.is_overloadable || decl.defined_in.is_none() => return None,
        DeclKind::Function(it) if it.is_kernel => "kernel",
        DeclKind::Function(_) => "function",
        DeclKind::Typedef => "type",
        DeclKind::Enumerator => "enumerator",
        // That is an error, which the type checker reports.
        DeclKind::Variable | DeclKind::Parameter(_) => return None,
    };
    let message = format!("{kind} `{name}` has the name of a builtin function");
    let note = format!("the builtin is `{}`", family.signature(name));
    Some(RULE.at(decl.name.token, message).note(note).help("rename it"))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::check_rule;

    #[test]
    fn finds_names_at_program_scope() {
        check_rule(
            &RULE,
            r"
#define DEFINE(name) int name(int x) { return x; }
DEFINE(clamp)
//     ^^^^^ warning: builtin-redefinition
typedef float step;
//            ^^^^ warning: builtin-redefinition
",
        );
    }

    #[test]
    fn later_and_vendors_builtins_and_inner_names_are_free() {
        check_rule(
            &RULE,
            r"
int ctz(int length) { int step = length; return step; }
uint amd_bfe(uint x) { return x; }
typedef struct { float mix; } blend;
__attribute__((overloadable)) float dot(blend a, blend b) { return a.mix * b.mix; }",
        );
    }
}
