//! Limits that leave out what the index adds.

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_flow::facts::{Atom, IdKind, Node, Polynomial};

use super::access::{Access, Limit};
use super::case::Case;
use super::counts::{Count, has_one_more, is_count, words};
use crate::queries::Queries;

impl Case<'_> {
    /// `for (i = 0; i < count; i++) ... a[i + 1]`, where `a` has `count` elements.
    pub fn leaves_out_the_rest(&self) -> Option<Diagnostic> {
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
        let is_dense = self.takes_every_value(low);
        let severity = match (self.access.length, high.as_constant()) {
            // The flow analysis has the constant offsets.
            (Some(length), Some(end)) if length == end as u64 && rest.as_constant().is_none() => {
                let is_free = |it| self.is_positive_at_times(it) && !self.is_guarded_otherwise(it);
                (is_dense && rest.atoms().all(is_free)).then_some(Severity::Warning)?
            }
            (None, None) if self.steps_by_the_launch(&rest) || self.takes_chunks(&rest) => {
                Severity::Warning
            }
            (None, None)
                if is_dense
                    && rest.offset() > 0
                    && self.count() >= Count::Perhaps
                    && !has_one_more(self.values, high) =>
            {
                match rest.as_constant() {
                    Some(_) => self.reads_the_next()?,
                    None => self.leaves_the_last_row(&rest).then_some(Severity::Warning)?,
                }
            }
            _ => return None,
        };
        let [index, count] = self.sides();
        let fault = format!("adds to `{index}`, which alone runs up to `{count}`");
        let diagnostic =
            self.report(&fault, "this leaves out what the index adds").severity(severity);
        Some(match severity {
            Severity::Info => diagnostic
                .note(format!("that is right only if the buffer has more than `{count}` elements")),
            _ => diagnostic,
        })
    }

    /// `for (i = 0; i < count; i += get_local_size(0)) a[i + get_local_id(0)]`
    fn takes_chunks(&self, rest: &Polynomial) -> bool {
        let id = rest.as_atom().filter(|&it| !self.is_guarded_otherwise(it)).and_then(Atom::id);
        let extent = id.and_then(|it| Some(it.kind.extent()?.of(it.dimension)));
        let counter = self.access.index.atoms().find(|&it| Some(it) == self.limit.low.as_atom());
        let amount = counter.and_then(|it| self.values.stepped(it.expr)?.amount);
        let step = amount.and_then(|it| self.values.polynomial(it).as_atom()?.id());
        extent.is_some() && step == extent && self.count() >= Count::Perhaps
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

    /// `if (x < width && y < height) a[y * width + x + 1]`
    fn leaves_the_last_row(&self, rest: &Polynomial) -> bool {
        let limits = &self.access.limits;
        limits.iter().any(|row| {
            let is_row = rest.split(&row.low).is_some_and(|(stride, others)| {
                Polynomial::from_iter([stride]) == self.limit.high && others.as_constant().is_some()
            });
            let is_only = |atom: Atom| limits.iter().filter(|it| it.low.has(atom.key)).count() == 1;
            is_row && is_count(self.values, &row.high) == Count::Yes && row.low.atoms().all(is_only)
        })
    }

    /// `a[i]` and `a[i + 1]`. A table of offsets or of edges has one element more than its count, and
    /// so may an input. A buffer that is changed in place, or that the count is named for, has not.
    fn reads_the_next(&self) -> Option<Severity> {
        const TABLES: [&str; 16] = [
            "off", "start", "ptr", "edge", "bound", "bin", "prefix", "scan", "sum", "cum", "knot",
            "node", "ind", "idx", "row", "pad",
        ];
        let (values, cx) = (self.values, self.values.cx);
        let buffer = self.access.buffer.filter(|&it| values.is_argument(it))?;
        let name = words(cx.text(cx.decl(buffer).name.symbol));
        let mut own = self.all.iter().filter(|it| it.buffer == Some(buffer));
        if !cx.function()?.1.is_kernel
            || TABLES.iter().any(|it| name.iter().any(|word| word.contains(it)))
            || own.clone().all(|it| it.index != self.limit.low)
            || own.clone().any(|it| self.places_data(it))
        {
            return None;
        }
        let is_written = |it: &Access| {
            values.holder_kind(it.expr).and_then(|it| cx.changed_by(it)) == Some(it.expr)
        };
        let count = words(&cx.quoted(self.limit.high_expr));
        let is_named = name.iter().all(|own| {
            count.iter().any(|it| it.trim_end_matches('s') == own.trim_end_matches('s'))
        });
        let is_in_place = own.any(|it| it.index == self.limit.low && is_written(it));
        Some(if is_named || is_in_place { Severity::Warning } else { Severity::Info })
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
        let [first, second] = term.factors[..] else { return false };
        let is_round =
            |it: &Atom| self.values.loop_range(it.expr).is_some_and(|(_, last)| last > 0);
        let is_input = self.values.cx.type_of(self.access.expr).is_const();
        is_input && first.id() == Some(size) && is_round(&second)
    }
}
