//! A value for each work-item of a replay.

use std::rc::Rc;

/// Stands for a value that is not known.
pub const UNKNOWN: i64 = i64::MIN;

#[derive(Clone, PartialEq)]
pub enum Lanes {
    Same(i64),
    Each(Rc<[i64]>),
}

/// Whether a condition is known to hold.
pub fn is_true(value: i64) -> bool {
    value != 0 && value != UNKNOWN
}

impl Lanes {
    pub const UNKNOWN: Self = Self::Same(UNKNOWN);

    pub fn at(&self, lane: usize) -> i64 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[lane],
        }
    }

    /// Each lane's value, or one for all.
    pub fn values(&self) -> &[i64] {
        match self {
            Self::Same(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    pub fn any(&self, test: impl Fn(i64) -> bool) -> bool {
        self.values().iter().any(|&value| test(value))
    }

    pub fn map(&self, f: impl Fn(i64) -> i64) -> Self {
        match self {
            Self::Same(value) => Self::Same(f(*value)),
            Self::Each(values) => Self::Each(values.iter().map(|&value| f(value)).collect()),
        }
    }

    pub fn zip(&self, other: &Self, f: impl Fn(i64, i64) -> i64) -> Self {
        match (self, other) {
            (_, &Self::Same(b)) => self.map(|a| f(a, b)),
            (&Self::Same(a), _) => other.map(|b| f(a, b)),
            (Self::Each(a), Self::Each(b)) => {
                Self::Each(a.iter().zip(b.iter()).map(|(&a, &b)| f(a, b)).collect())
            }
        }
    }

    /// As `zip`, but unknown where either side is, or where `f` has no answer.
    pub fn zip_known(&self, other: &Self, f: impl Fn(i64, i64) -> Option<i64>) -> Self {
        self.zip(other, |a, b| {
            if a == UNKNOWN || b == UNKNOWN { UNKNOWN } else { f(a, b).unwrap_or(UNKNOWN) }
        })
    }

    /// Makes lanes that all agree one value, which is cheaper to compute with.
    pub fn simplified(self) -> Self {
        let first = self.at(0);
        if self.any(|value| value != first) { self } else { Self::Same(first) }
    }

    /// `then` in the lanes where `self` holds, and `otherwise` in the rest.
    pub fn select(&self, then: &Self, otherwise: &Self) -> Self {
        let choose = |condition, then, otherwise| match condition {
            0 => otherwise,
            UNKNOWN if then != otherwise => UNKNOWN,
            _ => then,
        };
        match self {
            Self::Same(0) => otherwise.clone(),
            Self::Same(UNKNOWN) => then.zip(otherwise, |a, b| choose(UNKNOWN, a, b)),
            Self::Same(_) => then.clone(),
            Self::Each(conditions) => {
                let lanes = conditions.iter().enumerate();
                Self::Each(
                    lanes.map(|(at, &it)| choose(it, then.at(at), otherwise.at(at))).collect(),
                )
            }
        }
    }
}
