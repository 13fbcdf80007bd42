//! Enumerations (C99 6.7.2.2).

use super::Checker;
use super::attributes::Attributes;
use super::dialect::Builtin;
use super::model::{Constancy, Constant, Decl, DeclId, DeclKind, Role};
use crate::syntax::ast::{EnumSpecifier, ExprId, Name};
use crate::types::Scalar::{self, Char, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::types::{Kind, Tag, TagKind, Type, TypeEnvironment};

impl Checker<'_> {
    pub(super) fn enumeration(&mut self, specifier: &EnumSpecifier) -> Type {
        if let (Some(name), None) = (specifier.name, &specifier.enumerators)
            && self.lookup_tag(name.symbol).is_none()
            && let Some(&Builtin::Type(ty @ Type { kind: Kind::BuiltinEnum(_), .. })) =
                self.builtin(name.symbol)
        {
            return ty;
        }
        let role = if specifier.enumerators.is_some() { Role::Definition } else { Role::Use };
        let id = self.resolve_tag(TagKind::Enum, specifier.name, specifier.range.first, role);
        let fixed = specifier.underlying.and_then(|ty| self.type_of_name(ty).arithmetic());
        let Some(enumerators) = &specifier.enumerators else {
            let underlying = id.and_then(|id| self.tag(id)?.underlying).or(fixed).unwrap_or(UInt);
            return id.map_or(Type::UNKNOWN, |id| Type::of(Kind::Enum(underlying, id)));
        };
        let values = self.enumerators(enumerators);
        let is_packed = self.attributes(Attributes::default(), &specifier.attributes).is_packed;
        let underlying = fixed.unwrap_or_else(|| smallest_holding(&values, is_packed));
        for (decl, value) in values {
            let ty = if fixed.is_none() && value.is_none_or(|it| Int.holds(it)) {
                Int
            } else {
                underlying
            };
            self.update(decl, |decl| decl.ty = Type::scalar(ty));
        }
        let Some(id) = id else { return Type::UNKNOWN };
        let ty = Type::of(Kind::Enum(underlying, id));
        let tag = Tag {
            completed_at: Some(specifier.range.last),
            layout: ty.layout(self),
            underlying: Some(underlying),
            ..Tag::incomplete(TagKind::Enum, specifier.name)
        };
        self.store_tag(id, tag);
        ty
    }

    fn enumerators(&mut self, all: &[(Name, Option<ExprId>)]) -> Vec<(DeclId, Option<i128>)> {
        let mut next = Some(0);
        let declare = |&(name, written): &(Name, Option<ExprId>)| {
            let value = written.map_or(next, |expr| {
                let value = self.require_integer(expr, "an enumerator's value")?;
                Some(self.facts(expr).ty.arithmetic()?.widen(value))
            });
            next = value.map(|value| value + 1);
            self.reject_redeclaration(name);
            let ty = if value.is_none_or(|it| Int.holds(it)) { Int } else { Long };
            let decl = Decl {
                constant: value.map(|value| Constant::Int(value as i64)),
                constancy: Constancy::Integer,
                ..Decl::new(name, DeclKind::Enumerator, Type::scalar(ty))
            };
            (self.declare(decl, Role::Definition), value)
        };
        all.iter().map(declare).collect()
    }
}

/// As in clang, an enum is unsigned unless a value is negative.
fn smallest_holding(values: &[(DeclId, Option<i128>)], is_packed: bool) -> Scalar {
    let all = [UChar, Char, UShort, Short, UInt, Int, ULong, Long];
    let mut allowed = all.into_iter().filter(|ty| is_packed || ty.size() >= Int.size());
    allowed
        .find(|&ty| values.iter().flat_map(|it| it.1).all(|value| ty.holds(value)))
        .unwrap_or(Long)
}
