//! Each constraint, with a near miss beside it. `differential` holds the checker to clang in bulk.

mod calls;
mod declarations;
mod expressions;
mod extensions;
mod messages;
mod unknown;
