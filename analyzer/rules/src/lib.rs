//! The session, which runs the front end and then the rules, and a file with each rule's logic.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

mod check;
mod cost;
pub mod coverage;
mod images;
mod launches;
mod lint;
mod portability;
mod queries;
pub mod session;
mod speed;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod threads;
mod values;
mod work_items;

pub use cost::run_group;
pub use work_items::launch_wording::describe_launches;
