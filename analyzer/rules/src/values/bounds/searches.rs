//! An index that starts at -1 for "not found", and is used with no test.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};

use super::access::subscript;
use crate::queries::{Definitions, Key, Node, Queries};

pub(super) fn find(values: &Definitions<'_>) -> Vec<Diagnostic> {
    let cx = values.cx;
    let marked = cx.model.locals.iter_enumerated().filter_map(|(id, decl)| {
        let start = decl.initializer.filter(|&it| cx.integer(it) == Some(-1))?;
        (matches!(decl.kind, DeclKind::Variable) && decl.ty.is_integer())
            .then_some((DeclId::Local(id), start))
    });
    marked.take(16).filter_map(|(variable, start)| unchecked(values, variable, start)).collect()
}

fn unchecked(values: &Definitions<'_>, variable: DeclId, start: ExprId) -> Option<Diagnostic> {
    let (cx, changes) = (values.cx, values.changes(variable));
    let branches =
        changes.iter().map(|&it| branch_around(values, it, start)).collect::<Option<Vec<_>>>()?;
    let (first, last) = (cx.ast[*branches.first()?].range, cx.ast[*branches.last()?].range);
    let uses = Vec::from_iter(cx.ast.exprs.indices().filter(|&it| {
        matches!(cx.ast[it].kind, ExprKind::Name(_)) && cx.named(it) == Some(variable)
    }));
    if uses.iter().any(|&it| is_tested(values, it)) {
        return None;
    }
    // `if (best > 0)` or `if (found)` may stand for a test of the index.
    let is_set_with_it = |part| {
        cx.named(part).is_some_and(|it| values.changes_between(it, first.first, last.last.next()))
    };
    let access =
        cx.ast.exprs.indices().filter(|&it| cx.range(it).first > last.last).find(|&expr| {
            subscript(values, expr).is_some_and(|(_, index)| {
                let index = values.polynomial(index);
                index.has(Key::Variable(variable)) && index.offset() <= 0 && !index.subtracts()
            })
        })?;
    let in_search = |(_, parent)| matches!(parent, Node::Stmt(it) if cx.ast[it].kind.is_loop() && cx.ast[it].range.contains(last.first) && !cx.ast[it].range.contains(cx.range(start).first));
    if values.guards(access).iter().any(|it| values.depends_on(it.test, is_set_with_it))
        || values.ancestors(Node::Expr(access)).any(in_search)
    {
        return None;
    }
    let name = cx.text(cx.decl(variable).name.symbol);
    let message =
        format!("`{}` is reached with `{name}` still -1 if nothing is found", cx.quoted(access));
    Some(
        OUT_OF_BOUNDS
            .at(cx.range(access), message)
            .related(cx.range(start), format!("`{name}` starts here, and nothing tests it"))
            .help("test it first"),
    )
}

/// For a plain assignment that a search may skip, the `if` that decides.
fn branch_around(values: &Definitions<'_>, change: ExprId, start: ExprId) -> Option<StmtId> {
    let cx = values.cx;
    let ExprKind::Assign(None, ..) = cx.ast[change].kind else { return None };
    let statements = values.ancestors(Node::Expr(change)).filter_map(|(_, parent)| match parent {
        Node::Stmt(it) if !cx.ast[it].range.contains(cx.range(start).first) => Some(it),
        _ => None,
    });
    let statements = Vec::from_iter(statements);
    let at = statements
        .iter()
        .position(|&it| matches!(cx.ast[it].kind, StmtKind::If { otherwise: None, .. }))?;
    let StmtKind::If { condition, .. } = cx.ast[statements[at]].kind else { return None };
    // `if (k == 0 || d < least)` takes the first.
    let takes_first = cx.parts_of(condition).any(|it| matches!(cx.ast[it].kind, ExprKind::Binary(BinaryOp::Equal, left, right) if values.stepped(left).is_some() && cx.integer(right).is_some()));
    (!takes_first && statements[at..].iter().any(|&it| cx.ast[it].kind.is_loop()))
        .then_some(statements[at])
}

/// Whether this use is in a comparison or a condition, or is limited by a builtin.
fn is_tested(values: &Definitions<'_>, name: ExprId) -> bool {
    let cx = values.cx;
    for (_, parent) in values.ancestors(Node::Expr(name)) {
        match parent {
            Node::Stmt(it) => {
                return matches!(cx.ast[it].kind, StmtKind::If { .. } | StmtKind::Switch { .. });
            }
            Node::Expr(it) => match cx.ast[it].kind {
                ExprKind::Binary(operator, ..) if operator.is_comparison() => return true,
                ExprKind::Index(..) => return false,
                _ => {}
            },
        }
    }
    false
}
