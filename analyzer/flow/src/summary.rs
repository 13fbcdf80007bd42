//! Cheap facts about one function's own text. They are cached, so that a helper is scanned once
//! however many kernels call it.

use std::sync::OnceLock;

use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::LocalId;
use cllint_front::syntax::ast::{ExprId, ExprKind, Name, StmtKind};
use cllint_front::types::{Access, Kind, Length, Space, Type};
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use crate::builtin_effects::BuiltinEffect;
use crate::cfg::is_halt;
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
    /// Whether it may read, and write, memory that work-items share.
    pub reads: bool,
    pub writes: bool,
}

impl Effects {
    pub const ALL: Self =
        Self { has_collective: true, has_atomic: true, asks_id: true, reads: true, writes: true };

    pub fn of(cx: &Context<'_>, summaries: &[Summary]) -> Self {
        *summaries[cx.id.index()].effects.get_or_init(|| {
            let mut effects = Self::of_builtins(cx);
            for (id, expr) in cx.ast.all_exprs() {
                effects.reads |= is_shared(cx.type_of(id));
                effects.writes |= match expr.kind {
                    ExprKind::Assign(_, target, _) => is_shared(cx.type_of(target)),
                    ExprKind::Unary(op, target) => op.is_step() && is_shared(cx.type_of(target)),
                    kind => matches!(kind, ExprKind::Block(..)),
                };
            }
            effects.writes |= cx.ast.stmts.iter().any(|it| matches!(it.kind, StmtKind::Asm { .. }));
            effects
        })
    }

    /// Those of its calls to builtins alone, which are quicker to find.
    pub fn of_builtins(cx: &Context<'_>) -> Self {
        let mut effects = Self::default();
        for call in cx.builtin_calls() {
            let effect = BuiltinEffect::of(call.name);
            effects.has_collective |= effect.is_collective();
            effects.has_atomic |= matches!(effect, BuiltinEffect::Atomic(_));
            effects.asks_id |= matches!(
                effect,
                BuiltinEffect::Query(_)
                    | BuiltinEffect::LinearId(_)
                    | BuiltinEffect::Elect
                    | BuiltinEffect::Unknown
            );
            for (&argument, parameter) in call.arguments.iter().zip(&call.overload.parameters) {
                if cx.type_of(argument).decayed().pointee().is_some_and(is_shared) {
                    effects.reads = true;
                    effects.writes |= parameter.pointee().is_none_or(|it| !it.is_const());
                }
                effects.writes |= is_writable_image(*parameter);
            }
        }
        effects
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            has_collective: self.has_collective || other.has_collective,
            has_atomic: self.has_atomic || other.has_atomic,
            asks_id: self.asks_id || other.asks_id,
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
        }
    }
}

/// Whether an object of this type may be one that other work-items can write.
pub(crate) fn is_shared(ty: Type) -> bool {
    matches!(ty.space, Some(Space::Global | Space::Local | Space::Generic))
}

pub(crate) fn is_writable_image(ty: Type) -> bool {
    matches!(ty.kind, Kind::Image(_, access) if access != Access::ReadOnly)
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
            for mention in variable_uses(cx) {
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
