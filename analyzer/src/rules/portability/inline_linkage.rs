//! Functions that are `inline` and nothing else (C99 6.7.4).

use crate::diagnostic::{Diagnostic, Safety, Suggestion};
use crate::sema::model::Decl;
use crate::syntax::ast::{Root, SpecifierKind};
use crate::target::Version;
use crate::unit::{Context, Unit};

declare_rule! {
    /// Finds a function that is called and is `inline` but not `static`. In C99 that gives a body
    /// to inline and none to link. Where a driver chooses not to inline a call, as under
    /// `-cl-opt-disable`, the build fails with an undefined symbol.
    /// ```opencl,bad
    /// inline float with_tax(float net) { return net * 1.2f; }
    /// kernel void gross(global float *price) { price[get_global_id(0)] = with_tax(1.0f); }
    /// ```
    /// Make it `static`. Before OpenCL C 1.2, which has no `static`, leave `inline` out:
    /// ```opencl,good
    /// static inline float with_tax(float net) { return net * 1.2f; }
    /// kernel void gross(global float *price) { price[get_global_id(0)] = with_tax(1.0f); }
    /// ```
    /// A function with the `always_inline` attribute needs no such body. The fix is unsafe: it
    /// changes the function's linkage, and the host may build for another version.
    name: "inline-linkage", severity: Warning, spec: "storage-class-specifiers",
    checks: [Program(check)]
}

fn check(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let mut is_called = vec![false; unit.globals.decls.len()];
    for &(_, callee) in unit.items.iter().flat_map(|item| &item.model.calls) {
        is_called[callee.0 as usize] = true;
    }
    for cx in unit.contexts() {
        if let Some((decl, function)) = cx.function()
            && function.is_inline_only
            && !(function.is_always_inline || function.is_kernel)
            && cx.model.function.is_some_and(|id| is_called[id.0 as usize])
        {
            found.extend(without_definition(&cx, decl));
        }
    }
}

fn without_definition(cx: &Context<'_>, decl: &Decl) -> Option<Diagnostic> {
    let Root::Function { header, .. } = cx.item.root else { return None };
    let header = &cx.ast[header];
    let inline =
        header.specifiers.iter().find(|it| matches!(it.kind, SpecifierKind::Inline))?.token;
    let name = header.declarators.first()?.name?;
    let fix = if cx.target.version < Version::V1_2 {
        Suggestion::new(Safety::Unsafe, "remove `inline`").delete(inline)
    } else {
        Suggestion::new(Safety::Unsafe, "make it `static inline`").insert_before(inline, "static ")
    };
    // A prototype would have to change too, and a macro may say `static` under other options.
    let is_editable = decl.name == name && !cx.preprocessed.is_from_macro_body(inline);
    let fix = if is_editable { fix } else { Suggestion::new(Safety::Unsafe, fix.title) };
    let text = cx.text(name.symbol);
    let message =
        format!("`{text}` is `inline` but not `static`, so a call to it may fail to link");
    Some(RULE.at(name.token, message).fix(fix.mending_repeats()).once_per("inline"))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn only_a_called_function_with_no_external_definition_counts() {
        check_rule(
            &RULE,
            r"
#define HELPER inline
inline int uncalled(void) { return 0; }
static inline int own(void) { return 1; }
int declared(void);
inline int declared(void) { return 2; }
inline __attribute__((always_inline)) int forced(void) { return 3; }
HELPER int plain(void) { return 4; }
//         ^^^^^ warning: inline-linkage
int f(void) { return own() + declared() + forced() + plain(); }",
        );
    }

    #[test]
    fn the_fix_depends_on_the_version() {
        let program = |start: &str| {
            format!("{start}int a(void) {{ return 1; }} int b(void) {{ return a(); }}")
        };
        assert_eq!(fixed(&program("inline ")), program("static inline "));
        let old = "// options: -cl-std=CL1.1\n";
        assert_eq!(fixed(&program(&format!("{old}inline "))), program(old));
    }
}
