//! Casts and vector literals (C99 6.5.4, OpenCL C 6.3.6 and 6.4.2).

use super::conversions::spaces_overlap;
use super::errors::*;
use super::model::ExprFacts;
use super::{Checker, Destination};
use crate::sema::errors::vector_literal;
use crate::syntax::ast::{DeclarationId, ExprId, ExprKind, ExprList};
use crate::types::{Kind, Opaque, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn cast(&mut self, id: ExprId, to: Type, operand: ExprId) -> ExprFacts {
        let (from, to) = (self.value(operand), to.unqualified());
        if to.kind == Kind::Scalar(Scalar::Half) && !self.has_half(self.range(id).first) {
            return self.reject(extension_gated::half_value(
                self,
                self.range(id),
                "a cast's result",
            ));
        }
        if let (Kind::Pointer(given), Kind::Pointer(wanted)) = (from.kind, to.kind) {
            if !spaces_overlap(*given, *wanted)
                && !from.involves_unknown()
                && !to.involves_unknown()
            {
                return self.reject(address_space::cast(self, id, operand, to));
            }
        } else if !from.is_unknown() && !self.can_cast(operand, from, to) {
            return self.reject(type_mismatch::cast(self, id, operand, to));
        }
        ExprFacts::folded(to, to.arithmetic().and_then(|to| self.constant_as(operand, to)))
    }

    fn can_cast(&self, operand: ExprId, from: Type, to: Type) -> bool {
        let is_number = from.arithmetic().is_some();
        match to.kind {
            Kind::Unknown | Kind::Void => true,
            Kind::Vector(..) => is_number || from.kind == to.kind,
            Kind::Pointer(_) | Kind::Block(_) => from.is_scalar() && !from.is_floating(),
            Kind::Atomic(inner) => self.can_cast(operand, from, *inner),
            Kind::Opaque(Opaque::Event) => self.is_zero(operand),
            Kind::Opaque(Opaque::NdRange) => from.kind == to.kind,
            // GNU C casts to a union from the type of any of its members.
            Kind::Record(id) => self.complete_tag(id).is_some_and(|tag| {
                from.kind == to.kind
                    || tag.is_union() && tag.fields.iter().any(|it| it.ty.matches(from))
            }),
            _ if to.is_integer() => from.is_scalar(),
            _ => to.is_floating() && is_number,
        }
    }

    pub(super) fn vector_literal(
        &mut self,
        id: ExprId,
        ty: DeclarationId,
        operands: ExprList,
    ) -> ExprFacts {
        let ty = self.type_of_name(ty);
        let operands = &self.ast[operands];
        if let &[only] = operands {
            return self.cast(id, ty, only);
        }
        self.expressions(operands);
        if !ty.is_vector() {
            return ExprFacts::value(ty.unqualified());
        }
        self.vector_components(id, ty, operands);
        ExprFacts::object(ty.in_space(Space::Private))
    }

    /// Checks that `components`, which have been checked, fill a vector exactly.
    pub(super) fn vector_components(&mut self, literal: ExprId, ty: Type, components: &[ExprId]) {
        let Kind::Vector(element, lanes) = ty.kind else { return };
        let (mut count, mut excess) = (Some(0), None);
        for &component in components {
            let given = self.facts(component).ty;
            let width = match given.kind {
                Kind::Vector(other, width) if other == element => Some(usize::from(width)),
                Kind::Vector(..) => {
                    return self.report(vector_literal::wrong_element(self, component, element));
                }
                // Braces hold one scalar.
                _ if matches!(self.ast[component].kind, ExprKind::InitList(_)) => Some(1),
                Kind::Unknown => None,
                _ if given.arithmetic().is_none() => {
                    let (text, given, ty) =
                        (self.quote(component), self.a_or_an(given), self.a_or_an(ty));
                    let message = format!("`{text}` is {given}, which cannot be part of {ty}");
                    return self.report(VECTOR_LITERAL.at(self.range(component), message));
                }
                _ => {
                    self.convert(component, Type::scalar(element), Destination::Element);
                    Some(1)
                }
            };
            if count >= Some(usize::from(lanes)) {
                excess = excess.or(Some(component));
            }
            count = count.zip(width).map(|(count, width)| count + width);
        }
        if let Some(count) = count.filter(|&count| count != usize::from(lanes)) {
            self.report(vector_literal::wrong_count(self, excess.unwrap_or(literal), ty, count));
        }
    }
}
