//! The parameters of a function or block (C99 6.7.5.3, OpenCL C 6.7.8).

use super::errors::*;
use super::model::{Decl, DeclKind, Parameter, Role};
use super::specifiers::Specified;
use super::{Checker, Declared};
use crate::syntax::ast::{DeclarationId, DerivedKind, Name};
use crate::types::{Kind, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn parameters(&mut self, all: &[DeclarationId]) -> Vec<Parameter> {
        let mut parameters = Vec::with_capacity(all.len());
        for &id in all {
            let Some(declared) = self.sole_declarator(id) else { continue };
            if all.len() == 1 && declared.ty == Type::VOID && declared.name.is_none() {
                break;
            }
            let range = self.ast[id].range;
            let ty = self.parameter_type(&declared, id);
            self.declare_parameter(&declared, ty, parameters.len());
            let Specified { type_token, access, .. } = declared.specified;
            parameters.push(Parameter {
                name: declared.name,
                ty,
                range,
                type_token,
                written_access: access,
            });
        }
        parameters
    }

    fn declare_parameter(&mut self, declared: &Declared, ty: Type, position: usize) {
        let kind = DeclKind::Parameter(position.try_into().unwrap_or(u16::MAX));
        let Some(name) = declared.name else {
            // It keeps its place, so that the first locals are the parameters.
            let token = declared.specified.type_token;
            let symbol = self.preprocessed.tokens[token.index()].symbol;
            self.model.locals.push(Decl::new(Name { symbol, token }, kind, ty));
            return;
        };
        self.reject_redeclaration(name);
        self.declare(Decl::new(name, kind, ty), Role::Definition);
    }

    fn parameter_type(&mut self, declared: &Declared, id: DeclarationId) -> Type {
        self.reject_function_specifiers(declared);
        let ty = match declared.ty.kind {
            // Even where `generic` is the default, the elements of an array are `private`.
            Kind::Array(array) => {
                let pointer = Type::pointer_to(
                    array.element.in_space(array.element.space.unwrap_or(Space::Private)),
                );
                let derived = self.ast[id].declarators[0].derived.last().map(|it| &it.kind);
                match derived {
                    Some(DerivedKind::Array { qualifiers, .. }) => {
                        self.qualify(pointer, qualifiers)
                    }
                    _ => pointer,
                }
            }
            _ => declared.ty,
        };
        let subject = || match declared.name {
            Some(name) => format!("parameter `{}`", self.text(name.symbol)),
            None => "this parameter".to_owned(),
        };
        let error = match (ty.kind, ty.space, declared.specified.storage) {
            (.., Some((_, token))) => {
                SYNTAX.at(token, format!("{} cannot be `{}`", subject(), self.token_text(token)))
            }
            (Kind::Void, ..) => {
                TYPE_MISMATCH.at(declared.place, format!("{} cannot be `void`", subject()))
            }
            (Kind::Function(_), ..) => {
                let message =
                    format!("{} is a function pointer, which drivers may refuse", subject());
                UNSUPPORTED_C.at(declared.place, message).warning()
            }
            (Kind::Block(_), ..) => {
                UNSUPPORTED_C.at(declared.place, format!("{} cannot be a block", subject()))
            }
            (Kind::Scalar(Scalar::Half), ..) if !self.has_half(declared.place.first) => {
                extension_gated::half_value(self, declared.place, &subject())
            }
            (Kind::Unknown, ..) | (_, None | Some(Space::Private), _) => {
                return ty.in_space(Space::Private);
            }
            (_, Some(space), _) => address_space::parameter(self, declared, space),
        };
        self.reject_type(error)
    }
}
