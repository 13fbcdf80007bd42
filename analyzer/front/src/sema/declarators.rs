//! Pointers, arrays and functions in declarators (C99 6.7.5, OpenCL C 6.11).

use cllint_base::limits::{TYPE_DEPTH, with_stack};
use cllint_base::target::Version;
use cllint_base::token::{TokenId, TokenRange};

use super::Checker;
use super::attributes::Attributes;
use super::errors::*;
use super::model::{Constancy, Parameter};
use super::operators::is_untouchable;
use super::specifiers::Specified;
use crate::syntax::ast::{
    DeclarationId, Declarator, Derived, DerivedKind, ExprId, Name, Specifier, SpecifierKind,
};
use crate::types::{Interned, Kind, Length, Scalar, Signature, Space, Type};

/// One declarator, with its declaration's specifiers applied.
pub struct Declared {
    pub name: Option<Name>,
    pub ty: Type,
    /// The name, or else the declarator.
    pub place: TokenRange,
    pub specified: Specified,
    pub attributes: Attributes,
    /// Those of the function that it declares.
    pub parameters: Vec<Parameter>,
}

impl Checker<'_> {
    pub(super) fn declarator(&mut self, specified: Specified, declarator: &Declarator) -> Declared {
        let attributes = self.attributes(specified.attributes, &declarator.attributes);
        let mut declared = Declared {
            name: declarator.name,
            ty: attributes.apply_to(specified.ty),
            place: declarator.name.map_or(declarator.range, |name| name.token.into()),
            specified,
            attributes,
            parameters: Vec::new(),
        };
        for derived in &declarator.derived {
            declared.ty = self.derive(&mut declared, derived);
            if depth(declared.ty) > TYPE_DEPTH {
                let message =
                    format!("this type nests deeper than the limit of {TYPE_DEPTH} levels");
                declared.ty = self.reject_type(LIMIT.at(declared.place, message));
                break;
            }
        }
        declared
    }

    fn derive(&mut self, declared: &mut Declared, derived: &Derived) -> Type {
        let (inner, token) = (declared.ty, derived.token);
        match &derived.kind {
            DerivedKind::Pointer(qualifiers) => {
                let pointer = self.pointer_to(inner, token);
                self.qualify_pointer(pointer, qualifiers)
            }
            DerivedKind::Block(qualifiers) => {
                let block = match inner.kind {
                    _ if !self.require_blocks(token) => Type::UNKNOWN,
                    Kind::Function(signature) => Type::of(Kind::Block(signature)),
                    _ => self.reject_type(SYNTAX.at(token, "a block needs a parameter list")),
                };
                self.qualify_pointer(block, qualifiers)
            }
            &DerivedKind::Array { length, .. } => {
                let length = length.map_or(Length::Incomplete, |length| self.array_length(length));
                self.array_of(declared, length)
            }
            DerivedKind::Function { parameters, variadic } => {
                declared.parameters =
                    with_stack(|| self.in_scope(|this| this.parameters(parameters)));
                self.function_returning(declared, *variadic, token)
            }
        }
    }

    fn qualify_pointer(&mut self, pointer: Type, qualifiers: &[Specifier]) -> Type {
        for specifier in qualifiers {
            match specifier.kind {
                SpecifierKind::Access(_) => {
                    self.report(image_access::not_an_image(self, specifier.token, pointer))
                }
                // clang does not look for it here.
                SpecifierKind::Space(Space::Generic) => {
                    if let Some(fault) = self.missing_generic(specifier.token) {
                        self.report(fault.warning());
                    }
                }
                SpecifierKind::Name(symbol) => {
                    // An `external` macro, perhaps for `restrict`.
                    self.type_name(Name { symbol, token: specifier.token });
                }
                _ => {}
            }
        }
        self.qualify(pointer, qualifiers)
    }

    fn pointer_to(&mut self, pointee: Type, star: TokenId) -> Type {
        let message = match pointee.kind {
            Kind::Function(_) if self.has_function_pointers(star) => return Type::UNKNOWN,
            Kind::Function(_) => "OpenCL C has no function pointers".to_owned(),
            _ if is_handle(pointee) => {
                format!("nothing can point to {}", self.a_or_an(pointee.unqualified()))
            }
            _ => {
                return Type::pointer_to(
                    pointee.in_space(pointee.space.unwrap_or(self.dialect.default_space)),
                );
            }
        };
        self.reject_type(UNSUPPORTED_C.at(star, message))
    }

    fn array_length(&mut self, length: ExprId) -> Length {
        let ty = self.value(length);
        let error = match (self.integer(length), self.constancy(length)) {
            _ if ty.is_unknown() => return Length::Unknown,
            _ if !ty.is_integer() => {
                let (text, ty) = (self.quote(length), self.a_or_an(ty));
                TYPE_MISMATCH.at(
                    self.range(length),
                    format!("the array length `{text}` is {ty}, not an integer"),
                )
            }
            (None, Constancy::Integer) => return Length::Unknown,
            (Some(0), Constancy::Integer) => {
                let error = UNSUPPORTED_C.at(self.range(length), "an array cannot have length 0");
                // clang accepts it up to version 22.
                self.report(if self.dialect.is_before(Version::V3_1) {
                    error.warning()
                } else {
                    error
                });
                return Length::Known(0);
            }
            (Some(value @ 1..), Constancy::Integer) => return Length::Known(value as u64),
            (_, Constancy::Integer) => TYPE_MISMATCH.at(
                self.range(length),
                format!("the array length `{}` is negative", self.quote(length)),
            ),
            _ => {
                let message =
                    format!("the array length `{}` is not an integer constant", self.quote(length));
                let help = "OpenCL C has no variable-length arrays: use a macro that the host sets \
                            with `-D`, or a `local` pointer parameter";
                UNSUPPORTED_C.at(self.range(length), message).help(help)
            }
        };
        self.report(error);
        Length::Unknown
    }

    fn array_of(&mut self, declared: &Declared, length: Length) -> Type {
        let element = declared.ty;
        let rule = match element.kind {
            _ if is_handle(element) => &UNSUPPORTED_C,
            _ if !self.is_complete(element) => &TYPE_MISMATCH,
            _ => return Type::array_of(element, length),
        };
        let message =
            format!("{} cannot be an array of `{}`", self.subject(declared), self.show(element));
        self.reject_type(rule.at(declared.place, message))
    }

    fn function_returning(
        &mut self,
        declared: &Declared,
        variadic: bool,
        parenthesis: TokenId,
    ) -> Type {
        let result = self.result_type(declared);
        let name = declared.name.map_or("", |name| self.text(name.symbol));
        if variadic
            && name != "printf"
            && !name.starts_with("__")
            && !self.preprocessed.is_enabled("__cl_clang_variadic_functions", parenthesis)
        {
            let message = format!(
                "{} is variadic, which in OpenCL C only `printf` is",
                self.subject(declared)
            );
            self.report(UNSUPPORTED_C.at(declared.place, message));
        }
        let parameters = declared.parameters.iter().map(|it| it.ty.unqualified()).collect();
        Type::of(Kind::Function(Interned::new(Signature { result, parameters, variadic })))
    }

    fn result_type(&mut self, declared: &Declared) -> Type {
        let ty = declared.ty;
        let cannot = || format!("{} cannot return `{}`", self.subject(declared), self.show(ty));
        let error = match (ty.kind, ty.space) {
            (Kind::Unknown, _) => return Type::UNKNOWN,
            (Kind::Array(_) | Kind::Function(_), _) => TYPE_MISMATCH.at(declared.place, cannot()),
            _ if is_handle(ty) => UNSUPPORTED_C.at(declared.place, cannot()),
            (Kind::Scalar(Scalar::Half), _) if !self.has_half(declared.place.first) => {
                extension_gated::half_value(
                    self,
                    declared.place,
                    &format!("the result of {}", self.subject(declared)),
                )
            }
            (_, Some(space)) => {
                let message = format!(
                    "the result of {} is a value, so it cannot be `{}`",
                    self.subject(declared),
                    space.name()
                );
                ADDRESS_SPACE.at(declared.place, message)
            }
            _ => return ty,
        };
        self.reject_type(error)
    }

    /// The type in a cast, a `sizeof` or the like.
    pub(super) fn type_of_name(&mut self, id: DeclarationId) -> Type {
        self.sole_declarator(id).map_or(Type::UNKNOWN, |declared| declared.ty)
    }

    pub(super) fn sole_declarator(&mut self, id: DeclarationId) -> Option<Declared> {
        let declaration = &self.ast[id];
        let specified = with_stack(|| self.specifiers(declaration));
        Some(self.declarator(specified, declaration.declarators.first()?))
    }

    /// The function type of a block literal. Its result is unknown unless written.
    pub(super) fn block_header(&mut self, id: DeclarationId) -> Type {
        let declaration = &self.ast[id];
        if !declaration.specifiers.is_empty() {
            return self.type_of_name(id);
        }
        let specified = Specified::empty(declaration.range.first);
        declaration
            .declarators
            .first()
            .map_or(Type::UNKNOWN, |it| self.declarator(specified, it).ty)
    }
}

/// An image, sampler, pipe or block: a handle that cannot be stored in memory.
pub(super) fn is_handle(ty: Type) -> bool {
    is_untouchable(ty) && !matches!(ty.kind, Kind::Atomic(_))
}

fn depth(ty: Type) -> usize {
    std::iter::successors(Some(ty), |ty| ty.signature().map(|it| it.result).or(ty.pointee()))
        .count()
}
