//! Cheap facts about one function's own text. They are cached, so that a helper is scanned once
//! however many kernels call it.

use std::sync::OnceLock;

use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::LocalId;
use cllint_front::syntax::ast::{ExprId, ExprKind, Name, StmtKind};
use cllint_front::types::{Kind, Length};
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use crate::noreturn::is_halt;
use crate::roles::BuiltinEffect;
use crate::variable_uses::{Use, variable_uses};

/// The cache of one declaration. A program's are kept in a list, by `ItemId`.
#[derive(Debug, Default)]
pub struct Summary {
    effects: OnceLock<Effects>,
    variables: OnceLock<Variables>,
    has_halt: OnceLock<bool>,
}

/// What a function has to do with other work-items.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effects {
    pub has_collective: bool,
    pub has_atomic: bool,
    pub asks_id: bool,
}

impl Effects {
    pub const ALL: Self = Self { has_collective: true, has_atomic: true, asks_id: true };

    pub fn of(cx: &Context<'_>, summaries: &[Summary]) -> Self {
        *summaries[cx.id.index()].effects.get_or_init(|| {
            let mut effects = Self::default();
            for call in cx.builtin_calls() {
                match BuiltinEffect::of(call.name) {
                    BuiltinEffect::Barrier(_)
                    | BuiltinEffect::Collective(..)
                    | BuiltinEffect::Convergent(_)
                    | BuiltinEffect::Copy { .. }
                    | BuiltinEffect::Wait => {
                        effects.has_collective = true;
                    }
                    BuiltinEffect::Atomic(_) => effects.has_atomic = true,
                    BuiltinEffect::Query(_)
                    | BuiltinEffect::LinearId(_)
                    | BuiltinEffect::Varies(_) => effects.asks_id = true,
                    _ => {}
                }
            }
            effects
        })
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            has_collective: self.has_collective || other.has_collective,
            has_atomic: self.has_atomic || other.has_atomic,
            asks_id: self.asks_id || other.asks_id,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Variables {
    /// In source order.
    writes: Vec<(TokenId, LocalId)>,
    /// By `LocalId`: whether a pointer to it exists.
    pub has_pointer: Vec<bool>,
    /// By label: the last `goto` to it.
    pub last_gotos: FxHashMap<Symbol, TokenId>,
}

impl Variables {
    pub fn of<'a>(cx: &Context<'_>, summaries: &'a [Summary]) -> &'a Self {
        summaries[cx.id.index()].variables.get_or_init(|| {
            let mut writes = Vec::new();
            let mut has_pointer = vec![false; cx.model.locals.len()];
            for mention in variable_uses(cx, |_| true) {
                match mention.kind {
                    Use::Write | Use::Update => writes.push((mention.token, mention.variable)),
                    Use::Escape => has_pointer[mention.variable.index()] = true,
                    Use::Read | Use::Unevaluated => {}
                }
            }
            writes.sort_unstable();
            Self {
                writes,
                has_pointer,
                last_gotos: gotos(cx).map(|it| (it.symbol, it.token)).collect(),
            }
        })
    }

    pub fn may_change(&self, variable: LocalId) -> bool {
        self.has_pointer[variable.index()] || self.writes.iter().any(|it| it.1 == variable)
    }

    pub fn written_in(&self, range: TokenRange) -> Vec<LocalId> {
        let start = self.writes.partition_point(|&(token, _)| token < range.first);
        let inside = self.writes[start..].iter().take_while(|&&(token, _)| token <= range.last);
        let mut variables: Vec<_> = inside.map(|&(_, variable)| variable).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }
}

pub(crate) fn gotos(cx: &Context<'_>) -> impl Iterator<Item = Name> {
    cx.ast.stmts.iter().filter_map(|stmt| match stmt.kind {
        StmtKind::Goto(label) => Some(label),
        _ => None,
    })
}

pub(crate) fn has_halt(cx: &Context<'_>, summaries: &[Summary]) -> bool {
    *summaries[cx.id.index()]
        .has_halt
        .get_or_init(|| cx.ast.all_exprs().any(|(id, _)| is_halt(cx, id)))
}

pub(crate) fn has_loop(cx: &Context<'_>) -> bool {
    use StmtKind::{DoWhile, For, While};
    cx.ast.stmts.iter().any(|stmt| matches!(stmt.kind, For { .. } | While { .. } | DoWhile { .. }))
}

/// Whether an array has a subscript that may be outside it. `None` stands for a computed one.
pub(crate) fn has_subscript(
    cx: &Context<'_>,
    is_suspect: impl Fn(Option<i64>, u64) -> bool,
) -> bool {
    cx.ast.exprs.iter().any(|expr| match expr.kind {
        ExprKind::Index(base, index) => {
            checked_length(cx, base).is_some_and(|length| is_suspect(cx.integer(index), length))
        }
        _ => false,
    })
}

/// The length of an array, unless it is a member of one element or none, which may stand for more.
pub(crate) fn checked_length(cx: &Context<'_>, array: ExprId) -> Option<u64> {
    let Kind::Array(ty) = cx.type_of(array).kind else { return None };
    let Length::Known(length) = ty.length else { return None };
    let is_member = matches!(cx.ast[cx.ast.without_parens(array)].kind, ExprKind::Member { .. });
    (length > 1 || !is_member).then_some(length)
}
