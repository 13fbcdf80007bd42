//! The elements that a function reads or writes, each with its index and its guards.

use cllint_flow::facts::{Definitions, Guard, Key, Node, Polynomial};
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtKind, UnaryOp};

use crate::queries::Queries;

/// How many accesses of one function are looked at.
const MOST_ACCESSES: usize = 256;

pub(super) struct Access {
    pub expr: ExprId,
    /// `None` for a member of a struct, or a row.
    pub buffer: Option<DeclId>,
    pub length: Option<u64>,
    pub index: Polynomial,
    pub limits: Vec<Limit>,
    pub guards: Vec<Guard>,
}

/// A guard of the form `low < high` or `low <= high`, on integers that have not changed since.
pub(super) struct Limit {
    pub test: ExprId,
    pub low: Polynomial,
    pub high: Polynomial,
    pub low_expr: ExprId,
    pub high_expr: ExprId,
    pub is_strict: bool,
}

impl Limit {
    pub fn of(values: &Definitions<'_>, guard: Guard) -> Option<Self> {
        let cx = values.cx;
        let ordering = guard
            .ordering(cx)
            .filter(|it| cx.type_of(it.low).is_integer() && cx.type_of(it.high).is_integer())?;
        Some(Self {
            test: guard.test,
            low: values.polynomial(ordering.low),
            high: values.polynomial(ordering.high),
            low_expr: ordering.low,
            high_expr: ordering.high,
            is_strict: ordering.is_strict,
        })
    }

    fn holds_at(&self, values: &Definitions<'_>, expr: ExprId) -> bool {
        let cx = values.cx;
        // The step of a `for` stands between its condition and its body, but does not run there.
        let since = values.ancestors(Node::Expr(self.test)).find_map(|(_, parent)| match parent {
            Node::Stmt(it) => Some(match cx.ast[it].kind {
                StmtKind::For { body, .. } => cx.ast[body].range.first.previous(),
                _ => cx.range(self.test).last,
            }),
            Node::Expr(_) => None,
        });
        self.low.atoms().chain(self.high.atoms()).all(|atom| match atom.key {
            Key::Variable(it) => since.is_some_and(|since| {
                !values.changes_between(it, since, cx.range(expr).last.next())
            }),
            _ => true,
        })
    }
}

/// The pointer and the index of `p[i]`, `*(p + i)`, `vload4(i, p)` or `atomic_inc(p + i)`, unless
/// only an address or a size is taken.
pub(super) fn subscript(values: &Definitions<'_>, expr: ExprId) -> Option<(ExprId, ExprId)> {
    let cx = values.cx;
    let sum = |address| match cx.shape(address) {
        ExprKind::Binary(BinaryOp::Add, base, index) => Some((base, index)),
        ExprKind::Unary(UnaryOp::AddressOf, element) => match cx.shape(element) {
            ExprKind::Index(base, index) => Some((base, index)),
            _ => None,
        },
        _ => None,
    };
    let (base, index) = match cx.ast[expr].kind {
        ExprKind::Index(base, index) => (base, index),
        ExprKind::Unary(UnaryOp::Deref, address) => sum(address)?,
        _ => match cx.builtin_call(expr).map(|call| (call.name, call.arguments))? {
            (name, &[.., index, base])
                if name.starts_with("vload") || name.starts_with("vstore") =>
            {
                (base, index)
            }
            (name, &[address, ..]) if name.starts_with("atom") => sum(address)?,
            _ => return None,
        },
    };
    if cx.type_of(base).pointee().is_none() || cx.integer(index).is_some() {
        return None;
    }
    let is_unread = matches!(
        values.holder_kind(expr),
        Some(ExprKind::Unary(UnaryOp::AddressOf, _) | ExprKind::Query(..))
    );
    (!is_unread).then_some((base, index))
}

impl Access {
    fn new(values: &Definitions<'_>, expr: ExprId, base: ExprId, index: ExprId) -> Self {
        let (cx, guards) = (values.cx, values.guards(expr));
        let limits = guards.iter().filter_map(|&it| Limit::of(values, it));
        Self {
            expr,
            buffer: cx.named(base),
            length: cx.part_count(cx.type_of(base)).filter(|_| cx.facts(expr).is_lvalue),
            index: values.polynomial(index),
            limits: limits.filter(|it| it.holds_at(values, expr)).collect(),
            guards,
        }
    }
}

/// In the order of the text. Each coordinate at which an image is written counts as one.
pub(super) fn accesses(values: &Definitions<'_>) -> Vec<Access> {
    let cx = values.cx;
    let indices = |expr| match cx.builtin_call(expr).filter(|it| it.name.starts_with("write_image"))
    {
        Some(call) => {
            let coordinates = values.components(call.arguments[1]).unwrap_or_default();
            Vec::from_iter(coordinates.iter().map(|&it| (expr, call.arguments[0], it)))
        }
        None => Vec::from_iter(subscript(values, expr).map(|(base, index)| (expr, base, index))),
    };
    let suspects = cx.ast.all_exprs().filter(|(_, it)| match it.kind {
        ExprKind::Index(_, index) => cx.integer(index).is_none(),
        kind => matches!(kind, ExprKind::Call(..) | ExprKind::Unary(UnaryOp::Deref, _)),
    });
    let mut all = Vec::from_iter(suspects.map(|it| it.0).flat_map(indices).take(MOST_ACCESSES));
    all.sort_by_key(|it| cx.range(it.0).first);
    all.into_iter().map(|(expr, base, index)| Access::new(values, expr, base, index)).collect()
}
