//! Conditions on polynomials.

use std::rc::Rc;

use super::{Polynomial, Var};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Constant(bool),
    NotNegative(Polynomial),
    Zero(Polynomial),
    /// Like `Zero` of their difference, and says which variable to replace.
    Defines(Var, Polynomial),
    /// The polynomial is the function's value. Only definitions hold this; it is never negated.
    Yields(Polynomial, Function),
    All(Rc<[Formula]>),
    Any(Rc<[Formula]>),
}

/// What no polynomial can express.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    PowerOfTwo(Polynomial),
    BitAnd(Polynomial, Polynomial),
}

impl Function {
    pub fn operands(&mut self) -> impl Iterator<Item = &mut Polynomial> {
        let (first, second) = match self {
            Self::PowerOfTwo(exponent) => (exponent, None),
            Self::BitAnd(a, b) => (a, Some(b)),
        };
        [first].into_iter().chain(second)
    }

    pub fn evaluate(&self, value_of: &impl Fn(Var) -> i128) -> Option<i128> {
        match self {
            Self::PowerOfTwo(exponent) => {
                2i128.checked_pow(exponent.evaluate(value_of)?.try_into().ok()?)
            }
            Self::BitAnd(a, b) => Some(a.evaluate(value_of)? & b.evaluate(value_of)?),
        }
    }
}

impl Formula {
    pub const TRUE: Self = Self::Constant(true);
    pub const FALSE: Self = Self::Constant(false);

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false, Self::Any)
    }

    fn join(
        parts: impl IntoIterator<Item = Self>,
        neutral: bool,
        joined: fn(Rc<[Self]>) -> Self,
    ) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (part, neutral) {
                (Self::Constant(value), _) if value == neutral => {}
                (Self::Constant(value), _) => return Self::Constant(value),
                (Self::All(inner), true) | (Self::Any(inner), false) => {
                    let new =
                        Vec::from_iter(inner.iter().filter(|it| !kept.contains(*it)).cloned());
                    kept.extend(new);
                }
                (part, _) if kept.contains(&part) => {}
                (part, _) => kept.push(part),
            }
        }
        if kept.len() > 1 {
            joined(kept.into())
        } else {
            kept.pop().unwrap_or(Self::Constant(neutral))
        }
    }

    pub fn at_most(a: &Polynomial, b: &Polynomial) -> Self {
        let slack = b - a;
        slack.as_constant().map_or(Self::NotNegative(slack), |it| Self::Constant(it >= 0))
    }

    pub fn less(a: &Polynomial, b: &Polynomial) -> Self {
        Self::at_most(&(a.clone() + 1), b)
    }

    pub fn equal(a: &Polynomial, b: &Polynomial) -> Self {
        let difference = a - b;
        difference.as_constant().map_or(Self::Zero(difference), |it| Self::Constant(it == 0))
    }

    pub fn unequal(a: &Polynomial, b: &Polynomial) -> Self {
        Self::any([Self::less(a, b), Self::less(b, a)])
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::NotNegative(value) => Self::less(value, &0.into()),
            Self::Zero(value) => Self::unequal(value, &0.into()),
            Self::Defines(variable, value) => Self::unequal(&(*variable).into(), value),
            Self::Yields(..) => Self::TRUE,
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
        }
    }

    pub fn has_overflowed(&self) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::NotNegative(value)
            | Self::Zero(value)
            | Self::Defines(_, value)
            | Self::Yields(value, _) => value.has_overflowed,
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::has_overflowed),
        }
    }

    /// The number of comparisons in it.
    pub fn size(&self) -> usize {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::size).sum(),
            _ => 1,
        }
    }

    pub fn visit_variables(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Constant(_) => {}
            Self::NotNegative(value) | Self::Zero(value) => value.variables().for_each(visit),
            Self::Defines(variable, value) => value.variables().chain([*variable]).for_each(visit),
            Self::Yields(value, Function::PowerOfTwo(exponent)) => {
                value.variables().chain(exponent.variables()).for_each(visit);
            }
            Self::Yields(value, Function::BitAnd(a, b)) => {
                value.variables().chain(a.variables()).chain(b.variables()).for_each(visit);
            }
            Self::All(parts) | Self::Any(parts) => {
                for part in parts.iter() {
                    part.visit_variables(visit);
                }
            }
        }
    }

    /// Visits the values that it asks not to be negative.
    pub fn visit_inequalities(&self, visit: &mut impl FnMut(&Polynomial)) {
        match self {
            Self::NotNegative(value) => visit(value),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|it| it.visit_inequalities(visit));
            }
            _ => {}
        }
    }

    /// Visits the values that it may define a variable as. False if there are none.
    pub fn visit_alternatives(&self, visit: &mut dyn FnMut(Var)) -> bool {
        match self {
            Self::Defines(_, value) => {
                value.variables().for_each(visit);
                true
            }
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().filter(|it| it.visit_alternatives(visit)).count() > 0
            }
            _ => false,
        }
    }

    pub fn holds(&self, value_of: &impl Fn(Var) -> i128) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::NotNegative(value) => value.evaluate(value_of).is_some_and(|it| it >= 0),
            Self::Zero(value) => value.evaluate(value_of) == Some(0),
            Self::Defines(variable, value) => value.evaluate(value_of) == Some(value_of(*variable)),
            Self::Yields(value, function) => {
                value.evaluate(value_of).is_some_and(|it| function.evaluate(value_of) == Some(it))
            }
            Self::All(parts) => parts.iter().all(|it| it.holds(value_of)),
            Self::Any(parts) => parts.iter().any(|it| it.holds(value_of)),
        }
    }
}
