//! Stores whose value is replaced before anything reads it.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OVERWRITTEN_VALUE;
use cllint_base::token::TokenRange;
use cllint_flow::facts::{Definitions, Node};
use cllint_front::sema::model::{DeclId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&OVERWRITTEN_VALUE, &[Check::Values(check)]);

/// How many statements back the first store may be.
const WINDOW: usize = 8;

/// A statement `target = value;`, as the user wrote it.
#[derive(Clone, Copy)]
struct Store {
    expr: ExprId,
    target: ExprId,
    value: ExprId,
    /// The variable that the target is a part of, or is reached through.
    root: DeclId,
    /// A hash of the target's tokens.
    spelling: u64,
    /// Whether a `case` stands in front of it.
    starts_case: bool,
}

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    // An unknown name may be a macro that reads anything.
    if cx.model.has_errors || !cx.model.unresolved.is_empty() {
        return;
    }
    let mut run = Vec::new();
    for (id, statement) in cx.ast.stmts.iter_enumerated() {
        match statement.kind {
            StmtKind::Compound(list) => {
                let mut rest = cx.ast[list].iter();
                while rest.len() > 1 {
                    run.clear();
                    run.extend(rest.by_ref().map_while(|&it| store(cx, it)));
                    found.extend((1..run.len()).filter_map(|at| stored_again(values, &run, at)));
                }
            }
            StmtKind::For { body, .. } => found.extend(lost_sum(values, id, body)),
            _ => {}
        }
    }
}

fn store(cx: &Context<'_>, mut statement: StmtId) -> Option<Store> {
    let mut starts_case = false;
    while let StmtKind::Case { body, .. } | StmtKind::Default(body) = cx.ast[statement].kind {
        (statement, starts_case) = (body, true);
    }
    let StmtKind::Expr(expr) = cx.ast[statement].kind else { return None };
    let ExprKind::Assign(None, target, value) = cx.ast[expr].kind else { return None };
    let operator = cx.operator_after(target);
    if cx.preprocessed.is_from_macro_body(operator) || cx.type_of(target).is_volatile() {
        return None;
    }
    let mut base = target;
    while let ExprKind::Member { base: inner, .. }
    | ExprKind::Index(inner, _)
    | ExprKind::Unary(UnaryOp::Deref, inner) = cx.shape(base)
    {
        base = inner;
    }
    Some(Store {
        expr,
        target,
        value,
        root: cx.named(base)?,
        spelling: cx.spelling(target),
        starts_case,
    })
}

fn stored_again(values: &Definitions<'_>, run: &[Store], at: usize) -> Option<Diagnostic> {
    let (cx, second) = (values.cx, run[at]);
    let is_same = |it: &Store| it.spelling == second.spelling && it.root == second.root;
    let start = at.saturating_sub(WINDOW);
    let before = start + run[start..at].iter().rposition(is_same)?;
    let (first, later) = (run[before], &run[before + 1..=at]);
    let between = cx.range(first.expr).to(cx.range(second.expr));
    let falls_through = later.iter().any(|it| it.starts_case);
    let is_part = cx.named(first.target).is_none();
    // A default that is replaced, or a call that is made for its effect, loses nothing.
    let is_lost = cx.facts(first.value).constant.is_none()
        && !cx.has_effects(first.value)
        && !cx.are_alike(first.value, second.value);
    let is_slip = match is_part && !is_lost {
        true => skips_a_part(cx, run, before, at),
        false => is_lost && (is_part || later.len() == 1),
    };
    if !falls_through && !is_slip
        || cx.has_effects(first.target)
        || later.iter().any(|it| may_read(values, it, &first))
        || !cx.is_written_alike(first.target, second.target)
        || cx.has_directive(between)
    {
        return None;
    }
    let message = format!("`{}` is set again before its value is read", cx.quoted(second.target));
    let help = match (falls_through, is_part) {
        (true, _) => "end the `case` above with `break`",
        (_, true) => "check whether one of the two is meant for another part",
        _ => "remove one of the two, or use the first value",
    };
    let diagnostic = OVERWRITTEN_VALUE.at(cx.range(second.target), message).help(help);
    Some(diagnostic.related(cx.range(first.expr), "this value is lost"))
}

/// The number of the lane or element that a store picks last.
fn position(cx: &Context<'_>, store: &Store) -> Option<(ExprId, i64)> {
    match (cx.shape(store.target), cx.facts(store.target).meaning) {
        (ExprKind::Index(base, index), _) => Some((base, cx.integer(index)?)),
        (ExprKind::Member { base, .. }, Meaning::Swizzle(lanes)) => {
            Some((base, lanes.trailing_zeros().into()))
        }
        (ExprKind::Member { base, .. }, Meaning::Field(_, index)) => Some((base, index.into())),
        _ => None,
    }
}

/// Whether two stores in a row go to one part, and the part beside it gets none.
fn skips_a_part(cx: &Context<'_>, run: &[Store], first: usize, second: usize) -> bool {
    let Some((whole, own)) = position(cx, &run[first]).filter(|_| second == first + 1) else {
        return false;
    };
    let nearby = &run[first.saturating_sub(WINDOW)..run.len().min(second + WINDOW)];
    let is_set = |part| {
        nearby
            .iter()
            .filter_map(|it| position(cx, it))
            .any(|it| it.1 == part && cx.are_alike(it.0, whole))
    };
    let (has_previous, has_next) = (own == 0 || is_set(own - 1), is_set(own.saturating_add(1)));
    let length = cx.part_count(cx.type_of(whole));
    !has_previous && is_set(own.saturating_sub(2))
        || !has_next
            && length.is_none_or(|it| (own as u64) < it - 1)
            && (own > 0 && has_previous || is_set(own.saturating_add(2)))
}

