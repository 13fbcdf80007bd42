//! Guards and loop conditions that do not fit the index that they are for.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};

use super::access::{Access, Limit};
use super::counts::{Count, is_count, words};
use crate::queries::{Atom, Definitions, IdKind, Node, Polynomial, Queries};

/// Whether the function compares integers at all.
pub(super) fn has_any(values: &Definitions<'_>) -> bool {
    let cx = values.cx;
    cx.ast.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Binary(operator, left, _) if operator.is_ordering() && cx.type_of(left).is_integer()))
}

/// The faulty test, and what to say of it.
pub(super) fn judge(
    values: &Definitions<'_>,
    access: &Access,
    all: &[Access],
) -> Option<(ExprId, Diagnostic)> {
    access.limits.iter().find_map(|limit| {
        let case = Case { values, access, limit, all };
        let diagnostic = match limit.is_strict {
            false => case.admits_the_count(),
            true => case
                .is_on_another_id()
                .or_else(|| case.is_repeated())
                .or_else(|| case.is_swapped())
                .or_else(|| case.is_on_the_remainder())
                .or_else(|| case.leaves_out_the_rest()),
        };
        Some((limit.test, diagnostic?))
    })
}

/// One access under one of its limits.
struct Case<'a> {
    values: &'a Definitions<'a>,
    access: &'a Access,
    limit: &'a Limit,
    all: &'a [Access],
}

