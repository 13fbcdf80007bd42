//! Branches, jumps and declarations.

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;
use cllint_front::sema::model::{DeclId, DeclKind, LocalId};
use cllint_front::syntax::ast::{DeclarationId, ExprId, StmtId, StmtKind};
use cllint_front::types::{Scalar, Type};

use super::{Slot, Switch, Target, Walker};
use crate::arithmetic::Op;
use crate::budgets;
use crate::term::Term;
use crate::trace::{Action, GuardId, Point, Unfollowed};

impl Walker<'_> {
    /// Walks the current function, and yields what it returns.
    pub(super) fn function_body(&mut self, arguments: &[Term]) -> Term {
        let (entry, mark) = (self.guard, self.jumps.len());
        let locals = self.cx.model.locals.len();
        self.slots.resize(self.frame.base + locals, Slot::UNDECLARED);
        for (index, &argument) in arguments.iter().take(locals).enumerate() {
            self.declare(LocalId::new(index), argument);
        }
        if let Some(body) = self.cx.body() {
            self.statement(body);
        }
        let mut returns = self.jumps.split_off(mark);
        if returns.iter().any(|jump| jump.target != Target::Return) {
            self.miss(Unfollowed::Jump, self.cx.item.range);
        }
        self.set_guard(entry);
        let last = returns.pop().map_or(Term::UNKNOWN, |jump| jump.value);
        returns.iter().rfold(last, |later, jump| self.select(jump.taken, jump.value, later))
    }

    pub(super) fn statement(&mut self, id: StmtId) {
        if self.trace.terms.count() > budgets::TERMS {
            self.give_up(Unfollowed::Budget, self.cx.ast[id].range);
        }
        if self.trace.is_complete {
            with_stack(|| self.dispatch(id));
        }
    }

    fn dispatch(&mut self, id: StmtId) {
        let ast = self.cx.ast;
        match ast[id].kind {
            StmtKind::Compound(list) if !self.frame.variables.last_gotos.is_empty() => {
                self.labeled(&ast[list])
            }
            StmtKind::Compound(list) => {
                for &child in &ast[list] {
                    self.note_point(child);
                    self.statement(child);
                }
            }
            StmtKind::Case { low, high, body } => self.case(Some((low, high)), body),
            StmtKind::Default(body) => self.case(None, body),
            StmtKind::Labeled(name, body) => {
                // `labeled` has taken the jumps that can be followed.
                if self.jumps.iter().any(|jump| jump.target == Target::Label(name.symbol)) {
                    self.give_up(Unfollowed::Jump, ast[id].range);
                }
                self.statement(body);
            }
            StmtKind::Unroll { body, .. } | StmtKind::Attributed(_, body) => self.statement(body),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            _ if !self.is_live() => {}
            StmtKind::Expr(expr) => _ = self.value(expr),
            StmtKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            StmtKind::Switch { value, body } => self.switch(value, body),
            StmtKind::While { condition, body } => self.for_loop(id, Some(condition), None, body),
            StmtKind::For { init, condition, step, body } => {
                self.statement(init);
                self.for_loop(id, condition, step, body);
            }
            StmtKind::DoWhile { body, condition } => self.do_loop(id, body, condition),
            StmtKind::Goto(label) => self.jump(Target::Label(label.symbol), Term::UNKNOWN),
            StmtKind::Break => self.jump(Target::Break, Term::UNKNOWN),
            StmtKind::Continue => self.jump(Target::Continue, Term::UNKNOWN),
            StmtKind::Return(value) => self.return_from(id, value),
            StmtKind::Asm { outputs, .. } => {
                self.miss(Unfollowed::Assembly, ast[id].range);
                for &output in &ast[outputs] {
                    let place = self.place(output);
                    self.store(place, output, Term::UNKNOWN);
                }
            }
            StmtKind::Error | StmtKind::Empty | StmtKind::StaticAssert { .. } => {}
            StmtKind::ComputedGoto(_) | StmtKind::LocalLabels => {}
        }
    }

    fn note_point(&mut self, statement: StmtId) {
        let statement = &self.cx.ast[statement];
        let is_label = matches!(
            statement.kind,
            StmtKind::Case { .. } | StmtKind::Default(_) | StmtKind::Labeled(..)
        );
        if self.trace.is_kernel && self.callers.is_empty() && self.is_live() && !is_label {
            let (event, within) = (self.trace.events.len(), self.open_loops.last().copied());
            self.trace.points.push(Point {
                token: statement.range.first,
                event,
                guard: self.guard,
                within,
            });
        }
    }

    fn declaration(&mut self, id: DeclarationId) {
        let cx = self.cx;
        for declarator in &cx.ast[id].declarators {
            let declared = declarator.name.and_then(|name| cx.declared_at(name.token));
            let Some(id @ DeclId::Local(variable)) = declared else { continue };
            let decl = cx.decl(id);
            if matches!(decl.kind, DeclKind::Variable) {
                let value = match declarator.initializer {
                    _ if !self.is_live() => Term::UNKNOWN,
                    Some(initializer) => self.converted(initializer, decl.ty),
                    None => Term::UNSET,
                };
                self.declare(variable, value);
            }
        }
    }

    fn return_from(&mut self, id: StmtId, value: Option<ExprId>) {
        let signature = self.cx.function().and_then(|(decl, _)| decl.ty.signature());
        let result = match value.zip(signature) {
            Some((value, signature)) => self.converted(value, signature.result),
            None => Term::UNKNOWN,
        };
        if self.callers.is_empty() {
            self.emit(Action::Return, self.cx.ast[id].range);
        }
        self.jump(Target::Return, result);
    }

    fn branch(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let written = Some(self.cx.range(condition));
        let holds = self.truth(condition);
        let (entry, mark) = (self.guard, self.jumps.len());
        self.narrow(entry, holds, written);
        self.statement(then);
        let after_then = self.guard;
        let fails = self.terms().not(holds);
        self.narrow(entry, fails, written);
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        if self.jumps.len() == mark {
            self.set_guard(entry);
        } else if self.guard == GuardId::NEVER {
            self.set_guard(after_then);
        } else if after_then != GuardId::NEVER {
            let (first, second) = (self.trace[after_then].holds, self.reached());
            let either = self.terms().or(first, second);
            self.narrow(entry, either, None);
        }
    }

    fn switch(&mut self, written: ExprId, body: StmtId) {
        let promoted = self.cx.type_of(written).arithmetic().map_or(Scalar::Int, Scalar::promoted);
        let value = self.converted(written, Type::scalar(promoted));
        if self.has_buried_case(body) {
            self.miss(Unfollowed::Jump, self.cx.range(written));
        }
        let (entry, mark) = (self.guard, self.jumps.len());
        let mut matches_any = Term::ZERO;
        for (low, high) in self.cases(body) {
            let matches = self.matches(value, low, high);
            matches_any = self.disjunction(matches_any, matches);
        }
        let matches_no_case = self.terms().not(matches_any);
        let switch = Switch { entry, value, written: self.cx.range(written), matches_no_case };
        let outer = self.frame.switch.replace(switch);
        self.set_guard(GuardId::NEVER);
        self.statement(body);
        self.frame.switch = outer;
        self.land(mark, Target::Break);
        self.rejoin(entry, mark);
    }

    /// The `case` labels of a `switch`, but for any inside its branches and loops.
    fn cases(&self, body: StmtId) -> Vec<(ExprId, Option<ExprId>)> {
        let (mut cases, mut pending) = (Vec::new(), vec![body]);
        while let Some(id) = pending.pop() {
            match self.cx.ast[id].kind {
                StmtKind::Compound(list) => pending.extend(&self.cx.ast[list]),
                StmtKind::Default(body) | StmtKind::Labeled(_, body) => pending.push(body),
                StmtKind::Case { low, high, body } => {
                    cases.push((low, high));
                    pending.push(body);
                }
                _ => {}
            }
        }
        cases
    }

    /// Whether a label of this `switch` stands inside one of its branches or loops.
    fn has_buried_case(&self, body: StmtId) -> bool {
        let mut pending = vec![(body, false)];
        while let Some((id, is_buried)) = pending.pop() {
            match self.cx.ast[id].kind {
                StmtKind::Case { .. } | StmtKind::Default(_) if is_buried => return true,
                StmtKind::Compound(list) => {
                    pending.extend(self.cx.ast[list].iter().map(|&it| (it, is_buried)))
                }
                StmtKind::Case { body, .. }
                | StmtKind::Default(body)
                | StmtKind::Labeled(_, body) => {
                    pending.push((body, is_buried));
                }
                StmtKind::If { then, otherwise, .. } => {
                    pending.extend([then].into_iter().chain(otherwise).map(|it| (it, true)));
                }
                StmtKind::While { body, .. }
                | StmtKind::DoWhile { body, .. }
                | StmtKind::For { body, .. }
                | StmtKind::Unroll { body, .. }
                | StmtKind::Attributed(_, body) => pending.push((body, true)),
                _ => {}
            }
        }
        false
    }

    fn matches(&mut self, value: Term, low: ExprId, high: Option<ExprId>) -> Term {
        let low = self.value(low);
        let Some(high) = high.map(|high| self.value(high)) else {
            let ty = self.trace.terms.type_of(value).map_or(Scalar::Long, Scalar::promoted);
            return self.terms().binary(Op::Equal, ty, value, low);
        };
        let below = self.terms().binary(Op::Less, Scalar::Long, value, low);
        let above = self.terms().binary(Op::Less, Scalar::Long, high, value);
        let outside = self.disjunction(below, above);
        self.terms().not(outside)
    }

    fn disjunction(&mut self, a: Term, b: Term) -> Term {
        if a == Term::ZERO { b } else { self.terms().or(a, b) }
    }

    fn case(&mut self, values: Option<(ExprId, Option<ExprId>)>, body: StmtId) {
        if let Some(switch) = self.frame.switch {
            let matches = match values {
                Some((low, high)) => self.matches(switch.value, low, high),
                None => switch.matches_no_case,
            };
            let enters = self.disjunction(self.reached(), matches);
            self.narrow(switch.entry, enters, Some(switch.written));
        }
        self.statement(body);
    }

    /// Walks statements that may have labels. A `goto` back to one of them makes a loop.
    pub(super) fn labeled(&mut self, statements: &[StmtId]) {
        // The guard and the number of jumps before each statement.
        let mut history: Vec<(GuardId, usize)> = Vec::new();
        let mut rest = statements;
        while let [first, ..] = *rest {
            let mut length = 1;
            self.note_point(first);
            if let StmtKind::Labeled(label, _) = self.cx.ast[first].kind {
                self.arrive(label.symbol, &mut history);
                history.push((self.guard, self.jumps.len()));
                if let Some(last) = self.last_goto(label.symbol, rest) {
                    length = last + 1;
                    self.goto_loop(label.symbol, &rest[..length]);
                } else {
                    self.statement(first);
                }
            } else {
                history.push((self.guard, self.jumps.len()));
                self.statement(first);
            }
            rest = &rest[length..];
        }
    }

    /// Takes in the work-items that jumped forward to `label`.
    fn arrive(&mut self, label: Symbol, history: &mut Vec<(GuardId, usize)>) {
        let target = Target::Label(label);
        let Some(first) = self.jumps.iter().position(|jump| jump.target == target) else { return };
        history.truncate(history.partition_point(|&(_, mark)| mark <= first));
        if let Some(&(entry, mark)) = history.last() {
            self.land(mark, target);
            self.rejoin(entry, mark);
        }
    }

    /// Which of `statements` holds the last `goto` to `label`.
    fn last_goto(&self, label: Symbol, statements: &[StmtId]) -> Option<usize> {
        let ast = self.cx.ast;
        let &token = self.frame.variables.last_gotos.get(&label)?;
        let at = statements.partition_point(|&id| ast[id].range.last < token);
        ast[*statements.get(at)?].range.contains(token).then_some(at)
    }
}
