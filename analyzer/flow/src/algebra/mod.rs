//! Ranges, polynomials and conditions over mathematical integers. Nothing here knows OpenCL.

mod formula;
mod interval;
mod numbers;
mod polynomial;
mod variables;

pub use self::formula::{Formula, Function};
pub use self::interval::Interval;
pub(crate) use self::numbers::{common_divisor, floor, product};
pub(crate) use self::polynomial::LARGEST_COEFFICIENT;
pub use self::polynomial::{Monomial, Polynomial, Var};
pub use self::variables::{Role, Variables};
