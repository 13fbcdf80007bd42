use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::MISSING_RETURN;
use cllint_flow::cfg::Reachability;
use cllint_front::syntax::ast::StmtKind;
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&MISSING_RETURN, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (Some((decl, _)), Some(body)) = (cx.function(), cx.body()) else { return };
    let (Some(signature), StmtKind::Compound(list)) = (decl.ty.signature(), cx.ast[body].kind)
    else {
        return;
    };
    let ends_in_return =
        cx.ast[list].last().is_some_and(|&last| matches!(cx.ast[last].kind, StmtKind::Return(_)));
    if cx.model.has_errors
        || matches!(signature.result.kind, Kind::Void | Kind::Unknown)
        || ends_in_return
        || Reachability::of(cx).always_leaves(body)
    {
        return;
    }
    let (name, result) = (cx.text(decl.name.symbol), cx.show(signature.result));
    let message = format!("`{name}` can end without returning its `{result}`");
    found.push(
        MISSING_RETURN
            .at(cx.ast[body].range.last, message)
            .label("a path gets here")
            .compiler_warning(),
    );
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn follows_loops_and_switches() {
        check(
            r"
enum side { LEFT, RIGHT };
int both(int x) { if (x) return 1; else return 2; }
int forever(int x) { while (1) { if (x++ > 3) return x; } }
int once(int x) { do { return x; } while (0); }
int by_default(int x) { switch (x) { case 0: return 1; default: return 2; } }
int every_side(enum side s) { switch (s) { case LEFT: return 1; case RIGHT: return 2; } }
int jumps(int x) { again: if (x > 3) return x; x++; goto again; }
int one_side(enum side s) { switch (s) { case LEFT: return 1; } }
// expect: warning: missing-return
int breaks(int x) { for (;;) { if (x) break; return 1; } }
// expect: warning: missing-return
int searches(int x) { for (int i = 0; i < x; i++) if (i * i == x) return i; }
// expect: warning: missing-return
float empty(void) {}
//                 ^ warning: missing-return",
        );
    }

    #[test]
    fn a_call_that_never_returns_ends_its_path() {
        check(
            r"
__attribute__((noreturn)) void fail(void);
void fail(void) { for (;;); }
void quit(void) __attribute__((__noreturn__));
_Noreturn void stop(void) { for (;;); }
void quit(void) { stop(); }
int declared_earlier(int x) { if (x) return 1; fail(); }
int after_declarator(int x) { if (x) return 1; quit(); }
int by_keyword(int x) { if (x) return 1; stop(); }
int wrapped(int x) { if (x) return 1; (void)(x++, __builtin_trap()); }
int asserts_false(int x) { if (x) return 1; 0 ? (void)0 : fail(); }
int or_fails(int x) { if (x) return 1; (void)(0 || (fail(), 0)); }
int either_way(int x) { x ? fail() : stop(); }
int one_way(int x) { x ? (void)0 : fail(); }
// expect: warning: missing-return
int may_skip(int x) { (void)(x && (fail(), 0)); }
// expect: warning: missing-return",
        );
    }
}
