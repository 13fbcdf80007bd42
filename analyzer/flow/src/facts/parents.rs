//! Links from each node of the tree to the one that holds it.

use cllint_base::id::{IndexVec, index_vec};
use cllint_front::syntax::ast::{Ast, ExprId, ExprKind, StmtId, StmtKind, operands};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Expr(ExprId),
    Stmt(StmtId),
}

pub(super) struct Parents {
    of_exprs: IndexVec<ExprId, Option<Node>>,
    of_stmts: IndexVec<StmtId, Option<Node>>,
}

impl Parents {
    pub fn new(ast: &Ast) -> Self {
        let mut parents = Self {
            of_exprs: index_vec![None; ast.exprs.len()],
            of_stmts: index_vec![None; ast.stmts.len()],
        };
        for parent in ast.exprs.indices().map(Node::Expr).chain(ast.stmts.indices().map(Node::Stmt))
        {
            for child in parent.children(ast) {
                match child {
                    Node::Expr(id) => parents.of_exprs[id] = Some(parent),
                    Node::Stmt(id) => parents.of_stmts[id] = Some(parent),
                }
            }
        }
        parents
    }

    pub fn of(&self, node: Node) -> Option<Node> {
        match node {
            Node::Expr(id) => self.of_exprs[id],
            Node::Stmt(id) => self.of_stmts[id],
        }
    }
}

impl Node {
    fn children(self, ast: &Ast) -> SmallVec<[Self; 4]> {
        use Node::{Expr, Stmt};
        let statement = match self {
            Expr(id) => {
                return match ast[id].kind {
                    ExprKind::Statements(body) | ExprKind::Block(_, body) => smallvec![Stmt(body)],
                    _ => operands(ast, id).into_iter().map(Expr).collect(),
                };
            }
            Stmt(id) => ast[id].kind,
        };
        match statement {
            StmtKind::Expr(it) | StmtKind::Return(Some(it)) => smallvec![Expr(it)],
            StmtKind::Declaration(id) => {
                ast[id].declarators.iter().filter_map(|it| it.initializer.map(Expr)).collect()
            }
            StmtKind::Compound(list) => ast[list].iter().copied().map(Stmt).collect(),
            StmtKind::If { condition, then, otherwise } => {
                [Expr(condition), Stmt(then)].into_iter().chain(otherwise.map(Stmt)).collect()
            }
            StmtKind::Switch { value: test, body }
            | StmtKind::While { condition: test, body }
            | StmtKind::DoWhile { body, condition: test } => smallvec![Expr(test), Stmt(body)],
            StmtKind::For { init, condition, step, body } => {
                let tests = condition.into_iter().chain(step).map(Expr);
                tests.chain([Stmt(init), Stmt(body)]).collect()
            }
            StmtKind::Case { body, .. }
            | StmtKind::Default(body)
            | StmtKind::Labeled(_, body)
            | StmtKind::Unroll { body, .. }
            | StmtKind::Attributed(_, body) => smallvec![Stmt(body)],
            _ => SmallVec::new(),
        }
    }
}
