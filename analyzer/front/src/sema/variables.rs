//! Variables: their declarations, and the values that initializers give them (C99 6.7, 6.9.2).

use cllint_base::diagnostic::Severity;

use super::declarators::Declared;
use super::dialect::Builtin;
use super::errors::*;
use super::model::{Constancy, Decl, DeclId, DeclKind, Entity, Role};
use super::{Checker, Destination};
use crate::syntax::ast::{ExprId, ExprKind, Name, Storage};
use crate::types::{Kind, Length, Opaque, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn variable(
        &mut self,
        name: Name,
        declared: &Declared,
        initializer: Option<ExprId>,
    ) {
        self.reject_function_specifiers(declared);
        let storage = declared.specified.storage_class();
        let ty = self.place(declared, initializer.is_some());
        let decl = Decl {
            storage,
            may_be_unused: declared.attributes.is_unused,
            defined_in: (storage != Some(Storage::Extern)).then_some(self.item),
            constancy: if ty.is_unknown() { Constancy::Integer } else { Constancy::Runtime },
            ..Decl::new(name, DeclKind::Variable, ty)
        };
        let id = self.declare_variable(decl, initializer.is_some());
        if let Some(value) = initializer {
            self.initialize_variable(id, ty, value, self.is_static(declared));
        }
    }

    /// A variable at program scope, or an `extern` one, may be declared again.
    fn declare_variable(&mut self, new: Decl, is_initialized: bool) -> DeclId {
        let name = new.name;
        let role = if new.defined_in.is_some() || is_initialized {
            Role::Definition
        } else {
            Role::Declaration
        };
        let may_repeat = |old: &Decl| {
            matches!(old.kind, DeclKind::Variable)
                && (self.at_program_scope()
                    || old.storage == Some(Storage::Extern) && new.storage == old.storage)
                && old.ty.is_compatible(new.ty)
                && !(is_initialized && old.initializer.is_some())
                && (new.storage == Some(Storage::Extern)
                    || (old.storage == Some(Storage::Static))
                        == (new.storage == Some(Storage::Static)))
        };
        let in_scope = self.lookup_in_scope(name.symbol);
        if in_scope.is_none()
            && let Some(id) = self.outer_definition(&new)
        {
            self.mention(name.token, Entity::Decl(id), role);
            self.bind(name.symbol, id);
            return id;
        }
        match in_scope {
            Some(id) if may_repeat(self.decl(id)) => {
                self.mention(name.token, Entity::Decl(id), role);
                let is_complete = self.is_complete(new.ty);
                self.update(id, |old| {
                    old.defined_in = old.defined_in.or(new.defined_in);
                    old.ty = if is_complete { new.ty } else { old.ty };
                });
                return id;
            }
            None if self.at_program_scope()
                && matches!(self.builtin(name.symbol), Some(Builtin::Functions(_))) =>
            {
                self.report(redefinition::builtin(self, name, "function"));
            }
            _ => self.reject_redeclaration(name),
        }
        self.declare(new, role)
    }

    /// The program-scope variable that an `extern` in a function refers to.
    fn outer_definition(&self, new: &Decl) -> Option<DeclId> {
        new.storage.filter(|&class| class == Storage::Extern)?;
        self.visible_globals(new.name.symbol).next().filter(|&id| {
            let old = self.decl(id);
            old.initializer.is_some() && !new.ty.is_unknown() && old.ty.is_compatible(new.ty)
        })
    }

    fn initialize_variable(&mut self, id: DeclId, ty: Type, value: ExprId, is_static: bool) {
        let name = self.decl(id).name;
        let reported = self.diagnostics.len();
        let ty = self.initialize(ty, value, Destination::Variable(name));
        let is_sampler = ty.kind == Kind::Opaque(Opaque::Sampler);
        let is_sound = self.diagnostics[reported..].iter().all(|it| it.severity < Severity::Error);
        if is_sound && !ty.is_unknown() {
            if is_sampler {
                self.check_sampler_value(value);
            }
            if (is_static || ty.space == Some(Space::Constant))
                && let Some(part) = self.runtime_part(value)
            {
                self.report(address_space::runtime_initializer(self, name, part));
            }
        }
        let is_fixed = (ty.is_const() || ty.space == Some(Space::Constant)) && !ty.is_volatile();
        let scalar = match self.ast[value].kind {
            ExprKind::InitList(list) if !ty.is_array() => {
                self.ast[list].first().copied().unwrap_or(value)
            }
            _ => value,
        };
        let constancy = match ty.kind {
            Kind::Unknown => Constancy::Integer,
            _ if !is_fixed => Constancy::Runtime,
            _ if ty.is_integer() => self.constancy(scalar),
            // The initializer is already checked or faulty, so a large table is not walked twice.
            _ if is_static => Constancy::Folded,
            _ => self.constancy(value).max(Constancy::Folded),
        };
        let as_number = if is_sampler { Some(Scalar::UInt) } else { ty.arithmetic() };
        let constant = as_number.filter(|_| is_fixed).and_then(|to| self.constant_as(scalar, to));
        let item = self.item;
        self.update(id, |decl| {
            let has_length =
                !matches!(ty.kind, Kind::Array(array) if array.length == Length::Incomplete);
            decl.ty = if has_length { ty } else { decl.ty };
            (decl.initializer, decl.defined_in) = (Some(value), Some(item));
            (decl.constant, decl.constancy) = (constant, constancy);
        });
    }

    fn check_sampler_value(&mut self, value: ExprId) {
        let ty = self.facts(value).ty;
        if ty.arithmetic().is_some_and(|it| it.size() != 4) && self.named(value).is_none() {
            let message = format!(
                "a sampler is made from a 32-bit integer, not from {}",
                self.a_or_an(ty.unqualified())
            );
            self.report(TYPE_MISMATCH.at(self.range(value), message));
        }
    }
}
