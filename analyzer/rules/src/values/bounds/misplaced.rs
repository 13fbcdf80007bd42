//! Guards on another variable than the index has.

use cllint_base::diagnostic::Diagnostic;
use cllint_flow::facts::{Atom, IdKind, Polynomial};
use cllint_front::syntax::ast::{BinaryOp, ExprKind};

use super::access::{Access, Limit};
use super::case::Case;
use super::counts::{Count, is_count};
use crate::queries::Queries;

impl Case<'_> {
    pub fn is_misplaced(&self) -> Option<Diagnostic> {
        self.is_on_another_id()
            .or_else(|| self.is_repeated())
            .or_else(|| self.is_swapped())
            .or_else(|| self.is_on_the_remainder())
    }

    /// An id in the index that no guard mentions.
    fn unguarded_id(&self) -> Option<Atom> {
        let is_global = |atom: &Atom| atom.id().is_some_and(|it| it.kind == IdKind::GlobalId);
        let mut ids = self.access.index.atoms().filter(is_global);
        ids.find(|&it| !self.limit.low.has(it.key) && !self.is_guarded_otherwise(it))
    }

    /// `if (local_id < count) out[global_id]`, where the guarded id places nothing at all.
    fn is_on_another_id(&self) -> Option<Diagnostic> {
        let (values, cx) = (self.values, self.values.cx);
        let guarded =
            self.limit.low.as_atom().filter(|it| it.id().is_some_and(|id| id.varies()))?;
        let id = self.unguarded_id().filter(|&it| self.access.index.as_atom() == Some(it))?.id()?;
        let is_group = guarded.id()?.kind == IdKind::GroupId;
        let is_used = |it: &Access| {
            it.index
                .atoms()
                .any(|atom| values.depends_on(atom.expr, |part| values.key(part) == guarded.key))
        };
        if is_group || self.count() < Count::Yes || self.all.iter().any(is_used) {
            return None;
        }
        let fault = format!(
            "is placed by `{id}`, but the guard tests `{}`",
            cx.quoted(self.limit.low_expr)
        );
        Some(self.report(&fault, "no index has this id"))
    }

    /// `if (x < width && x < height) out[y * width + x]`
    fn is_repeated(&self) -> Option<Diagnostic> {
        let (low, high) = (&self.limit.low, &self.limit.high);
        let is_twin = |it: &&Limit| {
            it.test < self.limit.test
                && it.low == *low
                && it.high != *high
                && is_count(self.values, &it.high) == Count::Yes
        };
        let first =
            self.access.limits.iter().find(is_twin).filter(|_| self.count() == Count::Yes)?;
        let (id, guarded) = (self.unguarded_id()?.id()?, low.as_atom()?.id()?);
        let [index, _] = self.sides();
        let fault = format!("has no guard on `{id}`, while `{index}` is tested twice");
        (id.kind == guarded.kind).then(|| {
            self.report(&fault, "this may be meant for the other id")
                .related(self.values.cx.range(first.test), "it is tested here too")
        })
    }

    /// `if (x < height && y < width) out[y * width + x]`
    fn is_swapped(&self) -> Option<Diagnostic> {
        let Limit { low: row, high: width, .. } = self.limit;
        let (stride, column) = self.access.index.split(row)?;
        if Polynomial::from_iter([stride]) != *width || self.count() < Count::Yes {
            return None;
        }
        let on_column = Vec::from_iter(self.access.limits.iter().filter(|it| it.low == column));
        let [other] = on_column[..] else { return None };
        if other.high == *width
            || is_count(self.values, &other.high) < Count::Yes
            || !self.is_only_guard()
            || self.is_counter(row) != self.is_counter(&column)
        {
            return None;
        }
        let (cx, [row, width]) = (self.values.cx, self.sides());
        let fault = format!(
            "has rows of `{width}` elements, but `{}` is limited by `{}`",
            cx.quoted(other.low_expr),
            cx.quoted(other.high_expr)
        );
        Some(
            self.report(&fault, format!("`{width}` limits the row, `{row}`"))
                .help("swap the limits, or the coordinates"),
        )
    }

    /// `row = id % rows; plane = id / rows; if (row < rows)`, which always holds.
    fn is_on_the_remainder(&self) -> Option<Diagnostic> {
        let (values, cx) = (self.values, self.values.cx);
        let divided = |expr, wanted| match cx.ast[values.source(expr)].kind {
            ExprKind::Binary(operator, id, by)
                if operator == wanted && values.polynomial(by) == self.limit.high =>
            {
                values.polynomial(id).as_atom()
            }
            _ => None,
        };
        let id = divided(self.limit.low_expr, BinaryOp::Remainder)
            .filter(|it| it.id().is_some_and(|id| id.kind == IdKind::GlobalId))?;
        let quotient =
            self.access.index.atoms().find(|it| divided(it.expr, BinaryOp::Divide) == Some(id))?;
        let limits_id = |it: &Limit| {
            it.low.has(id.key)
                || values
                    .depends_on(it.low_expr, |part| divided(part, BinaryOp::Divide) == Some(id))
        };
        if self.access.limits.iter().any(limits_id) {
            return None;
        }
        let fault = format!(
            "has no guard on `{}`, which a padded launch makes too large",
            cx.quoted(quotient.expr)
        );
        Some(self.report(&fault, "this tests the remainder, so it always holds"))
    }
}
