//! Declarations, branches and jumps.

use std::mem::{replace, take};
use std::rc::Rc;

use cllint_base::limits::with_stack;
use cllint_base::token::{Name, TokenRange};
use cllint_flow::facts::Node;
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{Declarator, ExprId, ExprKind, Stmt, StmtId, StmtKind};

use super::memory::{ConditionKind, State, Taint, Unset, data_bytes};
use super::model::labels;
use super::walker::{Walker, starts_unset};

impl Walker<'_> {
    pub fn statement(&mut self, id: StmtId) {
        let (ast, range) = (self.cx.ast, self.cx.ast[id].range);
        with_stack(|| match ast[id].kind {
            StmtKind::Compound(list) => ast[list].iter().for_each(|&it| self.statement(it)),
            // The host may define the name as statements.
            StmtKind::Expr(expr) if matches!(ast[expr].kind, ExprKind::Name(_)) => {
                self.shared.set_everything()
            }
            StmtKind::Expr(expr) => drop(self.number(expr)),
            StmtKind::Declaration(id) => ast[id].declarators.iter().for_each(|it| self.declare(it)),
            StmtKind::If { condition, then, otherwise } => {
                self.branch(range, condition, then, otherwise)
            }
            StmtKind::Switch { value, body } => self.switch(range, value, body),
            StmtKind::Case { low, high, body } => self.case(range, Some(low), high.is_some(), body),
            StmtKind::Default(body) => self.case(range, None, false, body),
            StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::For { .. } => {
                self.repeat(id)
            }
            StmtKind::Labeled(label, body) => self.label(label, body),
            StmtKind::Unroll { body, .. } | StmtKind::Attributed(_, body) => self.statement(body),
            StmtKind::Break => self.breaks.extend(self.shared.state.take()),
            StmtKind::Continue => self.continues.extend(self.shared.state.take()),
            StmtKind::Goto(label) => {
                self.exits += 1;
                self.gotos.entry(label.symbol).or_default().extend(self.shared.state.take());
            }
            StmtKind::Return(value) => self.leave(value),
            StmtKind::Asm { outputs, inputs } => {
                ast[outputs].iter().for_each(|&it| self.lend(it));
                ast[inputs].iter().for_each(|&it| drop(self.number(it)));
            }
            _ => {}
        });
    }

    fn declare(&mut self, declarator: &Declarator) {
        let cx = self.cx;
        let Some(DeclId::Local(variable)) = declarator.name.and_then(|it| cx.declared_at(it.token))
        else {
            return;
        };
        let (decl, origin) = (&cx.model.locals[variable], self.object(variable));
        if let Some(initializer) = declarator.initializer {
            let value = self.value(initializer);
            let value = self.converted(value, cx.type_of(initializer), decl.ty);
            self.initialize(variable, value);
        } else if starts_unset(decl)
            && let Some(state) = &mut self.shared.state
        {
            let taint = Rc::new(Taint {
                origin,
                name: decl.name,
                read: None,
                in_helper: None,
                is_blank: false,
                gap: Vec::new(),
                is_spread: false,
                onward: Vec::new(),
                is_read_late: false,
                is_accumulated: false,
            });
            let unset =
                Unset(data_bytes(cx, decl.ty).into_iter().map(|it| (it, taint.clone())).collect());
            state.unset.extend(Some((origin, unset)).filter(|it| !it.1.is_empty()));
        }
    }

    /// Evaluates a condition, and gives the states in which it holds and in which it fails.
    pub fn split(&mut self, test: ExprId, has_else: bool) -> [Option<State>; 2] {
        let value = self.number(test);
        self.use_value(&value, test);
        match self.cx.facts(test).constant.map(|it| !it.is_zero()) {
            Some(true) => [self.shared.state.take(), None],
            Some(false) => [None, self.shared.state.take()],
            None => [(self.shared.fork(), true), (self.shared.state.take(), false)].map(
                |(state, holds)| {
                    let kind =
                        ConditionKind::Test { test, holds, is_implicit: !holds && !has_else };
                    Some(state?.under(self.cx.range(test), self.own(kind)))
                },
            ),
        }
    }

    fn jumps(&self) -> usize {
        self.exits + self.breaks.len() + self.continues.len()
    }

    /// Joins the ways through a statement. If some have left it, those that remain are not all.
    fn rejoin(&mut self, range: TokenRange, ends: Vec<State>, has_jumps: bool) {
        let is_narrowed = has_jumps && ends.len() > 1;
        self.shared.state = State::join(ends);
        if is_narrowed {
            self.shared.assume(range, ConditionKind::Unknown);
        }
    }

    fn branch(&mut self, range: TokenRange, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (starts, jumps) = (self.split(test, otherwise.is_some()), self.jumps());
        let ends = starts.into_iter().zip([Some(then), otherwise]).filter_map(|(start, body)| {
            self.shared.state = start;
            if let Some(body) = body {
                self.statement(body);
            }
            self.shared.state.take()
        });
        let ends = ends.collect();
        self.rejoin(range, ends, self.jumps() > jumps);
    }

    fn switch(&mut self, range: TokenRange, value: ExprId, body: StmtId) {
        let selector = self.number(value);
        self.use_value(&selector, value);
        let (jumps, outer_breaks) = (self.jumps(), take(&mut self.breaks));
        let outer = self.switch.replace((value, self.shared.state.take()));
        self.statement(body);
        let mut ends = replace(&mut self.breaks, outer_breaks);
        ends.extend(self.shared.state.take());
        if !labels(self.cx, body).contains(&None) {
            ends.extend(self.jump_to(self.cx.range(value), None, Some(body)));
        }
        self.switch = outer;
        self.rejoin(range, ends, self.jumps() > jumps);
    }

    /// The state in which the innermost `switch` jumps to a label, or to its `default` or end.
    fn jump_to(
        &mut self,
        range: TokenRange,
        label: Option<ExprId>,
        body: Option<StmtId>,
    ) -> Option<State> {
        let (cx, (value, start)) = (self.cx, self.switch.take()?);
        let here = replace(&mut self.shared.state, start);
        let state = self.shared.fork();
        self.switch = Some((value, replace(&mut self.shared.state, here)));
        let is_selected = |label: ExprId| cx.integer(label) == cx.integer(value);
        let kind = match (label, body) {
            (Some(label), _) if cx.integer(value).is_some() => {
                return state.filter(|_| is_selected(label));
            }
            (Some(label), _) => ConditionKind::Case { value, label },
            (_, Some(body)) if cx.integer(value).is_some() => {
                return state.filter(|_| !labels(cx, body).into_iter().flatten().any(is_selected));
            }
            (_, Some(body)) => ConditionKind::NoCase { value, body },
            (None, None) => ConditionKind::Unknown,
        };
        Some(state?.under(range, self.own(kind)))
    }

    fn case(&mut self, range: TokenRange, label: Option<ExprId>, is_range: bool, body: StmtId) {
        let whole = self.switch.as_ref().and_then(|&(value, _)| {
            match self.values.parent(Node::Expr(value))? {
                Node::Stmt(it) => match self.cx.ast[it].kind {
                    StmtKind::Switch { body, .. } => Some(body),
                    _ => None,
                },
                Node::Expr(_) => None,
            }
        });
        let jumped = self.jump_to(
            range.first.into(),
            label.filter(|_| !is_range),
            whole.filter(|_| !is_range),
        );
        let path = jumped.as_ref().map(|it| it.path.clone());
        self.shared.state =
            State::join(self.shared.state.take().into_iter().chain(jumped).collect());
        // Of the ways to a label, the jump is the one that is followed on.
        if let (Some(state), Some(path)) = (&mut self.shared.state, path) {
            state.path = path;
        }
        self.statement(body);
    }

    fn label(&mut self, label: Name, body: StmtId) {
        let mut ways = self.gotos.remove(&label.symbol).unwrap_or_default();
        ways.extend(self.shared.state.take());
        let shared = State::shared_length(&ways);
        let narrowed = ways.iter().find_map(|it| {
            Some(it.path.get(shared + 1).and(it.path.get(shared))?.range.to(label.token))
        });
        self.rejoin(narrowed.unwrap_or_default(), ways, narrowed.is_some());
        let jumps_back = |it: &Stmt| match it.kind {
            StmtKind::Goto(to) => to.symbol == label.symbol && to.token > label.token,
            _ => false,
        };
        if self.shared.state.as_ref().is_some_and(|it| !it.unset.is_empty())
            && self.cx.ast.stmts.iter().any(jumps_back)
        {
            self.shared.set_everything();
        }
        self.statement(body);
    }

    fn leave(&mut self, expr: Option<ExprId>) {
        let mut value = Unset::default();
        if let Some(expr) = expr {
            value = self.number(expr);
            let is_whole = self.is_whole(&value, self.cx.type_of(expr));
            match self.caller {
                // Whether a part matters is for the callers to say.
                None if is_whole => self.use_value(&value, expr),
                Some(_) if is_whole => value.retain(|it| it.origin.frame != self.frame),
                _ => {}
            }
            let result = self.cx.function().and_then(|(decl, _)| decl.ty.signature());
            value = result
                .map(|it| self.by_lanes(&value, self.cx.type_of(expr), it.result))
                .unwrap_or_default();
        }
        self.exits += 1;
        let state = self.shared.state.take().filter(|_| self.caller.is_some());
        self.returns.extend(state.map(|it| (it, value)));
    }
}
