//! Budgets that keep hostile or broken input from exhausting time, memory or the stack.

/// The size of one source file.
pub const FILE_BYTES: usize = 64 << 20;

/// Runs `work` with enough stack for one more level of a recursive walk over the tree.
///
/// Generated code nests thousands of levels deep (a long sum, a chain of `else if`).
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 128 * 1024;
    const SEGMENT: usize = 2 * 1024 * 1024;
    stacker::maybe_grow(RED_ZONE, SEGMENT, work)
}
