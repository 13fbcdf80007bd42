//! Sums of products of variables. `y * width + x` is affine in `x` and `y`, with a symbolic stride.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use super::Interval;
use super::numbers::{common_divisor, floor, product};

cllint_base::id::define_index_type! {
    pub struct Var = u16;
}

const MOST_FACTORS: usize = 6;
const NO_FACTOR: Var = Var::from_raw_unchecked(u16::MAX);
/// Sums of coefficients below this cannot overflow.
pub(crate) const LARGEST_COEFFICIENT: i128 = 1 << 98;

/// A product of variables, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Monomial([Var; MOST_FACTORS]);

impl Monomial {
    pub const ONE: Self = Self([NO_FACTOR; MOST_FACTORS]);

    pub fn of(variable: Var) -> Self {
        let mut product = Self::ONE;
        product.0[0] = variable;
        product
    }

    pub fn factors(&self) -> &[Var] {
        let count = self.0.iter().position(|&it| it == NO_FACTOR);
        &self.0[..count.unwrap_or(MOST_FACTORS)]
    }

    pub fn single(self) -> Option<Var> {
        (self.0[0] != NO_FACTOR && self.0[1] == NO_FACTOR).then_some(self.0[0])
    }

    pub fn has(&self, variable: Var) -> bool {
        self.0.contains(&variable)
    }

    /// `None` if that has too many factors.
    pub fn times(mut self, other: Self) -> Option<Self> {
        let (start, more) = (self.factors().len(), other.factors());
        self.0.get_mut(start..start + more.len())?.copy_from_slice(more);
        self.0.sort_unstable();
        Some(self)
    }

    /// `None` unless it is a multiple of `divisor`.
    pub fn divided(mut self, divisor: Self) -> Option<Self> {
        if self == divisor {
            return Some(Self::ONE);
        }
        for factor in divisor.factors() {
            *self.0.iter_mut().find(|it| *it == factor)? = NO_FACTOR;
        }
        self.0.sort_unstable();
        Some(self)
    }

    pub fn filtered(self, keeps: impl Fn(Var) -> bool) -> Self {
        let mut kept = self.0.map(|it| if it != NO_FACTOR && keeps(it) { it } else { NO_FACTOR });
        kept.sort_unstable();
        Self(kept)
    }

