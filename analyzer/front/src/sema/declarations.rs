//! Declarations: what each declarator declares, typedefs, and names declared twice (C99 6.7).

use super::Checker;
use super::declarators::Declared;
use super::dialect::Builtin;
use super::errors::*;
use super::model::{Decl, DeclKind, Role};
use crate::syntax::ast::{DeclarationId, Declarator, Name, Storage};
use crate::types::{Kind, Tag, TypeEnvironment};

impl Checker<'_> {
    pub(super) fn declaration(&mut self, id: DeclarationId) {
        let declaration = &self.ast[id];
        let specified = self.specifiers(declaration);
        for declarator in &declaration.declarators {
            let declared = self.declarator(specified, declarator);
            let Some(name) = declared.name else { continue };
            if specified.storage_class() == Some(Storage::Typedef) {
                self.typedef(name, &declared);
                self.reject_initializer(&declared, declarator);
            } else if matches!(declared.ty.kind, Kind::Function(_)) {
                self.reject_initializer(&declared, declarator);
                self.declare_function(name, declared, Role::Declaration);
            } else {
                self.variable(name, &declared, declarator.initializer);
            }
        }
    }

    fn reject_initializer(&mut self, declared: &Declared, declarator: &Declarator) {
        if declarator.initializer.is_some() {
            let message = format!(
                "{} is no variable, so it cannot have an initializer",
                self.subject(declared)
            );
            self.report(SYNTAX.at(declared.place, message));
        }
    }

    /// `kernel`, `inline` and a kernel's attributes on what is not a function.
    pub(super) fn reject_function_specifiers(&mut self, declared: &Declared) {
        let specified = &declared.specified;
        if let Some(token) =
            specified.kernel.or(specified.inline).or(declared.attributes.kernel_only)
        {
            let message = format!("`{}` applies only to a function", self.token_text(token));
            self.report(SYNTAX.at(token, message));
        }
    }

    /// Reports a name that this scope has declared already.
    pub(super) fn reject_redeclaration(&mut self, name: Name) {
        if let Some(earlier) = self.lookup_in_scope(name.symbol) {
            self.report(redefinition::name(self, name, earlier));
        } else if self.at_program_scope()
            && matches!(self.builtin(name.symbol), Some(Builtin::Type(_) | Builtin::Constant(..)))
        {
            self.report(redefinition::builtin(self, name, "type or constant"));
        }
    }

    fn typedef(&mut self, name: Name, declared: &Declared) {
        self.reject_function_specifiers(declared);
        let ty = declared.ty;
        let earlier = self.lookup_in_scope(name.symbol).map(|id| self.decl(id));
        let is_repeat = match (earlier, self.builtin(name.symbol)) {
            (Some(earlier), _) => {
                matches!(earlier.kind, DeclKind::Typedef) && earlier.ty.is_compatible(ty)
            }
            (None, Some(Builtin::Type(builtin))) => builtin.is_compatible(ty),
            _ => false,
        };
        if !is_repeat {
            self.reject_redeclaration(name);
        }
        if let Kind::Record(id) | Kind::Enum(_, id) = ty.kind
            && let Some(tag) = self.tag(id).filter(|tag| tag.name.is_none())
        {
            self.store_tag(id, Tag { name: Some(name), ..tag.clone() });
        }
        let decl = Decl {
            storage: Some(Storage::Typedef),
            alignment: declared.attributes.alignment.or(declared.specified.alignment),
            access: declared.specified.access,
            ..Decl::new(name, DeclKind::Typedef, ty)
        };
        self.declare(decl, Role::Definition);
    }
}
