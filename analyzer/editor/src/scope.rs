//! The names that code at some place can use.

use cllint_base::limits::with_stack;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::Decl;
use cllint_front::syntax::ast::{ExprKind, StmtKind};
use cllint_front::types::{Field, Kind, Type, TypeEnvironment};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::View;
use crate::cover::Cover;

pub(crate) struct Scope<'a> {
    /// The declaration around the place, or else the nearest.
    pub cx: Option<Context<'a>>,
    /// Innermost first, without those that are hidden.
    pub locals: Vec<&'a Decl>,
    pub globals: Vec<&'a Decl>,
}

impl<'a> Scope<'a> {
    pub fn environment(&self) -> &dyn TypeEnvironment {
        self.cx.as_ref().map_or(&(), |cx| cx)
    }

    pub fn find(&self, name: &str) -> Option<&'a Decl> {
        let symbol = self.cx?.symbols.find(name)?;
        self.locals.iter().chain(&self.globals).copied().find(|decl| decl.name.symbol == symbol)
    }

    /// A record's members, with those of its anonymous members in their place.
    pub fn fields(&self, record: Type) -> Vec<Field> {
        let Kind::Record(id) = record.kind else { return Vec::new() };
        let own = self.environment().tag(id).into_iter().flat_map(|tag| &tag.fields);
        own.flat_map(|field| match field.name {
            Some(_) => vec![*field],
            None => with_stack(|| self.fields(field.ty)),
        })
        .collect()
    }
}

/// The locals that code behind `token` sees, innermost first.
fn locals_after<'a>(cx: Context<'a>, token: TokenId) -> impl Iterator<Item = &'a Decl> {
    let is_closed = |range: TokenRange| {
        range.last < token || (range.last == token && matches!(cx.token_text(token), "}" | ";"))
    };
    let statements = (cx.ast.stmts.iter())
        .filter(|stmt| matches!(stmt.kind, StmtKind::Compound(_) | StmtKind::For { .. }));
    let blocks = cx.ast.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Block(..)));
    let scopes = statements.map(|it| it.range).chain(blocks.map(|it| it.range));
    let ended = scopes.chain([cx.item.range]).filter(|&range| is_closed(range));
    let ended = Cover::from_iter(ended.map(|range| range.first..range.last.next()));
    let is_seen =
        move |local: &&Decl| local.name.token <= token && !ended.contains(&local.name.token);
    cx.model.locals.iter().rev().filter(is_seen)
}

impl<'a> View<'a> {
    pub(crate) fn scope(&self, offset: u32) -> Scope<'a> {
        let (mut before, mut after) = (None, None);
        for (id, token) in self.tokens().filter(|&(id, _)| self.is_written_in_place(id)) {
            if token.offset < offset {
                before = Some(id);
            } else if after.is_none() {
                after = Some(id);
            }
        }
        let around = before.and_then(|token| Some((self.context_at(token)?, token)));
        let mut seen = FxHashSet::default();
        let mut is_new = |decl: &&Decl| seen.insert(decl.name.symbol);
        let locals = around.into_iter().flat_map(|(cx, token)| locals_after(cx, token));
        let locals = locals.filter(&mut is_new).collect();
        let globals = self.unit.globals.decls.iter().rev();
        let globals = globals.filter(|decl| after.is_none_or(|after| decl.name.token < after));
        Scope {
            cx: around.map(|(cx, _)| cx).or_else(|| self.unit.contexts().next()),
            locals,
            globals: globals.filter(&mut is_new).collect(),
        }
    }
}
