//! The least and the greatest value that something can have.

use std::fmt;

use cllint_front::types::Scalar;

use super::numbers::product;

/// A bound of this magnitude is no bound.
const INFINITE: i128 = 1 << 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ANY: Self = Self { low: -INFINITE, high: INFINITE };

    pub fn new(low: i128, high: i128) -> Self {
        Self { low: low.clamp(-INFINITE, INFINITE), high: high.clamp(-INFINITE, INFINITE) }
    }

    pub fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn from(low: i128) -> Self {
        Self::new(low, INFINITE)
    }

    pub fn up_to(high: i128) -> Self {
        Self::new(-INFINITE, high)
    }

    /// The values of an integer type, of which at most 64 bits are followed.
    pub fn of(ty: Scalar) -> Self {
        let count = 1 << ty.bits().min(64);
        match ty {
            Scalar::Bool => Self::new(0, 1),
            _ if ty.is_unsigned() => Self::new(0, count - 1),
            _ => Self::new(-count / 2, count / 2 - 1),
        }
    }

    pub fn fits(self, ty: Scalar) -> bool {
        Self::of(ty).contains(self)
    }

    pub fn has_low(self) -> bool {
        self.low > -INFINITE
    }

    pub fn has_high(self) -> bool {
        self.high < INFINITE
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high && self.low.abs() < INFINITE).then_some(self.low)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The value in it that is nearest to `value`.
    pub fn nearest(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        let low = if self.has_low() && other.has_low() { self.low + other.low } else { -INFINITE };
        let high =
            if self.has_high() && other.has_high() { self.high + other.high } else { INFINITE };
        Self::new(low, high)
    }

    pub fn times(self, other: Self) -> Self {
        self.scaled(other.low).hull(self.scaled(other.high))
    }

    #[inline]
    pub fn scaled(self, factor: i128) -> Self {
        match factor {
            1 => self,
            -1 => Self { low: -self.high, high: -self.low },
            0.. => Self::new(product(self.low, factor), product(self.high, factor)),
            _ => Self::new(product(self.high, factor), product(self.low, factor)),
        }
    }

    /// Divides by a positive number, rounding down.
    pub fn divided(self, divisor: i128) -> Self {
        Self {
            low: if self.has_low() { self.low.div_euclid(divisor) } else { self.low },
            high: if self.has_high() { self.high.div_euclid(divisor) } else { self.high },
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_low() {
            write!(f, "{}", self.low)?;
        }
        if self.has_high() { write!(f, "..={}", self.high) } else { write!(f, "..") }
    }
}