impl Case<'_> {
    fn report(&self, fault: &str, of_test: impl Into<String>) -> Diagnostic {
        let (cx, expr) = (self.values.cx, self.access.expr);
        OUT_OF_BOUNDS
            .at(cx.range(expr), format!("`{}` {fault}", cx.quoted(expr)))
            .related(cx.range(self.limit.test), of_test)
    }

    /// The two sides of the limit, as written.
    fn sides(&self) -> [String; 2] {
        [self.limit.low_expr, self.limit.high_expr].map(|it| self.values.cx.quoted(it))
    }

    fn count(&self) -> Count {
        is_count(self.values, &self.limit.high)
    }

    /// Whether the value is an id, or a loop's counter that starts at one or at 0.
    fn runs_from_zero(&self, value: &Polynomial) -> bool {
        let is_id = |atom: Atom| atom.id().is_some_and(|it| it.varies());
        let first = |atom: Atom| {
            let in_index = self.access.index.atoms().find(|&it| it == atom)?;
            let first = self.values.stepped(in_index.expr).filter(|it| !it.is_down)?.first?;
            Some(self.values.polynomial(first))
        };
        let start = value.as_atom().and_then(first).unwrap_or_else(|| value.clone());
        start.offset() == 0
            && !start.subtracts()
            && start.terms().iter().all(|term| term.factors.iter().any(|&it| is_id(it)))
    }

    fn is_counter(&self, value: &Polynomial) -> bool {
        !value.atoms().any(|it| it.id().is_some())
    }

    /// Whether a guard other than the limit mentions the atom. A test for its sign does not count.
    fn is_guarded_otherwise(&self, atom: Atom) -> bool {
        let (values, cx) = (self.values, self.values.cx);
        let mut others = self.access.guards.iter().filter(|it| it.test != self.limit.test);
        others.any(|guard| {
            let is_sign =
                guard.ordering(cx).is_some_and(|it| !it.is_strict && cx.integer(it.low) == Some(0));
            !is_sign && values.depends_on(guard.test, |it| values.key(it) == atom.key)
        })
    }

    fn is_only_guard(&self) -> bool {
        !self.limit.low.atoms().any(|it| self.is_guarded_otherwise(it))
    }

    /// `if (i > count) return;`
    fn admits_the_count(&self) -> Option<Diagnostic> {
        let Limit { low, high, .. } = self.limit;
        let needed = if self.is_counter(low) { Count::Yes } else { Count::Perhaps };
        let (_, rest) = self.access.index.split(low).filter(|_| self.count() >= needed)?;
        // How far a local id runs is up to the launch, not to the count.
        let is_local =
            low.as_atom().and_then(Atom::id).is_some_and(|it| it.kind == IdKind::LocalId);
        if is_local
            || rest.subtracts()
            || !self.runs_from_zero(low)
            || !self.is_only_guard()
            || self.has_one_more(high)
        {
            return None;
        }
        let [index, count] = self.sides();
        let diagnostic = self.report(
            &format!("is reached with `{index}` equal to `{count}`, one past the last"),
            "this lets the count itself through",
        );
        Some(diagnostic.help(format!("let only `{index} < {count}` through")))
    }

    /// Whether the function knows of `count + 1` elements, or treats `count` itself apart.
    fn has_one_more(&self, count: &Polynomial) -> bool {
        let (values, cx) = (self.values, self.values.cx);
        let is_count = |it| values.polynomial(it) == *count;
        cx.ast.exprs.iter().any(|expr| match expr.kind {
            ExprKind::Binary(BinaryOp::Add, a, b) => {
                matches!(cx.integer(b), Some(1 | 2)) && is_count(a)
                    || cx.integer(a) == Some(1) && is_count(b)
            }
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, a, b) => {
                cx.integer(b).is_none() && (is_count(a) || is_count(b))
            }
            ExprKind::Index(_, index) => cx.named(index).is_some() && is_count(index),
            _ => false,
        })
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

    /// `for (i = 0; i < count; i++) ... a[i + 1]`, where `a` has `count` elements.
    fn leaves_out_the_rest(&self) -> Option<Diagnostic> {
        let Limit { low, high, .. } = self.limit;
        let (stride, rest) = self.access.index.split(low)?;
        if !stride.is_one()
            || rest.terms().is_empty()
            || rest.subtracts()
            || !self.runs_from_zero(low)
            || !self.is_only_guard()
        {
            return None;
        }
        let is_past = match (self.access.length, high.as_constant()) {
            // The flow analysis has the constant offsets.
            (Some(length), Some(end)) => {
                length == end as u64
                    && rest.as_constant().is_none()
                    && self.takes_every_value(low)
                    && !rest
                        .atoms()
                        .any(|it| self.is_guarded_otherwise(it) || !self.is_positive_at_times(it))
            }
            (None, None) => {
                self.takes_every_value(low) && rest.offset() > 0 && self.is_length(&rest)
                    || self.steps_by_the_launch(&rest)
            }
            _ => false,
        };
        let [index, count] = self.sides();
        is_past.then(|| {
            self.report(
                &format!("adds to `{index}`, which alone runs up to `{count}`"),
                "this leaves out what the index adds",
            )
        })
    }

    fn takes_every_value(&self, value: &Polynomial) -> bool {
        let counter =
            value.as_atom().and_then(|atom| self.access.index.atoms().find(|&it| it == atom));
        let stepped = counter.and_then(|it| self.values.stepped(it.expr));
        stepped.is_none_or(|it| it.constant_step(self.values.cx) == Some(1))
    }

    /// An id, a counter or a kernel's argument would not be added if it were always 0.
    fn is_positive_at_times(&self, atom: Atom) -> bool {
        let (values, cx) = (self.values, self.values.cx);
        let is_kernels = cx.function().is_some_and(|(_, it)| it.is_kernel)
            && cx.named(atom.expr).is_some_and(|it| values.is_argument(it));
        is_kernels
            || atom.id().is_some()
            || values.stepped(atom.expr).is_some_and(|it| {
                !it.is_down && it.first.and_then(|it| cx.integer(it)).is_some_and(|it| it >= 0)
            })
    }

    /// Whether the limit is the length of the buffer or of its rows. A table of offsets or of edges
    /// has one element more than its count, so the code must show it.
    fn is_length(&self, rest: &Polynomial) -> bool {
        let (cx, high) = (self.values.cx, &self.limit.high);
        let Some(buffer) = self
            .access
            .buffer
            .filter(|_| self.count() >= Count::Perhaps && !self.has_one_more(high))
        else {
            return false;
        };
        if rest.as_constant().is_none() {
            let is_last_row = |row: &Limit| {
                rest.split(&row.low).is_some_and(|(stride, it)| {
                    Polynomial::from_iter([stride]) == *high && it.as_constant().is_some()
                }) && is_count(self.values, &row.high) == Count::Yes
                    && !row.low.atoms().any(|it| {
                        self.access.limits.iter().filter(|other| other.low.has(it.key)).count() > 1
                    })
            };
            return self.access.limits.iter().any(is_last_row);
        }
        let name = words(cx.text(cx.decl(buffer).name.symbol));
        let is_table = [
            "off", "start", "ptr", "edge", "bound", "bin", "prefix", "scan", "sum", "cum", "knot",
            "node", "ind", "idx", "row",
        ]
        .iter()
        .any(|it| name.iter().any(|word| word.contains(it)));
        let is_kernels =
            cx.function().is_some_and(|(_, it)| it.is_kernel) && self.values.is_argument(buffer);
        let own = self.all.iter().filter(|it| it.buffer == Some(buffer));
        let is_shifted = own.clone().all(|it| it.index != self.limit.low);
        is_kernels && !is_table && !is_shifted && !own.clone().any(|it| self.places_data(it))
    }

    /// Whether an integer that is loaded here goes on to be an index or a loop's limit.
    fn places_data(&self, access: &Access) -> bool {
        let (values, cx) = (self.values, self.values.cx);
        let from_it = |expr| values.depends_on(expr, |it| it == access.expr);
        let in_head = |(_, parent)| matches!(parent, Node::Stmt(it) if cx.ast[it].kind.is_loop());
        let mut holders = values
            .ancestors(Node::Expr(access.expr))
            .filter(|(child, _)| matches!(child, Node::Expr(_)));
        cx.type_of(access.expr).is_integer()
            && (holders.any(in_head)
                || self.all.iter().any(|it| {
                    it.index.atoms().any(|atom| from_it(atom.expr))
                        || it.limits.iter().any(|limit| from_it(limit.high_expr))
                }))
    }

    /// `if (id < n) in[k * get_global_size(0) + id]`: the guard expects a padded launch, and the
    /// stride grows with the padding.
    fn steps_by_the_launch(&self, rest: &Polynomial) -> bool {
        let Some(id) =
            self.limit.low.as_atom().and_then(Atom::id).filter(|it| it.kind == IdKind::GlobalId)
        else {
            return false;
        };
        let size = IdKind::GlobalSize.of(id.dimension);
        let [term] = rest.terms() else { return false };
        let is_round =
            |it: &Atom| self.values.loop_range(it.expr).is_some_and(|(_, last)| last > 0);
        let is_input = self.values.cx.type_of(self.access.expr).is_const();
        is_input
            && matches!(term.factors[..], [first, second] if first.id() == Some(size) && is_round(&second))
    }
}
