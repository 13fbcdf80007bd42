//! The edges of branches, loops and jumps.

use cllint_base::symbol::Symbol;
use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::{ExprId, StmtId, StmtKind};
use cllint_front::types::{Kind, TypeEnvironment};
use rustc_hash::FxHashSet;

use super::conditions::varies;
use super::{Block, Builder, Reach};

pub(super) struct Switch {
    head: Block,
    /// The value, if it is a constant.
    value: Option<i64>,
    reach: Reach,
    /// Where control goes if no case matches.
    default: Option<Block>,
    is_matched: bool,
    cases: FxHashSet<i64>,
}

impl Builder<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let start = self.current;
        self.construct(self.cx.ast[id].range, |it| it.dispatch(id));
        self.ends[id] = [start, self.current];
    }

    fn dispatch(&mut self, id: StmtId) {
        let ast = self.cx.ast;
        match ast[id].kind {
            StmtKind::Compound(list) => ast[list].iter().for_each(|&it| self.statement(it)),
            StmtKind::If { condition, then, otherwise } => {
                self.alternatives(
                    condition,
                    |it| it.statement(then),
                    |it| {
                        otherwise.into_iter().for_each(|otherwise| it.statement(otherwise));
                    },
                );
            }
            StmtKind::While { condition, body } => self.for_loop(Some(condition), None, body),
            StmtKind::For { init, condition, step, body } => {
                self.statement(init);
                self.for_loop(condition, step, body);
            }
            StmtKind::DoWhile { body, condition } => self.do_loop(body, condition),
            StmtKind::Switch { value, body } => self.switch(value, body),
            StmtKind::Case { low, high, body } => self.case(Some([low, high.unwrap_or(low)]), body),
            StmtKind::Default(body) => self.case(None, body),
            StmtKind::Labeled(name, body) => {
                let label = self.label(name.symbol);
                self.enter(label, Reach::Sure);
                self.statement(body);
            }
            StmtKind::Unroll { body, .. } | StmtKind::Attributed(_, body) => self.statement(body),
            StmtKind::Break => self.jump(self.targets.of_break),
            StmtKind::Continue => self.jump(self.targets.of_continue),
            StmtKind::Goto(name) => {
                let label = self.label(name.symbol);
                self.jump(Some(label));
            }
            StmtKind::Return(value) => {
                value.into_iter().for_each(|it| self.expression(it));
                self.jump(None);
            }
            StmtKind::Expr(expr) => {
                self.expression(expr);
                // A function that is not known may never return.
                if self.cx.type_of(expr).is_unknown() {
                    self.doubt();
                }
            }
            StmtKind::Declaration(id) => {
                let initializers = ast[id].declarators.iter().filter_map(|it| it.initializer);
                initializers.for_each(|it| self.expression(it));
            }
            StmtKind::Error | StmtKind::Asm { .. } | StmtKind::ComputedGoto(_) => self.doubt(),
            StmtKind::Empty | StmtKind::LocalLabels | StmtKind::StaticAssert { .. } => {}
        }
    }

    fn doubt(&mut self) {
        let next = self.block();
        self.enter(next, Reach::Doubtful);
        self.interruptions += 1;
    }

    fn label(&mut self, name: Symbol) -> Block {
        *self.labels.entry(name).or_insert_with(|| self.successors.push(Vec::new()))
    }

    fn loop_body(&mut self, body: StmtId, next: Block, end: Block) {
        let outer = (self.targets.of_break.replace(end), self.targets.of_continue.replace(next));
        self.statement(body);
        (self.targets.of_break, self.targets.of_continue) = outer;
        self.enter(next, Reach::Sure);
    }

    fn for_loop(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let [head, start, next, end] = [(); 4].map(|()| self.block());
        self.enter(head, Reach::Sure);
        match condition {
            Some(condition) => self.branch(condition, [start, end], Reach::Sure),
            None => self.enter(start, Reach::Sure),
        }
        // A loop that may not run at all is got past, whatever its body does.
        let may_skip = condition.is_some_and(|it| varies(self.cx, it));
        let interruptions = self.interruptions + usize::from(!may_skip);
        self.current = next;
        step.into_iter().for_each(|it| self.expression(it));
        self.enter(head, Reach::Sure);
        self.current = start;
        self.loop_body(body, next, end);
        (self.current, self.interruptions) = (end, interruptions);
    }

    fn do_loop(&mut self, body: StmtId, condition: ExprId) {
        let [start, next, end] = [(); 3].map(|()| self.block());
        self.enter(start, Reach::Sure);
        self.loop_body(body, next, end);
        self.branch(condition, [start, end], Reach::Sure);
        let may_end = varies(self.cx, condition) || self.cx.integer(condition) == Some(0);
        self.interruptions += usize::from(!may_end);
        self.current = end;
    }

    fn switch(&mut self, tested: ExprId, body: StmtId) {
        self.expression(tested);
        let (cx, head, end) = (self.cx, self.current, self.block());
        let value = cx.integer(tested);
        // An enum's cases may leave nothing for `default`.
        let is_scalar = matches!(cx.type_of(tested).kind, Kind::Scalar(_));
        let is_sure = value.is_some() || is_scalar && varies(cx, tested);
        let reach = if is_sure { Reach::Sure } else { Reach::Doubtful };
        let cases = FxHashSet::default();
        let switch = Switch { head, value, reach, default: None, is_matched: false, cases };
        let outer = (self.targets.of_break.replace(end), self.targets.switch.replace(switch));
        self.current = Block::DEAD;
        self.statement(body);
        self.enter(end, Reach::Sure);
        self.targets.of_break = outer.0;
        match std::mem::replace(&mut self.targets.switch, outer.1) {
            Some(Switch { is_matched: true, .. }) => {}
            Some(Switch { default: Some(default), .. }) => self.edge(head, default, reach),
            Some(Switch { cases, .. }) if self.covers_enum(tested, &cases) => {}
            _ => self.edge(head, end, reach),
        }
    }

    fn case(&mut self, ends: Option<[ExprId; 2]>, body: StmtId) {
        let label = self.block();
        self.enter(label, Reach::Sure);
        if let Some(mut switch) = self.targets.switch.take() {
            let ends = ends.map(|it| it.map(|end| self.cx.integer(end)));
            switch.cases.extend(ends.and_then(|it| it[0]));
            match (ends, switch.value) {
                (None, _) => switch.default = Some(label),
                (Some([Some(low), Some(high)]), Some(value)) => {
                    if (low..=high).contains(&value) {
                        switch.is_matched = true;
                        self.edge(switch.head, label, Reach::Sure);
                    }
                }
                (_, Some(_)) => self.edge(switch.head, label, Reach::Doubtful),
                (_, None) => self.edge(switch.head, label, switch.reach),
            }
            self.targets.switch = Some(switch);
        }
        self.statement(body);
    }

    /// Whether the value is of an enumeration, each of whose constants has a case.
    fn covers_enum(&self, value: ExprId, cases: &FxHashSet<i64>) -> bool {
        let Kind::Enum(_, id) = self.cx.type_of(value).kind else { return false };
        let Some(end) = self.cx.tag(id).and_then(|it| it.completed_at) else {
            return false;
        };
        let decls = self.cx.globals.decls.iter().chain(&self.cx.model.locals);
        let mut constants = decls.filter(|decl| (id.0..end.0).contains(&decl.name.token.0));
        constants
            .all(|decl| matches!(decl.constant, Some(Constant::Int(it)) if cases.contains(&it)))
    }
}
