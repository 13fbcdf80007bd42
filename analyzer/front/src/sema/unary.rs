//! Unary operators (C99 6.5.3, OpenCL C 6.5).

use cllint_base::target::Version;

use super::errors::*;
use super::model::{Constant, ExprFacts};
use super::operators::is_untouchable;
use super::{Checker, fold};
use crate::sema::errors::swizzle;
use crate::syntax::ast::{ExprId, UnaryOp};
use crate::types::{Kind, Type};

impl Checker<'_> {
    pub(super) fn unary(&mut self, id: ExprId, operator: UnaryOp, operand: ExprId) -> ExprFacts {
        let ty = self.expression(operand);
        let takes_atomic = operator == UnaryOp::AddressOf && matches!(ty.kind, Kind::Atomic(_));
        let result = match operator {
            _ if ty.is_unknown() => Some(ExprFacts::UNKNOWN),
            _ if is_untouchable(ty) && !takes_atomic => None,
            UnaryOp::AddressOf => Some(self.address_of(id, operand)),
            UnaryOp::Deref => ty.pointee().map(ExprFacts::object),
            _ if operator.is_step() => self.step(operand),
            _ => self.unary_arithmetic(operator, operand),
        };
        result.unwrap_or_else(|| self.reject(type_mismatch::operand(self, id, operator, operand)))
    }

    fn unary_arithmetic(&mut self, operator: UnaryOp, operand: ExprId) -> Option<ExprFacts> {
        let ty = self.read(operand);
        if ty.is_unknown() {
            return Some(ExprFacts::UNKNOWN);
        }
        let Some((element, lanes)) = ty.lanes() else {
            return (operator == UnaryOp::Not && ty.is_pointer())
                .then(|| ExprFacts::value(Type::INT));
        };
        let needs_integer = operator == UnaryOp::Complement
            || operator == UnaryOp::Not && self.dialect.is_before(Version::V1_2);
        if needs_integer && element.is_float() {
            return None;
        }
        Some(match (operator, lanes) {
            (UnaryOp::Not, 1) => {
                let value = self.facts(operand).constant.map(|it| Constant::truth(it.is_zero()));
                ExprFacts::folded(Type::INT, value)
            }
            (UnaryOp::Not, _) => ExprFacts::value(Type::vector(element.mask(), lanes)),
            (_, 1) => {
                let promoted = element.promoted();
                let value = self.constant_as(operand, promoted);
                let value = value.and_then(|value| fold::unary(operator, value, promoted));
                ExprFacts::folded(Type::scalar(promoted), value)
            }
            _ => ExprFacts::value(ty),
        })
    }

    /// `++` and `--`.
    fn step(&mut self, expr: ExprId) -> Option<ExprFacts> {
        let ty = self.facts(expr).ty;
        let result = match ty.kind {
            Kind::Vector(element, _) if element.is_integer() => ty.unqualified(),
            Kind::Pointer(_) => {
                let pointer = self.operand(expr);
                self.steppable(pointer)
            }
            _ => ty.arithmetic().map(|_| ty.unqualified())?,
        };
        self.require_modifiable(expr);
        Some(ExprFacts::value(result))
    }

    fn address_of(&mut self, id: ExprId, operand: ExprId) -> ExprFacts {
        let &ExprFacts { ty, is_lvalue, .. } = self.facts(operand);
        if !is_lvalue {
            let message = format!(
                "cannot take the address of `{}`, which is not an object",
                self.quote(operand)
            );
            let error = TYPE_MISMATCH.at(self.range(id), message);
            return self.reject(error.help("store the value in a variable first"));
        }
        if self.vector_of_component(operand).is_some() {
            return self.reject(swizzle::address_taken(self, id, operand));
        }
        ExprFacts::value(Type::pointer_to(ty))
    }
}
