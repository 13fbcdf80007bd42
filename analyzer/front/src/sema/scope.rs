//! Scopes, and the declarations that are visible in them.

use std::ops::Deref;
use std::sync::Arc;

use cllint_base::symbol::Symbol;
use cllint_base::token::TokenId;
use rustc_hash::FxHashMap;

use super::Checker;
use super::dialect::Builtin;
use super::model::{Decl, DeclId, Entity, GlobalId, Globals, Mention, Parameter, Role};
use crate::types::{Kind, Tag, TagId, Type, TypeEnvironment};

pub(super) enum GlobalScope<'a> {
    Open(&'a mut Globals),
    /// While a function's body is checked.
    Closed(&'a Globals),
}

impl Deref for GlobalScope<'_> {
    type Target = Globals;

    fn deref(&self) -> &Globals {
        match self {
            Self::Open(globals) => globals,
            Self::Closed(globals) => globals,
        }
    }
}

/// The block scopes of one name space: each name's innermost binding and depth, and an undo log.
struct Bindings<T> {
    innermost: FxHashMap<Symbol, AtDepth<T>>,
    hidden: Vec<(Symbol, u32, Option<AtDepth<T>>)>,
}

type AtDepth<T> = (T, u32);

impl<T> Default for Bindings<T> {
    fn default() -> Self {
        Self { innermost: FxHashMap::default(), hidden: Vec::new() }
    }
}

impl<T: Copy> Bindings<T> {
    fn bind(&mut self, name: Symbol, value: T, depth: u32) {
        self.hidden.push((name, depth, self.innermost.insert(name, (value, depth))));
    }

    fn leave(&mut self, depth: u32) {
        while let Some((name, _, outer)) = self.hidden.pop_if(|entry| entry.1 == depth) {
            match outer {
                Some(outer) => self.innermost.insert(name, outer),
                None => self.innermost.remove(&name),
            };
        }
    }
}

#[derive(Default)]
pub(super) struct Scopes {
    /// 0 at program scope, 1 for a function's parameters and outermost block.
    pub depth: u32,
    names: Bindings<DeclId>,
    tags: Bindings<TagId>,
}

