//! A parameter that is never read, while the one beside it is read where it should be.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::COPY_PASTE;
use cllint_base::token::TokenRange;
use cllint_flow::facts::{Definitions, Node};
use cllint_front::sema::model::{Decl, DeclId, DeclKind, LocalId, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::unit::Context;

use super::series::have_same_shape;
use super::steps::Series;
use crate::queries::Queries;

/// How many uses of a parameter are compared with each other.
const MOST_USES: usize = 8;

pub(super) fn find(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let count =
        cx.model.locals.iter().take_while(|it| matches!(it.kind, DeclKind::Parameter(_))).count();
    if count < 2 || !cx.model.unresolved.is_empty() {
        return;
    }
    let mut uses = vec![Vec::new(); count];
    for (id, facts) in cx.model.exprs.iter() {
        if let Meaning::Decl(DeclId::Local(local)) = facts.meaning
            && let Some(list) = uses.get_mut(local.index()).filter(|it| it.len() < MOST_USES)
        {
            list.push(id);
        }
    }
    let decl = |index| &cx.model.locals[LocalId::new(index)];
    for unread in (0..count).filter(|&it| uses[it].is_empty() && !decl(it).may_be_unused) {
        let is_only_one = uses.iter().filter(|it| it.is_empty()).count() == 1;
        let nearby = (unread.saturating_sub(3)..unread)
            .rev()
            .chain(Some(unread + 1).filter(|&it| it < count));
        let mut alike = nearby.filter(|&it| decl(it).ty == decl(unread).ty);
        let slip = alike.find_map(|other| {
            let series = Series::through(
                cx.text(decl(other).name.symbol),
                cx.text(decl(unread).name.symbol),
                1,
            );
            let second = match (&uses[other][..], series) {
                (&[first, second], _)
                    if is_only_one
                        && (series.is_some() || other.abs_diff(unread) == 1)
                        && stand_side_by_side(values, first, second) =>
                {
                    second
                }
                // A numbered parameter of a fixed signature is often used beside numbered elements.
                (all, Some(series)) if all.len() == 2 || !series.has_digits() => {
                    pasted_use(values, all, series)?
                }
                _ => return None,
            };
            Some(report(cx, second, decl(other), decl(unread)))
        });
        found.extend(slip.filter(|_| !cx.has_directive(cx.item.range)));
    }
}

/// Whether the two uses are in the two operands of one sum or test, as in `a[i] + a[i]`
/// or `x > low && x < low`.
fn stand_side_by_side(values: &Definitions<'_>, first: ExprId, second: ExprId) -> bool {
    let cx = values.cx;
    let mut around = values.ancestors(Node::Expr(first)).map_while(|(_, parent)| match parent {
        Node::Expr(it) => Some(it),
        Node::Stmt(_) => None,
    });
    match around.find(|&it| cx.range(it).contains(cx.range(second).first)).map(|it| cx.ast[it].kind)
    {
        _ if !cx.is_written(first)
            || cx.preprocessed.use_holding(cx.range(second).first).is_some() =>
        {
            false
        }
        Some(ExprKind::Binary(BinaryOp::Add, left, right)) => cx.are_alike(left, right),
        Some(ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right)) => {
            let is_compared = |side, name| match cx.shape(side) {
                ExprKind::Binary(operator, _, limit) => operator.is_ordering() && limit == name,
                _ => false,
            };
            is_compared(left, first) && is_compared(right, second) && !cx.are_alike(left, right)
        }
        _ => false,
    }
}

/// The second of two uses in expressions that differ just as the two parameters do, such as
/// `x < width` and `y < width`.
fn pasted_use(values: &Definitions<'_>, uses: &[ExprId], series: Series<'_>) -> Option<ExprId> {
    let cx = values.cx;
    let around = |&name: &ExprId| {
        let ranges = values.ancestors(Node::Expr(name)).take(3).map(|(_, parent)| match parent {
            Node::Expr(it) => cx.range(it),
            Node::Stmt(it) => cx.ast[it].range,
        });
        Vec::from_iter(ranges)
    };
    let advances = |(&a, &b): (&TokenRange, &TokenRange)| {
        let pairs = a.iter().zip(b.iter()).map(|(a, b)| (cx.token_text(a), cx.token_text(b)));
        let mut changes = pairs.filter(|(a, b)| a != b).peekable();
        let is_step = |(a, b)| {
            Series::through(a, b, 1).is_some_and(|it| {
                it.start() == series.start() && it.has_digits() == series.has_digits()
            })
        };
        have_same_shape(cx, a, b) && changes.peek().is_some() && changes.all(is_step)
    };
    // `y * width` is a row's start whichever row it is.
    let is_stride = |name: ExprId| {
        matches!(series, Series::Words { .. })
            && [cx.range(name).first.previous(), cx.operator_after(name)]
                .iter()
                .any(|&it| cx.token_text(it) == "*")
    };
    let written = Vec::from_iter(
        uses.iter().filter(|&&it| cx.is_written(it) && !is_stride(it)).map(|it| (*it, around(it))),
    );
    let mut pairs = written
        .iter()
        .enumerate()
        .flat_map(|(at, later)| written[..at].iter().map(move |earlier| (earlier, later)));
    pairs
        .find(|(earlier, later)| earlier.1.iter().zip(&later.1).any(advances))
        .map(|(_, later)| later.0)
}

fn report(cx: &Context<'_>, at: ExprId, read: &Decl, unread: &Decl) -> Diagnostic {
    let [name, other] = [read, unread].map(|it| cx.text(it.name.symbol));
    COPY_PASTE
        .at(cx.range(at), format!("`{name}` is read again here, and `{other}` is never read"))
        .related(unread.name.token, format!("`{other}` may be meant"))
}