/// Whether a later store may read what an earlier one wrote, or move its target.
fn may_read(values: &Definitions<'_>, later: &Store, earlier: &Store) -> bool {
    let cx = values.cx;
    let names = |expr, variable| cx.parts_of(expr).any(|part| cx.named(part) == Some(variable));
    if cx.has_effects(later.value) || cx.has_effects(later.target) {
        return true;
    }
    if later.root != earlier.root && names(earlier.target, later.root)
        || later.root == earlier.root && cx.type_of(later.target).is_pointer()
    {
        return true;
    }
    // `r.y = r.x` does not read `r.y`, but `r.y = r[i]` may.
    let own = position(cx, earlier);
    let is_other_part = |name: ExprId| match (values.parent(Node::Expr(name)), own) {
        (Some(Node::Expr(part)), Some((whole, own)))
            if cx.named(whole).is_some()
                && cx.type_of(part).arithmetic().is_some()
                && cx.type_of(earlier.target).arithmetic().is_some() =>
        {
            !matches!(cx.facts(part).meaning, Meaning::Field(..))
                && position(cx, &Store { target: part, ..*earlier }).is_some_and(|it| it.1 != own)
        }
        _ => false,
    };
    let start = cx.range(later.target).first;
    let space = cx.type_of(earlier.target).space;
    cx.parts_of(later.expr).any(|part| match cx.ast[part].kind {
        ExprKind::Name(_) => {
            cx.named(part) == Some(earlier.root)
                && cx.range(part).first != start
                && !is_other_part(part)
        }
        // A pointer of the function's own may lead to the same place.
        ExprKind::Index(pointer, _)
        | ExprKind::Unary(UnaryOp::Deref, pointer)
        | ExprKind::Member { base: pointer, arrow: true, .. } => {
            part != later.target
                && cx.type_of(pointer).is_pointer()
                && [space, Some(Space::Generic)].contains(&cx.type_of(part).space)
                && !cx.named(pointer).is_some_and(|it| values.is_argument(it))
        }
        _ => false,
    })
}

/// `float sum = 0; for (...) sum = a[i] * b[i];`
fn lost_sum(values: &Definitions<'_>, whole: StmtId, body: StmtId) -> Option<Diagnostic> {
    let cx = values.cx;
    let statements = match cx.ast[body].kind {
        StmtKind::Compound(list) => &cx.ast[list],
        _ => std::slice::from_ref(&body),
    };
    let last = store(cx, *statements.last()?).filter(|it| cx.named(it.target).is_some())?;
    let (decl, range) = (cx.decl(last.root), cx.ast[whole].range);
    let is_plain =
        |&it: &StmtId| matches!(cx.ast[it].kind, StmtKind::Declaration(_) | StmtKind::Expr(_));
    if !statements.iter().all(is_plain)
        || !cx.facts(decl.initializer?).constant?.is_zero()
        || values.changes(last.root).len() != 1
        || range.contains(decl.name.token)
        || cx.has_effects(last.value)
        || cx.facts(last.value).constant.is_some()
        || cx.has_directive(range)
    {
        return None;
    }
    let mentions = |range: TokenRange| {
        range
            .iter()
            .filter(|it| cx.preprocessed.tokens[it.index()].symbol == decl.name.symbol)
            .count()
    };
    if mentions(range) != 1
        || !values.depends_on(last.value, |it| values.stepped(it).is_some_and(|it| it.body == body))
    {
        return None;
    }
    let name = cx.text(decl.name.symbol);
    let message = format!("each round sets `{name}` again, so only the last one counts");
    Some(
        OVERWRITTEN_VALUE
            .at(cx.range(last.expr), message)
            .related(decl.name.token, "it starts at 0, as a sum does")
            .help("write `+=` to add them up"),
    )
}

#[cfg(test)]
mod tests {
    use super::OVERWRITTEN_VALUE;
    use crate::testing::check_rule;

    fn function(body: &str, marker: &str) {
        let start = "#define LAST 1\nint next(void);\nvoid f(global int *out, int4 v, int n, int m) { int4 r; int w[4], *p = w;";
        check_rule(&OVERWRITTEN_VALUE, &format!("{start} {body}; }}\n{marker}"));
    }

    #[test]
    fn finds_a_value_that_is_lost() {
        for body in [
            "r.x = v.x; r.y = v.y; r.z = v.z; r.y = v.w + r.x",
            "w[0] = 0; w[1] = 0; w[1] = 0; w[3] = 0",
            "w[0] = 0; w[1] = 0; w[3] = 0; w[3] = n",
            "out[n] = v.x; out[n] = v.y",
            "n = v.x * m; n = v.y * m",
            "switch (m) { case 0: n = 4; case 1: n = 8; break; }",
            "int sum = 0; for (int i = 0; i < n; i++) sum = out[i] * m",
        ] {
            function(body, "// expect: warning: overwritten-value");
        }
    }

    #[test]
    fn accepts_defaults_and_values_that_may_be_read() {
        for body in [
            "n = 0; n = m; m = next(); m = next()",
            "w[0] = 0; w[1] = 0; w[2] = 0; w[3] = 0; w[3] = n; w[1] = m",
            "w[1] = n; w[LAST] = m",
            "w[0] = n; m = *p; w[0] = m + 1",
            "r.x = n; r.y = r.x; r.x = m; n = v.x; n = n + 1",
            "out[n] = m; n = n + 1; out[n] = v.x; out[n++] = m; out[n++] = v.y",
            "n = v.x;\n#ifndef OLD\nn = v.y;\n#endif\n",
            "int sum = 0; for (int i = 0; i < n; i++) sum = sum + out[i]",
        ] {
            function(body, "");
        }
    }
}
