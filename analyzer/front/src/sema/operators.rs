//! Binary operators (C99 6.5.5 to 6.5.14, OpenCL C 6.5).

use cllint_base::target::Version;
use cllint_base::token::TokenId;

use super::conversions::spaces_overlap;
use super::errors::*;
use super::model::{Constant, ExprFacts, Meaning};
use super::{Checker, fold};
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind};
use crate::types::{Kind, Opaque, Scalar, SizeAlias, Type};

/// An expression, and the type of its value.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub expr: ExprId,
    pub ty: Type,
}

impl Checker<'_> {
    pub(super) fn operand(&mut self, expr: ExprId) -> Operand {
        Operand { expr, ty: self.read(expr) }
    }

    pub fn operator_after(&self, left: ExprId) -> TokenId {
        self.range(left).last.next()
    }

    pub(super) fn binary(&mut self, operator: BinaryOp, left: ExprId, right: ExprId) -> ExprFacts {
        self.expression(left);
        self.expression(right);
        if self.rejects_opaque_operands(left, right) {
            return ExprFacts::UNKNOWN;
        }
        if operator.is_ordering()
            && matches!(self.ast[left].kind, ExprKind::Binary(inner, ..) if inner.is_ordering())
            && !self.facts(left).ty.is_unknown()
        {
            return self.reject(type_mismatch::chained_comparison(self, left, right));
        }
        let (left, right) = (self.operand(left), self.operand(right));
        self.operation(operator, left, right)
    }

    /// No binary operator, not even `=` or `,`, takes an image, sampler, pipe, block or atomic.
    pub(super) fn rejects_opaque_operands(&mut self, left: ExprId, right: ExprId) -> bool {
        let (a, b) = (self.facts(left).ty, self.facts(right).ty);
        let is_rejected = is_untouchable(a) || is_untouchable(b);
        if is_rejected && !a.is_unknown() && !b.is_unknown() {
            self.report(type_mismatch::operands(self, left, right));
        }
        is_rejected
    }

    pub(super) fn operation(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> ExprFacts {
        let result = match (left.ty.arithmetic(), right.ty.arithmetic()) {
            (Some(a), Some(b)) => self.arithmetic(operator, (left.expr, a), (right.expr, b)),
            _ if left.ty.is_unknown() || right.ty.is_unknown() => {
                Some(with_unknown_operand(operator, left.ty, right.ty))
            }
            _ if left.ty.is_vector() || right.ty.is_vector() => {
                self.vector_operation(operator, left, right)
            }
            _ => self.pointer_operation(operator, left, right),
        };
        if let Some(ExprFacts { meaning: Meaning::Operands(common), .. }) = result
            && common.is_float()
        {
            self.note_change(left.expr, common);
            self.note_change(right.expr, common);
        }
        result.unwrap_or_else(|| self.reject(type_mismatch::operands(self, left.expr, right.expr)))
    }

    fn accepts(&self, operator: BinaryOp, element: Scalar) -> bool {
        use BinaryOp::*;
        element.is_integer()
            || match operator {
                Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => false,
                And | Or => !self.dialect.is_before(Version::V1_2),
                _ => true,
            }
    }

    fn arithmetic(
        &self,
        operator: BinaryOp,
        (left, a): (ExprId, Scalar),
        (right, b): (ExprId, Scalar),
    ) -> Option<ExprFacts> {
        if !self.accepts(operator, a.max(b)) {
            return None;
        }
        if operator.is_logical() {
            let truth = |expr| self.facts(expr).constant.map(|value| !value.is_zero());
            let decides = operator == BinaryOp::Or;
            let value = truth(left)
                .and_then(|first| if first == decides { Some(first) } else { truth(right) });
            return Some(ExprFacts::folded(Type::INT, value.map(Constant::truth)));
        }
        let common = if operator.is_shift() { a.promoted() } else { a.common(b) };
        let value = self.constant_as(left, common).and_then(|left| {
            fold::binary(operator, left, self.constant_as(right, common)?, common)
        });
        let ty = if operator.is_comparison() { Type::INT } else { Type::scalar(common) };
        Some(ExprFacts::folded(ty, value).meaning(Meaning::Operands(common)))
    }

    fn vector_operation(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Option<ExprFacts> {
        let (a, b) = (left.ty.lanes()?, right.ty.lanes()?);
        if !self.accepts(operator, a.0.max(b.0)) {
            return None;
        }
        let (element, lanes) = if operator.is_shift() {
            (b.1 == 1 || b.1 == a.1).then_some(a)?
        } else {
            match self.common_vector(left, right)?.lanes() {
                Some(common) => common,
                None => return Some(ExprFacts::UNKNOWN),
            }
        };
        let is_test = operator.is_comparison() || operator.is_logical();
        let ty = Type::vector(if is_test { element.mask() } else { element }, lanes);
        Some(ExprFacts::value(ty).meaning(Meaning::Operands(element)))
    }

    /// The type of a vector combined with a vector or scalar (OpenCL C 6.4.6). It is unknown if a
    /// fault has been reported here, and `None` if the caller is to report one.
    pub(super) fn common_vector(&mut self, left: Operand, right: Operand) -> Option<Type> {
        let (vector, other) = if left.ty.is_vector() { (left, right) } else { (right, left) };
        if vector.ty.kind == other.ty.kind {
            return Some(vector.ty);
        }
        let (element, _) = vector.ty.lanes()?;
        if outranks(other.ty.arithmetic()?, element) {
            let operator = self.operator_after(left.expr);
            let error = type_mismatch::scalar_outranks(self, operator, other.expr, vector.ty);
            return Some(self.reject_type(error));
        }
        Some(vector.ty)
    }

    fn pointer_operation(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Option<ExprFacts> {
        use BinaryOp::*;
        let ty = match (operator, left.ty.pointee(), right.ty.pointee()) {
            (And | Or, ..) => {
                let is_allowed = |ty: Type| {
                    ty.is_scalar() && ty.arithmetic().is_none_or(|it| self.accepts(operator, it))
                };
                (is_allowed(left.ty) && is_allowed(right.ty)).then_some(Type::INT)?
            }
            (Add | Subtract, Some(_), None) if right.ty.is_integer() => self.steppable(left),
            (Add, None, Some(_)) if left.ty.is_integer() => self.steppable(right),
            (Subtract, Some(a), Some(b)) if a.matches(b) => {
                self.require_same_memory(left, right);
                self.steppable(left);
                Type::address_sized(SizeAlias::Ptrdiff, self.target.address_bits())
            }
            _ if operator.is_comparison() => self.compare_addresses(left, right)?,
            _ => return None,
        };
        Some(ExprFacts::value(ty))
    }

    /// The type of a pointer that is moved. GNU C gives `void` the size 1.
    pub(super) fn steppable(&mut self, pointer: Operand) -> Type {
        match pointer.ty.pointee() {
            Some(pointee) if !pointee.is_void() && !self.is_complete(pointee) => {
                let (name, pointee) = (self.quote(pointer.expr), self.show(pointee));
                let message = format!("`{name}` points to `{pointee}`, whose size is not known");
                self.reject_type(TYPE_MISMATCH.at(self.range(pointer.expr), message))
            }
            _ => pointer.ty,
        }
    }

    fn compare_addresses(&mut self, left: Operand, right: Operand) -> Option<Type> {
        let is_queue_and_null = |a: Operand, b: Operand| {
            a.ty.kind == Kind::Opaque(Opaque::Queue) && self.is_null_pointer(b.expr)
        };
        match (left.ty.kind, right.ty.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                if self.require_overlap(left, right)
                    && !(a.is_void() || b.is_void() || a.matches(*b))
                {
                    self.report(
                        type_mismatch::operands(self, left.expr, right.expr).compiler_warning(),
                    );
                }
            }
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_))
                if left.ty.is_integer() || right.ty.is_integer() =>
            {
                if !self.is_zero(left.expr) && !self.is_zero(right.expr) {
                    self.report(
                        type_mismatch::operands(self, left.expr, right.expr).compiler_warning(),
                    );
                }
            }
            (Kind::Opaque(a @ (Opaque::Queue | Opaque::ClkEvent)), Kind::Opaque(b)) if a == b => {}
            _ if is_queue_and_null(left, right) || is_queue_and_null(right, left) => {}
            _ => return None,
        }
        Some(Type::INT)
    }

    /// Like [`Self::require_same_memory`], but a null pointer goes with any other.
    pub(super) fn require_overlap(&mut self, left: Operand, right: Operand) -> bool {
        self.is_null_pointer(left.expr)
            || self.is_null_pointer(right.expr)
            || self.require_same_memory(left, right)
    }

    /// Whether two pointers can point into the same memory. If not, that is reported.
    fn require_same_memory(&mut self, left: Operand, right: Operand) -> bool {
        let (Some(a), Some(b)) = (left.ty.pointee(), right.ty.pointee()) else { return true };
        let overlap = spaces_overlap(a, b) || a.involves_unknown() || b.involves_unknown();
        if !overlap {
            self.report(address_space::disjoint(self, left.expr, right.expr));
        }
        overlap
    }
}

/// The types that only builtin functions can work on.
pub(super) fn is_untouchable(ty: Type) -> bool {
    use Kind::*;
    matches!(
        ty.kind,
        Image(..) | Opaque(crate::types::Opaque::Sampler) | Pipe(..) | Block(_) | Atomic(_)
    )
}

/// A pointer plus anything is still that pointer.
fn with_unknown_operand(operator: BinaryOp, left: Type, right: Type) -> ExprFacts {
    let pointer = [left, right].into_iter().find(|ty| operator == BinaryOp::Add && ty.is_pointer());
    ExprFacts::value(pointer.unwrap_or(Type::UNKNOWN))
}

fn outranks(scalar: Scalar, element: Scalar) -> bool {
    (scalar.rank(), scalar.is_unsigned()) > (element.rank(), element.is_unsigned())
}
