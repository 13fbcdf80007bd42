//! Function declarations and definitions (C99 6.7.5.3, 6.9.1).

use std::sync::Arc;

use cllint_base::limits::OVERLOADS;

use super::Checker;
use super::declarators::Declared;
use super::errors::*;
use super::model::{Decl, DeclId, DeclKind, Entity, Function, Role};
use crate::syntax::ast::{DeclarationId, Name, Storage};
use crate::types::{Kind, Signature};

impl Checker<'_> {
    pub(super) fn function_header(&mut self, header: DeclarationId) {
        let Some(declared) = self.sole_declarator(header) else { return };
        let Some(name) = declared.name else { return };
        let Kind::Function(signature) = declared.ty.kind else { return };
        let result = (!signature.result.is_void()).then_some((signature.result, declared.place));
        for (ty, place) in declared.parameters.iter().map(|it| (it.ty, it.range)).chain(result) {
            if !self.is_complete(ty) {
                let message = format!(
                    "{} needs the definition of `{}`",
                    self.subject(&declared),
                    self.show(ty)
                );
                self.report(TYPE_MISMATCH.at(place, message));
            }
        }
        for unnamed in declared.parameters.iter().filter(|it| it.name.is_none()) {
            if !unnamed.ty.involves_unknown() {
                self.report(syntax::unnamed_parameter(unnamed.range, self.text(name.symbol)));
            }
        }
        if let DeclId::Global(id) = self.declare_function(name, declared, Role::Definition) {
            self.model.function = Some(id);
        }
    }

    pub(super) fn declare_function(
        &mut self,
        name: Name,
        declared: Declared,
        role: Role,
    ) -> DeclId {
        let earlier = self.earlier_declaration(name, &declared, role);
        let old = earlier.and_then(|id| self.decl(id).function());
        let (specified, attributes) = (&declared.specified, &declared.attributes);
        let storage = specified.storage_class();
        let function = Function {
            is_kernel: specified.kernel.is_some() || old.is_some_and(|it| it.is_kernel),
            is_overloadable: attributes.is_overloadable,
            is_inline_only: specified.inline.is_some()
                && storage.is_none()
                && old.is_none_or(|it| it.is_inline_only),
            is_always_inline: attributes.is_always_inline
                || old.is_some_and(|it| it.is_always_inline),
            never_returns: attributes.never_returns || old.is_some_and(|it| it.never_returns),
            sub_group_size: attributes.sub_group_size.or(old.and_then(|it| it.sub_group_size)),
            work_group_size: attributes.work_group_size.or(old.and_then(|it| it.work_group_size)),
            parameters: Vec::new(),
        };
        self.check_function_specifiers(name, &declared, function.is_kernel);
        if function.is_kernel {
            self.check_kernel(&declared);
        }
        let defined_in = (role == Role::Definition).then_some(self.item);
        let ty = declared.ty;
        let Some(id) = earlier else {
            let kind = DeclKind::Function(Arc::new(Function {
                parameters: declared.parameters,
                ..function
            }));
            return self.declare(Decl { storage, defined_in, ..Decl::new(name, kind, ty) }, role);
        };
        self.mention(name.token, Entity::Decl(id), role);
        if !self.at_program_scope() {
            self.bind(name.symbol, id);
        }
        self.update(id, |decl| {
            let kept = decl.function().filter(|_| decl.defined_in.is_some());
            let parameters = kept.map_or(declared.parameters, |it| it.parameters.clone());
            decl.kind = DeclKind::Function(Arc::new(Function { parameters, ..function }));
            decl.ty = if defined_in.is_some() { ty } else { decl.ty };
            decl.defined_in = decl.defined_in.or(defined_in);
        });
        id
    }

    fn check_function_specifiers(&mut self, name: Name, declared: &Declared, is_kernel: bool) {
        let text = self.text(name.symbol);
        if text == "main" {
            self.report(
                UNSUPPORTED_C.at(name.token, "a function cannot be named `main` in OpenCL C"),
            );
        }
        match declared.specified.storage {
            Some((Storage::Static, token)) if is_kernel => {
                self.report(
                    KERNEL_SIGNATURE.at(token, format!("kernel `{text}` cannot be `static`")),
                );
            }
            Some((Storage::Static, _)) if self.at_program_scope() => {}
            Some((Storage::Static | Storage::Typedef, token)) => {
                let message = format!("`{text}` cannot be `{}` here", self.token_text(token));
                self.report(SYNTAX.at(token, message));
            }
            _ => {}
        }
        if let Some(token) = declared.attributes.kernel_only
            && !is_kernel
            && !declared.specified.ty.is_unknown()
        {
            let message = format!(
                "`{}` applies only to a kernel, which `{text}` is not",
                self.token_text(token)
            );
            self.report(KERNEL_SIGNATURE.at(token, message));
        }
    }

    /// The declaration of the same function, if there is one. A clash is reported.
    fn earlier_declaration(
        &mut self,
        name: Name,
        declared: &Declared,
        role: Role,
    ) -> Option<DeclId> {
        let signature = declared.ty.signature()?;
        let in_scope = self.lookup_in_scope(name.symbol);
        if in_scope.is_none_or(|id| self.decl(id).function().is_none()) {
            self.reject_redeclaration(name);
            if in_scope.is_some() || self.at_program_scope() {
                return None;
            }
        }
        if self.globals_named(name.symbol).nth(OVERLOADS - 1).is_some() {
            let text = self.text(name.symbol);
            let message = format!("`{text}` exceeds the limit of {OVERLOADS} overloads");
            self.report(LIMIT.at(name.token, message).once_per(text));
            // Past the limit on overloads, each new one replaces the last.
            return self.globals_named(name.symbol).next();
        }
        let is_overloadable = declared.attributes.is_overloadable;
        let is_vague = |it: &Signature| {
            it.parameters.iter().any(|ty| ty.involves_unknown()) || it.result.is_unknown()
        };
        let id = in_scope.into_iter().chain(self.globals_named(name.symbol)).find(|&id| {
            let decl = self.decl(id);
            let (Some(old), Some(other)) = (decl.function(), decl.ty.signature()) else {
                return false;
            };
            if is_vague(signature) || is_vague(other) {
                // An undeclared macro may stand for `overloadable`, or for a type that differs.
                return decl.ty == declared.ty && decl.defined_in.is_none();
            }
            !(is_overloadable || old.is_overloadable)
                || signature.takes_the_same_as(other) && !differ_in_enums(signature, other)
        })?;
        let old = self.decl(id);
        let error = if !old.ty.matches(declared.ty) {
            redefinition::conflicting_types(self, name, declared.ty, id)
        } else if role == Role::Definition && old.defined_in.is_some() {
            redefinition::name(self, name, id)
        } else if old.function()?.is_overloadable != is_overloadable {
            redefinition::differs_in(self, name, id, "`overloadable`")
        } else if declared.specified.storage_class() == Some(Storage::Static)
            && old.storage != Some(Storage::Static)
        {
            redefinition::differs_in(self, name, id, "`static`")
        } else {
            return Some(id);
        };
        self.report(error);
        None
    }
}

/// An enum is compatible with its integer type, and yet the two can be overloaded.
fn differ_in_enums(a: &Signature, b: &Signature) -> bool {
    a.parameters.iter().zip(&b.parameters).any(|(a, b)| a.is_integer() && a.kind != b.kind)
}
