//! The head of a `for` loop that does not fit together, or does not fit the body.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::LOOP_COUNTER;
use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::facts::{Definitions, Guard, Node, Stepped, stepped_by};
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&LOOP_COUNTER, &[Check::Values(check)]);

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    // An unknown macro may read or change any variable.
    if cx.model.has_errors
        || !cx.model.unresolved.is_empty()
        || !cx.ast.stmts.iter().any(|it| it.kind.is_loop())
    {
        return;
    }
    found.extend(cx.ast.exprs.indices().filter_map(|it| stepped_in_vain(values, it)));
    for statement in cx.ast.stmts.indices() {
        let all = stepped_by(cx, statement);
        let fault = all.iter().find_map(|stepped| {
            wrong_variable(values, statement, stepped)
                .or_else(|| wrong_way(values, stepped))
                .or_else(|| taken_over(values, statement, stepped))
                .or_else(|| never_used(values, statement, stepped))
        });
        found.extend(fault.map(|it| cx.once_per_macro(it, cx.ast[statement].range.first)));
    }
}

fn name<'a>(cx: &Context<'a>, variable: DeclId) -> &'a str {
    cx.text(cx.decl(variable).name.symbol)
}

fn names(cx: &Context<'_>, expr: ExprId, variable: DeclId) -> bool {
    cx.parts_of(expr).any(|part| cx.named(part) == Some(variable))
}

fn has_word(cx: &Context<'_>, range: TokenRange, words: &[&str]) -> bool {
    range.iter().any(|token| words.contains(&cx.token_text(token)))
}

/// `for (int j = 0; j < n; i++)`
fn wrong_variable(
    values: &Definitions<'_>,
    whole: StmtId,
    stepped: &Stepped,
) -> Option<Diagnostic> {
    let (cx, condition) = (values.cx, stepped.condition?);
    if names(cx, condition, stepped.variable) || cx.integer(condition).is_some() {
        return None;
    }
    let (start, end) = (cx.range(condition).first, cx.ast[whole].range.last.next());
    let is_fixed = |part: ExprId| match cx.ast[part].kind {
        ExprKind::Name(_) => {
            cx.named(part)
                .is_some_and(|it| !values.changes_between(it, start, end) && !values.is_lent(it))
                && cx.type_of(part).space != Some(Space::Local)
        }
        ExprKind::Number(_) | ExprKind::Paren(_) | ExprKind::Binary(..) | ExprKind::Cast(..) => {
            true
        }
        _ => false,
    };
    if !cx.parts_of(condition).all(is_fixed)
        || has_word(cx, cx.ast[stepped.body].range, &["break", "return", "goto"])
    {
        return None;
    }
    let message = format!(
        "this loop steps `{}`, so `{}` never changes",
        name(cx, stepped.variable),
        cx.quoted(condition)
    );
    Some(LOOP_COUNTER.at(cx.range(stepped.step), message))
}

/// `for (int i = n - 1; i >= 0; i++)`
fn wrong_way(values: &Definitions<'_>, stepped: &Stepped) -> Option<Diagnostic> {
    let cx = values.cx;
    let test = cx.ast.without_parens(stepped.condition?);
    let (bound, step) = (Guard { test, holds: true }.ordering(cx)?, stepped.constant_step(cx)?);
    // An unsigned counter that runs down ends by wrapping around.
    let is_signed = cx.decl(stepped.variable).ty.arithmetic().is_some_and(|it| !it.is_unsigned());
    let is_wrong = step > 0 && cx.named(bound.high) == Some(stepped.variable)
        || step < 0 && is_signed && cx.named(bound.low) == Some(stepped.variable);
    let body = cx.ast[stepped.body].range;
    let moves = |part| {
        cx.named(part).is_some_and(|it| {
            values.changes_between(it, body.first.previous(), body.last.next())
                || it != stepped.variable
                    && values.changes_between(it, cx.range(test).last, body.first)
        })
    };
    if !is_wrong || cx.parts_of(test).any(moves) || has_word(cx, body, &["break", "return", "goto"])
    {
        return None;
    }
    let message =
        format!("`{}` moves away from the end of `{}`", cx.quoted(stepped.step), cx.quoted(test));
    Some(LOOP_COUNTER.at(cx.range(stepped.step), message))
}

