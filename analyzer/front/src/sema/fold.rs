//! Arithmetic on constants. `None` means that the result is undefined or not worked out.

use std::cmp::Ordering;

use super::model::Constant::{self, Float, Int};
use crate::syntax::ast::{BinaryOp, UnaryOp};
use crate::types::Scalar;

impl Constant {
    pub fn is_zero(self) -> bool {
        self == Int(0) || self == Float(0.0)
    }

    pub(super) fn truth(value: bool) -> Self {
        Int(value.into())
    }

    /// Whether a conversion keeps the value. Rounding between floating types counts as keeping it.
    pub(super) fn survives(self, from: Scalar, to: Scalar) -> bool {
        match (self, self.convert(from, to)) {
            (Int(old), Some(Int(new))) => from.widen(old) == to.widen(new),
            (Int(old), Some(Float(new))) => from.widen(old) == new as i128,
            (Float(old), Some(Int(new))) => old == to.widen(new) as f64,
            (_, new) => new.is_some(),
        }
    }

    pub fn convert(self, from: Scalar, to: Scalar) -> Option<Self> {
        let rounded = |value: f64| match to {
            Scalar::Half | Scalar::Float => Float(f64::from(value as f32)),
            _ => Float(value),
        };
        match self {
            _ if to == Scalar::Bool => Some(Self::truth(!self.is_zero())),
            Int(value) if to.is_integer() => Some(Int(to.wrap(value))),
            Int(value) => Some(rounded(from.widen(value) as f64)),
            Float(value) if to.is_float() => Some(rounded(value)),
            Float(value) => {
                let whole = value as i128;
                to.holds(whole).then_some(Int(whole as i64))
            }
        }
    }
}

/// `operand` already has type `ty`.
pub(super) fn unary(operator: UnaryOp, operand: Constant, ty: Scalar) -> Option<Constant> {
    Some(match (operator, operand) {
        (UnaryOp::Plus, _) => operand,
        (UnaryOp::Minus, Int(value)) => Int(ty.wrap(value.wrapping_neg())),
        (UnaryOp::Minus, Float(value)) => Float(-value),
        (UnaryOp::Complement, Int(value)) => Int(ty.wrap(!value)),
        _ => return None,
    })
}

/// Both operands already have type `ty`.
pub fn binary(operator: BinaryOp, left: Constant, right: Constant, ty: Scalar) -> Option<Constant> {
    match (left, right) {
        (Int(a), Int(b)) if operator.is_comparison() => {
            Some(compare(operator, Some(ty.widen(a).cmp(&ty.widen(b)))))
        }
        (Float(a), Float(b)) if operator.is_comparison() => {
            Some(compare(operator, a.partial_cmp(&b)))
        }
        (Int(a), Int(b)) => {
            let exact = integer(operator, ty.widen(a), ty.widen(b), ty.bits())?;
            let wrapped = ty.wrap(exact as i64);
            // A 128-bit value is kept only while it fits in 64.
            (ty.bits() <= 64 || ty.holds(exact)).then_some(Int(wrapped))
        }
        (Float(a), Float(b)) => {
            let exact = match operator {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                BinaryOp::Multiply => a * b,
                BinaryOp::Divide => a / b,
                _ => return None,
            };
            Float(exact).convert(ty, ty)
        }
        _ => None,
    }
}

fn integer(operator: BinaryOp, a: i128, b: i128, bits: u32) -> Option<i128> {
    // OpenCL C 6.5.10: a shift uses only the low bits of its count.
    let count = b as u32 & (bits - 1);
    match operator {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Subtract => Some(a - b),
        BinaryOp::Multiply => Some(a.wrapping_mul(b)),
        BinaryOp::Divide => a.checked_div(b),
        BinaryOp::Remainder => a.checked_rem(b),
        BinaryOp::ShiftLeft => Some(a << count),
        BinaryOp::ShiftRight => Some(a >> count),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

fn compare(operator: BinaryOp, order: Option<Ordering>) -> Constant {
    let holds = match operator {
        BinaryOp::Less => Ordering::is_lt,
        BinaryOp::Greater => Ordering::is_gt,
        BinaryOp::LessEqual => Ordering::is_le,
        BinaryOp::GreaterEqual => Ordering::is_ge,
        BinaryOp::Equal => Ordering::is_eq,
        _ => Ordering::is_ne,
    };
    Constant::truth(order.map_or(operator == BinaryOp::NotEqual, holds))
}
