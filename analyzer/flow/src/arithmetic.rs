//! The integer operations that terms are made of.

use cllint_front::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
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

    /// The result for operands of type `ty`. `None` for a division by zero, and for a shift count
    /// out of range, which more likely comes from a made-up argument than from the author.
    #[inline]
    pub fn apply(self, ty: Scalar, left: i64, right: i64) -> Option<i64> {
        let (left, right) = (ty.wrap(left), ty.wrap(right));
        let unsigned = ty.is_unsigned();
        let less = || if unsigned { (left as u64) < right as u64 } else { left < right };
        let count = || u32::try_from(right).ok().filter(|&count| count < ty.bits().min(64));
        Some(ty.wrap(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide if unsigned => (left as u64).checked_div(right as u64)? as i64,
            Self::Divide => left.checked_div(right)?,
            Self::Remainder if unsigned => (left as u64).checked_rem(right as u64)? as i64,
            Self::Remainder => left.checked_rem(right)?,
            Self::ShiftLeft => left << count()?,
            Self::ShiftRight if unsigned => (left as u64 >> count()?) as i64,
            Self::ShiftRight => left >> count()?,
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::Min | Self::Max if less() == (self == Self::Min) => left,
            Self::Min | Self::Max => right,
            Self::Less => i64::from(less()),
            Self::Equal => i64::from(left == right),
        }))
    }
}
