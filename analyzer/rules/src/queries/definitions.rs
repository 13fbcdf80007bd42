//! Sees through the variables that keep their first value, or that count through a loop.

use std::cell::OnceCell;

use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind};
use cllint_front::unit::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counters::{self, Counter};
use crate::queries::Queries;

pub(crate) struct Definitions<'a> {
    pub cx: &'a Context<'a>,
    changes: OnceCell<FxHashMap<DeclId, u32>>,
    counters: OnceCell<FxHashMap<DeclId, Counter>>,
    tested: OnceCell<FxHashSet<DeclId>>,
}

impl<'a> Definitions<'a> {
    /// It costs nothing until it is asked.
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, changes: OnceCell::new(), counters: OnceCell::new(), tested: OnceCell::new() }
    }

    /// How often this function assigns to the variable or takes its address.
    pub fn changes(&self, variable: DeclId) -> u32 {
        self.changes.get_or_init(|| self.count_changes()).get(&variable).copied().unwrap_or(0)
    }

    /// If `expr` names a loop's counter that nothing else tests, the values that it takes.
    pub fn counter(&self, expr: ExprId) -> Option<Counter> {
        let variable = self.cx.named(expr)?;
        let counter = self.counters.get_or_init(|| counters::counters(self)).get(&variable);
        counter.copied().filter(|_| !self.is_tested(variable))
    }

    pub fn is_tested(&self, variable: DeclId) -> bool {
        self.tested.get_or_init(|| counters::tested(self.cx)).contains(&variable)
    }

    fn count_changes(&self) -> FxHashMap<DeclId, u32> {
        let ast = self.cx.ast;
        let assigned = ast.exprs.iter().filter_map(|expr| self.cx.changed_by(expr.kind));
        let outputs = ast.stmts.iter().flat_map(|statement| match statement.kind {
            StmtKind::Asm { outputs, .. } => &ast[outputs],
            _ => &[],
        });
        // An unknown macro may assign to its arguments.
        let passed = ast.all_exprs().flat_map(|(id, expr)| match expr.kind {
            ExprKind::Call(_, arguments) if self.cx.is_unresolved_call(id) => &ast[arguments],
            _ => &[],
        });
        let mut changes = FxHashMap::default();
        for variable in
            assigned.chain(outputs.chain(passed).copied()).filter_map(|it| self.cx.named(it))
        {
            *changes.entry(variable).or_default() += 1;
        }
        changes
    }

    /// If `expr` names a local variable that keeps its initializer's value, that initializer.
    pub fn initializer(&self, expr: ExprId) -> Option<ExprId> {
        let variable @ DeclId::Local(_) = self.cx.named(expr)? else { return None };
        let decl = self.cx.decl(variable);
        // Requiring an earlier expression rules out `int i = i;`.
        let initializer = decl.initializer.filter(|&initializer| initializer < expr)?;
        let is_plain = matches!(decl.kind, DeclKind::Variable) && !decl.ty.is_array();
        (is_plain && self.changes(variable) == 0).then_some(initializer)
    }

    /// The expression that computes the value, through parentheses and such variables.
    pub fn source(&self, mut expr: ExprId) -> ExprId {
        while let Some(initializer) = self.initializer(expr) {
            expr = initializer;
        }
        self.cx.ast.without_parens(expr)
    }
}
