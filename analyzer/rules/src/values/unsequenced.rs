//! A variable that is stepped and used with no order between the two (C99 6.5).

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::UNSEQUENCED;
use cllint_flow::cfg::Reachability;
use cllint_front::syntax::ast::{ExprId, ExprKind, UnaryOp};
use cllint_front::unit::Context;
use smallvec::{SmallVec, smallvec};

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks =
    Checks::of(&UNSEQUENCED, &[Check::Item(check), Check::Item(check_macros)]);

/// In tokens. The search takes quadratic time.
const LONGEST: usize = 256;

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let reachability = LazyCell::new(|| Reachability::of(cx));
    let mut last_step = None;
    for (id, expr) in cx.ast.all_exprs() {
        let (first, last) = (expr.range.first, expr.range.last);
        if matches!(expr.kind, ExprKind::Unary(operator, _) if operator.is_step()) {
            last_step = Some(first);
        } else if last_step.is_some_and(|step| expr.range.contains(step))
            && last.index() - first.index() < LONGEST
            && let Some(clash) = clash(cx, id)
            && !cx.parts_of(id).any(|it| matches!(cx.ast[it].kind, ExprKind::Statements(_)))
            && clash.iter().all(|&part| reachability.is_sure(cx.range(part)))
        {
            let [step, other] = clash;
            let message = format!(
                "`{}` and another use of `{}` happen in no defined order",
                cx.quoted(step),
                cx.quoted(other)
            );
            let warning =
                UNSEQUENCED.at(cx.range(step), message).related(cx.range(other), "the other use");
            found.push(cx.once_per_macro(warning.compiler_warning(), cx.range(step).last));
        }
    }
}

/// `LARGER(a[i++], b)` steps `i` once or twice, as the test in the macro goes.
fn check_macros(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let written_step = |part: ExprId| match cx.ast[part].kind {
        ExprKind::Unary(operator, _) if operator.is_step() && cx.is_written(part) => {
            Some((part, cx.preprocessed.span(cx.range(part))))
        }
        _ => None,
    };
    for (_, expr) in cx.ast.all_exprs() {
        if let ExprKind::Conditional { condition, then, otherwise } = expr.kind
            && condition != then
            && expr.range.last.index() - expr.range.first.index() < LONGEST
            && let Some(name) = cx.preprocessed.macro_of(cx.operator_after(condition))
            && let Some((step, written)) = cx.parts_of(condition).find_map(written_step)
            && cx
                .parts_of(then)
                .chain(cx.parts_of(otherwise))
                .filter_map(written_step)
                .any(|it| it.1 == written)
        {
            let message = format!("`{}` may run `{}` twice", cx.text(name), cx.quoted(step));
            found.push(UNSEQUENCED.at(cx.range(step), message).help("step it outside the macro"));
        }
    }
}

/// A step in one operand, and a use of its variable in another.
fn clash(cx: &Context<'_>, expr: ExprId) -> Option<[ExprId; 2]> {
    let operands: SmallVec<[ExprId; 4]> = match cx.ast[expr].kind {
        ExprKind::Binary(operator, a, b) if !operator.is_logical() => smallvec![a, b],
        // In `n = f(n++)`, the step is over before the assignment.
        ExprKind::Assign(_, target, value)
            if cx.named(target).is_some() && has_sequence_point(cx, value) =>
        {
            return None;
        }
        ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => smallvec![a, b],
        ExprKind::Call(_, arguments) => cx.ast[arguments].into(),
        _ => return None,
    };
    let other_use = |operand: ExprId, step: ExprId| {
        let ExprKind::Unary(operator, target) = cx.ast[step].kind else { return None };
        let variable =
            cx.named(target).filter(|_| operator.is_step() && cx.type_of(target).is_scalar())?;
        let others = operands.iter().filter(|&&other| other != operand && !may_not_read(cx, other));
        let other = others
            .flat_map(|&it| cx.parts_of(it))
            .filter(|&it| cx.named(it) == Some(variable))
            .last()?;
        Some([step, other])
    };
    operands
        .iter()
        .find_map(|&operand| cx.parts_of(operand).find_map(|step| other_use(operand, step)))
}

fn has_sequence_point(cx: &Context<'_>, expr: ExprId) -> bool {
    cx.parts_of(expr).any(|part| match cx.ast[part].kind {
        ExprKind::Binary(operator, ..) => operator.is_logical(),
        kind => matches!(
            kind,
            ExprKind::Call(..)
                | ExprKind::Comma(..)
                | ExprKind::Conditional { .. }
                | ExprKind::Block(..)
        ),
    })
}

/// Whether it may name a variable without using its value.
fn may_not_read(cx: &Context<'_>, expr: ExprId) -> bool {
    cx.parts_of(expr).any(|part| match cx.ast[part].kind {
        ExprKind::Unary(UnaryOp::AddressOf, operand) => cx.named(operand).is_some(),
        kind => matches!(kind, ExprKind::Block(..)),
    })
}

#[test]
fn sequence_points_put_them_in_order() {
    crate::testing::check_rule(
        &UNSEQUENCED,
        r"
#define TWICE(x) ((x) + (x))
int g(int *a, int b);
void f(int n, int m, global int *p) {
    n = n++;
//      ^^^ warning: unsequenced
    p[m] = --m;
//         ^^^ warning: unsequenced
    m = TWICE(n++);
//            ^^^ warning: unsequenced
    n = abs(n++);
    m = n++ && n, *p++ = m++ + sizeof m, g(&n, n++);
}",
    );
}

#[test]
fn a_macro_may_repeat_a_step() {
    crate::testing::check_rule(
        &UNSEQUENCED,
        r"
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define EITHER(c, a) ((c) ? (a) : -(a))
int f(global int *in, int i) {
    int first = LARGER(in[i++], 3);
    //                    ^^^ warning: unsequenced
    return EITHER(first, in[i++]);
}",
    );
}

#[test]
fn statements_in_an_expression_are_in_order() {
    crate::testing::check_rule(&UNSEQUENCED, "int f(int n) { n = ({ n++; n * 2; }); return n; }");
}
