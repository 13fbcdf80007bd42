//! Statements (C99 6.8).

use std::collections::BTreeMap;
use std::mem;

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;
use cllint_base::token::TokenId;
use rustc_hash::FxHashSet;

use super::errors::*;
use super::labels::Labels;
use super::model::{DeclId, Entity, LocalId};
use super::{Checker, Destination};
use crate::syntax::ast::{ExprId, Stmt, StmtId, StmtKind};
use crate::types::{Scalar, Type};

/// The state of the function or block whose statements are being checked.
#[derive(Default)]
pub(super) struct Body {
    /// `None` in a block until a `return` decides it.
    result: Option<Type>,
    pub may_be_kernel: bool,
    /// In a block, where its own declarations begin.
    pub first_own_local: Option<usize>,
    pub reported_names: FxHashSet<Symbol>,
    loops: u32,
    switches: Vec<Switch>,
    pub labels: Labels,
}

struct Switch {
    ty: Option<Scalar>,
    /// The last value and the place of each `case`, by its first value.
    cases: BTreeMap<i128, (i128, ExprId)>,
    default: Option<TokenId>,
}

impl Body {
    pub fn of_block(result: Option<Type>, first_local: usize) -> Self {
        Self { result, first_own_local: Some(first_local), ..Self::default() }
    }
}

