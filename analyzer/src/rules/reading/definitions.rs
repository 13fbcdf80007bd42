//! Sees through the variables that keep their first value.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::sema::model::{DeclId, DeclKind};
use crate::syntax::ast::{ExprId, StmtKind};
use crate::unit::Context;

pub(crate) struct Definitions<'a> {
    pub cx: &'a Context<'a>,
    changed: OnceCell<FxHashSet<DeclId>>,
}

impl<'a> Definitions<'a> {
    /// It costs nothing until it is asked.
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, changed: OnceCell::new() }
    }

    /// Whether this function never assigns to the variable or takes its address.
    pub fn is_fixed(&self, variable: DeclId) -> bool {
        !self.changed.get_or_init(|| self.find_changed()).contains(&variable)
    }

    fn find_changed(&self) -> FxHashSet<DeclId> {
        let ast = self.cx.ast;
        let assigned = ast.exprs.iter().filter_map(|expr| self.cx.changed_by(expr.kind));
        let outputs = ast.stmts.iter().flat_map(|statement| match statement.kind {
            StmtKind::Asm { outputs, .. } => &ast[outputs],
            _ => &[],
        });
        assigned.chain(outputs.copied()).filter_map(|target| self.cx.named(target)).collect()
    }

    /// If `expr` names a local variable that keeps its initializer's value, that initializer.
    pub fn initializer(&self, expr: ExprId) -> Option<ExprId> {
        let variable @ DeclId::Local(_) = self.cx.named(expr)? else { return None };
        let decl = self.cx.decl(variable);
        // Requiring an earlier expression rules out `int i = i;`.
        let initializer = decl.initializer.filter(|&initializer| initializer < expr)?;
        let is_plain = matches!(decl.kind, DeclKind::Variable) && !decl.ty.is_array();
        (is_plain && self.is_fixed(variable)).then_some(initializer)
    }

    /// The expression that computes the value, through parentheses and such variables.
    pub fn source(&self, mut expr: ExprId) -> ExprId {
        while let Some(initializer) = self.initializer(expr) {
            expr = initializer;
        }
        self.cx.ast.without_parens(expr)
    }
}
