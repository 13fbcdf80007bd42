//! Which declaration each name in the typed tree stands for.

use cllint_base::token::TokenId;
use cllint_front::sema::model::{Decl, DeclId, DeclKind, Entity, ItemId, Meaning, Role};
use cllint_front::syntax::ast::{Expr, ExprId, ExprKind};
use cllint_front::types::{TagKind, TypeEnvironment};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::{Kind, Usage, View};

/// A token that names something which the program declares.
#[derive(Clone, Copy)]
pub(crate) struct Reference<'a> {
    pub cx: Context<'a>,
    pub token: TokenId,
    pub entity: Entity,
    pub role: Role,
    pub expr: Option<ExprId>,
}

/// Tells the entities of one program apart: locals are numbered item by item.
pub(crate) type Key = (Option<ItemId>, Entity);

impl Reference<'_> {
    pub fn key(&self) -> Key {
        let is_local = matches!(self.entity, Entity::Decl(DeclId::Local(_)) | Entity::Label(_));
        (is_local.then_some(self.cx.id), self.entity)
    }

    /// `written` is what [`written_exprs`] gives for its declaration.
    pub fn usage(&self, written: &FxHashSet<ExprId>) -> Usage {
        match self.role {
            Role::Definition => Usage::Definition,
            Role::Declaration => Usage::Declaration,
            Role::Use if self.expr.is_some_and(|it| written.contains(&it)) => Usage::Write,
            Role::Use => Usage::Read,
        }
    }

    pub fn kind(&self) -> Kind {
        match self.entity {
            Entity::Decl(id) => Kind::of(self.cx.decl(id)),
            Entity::Tag(id) => match self.cx.tag(id).map(|tag| tag.kind) {
                Some(TagKind::Enum) => Kind::Enum,
                _ => Kind::Record,
            },
            Entity::Field(..) => Kind::Field,
            Entity::Label(_) => Kind::Label,
        }
    }
}

impl Kind {
    pub(crate) fn of(decl: &Decl) -> Self {
        match &decl.kind {
            DeclKind::Variable => Self::Variable,
            DeclKind::Parameter(_) => Self::Parameter,
            DeclKind::Function(function) if function.is_kernel => Self::Kernel,
            DeclKind::Function(_) => Self::Function,
            DeclKind::Typedef => Self::Type,
            DeclKind::Enumerator => Self::Enumerator,
        }
    }
}

/// The expressions that the type checker has facts about.
pub(crate) fn typed_exprs(cx: Context<'_>) -> impl Iterator<Item = (ExprId, &Expr)> {
    cx.ast.all_exprs().take(cx.model.exprs.len())
}

/// The expressions that end in a name, with its token.
pub(crate) fn named_exprs(cx: Context<'_>) -> impl Iterator<Item = (TokenId, ExprId)> {
    typed_exprs(cx).filter_map(|(id, expr)| {
        use ExprKind::{FieldDesignator, Member, Name};
        matches!(expr.kind, Name(_) | Member { .. } | FieldDesignator(_))
            .then_some((expr.range.last, id))
    })
}

/// The expressions that are assigned to or stepped, whole or in part.
pub(crate) fn written_exprs(cx: Context<'_>) -> FxHashSet<ExprId> {
    let whole = |&part: &ExprId| match cx.ast[part].kind {
        ExprKind::Paren(base) | ExprKind::Member { base, arrow: false, .. } => Some(base),
        ExprKind::Index(base, _) if !cx.type_of(base).is_pointer() => Some(base),
        _ => None,
    };
    let target = |(_, expr): (ExprId, &Expr)| match expr.kind {
        ExprKind::Assign(_, target, _) => Some(target),
        ExprKind::Unary(operator, target) if operator.is_step() => Some(target),
        _ => None,
    };
    typed_exprs(cx).flat_map(|expr| std::iter::successors(target(expr), whole)).collect()
}

/// In no particular order.
pub(crate) fn references_in(cx: Context<'_>) -> impl Iterator<Item = Reference<'_>> {
    let mentions = cx.model.mentions.iter().map(move |(&token, mention)| Reference {
        cx,
        token,
        entity: mention.entity,
        role: mention.role,
        expr: None,
    });
    mentions.chain(named_exprs(cx).filter_map(move |(token, expr)| {
        let entity = match cx.facts(expr).meaning {
            Meaning::Decl(id) => Entity::Decl(id),
            Meaning::Field(record, index) => Entity::Field(record, index),
            _ => return None,
        };
        Some(Reference { cx, token, entity, role: Role::Use, expr: Some(expr) })
    }))
}

impl<'a> View<'a> {
    /// The top-level declaration that holds a token.
    pub(crate) fn context_at(&self, token: TokenId) -> Option<Context<'a>> {
        self.unit.context_at(token)
    }

    pub(crate) fn reference_at(&self, token: TokenId) -> Option<Reference<'a>> {
        references_in(self.context_at(token)?).find(|reference| reference.token == token)
    }

    /// The declarations that hold any of these tokens, which are in order.
    pub(crate) fn contexts_of(&self, tokens: impl Iterator<Item = TokenId>) -> Vec<Context<'a>> {
        let mut contexts: Vec<Context<'a>> = Vec::new();
        for token in tokens {
            if !contexts.last().is_some_and(|last| last.item.range.contains(token)) {
                contexts.extend(self.context_at(token));
            }
        }
        contexts
    }

    /// The declarations with text in this file.
    pub(crate) fn contexts(&self) -> Vec<Context<'a>> {
        self.contexts_of(self.tokens().map(|(id, _)| id))
    }
}