impl Checker<'_> {
    pub(super) fn function_body(&mut self, statements: StmtId) {
        let decl = self.model.function.map(|id| self.decl(DeclId::Global(id)));
        let result =
            decl.and_then(|decl| decl.ty.signature()).map_or(Type::UNKNOWN, |it| it.result);
        // In `KERNEL void f()`, an undeclared macro may stand for `kernel`.
        let may_be_kernel =
            result.is_unknown() || decl.and_then(|it| it.function()).is_some_and(|it| it.is_kernel);
        let reported_names = self.model.unresolved.iter().map(|(name, _)| name.symbol).collect();
        let body = Body { result: Some(result), may_be_kernel, reported_names, ..Body::default() };
        self.check_statements_of(body, 0, statements);
    }

    /// Checks the body of a function or block, whose parameters are the locals from `first_local`
    /// on. Returns the type of its result.
    pub(super) fn check_statements_of(
        &mut self,
        body: Body,
        first_local: usize,
        statements: StmtId,
    ) -> Option<Type> {
        let outer = mem::replace(&mut self.body, body);
        self.in_scope(|this| {
            this.reopen_parameter_scope(first_local);
            match this.ast[statements].kind {
                StmtKind::Compound(all) => this.statements(&this.ast[all]),
                _ => this.statement(statements),
            }
        });
        let body = mem::replace(&mut self.body, outer);
        self.resolve_labels(&body.labels);
        body.result
    }

    fn reopen_parameter_scope(&mut self, first_local: usize) {
        for index in first_local..self.model.locals.len() {
            let name = self.model.locals[index].name;
            let id = DeclId::Local(LocalId::new(index));
            if self.model.mentions.get(&name.token).is_some_and(|it| it.entity == Entity::Decl(id))
            {
                self.bind(name.symbol, id);
            }
        }
        if self.body.first_own_local.is_none() {
            let named =
                self.model.tags.iter().filter_map(|(&id, tag)| Some((tag.name?.symbol, id)));
            for (name, id) in named.collect::<Vec<_>>() {
                self.bind_tag(name, id);
            }
        }
    }

    fn statements(&mut self, all: &[StmtId]) {
        for &statement in all {
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, id: StmtId) {
        with_stack(|| self.check_statement(id));
    }

    fn check_statement(&mut self, id: StmtId) {
        let keyword = self.ast[id].range.first;
        match self.ast[id].kind {
            StmtKind::Error => self.model.has_errors = true,
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Compound(all) => self.compound(&self.ast[all]),
            StmtKind::If { condition, then, otherwise } => self.in_scope(|this| {
                this.condition(condition);
                this.statement(then);
                this.statements(otherwise.as_slice());
            }),
            StmtKind::Switch { value, body } => self.in_scope(|this| this.switch(value, body)),
            StmtKind::While { condition, body } => self.in_loop(|this| {
                this.condition(condition);
                this.statement(body);
            }),
            StmtKind::DoWhile { body, condition } => self.in_loop(|this| {
                this.statement(body);
                this.condition(condition);
            }),
            StmtKind::For { init, condition, step, body } => self.in_loop(|this| {
                this.statement(init);
                if let Some(condition) = condition {
                    this.condition(condition);
                }
                if let Some(step) = step {
                    this.discard(step);
                }
                this.statement(body);
            }),
            StmtKind::Case { low, high, body } => {
                self.case(keyword, low, high);
                self.labeled(body);
            }
            StmtKind::Default(body) => {
                self.default_case(keyword);
                self.labeled(body);
            }
            StmtKind::Labeled(label, body) => {
                self.define_label(label);
                self.labeled(body);
            }
            StmtKind::LocalLabels => self.declare_local_labels(self.ast[id].range),
            StmtKind::Goto(label) => self.body.labels.add_use(label),
            StmtKind::ComputedGoto(address) => self.computed_goto(keyword, address),
            StmtKind::Break if self.body.loops == 0 && self.body.switches.is_empty() => {
                self.report(SYNTAX.at(keyword, "`break` is outside any loop or `switch`"));
            }
            StmtKind::Continue if self.body.loops == 0 => {
                self.report(SYNTAX.at(keyword, "`continue` is outside any loop"));
            }
            StmtKind::Break | StmtKind::Continue => {}
            StmtKind::Return(value) => self.return_statement(keyword, value),
            StmtKind::Asm { outputs, inputs } => {
                self.expressions(&self.ast[outputs]);
                self.expressions(&self.ast[inputs]);
            }
            StmtKind::Unroll { count, body } => {
                if let Some(count) = count {
                    self.unroll_count(count, 0);
                }
                self.statement(body);
            }
            StmtKind::Attributed(attributes, body) => {
                self.statement_attributes(attributes, body);
                self.statement(body);
            }
            StmtKind::StaticAssert { condition, message } => {
                self.static_assertion(keyword, condition, message)
            }
        }
    }

    fn discard(&mut self, expr: ExprId) {
        self.value(expr);
    }

    fn compound(&mut self, all: &[StmtId]) {
        let outer_labels = self.body.labels.locals.len();
        self.in_scope(|this| this.statements(all));
        self.body.labels.locals.truncate(outer_labels);
    }

    /// The head counts as part of the loop: a statement expression there may `break`.
    fn in_loop(&mut self, work: impl FnOnce(&mut Self)) {
        self.body.loops += 1;
        self.in_scope(work);
        self.body.loops -= 1;
    }

    fn switch(&mut self, value: ExprId, body: StmtId) {
        let ty = self.value(value);
        if !ty.is_integer() && !ty.is_unknown() {
            let (text, ty) = (self.quote(value), self.show(ty));
            let message = format!("`switch` needs an integer, but `{text}` has type `{ty}`");
            self.report(TYPE_MISMATCH.at(self.range(value), message));
        }
        let ty = ty.arithmetic().filter(|it| it.is_integer()).map(Scalar::promoted);
        self.body.switches.push(Switch { ty, cases: BTreeMap::new(), default: None });
        self.statement(body);
        self.body.switches.pop();
    }

    fn case(&mut self, keyword: TokenId, low: ExprId, high: Option<ExprId>) {
        let first = self.require_integer(low, "a `case` label");
        let last = high.map_or(first, |high| self.require_integer(high, "a `case` label"));
        let Some(switch) = self.body.switches.last_mut() else {
            return self.report(SYNTAX.at(keyword, "`case` is outside any `switch`"));
        };
        let (Some(ty), Some(first), Some(last)) = (switch.ty, first, last) else { return };
        let [first, last] = [first, last].map(|value| ty.widen(ty.wrap(value)));
        match switch.cases.range(..=last).next_back() {
            _ if last < first => {}
            Some((_, &(end, earlier))) if end >= first => {
                let what = format!("`case {}`", self.quote(low));
                self.report(redefinition::repeated(&what, self.range(low), self.range(earlier)));
            }
            _ => drop(switch.cases.insert(first, (last, low))),
        }
    }

    fn default_case(&mut self, keyword: TokenId) {
        match self.body.switches.last_mut().map(|switch| switch.default.replace(keyword)) {
            None => self.report(SYNTAX.at(keyword, "`default` is outside any `switch`")),
            Some(Some(earlier)) => {
                self.report(redefinition::repeated("`default`", keyword, earlier))
            }
            Some(None) => {}
        }
    }

    /// The statement after a label, a `case` or a `default`.
    fn labeled(&mut self, body: StmtId) {
        let Stmt { kind, range } = self.ast[body];
        match kind {
            StmtKind::Declaration(_) => self
                .report(syntax::label_without_statement(range.first.previous(), "a declaration")),
            StmtKind::Empty if self.token_text(range.last) == ":" => {
                self.report(syntax::label_without_statement(range.last, "the end of a block"))
            }
            _ => {}
        }
        self.statement(body);
    }

    fn return_statement(&mut self, keyword: TokenId, value: Option<ExprId>) {
        let given = value.map_or(Type::VOID, |value| self.expression(value).decayed());
        let wanted = *self.body.result.get_or_insert(given);
        let message = match value {
            _ if wanted.is_unknown() || given.is_unknown() => return,
            _ if wanted.is_void() && given.is_void() => return,
            Some(value) if wanted.is_void() => {
                format!("a `void` function cannot return the value `{}`", self.quote(value))
            }
            Some(value) => return self.convert(value, wanted, Destination::Return),
            None => format!("`return` needs a value of type `{}`", self.show(wanted)),
        };
        self.report(TYPE_MISMATCH.at(keyword, message));
    }

    fn static_assertion(&mut self, keyword: TokenId, condition: ExprId, message: Option<ExprId>) {
        if self.require_integer(condition, "a static assertion") == Some(0) {
            let text = self.quote(message.unwrap_or(condition));
            self.report(TYPE_MISMATCH.at(keyword, format!("static assertion failed: {text}")));
        }
    }
}