    #[inline]
    pub fn range(&self, range_of: impl Fn(Var) -> Interval) -> Interval {
        if let Some(only) = self.single() {
            return range_of(only);
        }
        let ranges = self.factors().iter().map(|&it| range_of(it));
        ranges.reduce(Interval::times).unwrap_or(Interval::exactly(1))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial {
    /// In ascending order, and none is zero.
    pub terms: Vec<(Monomial, i128)>,
    pub constant: i128,
    /// A coefficient or a product grew too large, so its value is not known.
    pub has_overflowed: bool,
}

impl From<i128> for Polynomial {
    fn from(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<Var> for Polynomial {
    fn from(variable: Var) -> Self {
        Self::term(Monomial::of(variable), 1)
    }
}

impl Polynomial {
    pub fn term(monomial: Monomial, coefficient: i128) -> Self {
        if monomial == Monomial::ONE || coefficient == 0 {
            coefficient.into()
        } else {
            Self { terms: vec![(monomial, coefficient)], ..Self::default() }
        }
    }

    pub fn overflowed() -> Self {
        Self { has_overflowed: true, ..Self::default() }
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.terms.is_empty() && !self.has_overflowed).then_some(self.constant)
    }

    pub fn variables(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().flat_map(|(monomial, _)| monomial.factors()).copied()
    }

    pub fn has(&self, variable: Var) -> bool {
        self.terms.iter().any(|(monomial, _)| monomial.has(variable))
    }

    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|(monomial, _)| monomial.single().is_some())
    }

    pub fn coefficient(&self, monomial: Monomial) -> i128 {
        self.terms.iter().find(|it| it.0 == monomial).map_or(0, |it| it.1)
    }

    /// The greatest common divisor of the coefficients, without the constant.
    pub fn content(&self) -> i128 {
        common_divisor(self.terms.iter().map(|it| it.1))
    }

    /// Divides each coefficient and the constant by a positive number, rounding down.
    pub fn divided(mut self, divisor: i128) -> Self {
        if divisor > 1 {
            self.terms.retain_mut(|(_, coefficient)| {
                *coefficient = floor(*coefficient, divisor);
                *coefficient != 0
            });
            self.constant = floor(self.constant, divisor);
        }
        self
    }

    /// `self + factor * other`.
    pub fn plus_times(&self, factor: i128, other: &Self) -> Self {
        let mut has_overflowed = self.has_overflowed || other.has_overflowed;
        let mut combine = |own: i128, added: i128| {
            let sum = own.saturating_add(product(added, factor));
            has_overflowed |= sum.saturating_abs() > LARGEST_COEFFICIENT;
            sum
        };
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let (mut left, mut right) = (0, 0);
        loop {
            let order = match (self.terms.get(left), other.terms.get(right)) {
                (Some(a), Some(b)) => a.0.cmp(&b.0),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            let term = match order {
                Ordering::Less => self.terms[left],
                Ordering::Greater => (other.terms[right].0, combine(0, other.terms[right].1)),
                Ordering::Equal => {
                    (self.terms[left].0, combine(self.terms[left].1, other.terms[right].1))
                }
            };
            left += usize::from(order.is_le());
            right += usize::from(order.is_ge());
            if term.1 != 0 {
                terms.push(term);
            }
        }
        let constant = combine(self.constant, other.constant);
        if has_overflowed { Self::overflowed() } else { Self { terms, constant, has_overflowed } }
    }

    pub fn scaled(&self, factor: i128) -> Self {
        Self::default().plus_times(factor, self)
    }

    fn times_monomial(&self, factor: Monomial) -> Self {
        let mut terms = Vec::with_capacity(self.terms.len() + 1);
        for &(monomial, coefficient) in &self.terms {
            let Some(longer) = monomial.times(factor) else { return Self::overflowed() };
            terms.push((longer, coefficient));
        }
        if self.constant != 0 {
            terms.push((factor, self.constant));
        }
        terms.sort_unstable();
        Self { terms, constant: 0, has_overflowed: self.has_overflowed }
    }

    /// The `quotient` and `rest` for which it is `divisor * quotient + rest`.
    pub fn split(&self, divisor: Monomial) -> (Self, Self) {
        let (mut quotient, mut rest) = (Self::default(), Self { terms: Vec::new(), ..*self });
        for &(monomial, coefficient) in &self.terms {
            match monomial.divided(divisor) {
                Some(Monomial::ONE) => quotient.constant = coefficient,
                Some(other) => quotient.terms.push((other, coefficient)),
                None => rest.terms.push((monomial, coefficient)),
            }
        }
        quotient.terms.sort_unstable();
        (quotient, rest)
    }

    /// Puts `value`, which must not hold `variable`, in its place.
    pub fn substitute(&mut self, variable: Var, value: &Self) {
        while let Some(at) = self.terms.iter().position(|it| it.0.has(variable)) {
            let (monomial, coefficient) = self.terms.remove(at);
            *self = match monomial.divided(Monomial::of(variable)) {
                Some(Monomial::ONE) | None => self.plus_times(coefficient, value),
                Some(others) => self.plus_times(coefficient, &value.times_monomial(others)),
            };
        }
    }

    pub fn range(&self, range_of: impl Fn(Var) -> Interval) -> Interval {
        if self.has_overflowed {
            return Interval::ANY;
        }
        self.terms.iter().fold(Interval::exactly(self.constant), |sum, (monomial, coefficient)| {
            sum.plus(monomial.range(&range_of).scaled(*coefficient))
        })
    }

    /// `None` if that overflows.
    pub fn evaluate(&self, value_of: impl Fn(Var) -> i128) -> Option<i128> {
        if self.has_overflowed {
            return None;
        }
        self.terms.iter().try_fold(self.constant, |sum, (monomial, coefficient)| {
            let mut values = monomial.factors().iter().map(|&it| value_of(it));
            sum.checked_add(values.try_fold(*coefficient, i128::checked_mul)?)
        })
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        self.plus_times(1, other)
    }
}

impl Add<i128> for Polynomial {
    type Output = Self;

    fn add(mut self, more: i128) -> Self {
        self.constant = self.constant.saturating_add(more);
        if self.constant.saturating_abs() > LARGEST_COEFFICIENT { Self::overflowed() } else { self }
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self.plus_times(-1, other)
    }
}

impl Sub<i128> for Polynomial {
    type Output = Self;

    fn sub(self, less: i128) -> Self {
        self.add(less.saturating_neg())
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.scaled(-1)
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        self.terms.iter().fold(
            Polynomial { has_overflowed: self.has_overflowed, ..Polynomial::default() }
                .plus_times(self.constant, other),
            |sum, &(monomial, coefficient)| {
                sum.plus_times(coefficient, &other.times_monomial(monomial))
            },
        )
    }
}
