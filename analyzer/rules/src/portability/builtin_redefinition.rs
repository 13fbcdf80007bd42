//! Names at program scope that a builtin function already has.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::BUILTIN_REDEFINITION;
use cllint_front::builtins;
use cllint_front::sema::model::{Decl, DeclKind};
use cllint_front::unit::Unit;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&BUILTIN_REDEFINITION, &[Check::Program(check)]);

fn check(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(unit.globals.decls.iter().filter_map(|decl| clash(unit, decl)));
}

fn clash(unit: &Unit<'_>, decl: &Decl) -> Option<Diagnostic> {
    let name = unit.text(decl.name.symbol);
    let family = *builtins::families(name, unit.target).first()?;
    let is_vendors = ["amd_", "arm_", "intel_"].iter().any(|vendor| name.starts_with(vendor));
    let kind = match &decl.kind {
        _ if is_vendors && !unit.target.is_profile => return None,
        DeclKind::Function(_) if decl.defined_in.is_none() => return None,
        DeclKind::Function(it) if it.is_overloadable => return same_signature(unit, decl),
        DeclKind::Function(it) if it.is_kernel => "kernel",
        DeclKind::Function(_) => "function",
        DeclKind::Typedef => "type",
        DeclKind::Enumerator => "enumerator",
        // That is an error, which the type checker reports.
        DeclKind::Variable | DeclKind::Parameter(_) => return None,
    };
    let message = format!("{kind} `{name}` has the name of a builtin function");
    let note = format!("the builtin is `{}`", family.signature(name));
    Some(BUILTIN_REDEFINITION.at(decl.name.token, message).note(note).help("rename it"))
}

fn same_signature(unit: &Unit<'_>, decl: &Decl) -> Option<Diagnostic> {
    let (name, own) = (unit.text(decl.name.symbol), &decl.ty.signature()?.parameters);
    let overloads = builtins::overloads(name, unit.target);
    let same = overloads.iter().find(|builtin| {
        builtin.parameters.len() == own.len()
            && builtin.parameters.iter().zip(own).all(|(a, b)| a.kind == b.kind)
    })?;
    let message = format!("`{name}` has the name and the parameters of a builtin function");
    let note = format!("the builtin is `{}`", same.family.signature(name));
    let diagnostic = BUILTIN_REDEFINITION.at(decl.name.token, message).note(note);
    Some(diagnostic.help("rename it, or call the builtin").once_per(name))
}

#[cfg(test)]
mod tests {
    use super::BUILTIN_REDEFINITION;
    use crate::testing::check_rule;

    #[test]
    fn finds_names_at_program_scope() {
        check_rule(
            &BUILTIN_REDEFINITION,
            r"
#define DEFINE(name) int name(int x) { return x; }
DEFINE(clamp)
//     ^^^^^ warning: builtin-redefinition
typedef float step;
//            ^^^^ warning: builtin-redefinition
__attribute__((overloadable)) float dot(const float2 a, float2 b) { return a.x * b.x; }
//                                  ^^^ warning: builtin-redefinition
",
        );
    }

    #[test]
    fn later_and_vendors_builtins_and_inner_names_are_free() {
        check_rule(
            &BUILTIN_REDEFINITION,
            r"
int ctz(int length) { int step = length; return step; }
uint amd_bfe(uint x) { return x; }
typedef struct { float mix; } blend;
__attribute__((overloadable)) float dot(blend a, blend b) { return a.mix * b.mix; }",
        );
    }
}
