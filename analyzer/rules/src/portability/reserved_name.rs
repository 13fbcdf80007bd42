use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::RESERVED_NAME;
use cllint_front::sema::model::Decl;
use cllint_front::unit::{Context, Unit};

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks =
    Checks::of(&RESERVED_NAME, &[Check::Program(check_globals), Check::Item(check_locals)]);

fn check_globals(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    found
        .extend(unit.globals.decls.iter().filter_map(|it| reserved(it, unit.text(it.name.symbol))));
}

fn check_locals(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for decl in &cx.model.locals {
        let name = cx.text(decl.name.symbol);
        // A function's own variable may hide a type's name.
        let is_word = ["quad", "complex", "imaginary"].contains(&name);
        let severity = if is_word { Severity::Info } else { Severity::Warning };
        found.extend(reserved(decl, name).map(|it| it.severity(severity)));
    }
}

fn reserved(decl: &Decl, name: &str) -> Option<Diagnostic> {
    let is_length = |text: &str| matches!(text, "2" | "3" | "4" | "8" | "16");
    let (stem, size) =
        name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
    let purpose = match (stem, size.split_once('x')) {
        ("uniform", _) if size.is_empty() => "as a keyword",
        ("quad" | "complex" | "imaginary", _) if size.is_empty() => "for a type",
        ("quad" | "bool", _) if is_length(size) => "for a vector type",
        ("float" | "double", Some((rows, columns))) if is_length(rows) && is_length(columns) => {
            "for a matrix type"
        }
        _ => return None,
    };
    let warning = RESERVED_NAME
        .at(decl.name.token, format!("OpenCL C reserves `{name}` {purpose}"))
        .warning();
    Some(
        warning
            .note("clang accepts it, but a driver need not")
            .help("choose another name")
            .once_per(name),
    )
}

#[cfg(test)]
mod tests {
    use super::RESERVED_NAME;
    use crate::testing::check_rule;

    #[test]
    fn warns_once_of_each_name_that_only_the_specification_reserves() {
        check_rule(
            &RESERVED_NAME,
            r"
typedef float16 float4x4;
//              ^^^^^^^^ warning: reserved-name
typedef uint uint32;
typedef struct { int quad, int6; } Cell;
int f(int uniform, int quad_count) { int bool2 = uniform; return bool2 + quad_count; }
//        ^^^^^^^ warning: reserved-name
//                                       ^^^^^ warning: reserved-name
int h(int quad) { return quad; }
//        ^^^^ info: reserved-name
int g(int uniform, int bool1) { return uniform + bool1; }",
        );
    }
}
