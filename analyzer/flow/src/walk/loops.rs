//! Loops. The body is walked once, with a `Carried` term for each variable that it changes.

use cllint_base::symbol::Symbol;
use cllint_base::token::TokenRange;
use cllint_front::syntax::ast::{ExprId, StmtId, StmtKind};

use super::{Slot, Target, Walker};
use crate::dependencies::Dependencies;
use crate::term::{Node, Term};
use crate::trace::{Action, GuardId, Loop, LoopId, Unfollowed};

/// A variable that a loop changes.
struct Changed {
    slot: usize,
    before: Slot,
    carried: Term,
}

impl Walker<'_> {
    pub(super) fn for_loop(
        &mut self,
        id: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    ) {
        let whole = self.cx.ast[id].range;
        let repeated = match self.cx.ast[id].kind {
            StmtKind::For { init, .. } => TokenRange::from(self.cx.ast[init].range.last).to(whole),
            _ => whole,
        };
        self.repeat(whole, repeated, Target::Break, |walker| {
            let test = condition.map(|condition| walker.test(condition));
            walker.iteration(body);
            if let Some(step) = step.filter(|_| walker.is_live()) {
                walker.value(step);
            }
            test
        });
    }

    pub(super) fn do_loop(&mut self, id: StmtId, body: StmtId, condition: ExprId) {
        if self.cx.integer(condition) == Some(0) {
            let (entry, mark) = (self.guard, self.jumps.len());
            self.iteration(body);
            self.land(mark, Target::Break);
            return self.rejoin(entry, mark);
        }
        let range = self.cx.ast[id].range;
        self.repeat(range, range, Target::Break, |walker| {
            walker.iteration(body);
            walker.is_live().then(|| walker.test(condition))
        });
    }

    /// `statements` start at `label` and end with the last `goto` to it.
    pub(super) fn goto_loop(&mut self, label: Symbol, statements: &[StmtId]) {
        let &[first, ref rest @ ..] = statements else { return };
        let ast = self.cx.ast;
        let range = ast[first].range.to(ast[*rest.last().unwrap_or(&first)].range);
        self.repeat(range, range, Target::Label(label), |walker| {
            let (entry, mark) = (walker.guard, walker.jumps.len());
            walker.statement(first);
            walker.labeled(rest);
            let back = walker.land(mark, Target::Label(label));
            let again = back.iter().fold(Term::ZERO, |any, it| walker.terms().or(any, it.taken));
            walker.narrow(entry, again, None);
            None
        });
    }

    /// Goes on with the work-items that pass a loop's condition.
    fn test(&mut self, condition: ExprId) -> Term {
        let holds = self.truth(condition);
        self.narrow(self.guard, holds, Some(self.cx.range(condition)));
        holds
    }

    fn iteration(&mut self, body: StmtId) {
        let (entry, mark) = (self.guard, self.jumps.len());
        self.statement(body);
        if !self.land(mark, Target::Continue).is_empty() {
            self.rejoin(entry, mark);
        }
    }

    /// `pass` walks one iteration, ends under the guard of those that repeat, and yields the
    /// loop's condition. The variables written in `repeated` are carried.
    fn repeat(
        &mut self,
        whole: TokenRange,
        repeated: TokenRange,
        exit: Target,
        pass: impl FnOnce(&mut Self) -> Option<Term>,
    ) {
        let depth = self.open_loops.len();
        if depth == Dependencies::DEEPEST_LOOP {
            return self.give_up(Unfollowed::Budget, whole);
        }
        if !self.is_live() {
            return;
        }
        let (entry, mark, written) = (self.guard, self.jumps.len(), self.written_in_loops.len());
        let index = self.open_loop(whole);
        let running = self.trace.loops[index].running;
        let changed = self.carry_variables(repeated, index);
        self.open_loops.push(index);
        let test = pass(self);
        self.trace.loops[index].only_test = test.filter(|_| self.jumps.len() == mark);
        self.trace.loops[index].events.end = self.trace.events.len();
        self.close_loop(index, &changed, entry);
        let has_exit = !self.land(mark, exit).is_empty();
        let can_fail = |test| self.trace.terms.as_constant(test).is_none_or(|it| it == 0);
        // A loop of `goto`s ends by running past the last one.
        let ends = has_exit || exit != Target::Break || test.is_some_and(can_fail);
        self.leave_by_jumps(index, mark);
        for at in written..self.written_in_loops.len() {
            self.forget(self.written_in_loops[at]);
        }
        if depth == 0 {
            self.written_in_loops.clear();
            if !self.terms().settle(running) {
                self.miss(Unfollowed::Budget, whole);
            }
        }
        self.rejoin(if ends { entry } else { GuardId::NEVER }, mark);
    }

    fn open_loop(&mut self, range: TokenRange) -> LoopId {
        let (index, depth) = (self.trace.loops.next_idx(), self.open_loops.len());
        self.emit(Action::Loop(index), range);
        let first = self.reached();
        let running = self.terms().add(Node::Carried { depth: depth as u8, first, next: first });
        let start = self.trace.events.len();
        self.trace.loops.push(Loop {
            keyword: range.first,
            depth,
            parent: self.open_loops.last().copied(),
            terms: running..running,
            events: start..start,
            running,
            carried: vec![running],
            repeats: GuardId::NEVER,
            own_conditions: running,
            results: Vec::new(),
            only_test: None,
        });
        self.narrow(self.guard, running, None);
        index
    }

    fn carry_variables(&mut self, range: TokenRange, index: LoopId) -> Vec<Changed> {
        let depth = self.open_loops.len() as u8;
        let mut changed = Vec::new();
        for variable in self.frame.variables.written_in(range) {
            let decl = &self.cx.model.locals[variable];
            let name = decl.name.token;
            let slot = self.slot_of(variable);
            let before = self.slots[slot];
            if name < range.first && before.object.is_none() {
                let first = self.read(slot);
                let carried = self.terms().add(Node::Carried { depth, first, next: first });
                self.typed(carried, decl.ty);
                self.reset(slot, carried);
                self.trace.loops[index].carried.push(carried);
                changed.push(Changed { slot, before, carried });
            }
        }
        changed
    }

    fn close_loop(&mut self, index: LoopId, changed: &[Changed], entry: GuardId) {
        let (running, again) = (self.trace.loops[index].running, self.reached());
        self.terms().carry(running, again);
        self.trace.loops[index].repeats = self.guard;
        let inside = self.path.get(self.trace[entry].depth as usize + 1).copied();
        let inside = inside.filter(|&it| self.is_live() && self.trace[it].condition == running);
        self.trace.loops[index].own_conditions = inside.map_or(running, |it| self.reached_from(it));
        for variable in changed {
            let next = self.read(variable.slot);
            self.alias(variable.carried, next);
            self.terms().carry(variable.carried, next);
        }
        self.trace.loops[index].terms.end = self.trace.terms.end();
        self.open_loops.pop();
        self.set_guard(entry);
        for variable in changed {
            let last = self.last(index, self.slots[variable.slot].merged);
            self.slots[variable.slot] = variable.before;
            self.write(variable.slot, last);
        }
    }

    /// Restates the jumps that leave a loop in terms that hold after it.
    fn leave_by_jumps(&mut self, index: LoopId, mark: usize) {
        for at in mark..self.jumps.len() {
            let (entered, taken) = (self.reached(), self.last(index, self.jumps[at].taken));
            self.jumps[at].taken = self.terms().and(entered, taken);
            self.jumps[at].value = self.last(index, self.jumps[at].value);
        }
    }

    fn last(&mut self, index: LoopId, value: Term) -> Term {
        let Loop { depth, running, own_conditions, .. } = self.trace.loops[index];
        if value < running {
            return value;
        }
        let last = self.terms().add(Node::Last {
            depth: depth as u8,
            value,
            running,
            repeats: own_conditions,
        });
        self.trace.loops[index].results.push(last);
        last
    }
}
