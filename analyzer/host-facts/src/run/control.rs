//! Blocks, branches and loops.

use super::{Machine, Operand};
use crate::ir::{Case, Expr, Kind, Span};
use crate::limits::{ROUNDS, STEPS};
use crate::values::store::Store;
use crate::values::value::{UNKNOWN, Value};

/// The rounds in which a loop's state must stand still.
const MOST_WIDENINGS: usize = 5;

/// More rounds that launch a kernel seldom tell more.
const MOST_LAUNCHING_ROUNDS: usize = 8;

impl Machine<'_> {
    pub(super) fn statement(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            Kind::Block(parts) => {
                let frame = &self.run.frame;
                let (variables, cells) = (frame.scope.variables.len(), frame.cells.len());
                let value = self.sequence(parts);
                self.run.frame.scope.variables.truncate(variables);
                self.release(cells);
                return value;
            }
            Kind::Sequence(parts) => return self.sequence(parts),
            Kind::If(test, then, otherwise) => {
                let test = self.eval(test);
                return match self.truth(&test) {
                    Some(true) => self.chosen(then, otherwise),
                    Some(false) => self.chosen(otherwise, then),
                    None => self.fork([then, otherwise], |this, branch| this.eval(branch)),
                };
            }
            Kind::Either(branches) => return self.fork(branches, Self::eval),
            Kind::Switch(subject, cases) => self.switch(subject, cases),
            Kind::Loop { test, body, step, tests_last } => {
                self.repeat(test, body, step, *tests_last)
            }
            Kind::Each { target, items, body } => self.each(target, items, body),
            Kind::Try { body, handlers, is_probe } => self.attempt(body, handlers, *is_probe),
            Kind::Doubtful(inner) => {
                let was_doubtful = std::mem::replace(&mut self.run.is_doubtful, true);
                self.fork([Some(inner), None], |this, it| it.map_or(UNKNOWN, |it| this.eval(it)));
                self.run.is_doubtful = was_doubtful;
            }
            Kind::Return(result) => {
                let value = self.eval(result);
                if self.run.frame.function.as_ref().is_some_and(|it| it.traits.returns_reference) {
                    self.alias_roots(result);
                }
                self.leave_function(value);
            }
            Kind::Break => self.jump(|frame| frame.breaks.last_mut()),
            Kind::Continue => self.jump(|frame| frame.continues.last_mut()),
            Kind::Leave => self.jump(|frame| Some(&mut frame.left)),
            _ => {}
        }
        UNKNOWN
    }

    fn sequence(&mut self, parts: &[Expr]) -> Value {
        let mut value = UNKNOWN;
        for part in parts {
            if matches!(&part.kind, Kind::Sequence(inner) if matches!(inner.first(), Some(Expr { kind: Kind::Label, .. })))
            {
                self.label(part.span);
            }
            value = self.eval(part);
        }
        value
    }

    /// A `goto` from before or after may lead here.
    fn label(&mut self, span: Span) {
        let left = self.run.frame.left.clone();
        self.meet(left);
        for cell in self.run.frame.cells.clone() {
            if matches!(self.run.store.get(cell), Some(Value::Number(..))) {
                self.disturb(&cell.into(), span);
            }
        }
    }

    pub(super) fn leave_function(&mut self, value: Value) {
        if !self.run.is_dead {
            let result = &mut self.run.frame.result;
            *result = Some(result.as_ref().map_or(value.clone(), |it| it.join(&value)));
            self.jump(|frame| Some(&mut frame.exit));
        }
    }

    fn jump(&mut self, target: fn(&mut super::Frame) -> Option<&mut Option<Store>>) {
        let mut state = target(&mut self.run.frame).and_then(Option::take);
        self.add_to(&mut state);
        if let Some(target) = target(&mut self.run.frame) {
            *target = state;
        }
        self.run.is_dead = true;
    }

    /// Adds this path to those that lead to `state`.
    fn add_to(&mut self, state: &mut Option<Store>) {
        self.run.steps += self.run.store.weight();
        match state {
            _ if self.run.is_dead => {}
            Some(state) => state.join(&self.run.store, &mut self.run.steps),
            None => *state = Some(self.run.store.clone()),
        }
    }

    /// Goes on from this path and those of `state`.
    pub(super) fn meet(&mut self, mut state: Option<Store>) {
        self.add_to(&mut state);
        if let Some(state) = state {
            (self.run.store, self.run.is_dead) = (state, false);
        }
    }

    /// Takes each way from the same state, and goes on from all of them.
    pub(super) fn fork<T>(
        &mut self,
        ways: impl IntoIterator<Item = T>,
        mut take: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        if self.run.is_dead {
            return UNKNOWN;
        }
        let (entry, mut exit, mut result) = (self.run.store.clone(), None, Value::Unset);
        for way in ways {
            (self.run.store, self.run.is_dead) = (entry.clone(), false);
            self.run.conditions.push(self.run.steps);
            let value = take(self, way);
            self.run.conditions.pop();
            if !self.run.is_dead {
                result = result.join(&value);
            }
            self.add_to(&mut exit);
        }
        self.run.is_dead = true;
        self.meet(exit);
        if result == Value::Unset { UNKNOWN } else { result }
    }

    fn switch(&mut self, subject: &Expr, cases: &[Case]) {
        let subject = self.eval(subject);
        let fits = Vec::from_iter(cases.iter().map(|case| {
            let each = Vec::from_iter(case.labels.iter().map(|it| self.eval(it).equals(&subject)));
            if each.contains(&Some(true)) {
                Some(true)
            } else {
                (!each.contains(&None)).then_some(false)
            }
        }));
        if self.run.is_dead {
            return;
        }
        let (entry, is_decided) = (self.run.store.clone(), fits.contains(&Some(true)));
        self.run.is_dead = true;
        self.run.frame.breaks.push(None);
        for (case, fit) in cases.iter().zip(&fits) {
            let may_start = if is_decided {
                *fit == Some(true)
            } else {
                fit.is_none() || case.labels.is_empty()
            };
            self.meet(may_start.then(|| entry.clone()));
            self.run.conditions.extend((!is_decided).then_some(self.run.steps));
            self.eval(&case.body);
            self.run.conditions.pop_if(|_| !is_decided);
        }
        let breaks = self.run.frame.breaks.pop().flatten();
        self.meet(breaks);
        self.meet((!is_decided && cases.iter().all(|it| !it.labels.is_empty())).then_some(entry));
    }

    fn attempt(&mut self, body: &Expr, handlers: &[Expr], is_probe: bool) {
        let (mut failed, was_probing) = (Some(self.run.store.clone()), self.run.is_probing);
        let outer = self.run.frame.left.take();
        self.run.is_probing |= is_probe;
        self.eval(body);
        self.run.is_probing = was_probing;
        self.add_to(&mut failed);
        let mut done = None;
        self.add_to(&mut done);
        let thrown = std::mem::replace(&mut self.run.frame.left, outer);
        self.run.is_dead = true;
        self.meet(failed);
        self.meet(thrown);
        self.fork(handlers, Self::eval);
        self.meet(done);
    }

    /// Runs the body once.
    fn round(&mut self, body: &Expr) {
        self.run.frame.continues.push(None);
        self.eval(body);
        let continues = self.run.frame.continues.pop().flatten();
        self.meet(continues);
    }

    /// Follows rounds one by one while they make strings or handles. `next` gives `None` if it is
    /// not known whether there is another round. Says whether the loop has ended.
    fn unroll(
        &mut self,
        span: Span,
        mut next: impl FnMut(&mut Self, usize) -> Option<bool>,
    ) -> bool {
        let launches = self.run.launches;
        for round in 0..ROUNDS {
            let interest = self.run.interest;
            match self.along((span, round), |this| next(this, round)) {
                None => return false,
                Some(has_run) if !has_run || self.run.is_dead => return true,
                Some(_) => {}
            }
            let has_launched = self.run.launches > launches && round >= MOST_LAUNCHING_ROUNDS;
            if self.run.interest == interest && round > 1 || has_launched || self.run.steps > STEPS
            {
                break;
            }
        }
        false
    }

    /// Runs `round` until the state at the loop's head stands for any number of rounds.
    fn widen(&mut self, span: Span, mut round: impl FnMut(&mut Self)) {
        let mut head = self.run.store.clone();
        let breaks = self.run.frame.breaks.clone();
        for _ in 0..MOST_WIDENINGS {
            // This round's ways out stand for those of the rounds before it.
            self.run.frame.breaks.clone_from(&breaks);
            round(self);
            self.run.steps += head.weight();
            if self.run.is_dead || !head.widen(&self.run.store, span, &mut self.run.steps) {
                break;
            }
            self.run.store = head.clone();
        }
        self.run.is_dead = true;
    }

    fn may_break(&mut self) {
        let mut state = self.run.frame.breaks.pop().flatten();
        self.add_to(&mut state);
        self.run.frame.breaks.push(state);
    }

    fn repeat(&mut self, test: &Expr, body: &Expr, step: &Expr, tests_last: bool) {
        self.run.frame.breaks.push(None);
        if tests_last {
            self.round(body);
        }
        let decide = |this: &mut Self| {
            let test = this.eval(test);
            this.truth(&test)
        };
        let has_ended = self.unroll(body.span, |this, _| {
            let before = this.run.store.clone();
            let truth = decide(this);
            if truth == Some(true) {
                this.round(body);
                this.eval(step);
            } else if truth.is_none() {
                this.run.store = before;
            }
            truth
        });
        if !has_ended && !self.run.is_dead {
            self.widen(body.span, |this| {
                let truth = decide(this);
                if truth != Some(true) {
                    this.may_break();
                }
                this.run.is_dead |= truth == Some(false);
                this.round(body);
                this.eval(step);
            });
        }
        let breaks = self.run.frame.breaks.pop().flatten();
        self.meet(breaks);
    }

    fn each(&mut self, target: &Expr, list: &Expr, body: &Expr) {
        let value = self.eval(list);
        let (known, any) = match self.contents(&value) {
            Value::Items(items) if items.is_map => {
                let keys = Vec::from_iter(items.entries.iter().map(|it| it.0.clone()));
                (Some(keys).filter(|_| items.rest.is_none()), UNKNOWN)
            }
            Value::Items(items) => (items.closed(), items.any()),
            // The lines of a file.
            Value::Text(rope) if rope.has_file() => (Some(vec![Value::Text(rope)]), UNKNOWN),
            other => {
                self.escape(&other);
                (None, Value::Unknown(other.ty().element()))
            }
        };
        // The loop's variable gets a copy of each item, even if it is a reference.
        if matches!(&target.kind, Kind::Declare(it) if it.is_reference && !it.is_constant) {
            self.alias_roots(list);
        }
        let run = |this: &mut Self, item: &Value| {
            this.bind(target, Operand::new(item.clone(), list.span));
            this.round(body);
        };
        self.run.frame.breaks.push(None);
        let has_ended = known.is_some_and(|items| {
            self.unroll(body.span, |this, round| {
                this.run.interest += usize::from(items.len() <= MOST_LAUNCHING_ROUNDS);
                Some(items.get(round).map(|item| run(this, item)).is_some())
            })
        });
        if !has_ended && !self.run.is_dead {
            self.widen(body.span, |this| {
                this.may_break();
                run(this, &any);
            });
        }
        let breaks = self.run.frame.breaks.pop().flatten();
        self.meet(breaks);
    }
}
