//! What later versions of the specification replaced.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::DEPRECATED;
use cllint_base::target::Version;
use cllint_front::syntax::ast::{Attribute, SpecifierKind};
use cllint_front::unit::{BuiltinCall, Context};

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks =
    Checks::of(&DEPRECATED, &[Check::BuiltinCall(function), Check::Item(attributes)]);

fn function(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let (name, callee) = (call.name, cx.range(call.callee));
    let (since, replacement) = match name.split_once('_') {
        Some(("atom", operation)) if call.overload.result.arithmetic()?.bits() == 32 => {
            (Version::V1_1, format!("`atomic_{operation}`"))
        }
        Some(("atomic", operation)) => (
            Version::V2_0,
            format!("`atomic_{}_explicit` on an atomic type", successor(operation)?),
        ),
        Some((_, "fence" | "mem_fence")) if name.contains("mem_") => {
            (Version::V2_0, "`atomic_work_item_fence`".to_owned())
        }
        None if matches!(name, "any" | "all") && !call.overload.parameters[0].is_vector() => {
            (Version::V3_0, "`x < 0` for a scalar `x`".to_owned())
        }
        _ => return None,
    };
    if cx.target.version < since {
        return None;
    }
    let message = format!("this form of `{name}` is deprecated since OpenCL C {since}");
    let mut fix = Suggestion::new(Safety::Unsafe, format!("use {replacement}"));
    if since == Version::V1_1 && !cx.preprocessed.is_from_macro_body(callee.first) {
        fix = fix.replace(callee, replacement.trim_matches('`'));
    }
    Some(DEPRECATED.at(callee, message).fix(fix.mending_repeats()).once_per(name))
}

/// The C11 operation that took the place of one from OpenCL C 1.1.
fn successor(operation: &str) -> Option<String> {
    Some(match operation {
        "add" | "sub" | "min" | "max" | "and" | "or" | "xor" => format!("fetch_{operation}"),
        "inc" => "fetch_add".to_owned(),
        "dec" => "fetch_sub".to_owned(),
        "xchg" => "exchange".to_owned(),
        "cmpxchg" => "compare_exchange_strong".to_owned(),
        _ => return None,
    })
}

fn attributes(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let Some(nosvm) = cx.symbols.find("nosvm").filter(|_| cx.target.version >= Version::V2_0)
    else {
        return;
    };
    for declaration in &cx.ast.declarations {
        let leading = declaration.specifiers.iter().filter_map(|it| match &it.kind {
            SpecifierKind::Attribute(attribute) => Some(attribute),
            _ => None,
        });
        let trailing = declaration.declarators.iter().flat_map(|it| &it.attributes);
        for Attribute { name, .. } in leading.chain(trailing).filter(|it| it.name.symbol == nosvm) {
            let diagnostic = DEPRECATED.at(name.token, "the `nosvm` attribute is deprecated");
            found.push(diagnostic.help("remove it: compilers ignore it").once_per("nosvm"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::DEPRECATED;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn each_is_deprecated_from_its_version_on() {
        let program = r"
#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
int f(volatile global int *p, __attribute__((nosvm)) global int *q) {
    // since 2.0
    atomic_add(p, 1);
    // since 2.0
    FENCE;
    // since 2.0
    return any(*q) + any((int2)(*q));
    // since 3.0
}";
        let marker = "expect: info: deprecated";
        let at_2_0 = program.replace("since 2.0", marker);
        check_rule(&DEPRECATED, &program.replace("__attribute__((nosvm))", ""));
        check_rule(&DEPRECATED, &format!("// options: -cl-std=CL2.0{at_2_0}"));
        check_rule(
            &DEPRECATED,
            &format!("// options: -cl-std=CL3.0{}", at_2_0.replace("since 3.0", marker)),
        );
    }

    #[test]
    fn only_the_32_bit_atom_functions_have_a_successor() {
        let program = |call: &str| {
            let pragma = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable";
            format!("{pragma}\nvoid f(global int *p, global long *q) {{ {call}(p); atom_inc(q); }}")
        };
        assert_eq!(fixed(&program("atom_inc")), program("atomic_inc"));
    }
}