/// An inner loop that starts the outer loop's counter anew.
fn taken_over(values: &Definitions<'_>, whole: StmtId, inner: &Stepped) -> Option<Diagnostic> {
    let cx = values.cx;
    let first =
        inner.first.filter(|&it| !names(cx, it, inner.variable) && cx.integer(it).is_some())?;
    let outer = values.ancestors(Node::Stmt(whole)).find_map(|(_, parent)| {
        let Node::Stmt(parent) = parent else { return None };
        stepped_by(cx, parent).into_iter().find(|it| it.variable == inner.variable)
    })?;
    if !names(cx, outer.condition?, inner.variable)
        || has_word(cx, cx.ast[outer.body].range, &["break", "return", "goto"])
    {
        return None;
    }
    let message = format!(
        "this loop starts `{}` anew, which the loop around it counts with",
        name(cx, inner.variable)
    );
    Some(
        LOOP_COUNTER
            .at(cx.range(first), message)
            .related(cx.range(outer.step), "the outer loop steps it here"),
    )
}

/// `for (int i = 0, j = 0; i < n; i++, j += 4)` with no `j` in the body, or a body that does the
/// very same in each round.
fn never_used(values: &Definitions<'_>, whole: StmtId, stepped: &Stepped) -> Option<Diagnostic> {
    let cx = values.cx;
    let (decl, body) = (cx.decl(stepped.variable), cx.ast[stepped.body].range);
    let is_it = |token: &TokenId| cx.preprocessed.tokens[token.index()].symbol == decl.name.symbol;
    if body.iter().any(|it| is_it(&it)) || cx.has_directive(cx.ast[whole].range) {
        return None;
    }
    let name = name(cx, stepped.variable);
    if !names(cx, stepped.condition?, stepped.variable) {
        let scope = values.ancestors(Node::Stmt(whole)).find_map(|(child, _)| match child {
            Node::Stmt(it) => Some(cx.ast[it].range).filter(|it| it.contains(decl.name.token)),
            Node::Expr(_) => None,
        });
        // The declaration, the step, and perhaps an assignment in the head.
        let own = 2 + usize::from(stepped.first.is_some() && stepped.first != decl.initializer);
        let is_unread = scope.unwrap_or(cx.item.range).iter().filter(is_it).count() == own;
        return is_unread.then(|| unread(cx, stepped.step, stepped.variable));
    }
    let subscript = repeated_access(values, whole, stepped)?;
    let message = format!(
        "the body never uses `{name}`, so each round has the same `{}`",
        cx.quoted(subscript)
    );
    Some(
        LOOP_COUNTER
            .at(cx.range(subscript), message)
            .related(cx.range(stepped.step), format!("the loop steps `{name}`")),
    )
}

/// `at += width;` in a loop's body, where nothing reads `at`. A bare `count++` is more often a leftover.
fn stepped_in_vain(values: &Definitions<'_>, step: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let ExprKind::Assign(Some(BinaryOp::Add), target, amount) = cx.ast[step].kind else {
        return None;
    };
    let is_stride = cx
        .integer(amount)
        .map_or(cx.named(amount).is_some_and(|it| values.is_argument(it)), |it| it > 1);
    let variable @ DeclId::Local(_) =
        cx.named(target).filter(|_| is_stride && !cx.is_float(target))?
    else {
        return None;
    };
    let statement = values.statements_around(step).next().map(|it| cx.ast[it].kind);
    if !matches!(statement, Some(StmtKind::Expr(it)) if it == step)
        || values.loop_within(step, variable).is_none()
        || values.changes(variable).len() > 1
        || cx.mentions(variable).nth(1).is_some()
        || !cx.is_written(target)
        || cx.has_directive(cx.item.range)
    {
        return None;
    }
    Some(unread(cx, step, variable))
}

