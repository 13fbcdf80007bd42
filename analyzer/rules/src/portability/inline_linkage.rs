//! Functions that are `inline` and nothing else (C99 6.7.4).

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::rules::INLINE_LINKAGE;
use cllint_base::target::Version;
use cllint_base::token::{Name, TokenId};
use cllint_front::sema::model::Decl;
use cllint_front::sema::model::GlobalId;
use cllint_front::syntax::ast::{Root, SpecifierKind};
use cllint_front::unit::{Context, Unit};

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&INLINE_LINKAGE, &[Check::Program(check)]);

fn check(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let mut is_called: IndexVec<GlobalId, _> = index_vec![false; unit.globals.decls.len()];
    for &(_, callee) in unit.items.iter().flat_map(|item| &item.model.calls) {
        is_called[callee] = true;
    }
    for cx in unit.contexts() {
        let Some((decl, function)) = cx.function().filter(|(_, it)| it.is_inline_only) else {
            continue;
        };
        if function.is_kernel {
            found.extend(inline_kernel(&cx, decl));
        } else if !function.is_always_inline && cx.model.function.is_some_and(|id| is_called[id]) {
            found.extend(without_definition(&cx, decl));
        }
    }
}

/// The keyword and the name in the function's head.
fn inline_and_name(cx: &Context<'_>) -> Option<(TokenId, Name)> {
    let Root::Function { header, .. } = cx.item.root else { return None };
    let header = &cx.ast[header];
    let inline = header.specifiers.iter().find(|it| matches!(it.kind, SpecifierKind::Inline))?;
    Some((inline.token, header.declarators.first()?.name?))
}

fn inline_kernel(cx: &Context<'_>, decl: &Decl) -> Option<Diagnostic> {
    let (inline, name) = inline_and_name(cx)?;
    let text = cx.text(decl.name.symbol);
    let message =
        format!("kernel `{text}` is `inline`, so a driver may leave it out of the program");
    let fix = Suggestion::new(Safety::Unsafe, "remove `inline`").delete(inline);
    Some(INLINE_LINKAGE.at(name.token, message).about(text).fix(fix))
}

fn without_definition(cx: &Context<'_>, decl: &Decl) -> Option<Diagnostic> {
    let (inline, name) = inline_and_name(cx)?;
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
    Some(
        INLINE_LINKAGE
            .at(name.token, message)
            .about(text)
            .fix(fix.mending_repeats())
            .once_per("inline"),
    )
}

#[cfg(test)]
mod tests {
    use super::INLINE_LINKAGE;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn only_a_called_function_with_no_external_definition_counts() {
        check_rule(
            &INLINE_LINKAGE,
            r"
#define HELPER inline
inline int uncalled(void) { return 0; }
static inline int own(void) { return 1; }
int declared(void);
inline int declared(void) { return 2; }
inline __attribute__((always_inline)) int forced(void) { return 3; }
HELPER int plain(void) { return 4; }
//         ^^^^^ warning: inline-linkage
kernel inline void hidden(void) {}
//                 ^^^^^^ warning: inline-linkage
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
