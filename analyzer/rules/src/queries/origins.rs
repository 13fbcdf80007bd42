//! Where a value comes from, and whether a condition has looked at it on the way.

use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind};
use smallvec::{SmallVec, smallvec};

use super::parents::operands;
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
        let block = self.parent(self.parent(Node::Expr(setter))?)?;
        let mut way = self.ancestors(Node::Expr(name)).map(|(_, parent)| parent);
        let stop = way
            .find(|&it| it == block || matches!(it, Node::Stmt(it) if cx.ast[it].kind.is_loop()))?;
        let is_block =
            matches!(block, Node::Stmt(it) if matches!(cx.ast[it].kind, StmtKind::Compound(_)));
        (is_block && stop == block && value < name).then_some(value)
    }
}
