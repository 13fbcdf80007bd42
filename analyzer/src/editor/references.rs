//! Which declaration each name in the typed tree stands for.

use super::{Kind, View};
use crate::sema::model::{Decl, DeclId, DeclKind, Entity, ItemId, Meaning, Role, TagKind};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::token::TokenId;
use crate::types::TypeEnvironment;
use crate::unit::Context;

/// A token that names something which the program declares.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub cx: Context<'a>,
    pub token: TokenId,
    pub entity: Entity,
    pub role: Role,
    pub expr: Option<ExprId>,
}

/// Tells the entities of one program apart: locals are numbered item by item.
pub(super) type Key = (Option<ItemId>, Entity);

impl Reference<'_> {
    pub fn key(&self) -> Key {
        let is_local = matches!(self.entity, Entity::Decl(DeclId::Local(_)) | Entity::Label(_));
        (is_local.then_some(self.cx.id), self.entity)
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

    /// Whether this use is assigned to or stepped, whole or in part.
    pub fn is_written(&self) -> bool {
        let is_this = |mut target: ExprId| loop {
            target = match self.cx.ast[target].kind {
                _ if Some(target) == self.expr => return true,
                ExprKind::Paren(base) | ExprKind::Member { base, arrow: false, .. } => base,
                ExprKind::Index(base, _) if !self.cx.type_of(base).is_pointer() => base,
                _ => return false,
            };
        };
        // A parent follows its children, and lies no further off than the statement's end.
        let later = self.expr.map_or(&[][..], |expr| &self.cx.ast.exprs[expr.0 as usize..]);
        let end =
            (self.token.0..).map(TokenId).find(|&at| matches!(self.cx.token_text(at), ";" | ""));
        later.iter().take_while(|expr| Some(expr.range.first) <= end).any(|expr| match expr.kind {
            ExprKind::Assign(_, target, _) => is_this(target),
            ExprKind::Unary(operator, target) => operator.is_step() && is_this(target),
            _ => false,
        })
    }
}

impl Kind {
    pub(super) fn of(decl: &Decl) -> Self {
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

/// The expressions that end in a name, with its token.
pub(super) fn named_exprs(cx: Context<'_>) -> impl Iterator<Item = (TokenId, ExprId)> {
    cx.ast.all_exprs().take(cx.model.exprs.len()).filter_map(|(id, expr)| {
        use ExprKind::{FieldDesignator, Member, Name};
        matches!(expr.kind, Name(_) | Member { .. } | FieldDesignator(_))
            .then_some((expr.range.last, id))
    })
}

/// In no particular order.
pub(super) fn references_in(cx: Context<'_>) -> impl Iterator<Item = Reference<'_>> {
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
    pub(super) fn context_at(&self, token: TokenId) -> Option<Context<'a>> {
        let index = self.unit.items.partition_point(|item| item.range.last < token);
        let is_inside = self.unit.items.get(index)?.range.contains(token);
        is_inside.then(|| self.unit.context(ItemId(index as u32)))
    }

    pub(super) fn reference_at(&self, token: TokenId) -> Option<Reference<'a>> {
        references_in(self.context_at(token)?).find(|reference| reference.token == token)
    }

    /// The declarations that hold any of these tokens, which are in order.
    pub(super) fn contexts_of(&self, tokens: impl Iterator<Item = TokenId>) -> Vec<Context<'a>> {
        let mut contexts: Vec<Context<'a>> = Vec::new();
        for token in tokens {
            if !contexts.last().is_some_and(|last| last.item.range.contains(token)) {
                contexts.extend(self.context_at(token));
            }
        }
        contexts
    }

    /// The declarations with text in this file.
    pub(super) fn contexts(&self) -> Vec<Context<'a>> {
        self.contexts_of(self.tokens().map(|(id, _)| id))
    }
}
