//! Where a value comes from, and whether a condition has looked at it on the way.

use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind, operands};
use smallvec::{SmallVec, smallvec};

use super::{Definitions, Key, Node};

/// How many nodes of the tree one question visits.
const FUEL: usize = 200;

impl Definitions<'_> {
    pub fn is_argument(&self, variable: DeclId) -> bool {
        matches!(self.cx.decl(variable).kind, DeclKind::Parameter(_))
    }

    /// Whether something but an assignment or a step may change the variable.
    pub fn is_lent(&self, variable: DeclId) -> bool {
        self.changes(variable).iter().any(|&it| match self.cx.ast[it].kind {
            ExprKind::Unary(operator, _) => !operator.is_step(),
            kind => !matches!(kind, ExprKind::Assign(..)),
        })
    }

    /// Whether `is_sought` holds for a part of the expression, or of a value that it names.
    pub fn depends_on(&self, expr: ExprId, mut is_sought: impl FnMut(ExprId) -> bool) -> bool {
        let mut pending: SmallVec<[_; 16]> = smallvec![expr];
        for _ in 0..FUEL {
            let Some(part) = pending.pop() else { break };
            if is_sought(part) {
                return true;
            }
            match self.cx.ast[part].kind {
                ExprKind::Name(_) => pending.extend(self.initializer(part)),
                _ => pending.extend(operands(self.cx.ast, part)),
            }
        }
        false
    }

    /// Whether a guard of the expression tests a variable or an element that it is made from.
    pub fn is_guarded(&self, expr: ExprId) -> bool {
        let (cx, own) = (self.cx, self.ingredients(expr));
        let mut guards = self.guards(expr).into_iter();
        guards.any(|it| {
            !cx.range(it.test).contains(cx.range(expr).first)
                && self.ingredients(it.test).iter().any(|it| own.contains(it))
        })
    }

    /// The variables and elements in a value. An element's index is none of them.
    fn ingredients(&self, expr: ExprId) -> Vec<Key> {
        let (cx, mut pending, mut keys) = (self.cx, vec![expr], Vec::new());
        for _ in 0..FUEL {
            let Some(part) = pending.pop() else { break };
            match cx.ast[part].kind {
                ExprKind::Member { base, .. } if cx.type_of(base).is_vector() => pending.push(base),
                ExprKind::Call(_, arguments) => pending.extend(&cx.ast[arguments]),
                ExprKind::Paren(inner) => pending.push(inner),
                _ if cx.facts(part).is_lvalue => {
                    keys.push(self.key(part));
                    pending.extend(self.initializer(part));
                }
                _ => pending.extend(operands(cx.ast, part)),
            }
        }
        keys
    }

    /// The value that a variable was last given, if every way to `name` gives it that one.
    pub fn latest_value(&self, name: ExprId) -> Option<ExprId> {
        let (statement, value) = self.latest_assignment(name)?;
        self.leads_to(statement, name).then_some(value)
    }

    /// For `if (x < low) x = low;` as the last change before `name`, the test and the value.
    pub fn latest_correction(&self, name: ExprId) -> Option<(ExprId, ExprId)> {
        let (cx, (statement, value)) = (self.cx, self.latest_assignment(name)?);
        self.ancestors(statement).take(2).find_map(|(_, parent)| {
            let Node::Stmt(branch) = parent else { return None };
            let StmtKind::If { condition, otherwise: None, .. } = cx.ast[branch].kind else {
                return None;
            };
            let is_before = cx.ast[branch].range.last < cx.range(name).first;
            (is_before && self.leads_to(parent, name))
                .then_some((cx.ast.without_parens(condition), value))
        })
    }

    /// The statement that last sets a variable before `name` in the text, and the value.
    fn latest_assignment(&self, name: ExprId) -> Option<(Node, ExprId)> {
        let cx = self.cx;
        let variable @ DeclId::Local(_) = cx.named(name).filter(|&it| !self.is_lent(it))? else {
            return None;
        };
        let changes = self.changes(variable);
        let earlier =
            &changes[..changes.partition_point(|&it| cx.range(it).last < cx.range(name).first)];
        let (setter, value) = match earlier.last().map(|&it| (it, cx.ast[it].kind)) {
            None => cx.decl(variable).initializer.map(|it| (it, it))?,
            Some((change, ExprKind::Assign(None, target, value))) if cx.named(target).is_some() => {
                (change, value)
            }
            Some(_) => return None,
        };
        Some((self.parent(Node::Expr(setter))?, value)).filter(|_| value < name)
    }

    /// Whether a statement stands in a block around `name`, with no loop between the two.
    fn leads_to(&self, statement: Node, name: ExprId) -> bool {
        let kind = |node| match node {
            Node::Stmt(it) => Some(self.cx.ast[it].kind),
            Node::Expr(_) => None,
        };
        let block =
            self.parent(statement).filter(|&it| matches!(kind(it), Some(StmtKind::Compound(_))));
        let mut way = self.ancestors(Node::Expr(name)).map(|(_, parent)| parent);
        block.is_some()
            && way.find(|&it| Some(it) == block || kind(it).is_some_and(StmtKind::is_loop)) == block
    }
}
