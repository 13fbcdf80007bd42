//! Loops. Only the first round is walked, so what a later round may put right is dropped after it.

use std::mem::{replace, take};

use cllint_base::token::TokenRange;
use cllint_flow::facts::{Definitions, Guard, stepped_by};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::types::Space;
use rustc_hash::FxHashSet;

use super::memory::{Condition, ConditionKind, State, Taint};
use super::walker::Walker;
use crate::queries::Queries;

impl Walker<'_> {
    pub fn repeat(&mut self, id: StmtId) {
        let (before, after, step, body) = match self.cx.ast[id].kind {
            StmtKind::While { condition, body } => (Some(condition), None, None, body),
            StmtKind::DoWhile { body, condition } => (None, Some(condition), None, body),
            StmtKind::For { init, condition, step, body } => {
                self.statement(init);
                (condition, None, step, body)
            }
            _ => return,
        };
        let (writes, uses, exits) = (self.shared.writes.len(), self.shared.uses.len(), self.exits);
        self.test(before);
        let runs = before.map_or(Some(true), |it| self.runs_at_all(id, it));
        if runs == Some(false) {
            return;
        }
        let skipped = self.shared.fork();
        let may_be_skipped = runs.is_none() && before.is_some_and(|it| self.enter(id, it));
        let depth = self.shared.path().len();
        let outer = (take(&mut self.breaks), take(&mut self.continues));
        self.statement(body);
        let mut ends = replace(&mut self.continues, outer.1);
        ends.extend(self.shared.state.take());
        self.shared.state = State::join(ends);
        if let Some(step) = step {
            self.number(step);
        }
        self.test(after);
        let mut ends = replace(&mut self.breaks, outer.0);
        ends.extend(self.shared.state.take());
        let (range, path) = (self.cx.ast[id].range, skipped.as_ref().map(|it| it.path.clone()));
        self.shared.state = State::join(ends).or(skipped.filter(|_| runs.is_none()));
        if let (Some(state), Some(path)) = (&mut self.shared.state, path) {
            state.path = path;
        }
        if may_be_skipped {
            self.postpone_reads(range);
        }
        if self.exits > exits {
            self.shared.assume(range, ConditionKind::Unknown);
        }
        // `do { ... } while (0)` has no later round.
        if after.is_none_or(|it| self.cx.integer(it) != Some(0)) {
            self.allow_for_later_rounds(range, depth, writes, uses);
        }
    }

    fn test(&mut self, test: Option<ExprId>) {
        if let Some(test) = test {
            let value = self.number(test);
            self.use_value(&value, test);
        }
    }

    /// Whether the first round runs, if constants say so.
    fn runs_at_all(&self, id: StmtId, test: ExprId) -> Option<bool> {
        let cx = self.cx;
        let of = |side| {
            let stepped =
                stepped_by(cx, id).into_iter().find(|it| cx.named(side) == Some(it.variable));
            cx.integer(stepped.and_then(|it| it.first).unwrap_or(side))
        };
        cx.integer(test).map(|it| it != 0).or_else(|| {
            let bound = Guard { test: cx.ast.without_parens(test), holds: true }.ordering(cx)?;
            let (low, high) = (of(bound.low)?, of(bound.high)?);
            Some(low < high || low == high && !bound.is_strict)
        })
    }

    /// Returns whether the limit changes, so that an outer loop's first round may skip this one.
    fn enter(&mut self, id: StmtId, test: ExprId) -> bool {
        let (cx, own) = (self.cx, stepped_by(self.cx, id));
        let changes = |part| {
            cx.named(part).is_some_and(|it| {
                !self.values.changes(it).is_empty() && own.iter().all(|own| own.variable != it)
            })
        };
        let starts = own.iter().filter_map(|it| it.first);
        let varies = starts.chain([test]).any(|it| self.values.depends_on(it, changes));
        if varies {
            self.shared.assume(cx.range(test), ConditionKind::Unknown);
        } else if self.caller.is_none() {
            self.shared.assume(cx.range(test), ConditionKind::Entered(test));
        }
        varies
    }

    fn postpone_reads(&mut self, range: TokenRange) {
        let (cx, is_helper) = (self.cx, self.caller.is_some());
        for unset in self.shared.state.iter_mut().flat_map(|it| it.unset.values_mut()) {
            *unset = unset.map(|taint| {
                let read =
                    if is_helper { taint.in_helper } else { taint.read.map(|it| cx.range(it)) };
                taint.is_read_late |= read.is_some_and(|it| range.contains(it.first));
            });
        }
    }

    /// `if (i > 0) sum += previous; previous = x;` reads nothing unset, though the write comes later.
    fn allow_for_later_rounds(
        &mut self,
        range: TokenRange,
        depth: usize,
        writes: usize,
        uses: usize,
    ) {
        let (frame, values, shared) = (self.frame, self.values, &mut *self.shared);
        let written = FxHashSet::from_iter(shared.writes.drain(writes..));
        shared.writes.extend(&written);
        let is_inside = |way: &[Condition]| way.iter().any(|it| range.contains(it.range.first));
        let is_carried = |it: &Taint| {
            let is_declared_inside = it.origin.frame > frame
                || it.origin.frame == frame && range.contains(it.name.token);
            written.contains(&it.origin) && !is_declared_inside
        };
        let may_wait = |it: &Taint| it.is_read_late || is_inside(&it.gap) || is_inside(&it.onward);
        let mut inside = shared.uses.split_off(uses);
        inside.retain(|it| {
            !(is_carried(&it.taint) && (may_wait(&it.taint) || it.path.len() > depth))
        });
        shared.uses.append(&mut inside);
        if let Some(state) = &mut shared.state {
            state.retain(|holder, it| {
                if frame == 0
                    && holder.frame == 0
                    && holder == it.origin
                    && it.read.is_none()
                    && may_find_nothing(values, it)
                {
                    return true;
                }
                let is_replaced =
                    holder != it.origin && !it.is_accumulated && written.contains(&holder);
                !(is_inside(&it.gap) && written.contains(&holder)
                    || is_carried(it) && (may_wait(it) || is_replaced))
            });
        }
    }
}

/// Whether only a test of the data sets the value, as in a search. One for the least that starts
/// from `FLT_MAX`, or that takes the first element, always finds something.
fn may_find_nothing(values: &Definitions<'_>, taint: &Taint) -> bool {
    let cx = values.cx;
    let [Condition { kind: ConditionKind::Test { test, is_implicit: true, .. }, .. }] =
        taint.gap[..]
    else {
        return false;
    };
    let is_loaded = |it: ExprId| {
        matches!(cx.ast[it].kind, ExprKind::Index(..))
            && cx.type_of(it).space == Some(Space::Global)
    };
    let is_safeguard = |part: ExprId| match cx
        .named(part)
        .filter(|&it| values.stepped(part).is_none() && !values.changes(it).is_empty())
    {
        Some(it) => cx.decl(it).initializer.and_then(|it| values.number(it)) != Some(0.0),
        None => matches!(cx.ast[part].kind, ExprKind::Binary(BinaryOp::Or, ..)),
    };
    let is_scalar = cx.model.locals[taint.origin.variable].ty.arithmetic().is_some();
    is_scalar && values.depends_on(test, is_loaded) && !cx.parts_of(test).any(is_safeguard)
}
