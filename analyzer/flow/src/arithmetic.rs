//! The integer operations that terms are made of.

use cllint_front::sema::fold;
use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::BinaryOp;
use cllint_front::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
    Less,
    Equal,
}

impl Op {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::Equal)
    }

    /// The result for operands of type `ty`. `None` for a division by zero.
    pub fn apply(self, ty: Scalar, left: i64, right: i64) -> Option<i64> {
        let (left, right) = (ty.wrap(left), ty.wrap(right));
        let operator = match self {
            Self::Add => BinaryOp::Add,
            Self::Subtract => BinaryOp::Subtract,
            Self::Multiply => BinaryOp::Multiply,
            Self::Divide => BinaryOp::Divide,
            Self::Remainder => BinaryOp::Remainder,
            Self::ShiftLeft => BinaryOp::ShiftLeft,
            Self::ShiftRight => BinaryOp::ShiftRight,
            Self::BitAnd => BinaryOp::BitAnd,
            Self::BitOr => BinaryOp::BitOr,
            Self::BitXor => BinaryOp::BitXor,
            Self::Less => BinaryOp::Less,
            Self::Equal => BinaryOp::Equal,
            Self::Min | Self::Max => {
                let is_less = ty.widen(left) < ty.widen(right);
                return Some(if is_less == (self == Self::Min) { left } else { right });
            }
        };
        match fold::binary(operator, Constant::Int(left), Constant::Int(right), ty)? {
            Constant::Int(value) => Some(value),
            Constant::Float(_) => None,
        }
    }
}
