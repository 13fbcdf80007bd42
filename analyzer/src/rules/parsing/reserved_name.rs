use crate::diagnostic::Diagnostic;
use crate::sema::model::Decl;
use crate::token::TokenId;
use crate::unit::Context;
use crate::unit::Unit;

declare_rule! {
    /// Finds a keyword of OpenCL C used as a name. `local`, `global`, `kernel` and `half` are
    /// ordinary names in C, so code brought from the host or from CUDA often uses them.
    ///
    /// ```opencl,bad
    /// kernel void ids(global int *out) {
    ///     int local = get_local_id(0);
    ///     out[get_global_id(0)] = local;
    /// }
    /// ```
    /// Choose another name:
    /// ```opencl,good
    /// kernel void ids(global int *out) {
    ///     int local_id = get_local_id(0);
    ///     out[get_global_id(0)] = local_id;
    /// }
    /// ```
    /// A name that the specification reserves but clang accepts gives one warning in a file:
    /// `uniform`, `quad`, `complex`, `imaginary`, and types such as `bool2` and `float4x4`. Members
    /// are left alone, and so are the likes of `uint32`, which much working code defines.
    name: "reserved-name", severity: Error, spec: "keywords",
    checks: [Program(check_globals), Item(check_locals)]
}

fn check_globals(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    found
        .extend(unit.globals.decls.iter().filter_map(|it| reserved(it, unit.text(it.name.symbol))));
}

fn check_locals(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(cx.model.locals.iter().filter_map(|it| reserved(it, cx.text(it.name.symbol))));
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
    let warning =
        RULE.at(decl.name.token, format!("OpenCL C reserves `{name}` {purpose}")).warning();
    Some(
        warning
            .note("clang accepts it, but a driver need not")
            .help("choose another name")
            .once_per(name),
    )
}

/// `purpose` is what the keyword is in OpenCL C, such as "an address space".
pub(crate) fn misused(token: TokenId, keyword: &str, purpose: &str) -> Diagnostic {
    RULE.at(token, format!("`{keyword}` is a keyword, and cannot be a name"))
        .label(format!("in OpenCL C, `{keyword}` is {purpose}"))
        .help("choose another name")
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::check_rule;

    #[test]
    fn warns_once_of_each_name_that_only_the_specification_reserves() {
        check_rule(
            &RULE,
            r"
typedef float16 float4x4;
//              ^^^^^^^^ warning: reserved-name
typedef uint uint32;
typedef struct { int quad, int6; } Cell;
int f(int uniform, int quad_count) { int bool2 = uniform; return bool2 + quad_count; }
//        ^^^^^^^ warning: reserved-name
//                                       ^^^^^ warning: reserved-name
int g(int uniform, int bool1) { return uniform + bool1; }",
        );
    }
}
