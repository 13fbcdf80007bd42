//! Early exits, such as `if (i >= n) return;`.

use std::cell::LazyCell;

use crate::cfg::Reachability;
use cllint_base::token::TokenId;
use cllint_front::syntax::ast::{ExprId, StmtId, StmtKind};
use cllint_front::unit::Context;

/// An `if` of which one branch leaves, so that the rest of its block knows the condition.
pub(super) struct Exit {
    pub block: StmtId,
    pub end: TokenId,
    pub test: ExprId,
    pub holds: bool,
}

pub(super) fn exits(cx: &Context<'_>) -> Vec<Exit> {
    let (mut exits, flow) = (Vec::new(), LazyCell::new(|| Reachability::of(cx)));
    for (block, statement) in cx.ast.stmts.iter_enumerated() {
        let StmtKind::Compound(list) = statement.kind else { continue };
        for &first in &cx.ast[list] {
            let (mut link, end) = (Some(first), cx.ast[first].range.last);
            while let Some(StmtKind::If { condition, then, otherwise }) =
                link.map(|it| cx.ast[it].kind)
            {
                let holds = !flow.always_leaves(then);
                if !holds || otherwise.is_some_and(|it| flow.always_leaves(it)) {
                    exits.push(Exit { block, end, test: condition, holds });
                }
                link = otherwise.filter(|_| !holds);
            }
        }
    }
    exits
}
