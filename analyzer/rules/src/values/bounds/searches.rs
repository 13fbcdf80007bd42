//! An index that is -1 for "not found", and is used with no test.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_base::token::TokenRange;
use cllint_flow::facts::{Definitions, Key, Node};
use cllint_front::sema::model::{DeclId, DeclKind, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtKind};

use super::access::subscript;
use crate::queries::Queries;

/// How many searches of one function are looked at.
const MOST_SEARCHES: usize = 16;

#[derive(Clone, Copy)]
struct Search {
    result: DeclId,
    /// The -1.
    start: TokenRange,
    /// The loops that may set the result, or the call that does.
    extent: TokenRange,
}

pub(super) fn find(values: &Definitions<'_>) -> Vec<Diagnostic> {
    let locals = values.cx.model.locals.iter_enumerated();
    let indices =
        locals.filter(|(_, it)| matches!(it.kind, DeclKind::Variable) && it.ty.is_integer());
    let searches = indices.filter_map(|(id, _)| {
        in_loop(values, DeclId::Local(id)).or_else(|| in_helper(values, DeclId::Local(id)))
    });
    searches.take(MOST_SEARCHES).filter_map(|it| unchecked(values, &it)).collect()
}

/// `best = -1; for (...) if (...) best = i;`
fn in_loop(values: &Definitions<'_>, result: DeclId) -> Option<Search> {
    let cx = values.cx;
    let (start, changes) = match cx.decl(result).initializer {
        Some(start) => (start, None),
        None => {
            let (&first, later) = values.changes(result).split_first()?;
            let ExprKind::Assign(None, _, start) = cx.ast[first].kind else { return None };
            (start, Some(later))
        }
    };
    let start = cx.range(Some(start).filter(|&it| cx.integer(it) == Some(-1))?);
    let loops = changes
        .unwrap_or_else(|| values.changes(result))
        .iter()
        .map(|&it| loop_around(values, it, start));
    let loops = loops.collect::<Option<Vec<_>>>()?;
    Some(Search { result, start, extent: loops.first()?.to(*loops.last()?) })
}

/// For a plain assignment that a search may skip, the outermost loop of the search.
fn loop_around(values: &Definitions<'_>, change: ExprId, start: TokenRange) -> Option<TokenRange> {
    let cx = values.cx;
    let ExprKind::Assign(None, ..) = cx.ast[change].kind else { return None };
    let around = values.statements_around(change).map(|it| cx.ast[it]);
    let mut around = around.take_while(|it| !it.range.contains(start.first));
    let condition = around.find_map(|it| match it.kind {
        StmtKind::If { condition, otherwise: None, .. } => Some(condition),
        _ => None,
    })?;
    // `if (k == 0 || d < least)` takes the first.
    let takes_first = cx.parts_of(condition).any(|it| match cx.ast[it].kind {
        ExprKind::Binary(BinaryOp::Equal, left, right) => {
            values.stepped(left).is_some() && cx.integer(right).is_some()
        }
        ExprKind::Binary(BinaryOp::Or, ..) => true,
        _ => false,
    });
    around.filter(|it| it.kind.is_loop() && !takes_first).last().map(|it| it.range)
}

/// `int at = find(...)`, where the helper ends with `return -1` or returns a search's result.
fn in_helper(values: &Definitions<'_>, result: DeclId) -> Option<Search> {
    let cx = values.cx;
    let call =
        cx.decl(result).initializer.filter(|&it| matches!(cx.ast[it].kind, ExprKind::Call(..)))?;
    let Meaning::Decl(DeclId::Global(callee)) = cx.facts(call).meaning else { return None };
    let helper = cx.definition(callee)?;
    let StmtKind::Compound(list) = helper.ast[helper.body()?].kind else { return None };
    let [.., before, last] = helper.ast[list] else { return None };
    let StmtKind::Return(Some(value)) = helper.ast[last].kind else { return None };
    let start = match helper.named(value) {
        Some(variable @ DeclId::Local(_)) => in_loop(&Definitions::new(&helper), variable)?.start,
        _ if helper.integer(value) == Some(-1) && helper.ast[before].kind.is_loop() => {
            helper.range(value)
        }
        _ => return None,
    };
    values.changes(result).is_empty().then(|| Search { result, start, extent: cx.range(call) })
}

fn unchecked(values: &Definitions<'_>, search: &Search) -> Option<Diagnostic> {
    let (cx, Search { result, start, extent }) = (values.cx, *search);
    let is_later = |&it: &ExprId| cx.range(it).first > extent.last;
    let access = cx.ast.exprs.indices().filter(is_later).find(|&expr| {
        subscript(values, expr).is_some_and(|(_, index)| {
            let index = values.polynomial(index);
            index.has(Key::Variable(result)) && index.offset() <= 0 && !index.subtracts()
        })
    })?;
    // `if (top > 0)` or `if (found)` may stand for a test of the index.
    let is_set_with_it = |part| {
        cx.named(part)
            .is_some_and(|it| values.changes_between(it, extent.first, extent.last.next()))
    };
    if cx.mentions(result).filter(is_later).any(|it| is_tested(values, it))
        || values.guards(access).iter().any(|it| values.depends_on(it.test, is_set_with_it))
    {
        return None;
    }
    let name = cx.text(cx.decl(result).name.symbol);
    let message =
        format!("`{}` is reached with `{name}` at -1 if nothing is found", cx.quoted(access));
    let diagnostic = OUT_OF_BOUNDS.at(cx.range(access), message).help("test it first");
    Some(diagnostic.related(start, format!("`{name}` gets this value, and nothing tests it")))
}

/// Whether this use is in a comparison or a condition.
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
