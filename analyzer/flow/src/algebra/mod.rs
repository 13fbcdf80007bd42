//! Ranges, polynomials and conditions over mathematical integers. Nothing here knows OpenCL.

mod formula;
mod interval;
mod polynomial;
mod variables;

pub(crate) use self::formula::{Formula, Function};
pub use self::interval::Interval;
pub(crate) use self::polynomial::{Monomial, Polynomial, Var};
pub(crate) use self::variables::{Role, Variables};
