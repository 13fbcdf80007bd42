//! Local variables that nothing reads.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::UNUSED;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::{Decl, DeclId, DeclKind, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind, SpecifierKind, StmtKind, Storage};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&UNUSED, &[Check::Item(check)]);

/// How often a variable is named, and how often only to be given a value.
#[derive(Clone, Copy, Default)]
struct Uses {
    all: u32,
    stores: u32,
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    // An `external` name may be a macro that reads any variable.
    if cx.model.has_errors || !cx.model.unresolved.is_empty() || cx.body().is_none() {
        return;
    }
    let locals = cx.model.locals.iter().zip(count_uses(cx));
    let unread: Vec<_> =
        locals.filter(|(decl, uses)| uses.all == uses.stores && is_reportable(cx, decl)).collect();
    if unread.is_empty() {
        return;
    }
    let hidden = hidden_words(cx);
    let removable = removable_declarations(cx);
    for (decl, uses) in unread {
        let name = cx.text(decl.name.symbol);
        if hidden.contains(name) {
            continue;
        }
        let at = decl.name.token;
        found.push(if uses.stores > 0 {
            UNUSED.at(at, format!("`{name}` is set but never read"))
        } else {
            let next = removable.partition_point(|range| range.last < at);
            let range = removable.get(next).filter(|range| range.contains(at));
            let range = range.filter(|_| !decl.initializer.is_some_and(|it| cx.has_effects(it)));
            let fix = Suggestion::new(Safety::Unsafe, format!("remove `{name}`"));
            UNUSED.at(at, format!("`{name}` is never used")).fix(range.map(|&it| fix.delete(it)))
        });
    }
}

fn count_uses(cx: &Context<'_>) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); cx.model.locals.len()];
    let local = |expr: ExprId| match (cx.ast[expr].kind, cx.facts(expr).meaning) {
        (ExprKind::Name(_), Meaning::Decl(DeclId::Local(id))) => Some(id.index()),
        _ => None,
    };
    for index in cx.ast.all_exprs().filter_map(|(id, _)| local(id)) {
        uses[index].all += 1;
    }
    // The last statement of a statement expression is its value.
    let has_valued_blocks =
        || cx.ast.exprs.iter().any(|it| matches!(it.kind, ExprKind::Statements(_)));
    let stored = cx.ast.stmts.iter().filter_map(|statement| match statement.kind {
        StmtKind::Expr(expr) => match cx.ast[expr].kind {
            ExprKind::Assign(_, target, _) => local(target),
            ExprKind::Unary(operator, target) if operator.is_step() => local(target),
            _ => None,
        },
        _ => None,
    });
    stored.for_each(|index| uses[index].stores += 1);
    if uses.iter().any(|it| it.stores > 0 && it.stores == it.all) && has_valued_blocks() {
        uses.iter_mut().for_each(|it| it.stores = 0);
    }
    uses
}

/// Whether this is a variable that the user wrote out, and whose stores have no other purpose.
fn is_reportable(cx: &Context<'_>, decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Variable)
        && !decl.may_be_unused
        && decl.storage != Some(Storage::Extern)
        && !decl.ty.is_volatile()
        && !decl.ty.is_unknown()
        && cx.preprocessed.use_holding(decl.name.token).is_none()
}

/// The words of the function that may not have reached the parser.
fn hidden_words<'a>(cx: &Context<'a>) -> FxHashSet<&'a str> {
    let output = cx.preprocessed;
    let (range, function) = (cx.item.range, output.span(cx.item.range));
    let first_use = output.uses.partition_point(|it| it.tokens.end <= range.first.0);
    let uses = output.uses[first_use..].iter().take_while(|it| it.tokens.start <= range.last.0);
    let spans = uses.map(|it| it.span).chain(output.skipped.iter().copied());
    let inside = spans.filter(|span| {
        span.file == function.file && function.start <= span.start && span.end <= function.end
    });
    let text = output.file(function.file).text();
    inside
        .flat_map(|span| {
            let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
            text[span.start as usize..span.end as usize].split(is_gap)
        })
        .collect()
}

/// The statements of blocks that declare one name and no type, in order.
fn removable_declarations(cx: &Context<'_>) -> Vec<TokenRange> {
    let mut ranges: Vec<_> = (cx.ast.stmt_lists.iter())
        .filter_map(|&statement| match cx.ast[statement].kind {
            StmtKind::Declaration(declaration) => Some(&cx.ast[declaration]),
            _ => None,
        })
        .filter(|declaration| {
            let is_tag =
                |kind: &_| matches!(kind, SpecifierKind::Record(_) | SpecifierKind::Enum(_));
            declaration.declarators.len() == 1
                && !declaration.specifiers.iter().any(|it| is_tag(&it.kind))
        })
        .map(|declaration| declaration.range)
        .collect();
    ranges.sort_unstable();
    ranges
}

#[cfg(test)]
mod tests {
    use super::UNUSED;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn finds_variables_that_are_never_read() {
        check_rule(
            &UNUSED,
            r"
int f(int x, int ignored) {
    int spare = x, kept = 1;
    //  ^^^^^ info: unused
    int total = 0;
    //  ^^^^^ info: unused
    total += x;
    return kept;
}",
        );
    }

    #[test]
    fn any_other_mention_is_a_use() {
        check_rule(
            &UNUSED,
            r"
int f(int x) {
    int cast, measured, lent, chained, last, marked __attribute__((unused));
    volatile int sink;
    (void)cast;
    sink = sizeof measured;
    frexp(1.0f, &lent);
    x = chained = 2;
    return x + ({ last = 3; });
}",
        );
    }

    #[test]
    fn other_configurations_may_use_it() {
        check_rule(
            &UNUSED,
            r"
#define TRACE(x)
#define SCRATCH int scratch;
void f(global int *out) {
    SCRATCH
    int traced = 1, optional = 2;
    TRACE(traced);
#ifdef EXTRA
    out[0] = optional;
#endif
}",
        );
    }

    #[test]
    fn the_fix_keeps_effects_and_loop_headers() {
        let body = |lines: &str| format!("void f(global int *p) {{\n{lines}}}\n");
        assert_eq!(fixed(&body("  int a = abs(p[0]);\n")), body(""));
        let kept = body("  int old = atomic_inc(p);\n  for (int i = 0; p[0];) {}\n");
        assert_eq!(fixed(&kept), kept);
    }
}
