//! What is known of a function's values, for the rules and the editor.
//!
//! [`Definitions`] answers for one expression, from the function's own text: its range, its
//! polynomial and its guards. It costs nothing until it is asked, so it serves every function.
//! [`Facts`] reads a trace, which follows calls and work-items, and which few but kernels get.

mod address;
mod counters;
mod definitions;
mod exits;
mod guards;
mod ids;
mod limits;
mod loops;
mod origins;
mod parents;
mod polynomial;
mod ranges;
mod traced;

pub use address::{Address, Offset};
pub use definitions::Definitions;
pub use guards::Guard;
pub use ids::{Id, IdKind};
pub use limits::{End, Limit};
pub use loops::{Stepped, stepped_by};
pub use parents::Node;
pub use polynomial::{Atom, Key, Polynomial, Term};
pub(crate) use traced::stride;
pub use traced::{AccessFacts, Facts, Stride, Uniformity};