impl<'a> Checker<'a> {
    pub(super) fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.depth += 1;
        let result = work(self);
        self.scopes.names.leave(self.scopes.depth);
        self.scopes.tags.leave(self.scopes.depth);
        self.scopes.depth -= 1;
        result
    }

    pub(super) fn at_program_scope(&self) -> bool {
        self.scopes.depth == 0
    }

    fn open_globals(&mut self) -> Option<&mut Globals> {
        match &mut self.globals {
            GlobalScope::Open(globals) if self.scopes.depth == 0 => Some(globals),
            _ => None,
        }
    }

    pub fn decl(&self, id: DeclId) -> &Decl {
        match id {
            DeclId::Global(id) => &self.globals.decls[id],
            DeclId::Local(id) => &self.model.locals[id],
        }
    }

    /// A body cannot change what is declared at program scope.
    pub(super) fn update(&mut self, id: DeclId, change: impl FnOnce(&mut Decl)) {
        match (id, &mut self.globals) {
            (DeclId::Local(id), _) => change(&mut self.model.locals[id]),
            (DeclId::Global(id), GlobalScope::Open(all)) => change(&mut all.decls[id]),
            (DeclId::Global(_), GlobalScope::Closed(_)) => {}
        }
    }

    /// The program-scope declarations of a name, visible or not, the latest first.
    pub fn globals_named(&self, name: Symbol) -> impl Iterator<Item = DeclId> {
        let latest = self.globals.names.get(&name).copied();
        let earlier = |id: &GlobalId| self.globals.previous.get(id).copied();
        std::iter::successors(latest, earlier).map(DeclId::Global)
    }

    pub(super) fn visible_globals(&self, name: Symbol) -> impl Iterator<Item = DeclId> {
        self.globals_named(name).filter(|&id| self.decl(id).name.token <= self.horizon)
    }

    pub(super) fn lookup(&self, name: Symbol) -> Option<DeclId> {
        match self.scopes.names.innermost.get(&name) {
            Some(&(id, _)) => Some(id),
            None => self.visible_globals(name).next(),
        }
    }

    /// The declaration that a new one of this name would clash or merge with.
    pub(super) fn lookup_in_scope(&self, name: Symbol) -> Option<DeclId> {
        if self.at_program_scope() {
            return self.lookup(name);
        }
        let &(id, depth) = self.scopes.names.innermost.get(&name)?;
        (depth == self.scopes.depth).then_some(id)
    }

    pub(super) fn builtin(&self, name: Symbol) -> Option<&'a Builtin> {
        self.dialect.builtin(name, self.source.symbols)
    }

    /// Everything that is declared here, the nearest first.
    pub fn visible_decls(&self) -> impl Iterator<Item = &Decl> {
        let bindings = &self.scopes.names;
        let locals = bindings.hidden.iter().rev().map(|(name, ..)| bindings.innermost[name].0);
        let count = self.globals.decls.raw.partition_point(|decl| decl.name.token <= self.horizon);
        locals.map(|id| self.decl(id)).chain(self.globals.decls.raw[..count].iter().rev())
    }

    /// The declarations of this item so far, in scope or not.
    pub fn locals(&self) -> &[Decl] {
        &self.model.locals.raw
    }

    pub(super) fn declare(&mut self, decl: Decl, role: Role) -> DeclId {
        let name = decl.name;
        let id = if let Some(globals) = self.open_globals() {
            let id = globals.decls.next_idx();
            globals.decls.push(decl);
            if let Some(previous) = globals.names.insert(name.symbol, id) {
                globals.previous.insert(id, previous);
            }
            DeclId::Global(id)
        } else {
            let id = DeclId::Local(self.model.locals.next_idx());
            self.model.locals.push(decl);
            self.bind(name.symbol, id);
            id
        };
        self.mention(name.token, Entity::Decl(id), role);
        id
    }

    pub(super) fn bind(&mut self, name: Symbol, id: DeclId) {
        self.scopes.names.bind(name, id, self.scopes.depth);
    }

    pub(super) fn mention(&mut self, token: TokenId, entity: Entity, role: Role) {
        self.model.mentions.insert(token, Mention { entity, role });
    }

    /// The visible tag of this name, and whether the current scope declares it.
    pub(super) fn lookup_tag(&self, name: Symbol) -> Option<(TagId, bool)> {
        if let Some(&(id, depth)) = self.scopes.tags.innermost.get(&name) {
            return Some((id, depth == self.scopes.depth));
        }
        let id = *self.globals.tag_names.get(&name).filter(|id| id.0 <= self.horizon.0)?;
        Some((id, self.at_program_scope()))
    }

    /// `struct`, `union` or `enum`, if `name` is a visible tag.
    pub fn tag_keyword(&self, name: Symbol) -> Option<&'static str> {
        Some(self.tag(self.lookup_tag(name)?.0)?.kind.keyword())
    }

    /// What the header of the function being checked says about one of its parameters.
    pub fn parameter(&self, decl: &Decl) -> Option<&Parameter> {
        let function = self.decl(DeclId::Global(self.model.function?)).function()?;
        function.parameters.iter().find(|parameter| parameter.name == Some(decl.name))
    }

    pub(super) fn bind_tag(&mut self, name: Symbol, id: TagId) {
        match self.open_globals() {
            Some(globals) => drop(globals.tag_names.insert(name, id)),
            None => self.scopes.tags.bind(name, id, self.scopes.depth),
        }
    }

    pub(super) fn store_tag(&mut self, id: TagId, tag: Tag) {
        match self.open_globals() {
            Some(globals) => globals.tags.insert(id, Arc::new(tag)),
            None => self.model.tags.insert(id, Arc::new(tag)),
        };
    }

    /// The struct or union that `ty` is, if its members are known here.
    pub(super) fn record_of(&self, ty: Type) -> Option<&Tag> {
        let Kind::Record(id) = ty.kind else { return None };
        self.complete_tag(id)
    }

    /// A struct, union or enum whose members are known here.
    pub fn complete_tag(&self, id: TagId) -> Option<&Tag> {
        self.tag(id).filter(|tag| tag.completed_at.is_some_and(|end| end <= self.horizon))
    }
}