fn unread(cx: &Context<'_>, step: ExprId, variable: DeclId) -> Diagnostic {
    let message = format!("this loop steps `{}`, but nothing reads it", name(cx, variable));
    LOOP_COUNTER
        .at(cx.range(step), message)
        .help("check whether another variable stands in its place")
}

/// In a body of one assignment, an element that each round sets to the same value or adds up again.
fn repeated_access(values: &Definitions<'_>, whole: StmtId, stepped: &Stepped) -> Option<ExprId> {
    let cx = values.cx;
    let only = match cx.ast[stepped.body].kind {
        StmtKind::Compound(list) if list.len == 1 => cx.ast[list][0],
        _ => stepped.body,
    };
    let StmtKind::Expr(expr) = cx.ast[only].kind else { return None };
    let ExprKind::Assign(operator, target, value) = cx.ast[expr].kind else { return None };
    let is_pure =
        |it| !cx.has_effects(it) && cx.parts_of(it).all(|part| !cx.type_of(part).is_unknown());
    let range = cx.ast[whole].range;
    let head = cx.range(stepped.condition?).last;
    let moves =
        |part| cx.named(part).is_some_and(|it| values.changes_between(it, head, range.last.next()));
    let feeds_back = cx
        .parts_of(target)
        .filter_map(|it| cx.named(it))
        .last()
        .is_some_and(|it| names(cx, value, it));
    if !is_pure(target) || !is_pure(value) || cx.parts_of(value).any(moves) || feeds_back {
        return None;
    }
    // `a[i]` for `a[j]`: another counter stands in the place of this one.
    let is_counter = |part| cx.named(part).is_some_and(|it| !values.changes(it).is_empty());
    let is_misplaced = |&part: &ExprId| match cx.ast[part].kind {
        ExprKind::Index(_, index) => cx.parts_of(index).any(is_counter),
        _ => false,
    };
    match operator {
        _ if cx.named(target).is_none() && cx.parts_of(target).any(moves) => None,
        None => cx.parts_of(expr).find(is_misplaced),
        Some(BinaryOp::Add) => cx.parts_of(value).find(is_misplaced),
        Some(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::LOOP_COUNTER;
    use crate::testing::check_rule;

    fn function(body: &str, marker: &str) {
        let start = "#define EACH(i, n) for (int i = 0; i < n; i++)\nvoid f(global int *a, int n, int m) { int i = 0, sum = 0;";
        check_rule(&LOOP_COUNTER, &format!("{start} {body}; }}\n{marker}"));
    }

    #[test]
    fn finds_a_head_that_does_not_fit() {
        for body in [
            "for (int j = 0; j < n; i++) a[j] = 0",
            "for (i = n - 1; i >= 0; i++) a[i] = 0",
            "for (i = 0; i < n; i++) for (i = 0; i < m; i++) a[i]++",
            "for (int j = 0, at = 0; j < n; j++, at += 4) sum += a[j]",
            "EACH(j, n) { a[j] = 0; i += m; }",
            "EACH(row, m) EACH(j, n) sum += a[row]",
            "for (i = 0; i < m; i++) sum++; EACH(j, n) a[i] = 0",
        ] {
            function(body, "// expect: warning: loop-counter");
        }
    }

    #[test]
    fn accepts_loops_that_only_repeat_or_end_otherwise() {
        for body in [
            "EACH(j, n) sum = a[sum]; EACH(j, n) a[i++] = 0; EACH(j, n) sum *= a[0]; EACH(j, n) a[m] = a[m] * 3",
            "for (int j = 0; j < n; j++, a++) *a = 0; for (int j = 0; j < n; j++, i += 2) sum += a[i]",
            "for (; sum < n; i++) sum += a[i]; EACH(j, n) a[m] = 0",
            "for (uint j = n - 1; j < n; j--) a[j] = 0",
            "for (int j = 0; j < n; j++, m++) a[j] = 0; a[0] = m",
        ] {
            function(body, "");
        }
    }
}
