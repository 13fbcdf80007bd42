//! From the trees of fragments to the arenas of `ast`. Braces are parsed when they are reached, so
//! that the names declared before them are known.

mod declaration;
mod declarator;
mod expression;
mod lists;
mod old_style;
mod program;
mod statement;

use cllint_base::token::TokenRange;
use smallvec::SmallVec;

use super::ast::{
    Declaration, DeclarationId, Expr, ExprId, ExprKind, ExprList, Stmt, StmtId, StmtKind, StmtList,
};
use super::fragment::Node;
use super::parser::Parser;

type Exprs = SmallVec<[ExprId; 8]>;

impl Parser<'_> {
    fn add_expr(&mut self, kind: ExprKind, range: TokenRange) -> ExprId {
        self.ast.exprs.push(Expr { kind, range })
    }

    fn add_stmt(&mut self, kind: StmtKind, range: TokenRange) -> StmtId {
        self.ast.stmts.push(Stmt { kind, range })
    }

    fn add_declaration(&mut self, declaration: Declaration) -> DeclarationId {
        self.ast.declarations.push(declaration)
    }

    fn add_exprs(&mut self, exprs: &[ExprId]) -> ExprList {
        let start = self.ast.expr_lists.len() as u32;
        self.ast.expr_lists.extend_from_slice(exprs);
        ExprList { start, len: exprs.len() as u32 }
    }

    fn add_stmts(&mut self, stmts: &[StmtId]) -> StmtList {
        let start = self.ast.stmt_lists.len() as u32;
        self.ast.stmt_lists.extend_from_slice(stmts);
        StmtList { start, len: stmts.len() as u32 }
    }

    fn expressions<'f>(&mut self, nodes: impl Iterator<Item = Node<'f>>) -> ExprList {
        let exprs: Exprs = nodes.map(|node| self.expression(node)).collect();
        self.add_exprs(&exprs)
    }
}
