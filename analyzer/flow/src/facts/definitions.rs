//! Sees through the variables that keep their first value, or that count through a loop.

use std::cell::OnceCell;

use cllint_base::token::TokenId;
use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::types::Space;
use cllint_front::unit::Context;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::counters;
use super::exits::{Exit, exits};
use super::parents::{Node, Parents};

/// How far up the tree a question is followed.
const MOST_ANCESTORS: usize = 200;

pub struct Definitions<'a> {
    pub cx: &'a Context<'a>,
    changes: OnceCell<FxHashMap<DeclId, SmallVec<[ExprId; 4]>>>,
    tested: OnceCell<FxHashSet<DeclId>>,
    parents: OnceCell<Parents>,
    exits: OnceCell<Vec<Exit>>,
}

impl<'a> Definitions<'a> {
    /// It costs nothing until it is asked.
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self {
            cx,
            changes: OnceCell::new(),
            tested: OnceCell::new(),
            parents: OnceCell::new(),
            exits: OnceCell::new(),
        }
    }

    /// The expressions that assign to the variable or take its address, by where they end.
    pub fn changes(&self, variable: DeclId) -> &[ExprId] {
        self.changes
            .get_or_init(|| self.find_changes())
            .get(&variable)
            .map_or(&[], SmallVec::as_slice)
    }

    /// Whether one of those ends between the two tokens.
    pub fn changes_between(&self, variable: DeclId, after: TokenId, before: TokenId) -> bool {
        let (changes, end) = (self.changes(variable), |&it: &ExprId| self.cx.range(it).last);
        changes
            .get(changes.partition_point(|it| end(it) <= after))
            .is_some_and(|it| end(it) < before)
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        self.parents.get_or_init(|| Parents::new(self.cx.ast)).of(node)
    }

    /// The expression that directly holds this one.
    pub fn holder(&self, expr: ExprId) -> Option<ExprId> {
        match self.parent(Node::Expr(expr))? {
            Node::Expr(it) => Some(it),
            Node::Stmt(_) => None,
        }
    }

    pub fn holder_kind(&self, expr: ExprId) -> Option<ExprKind> {
        Some(self.cx.ast[self.holder(expr)?].kind)
    }

    /// From the inside out.
    pub fn statements_around(&self, expr: ExprId) -> impl Iterator<Item = StmtId> {
        self.ancestors(Node::Expr(expr)).filter_map(|(_, parent)| match parent {
            Node::Stmt(it) => Some(it),
            Node::Expr(_) => None,
        })
    }

    /// The innermost loop that runs the expression again and again while the variable lives.
    pub fn loop_within(&self, expr: ExprId, variable: DeclId) -> Option<StmtId> {
        let (ast, declared) = (self.cx.ast, self.cx.decl(variable).name.token);
        self.statements_around(expr)
            .find(|&it| ast[it].kind.is_loop())
            .filter(|&it| !ast[it].range.contains(declared))
    }

    /// Each node around this one, from the inside out, after its child on the way there.
    pub fn ancestors(&self, node: Node) -> impl Iterator<Item = (Node, Node)> {
        let up = |child: Node| Some((child, self.parent(child)?));
        std::iter::successors(up(node), move |&(_, parent)| up(parent)).take(MOST_ANCESTORS)
    }

    pub(super) fn exits(&self) -> &[Exit] {
        self.exits.get_or_init(|| exits(self.cx))
    }

    pub fn is_tested(&self, variable: DeclId) -> bool {
        self.tested.get_or_init(|| counters::tested(self.cx)).contains(&variable)
    }

    fn find_changes(&self) -> FxHashMap<DeclId, SmallVec<[ExprId; 4]>> {
        let ast = self.cx.ast;
        let assigned =
            ast.all_exprs().filter_map(|(id, it)| Some((self.cx.changed_by(it.kind)?, id)));
        let outputs = ast.stmts.iter().flat_map(|statement| match statement.kind {
            StmtKind::Asm { outputs, .. } => &ast[outputs],
            _ => &[],
        });
        // An unknown macro may assign to its arguments.
        let passed = ast.all_exprs().flat_map(|(id, expr)| match expr.kind {
            ExprKind::Call(_, arguments) if self.cx.is_unresolved_call(id) => &ast[arguments],
            _ => &[],
        });
        let mut changes = FxHashMap::<_, SmallVec<_>>::default();
        for (target, change) in assigned.chain(outputs.chain(passed).map(|&it| (it, it))) {
            if let Some(variable) = self.cx.named(target) {
                changes.entry(variable).or_default().push(change);
            }
        }
        changes.values_mut().for_each(|list| list.sort_by_key(|&it| self.cx.range(it).last));
        changes
    }

    /// If `expr` names a local variable that only ever has one value, the expression that gives it:
    /// its initializer, or its one assignment.
    pub fn initializer(&self, expr: ExprId) -> Option<ExprId> {
        let cx = self.cx;
        let variable @ DeclId::Local(_) = cx.named(expr)? else { return None };
        let decl = cx.decl(variable);
        if !matches!(decl.kind, DeclKind::Variable) || decl.ty.is_array() {
            return None;
        }
        let value = match (decl.initializer, self.changes(variable)) {
            (Some(initializer), []) => initializer,
            (None, &[only]) if decl.ty.space == Some(Space::Private) => match cx.ast[only].kind {
                ExprKind::Assign(None, target, value) if cx.named(target).is_some() => value,
                _ => return None,
            },
            _ => return None,
        };
        // Requiring an earlier expression rules out `int i = i;`.
        Some(value).filter(|&value| value < expr)
    }

    /// The expression that computes the value, through parentheses and such variables.
    pub fn source(&self, mut expr: ExprId) -> ExprId {
        while let Some(initializer) = self.initializer(expr) {
            expr = initializer;
        }
        self.cx.ast.without_parens(expr)
    }
}
