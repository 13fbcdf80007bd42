//! Ranges, polynomials and conditions over mathematical integers. Nothing here knows OpenCL.

mod formula;
mod interval;
mod numbers;
mod polynomial;
mod variables;

pub(crate) use self::formula::{Formula, Function};
pub use self::interval::Interval;
pub(crate) use self::numbers::{common_divisor, floor, product};
pub(crate) use self::polynomial::{LARGEST_COEFFICIENT, Monomial, Polynomial, Var};
pub(crate) use self::variables::{Role, Variables};
