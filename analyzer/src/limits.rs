//! Budgets that keep hostile or broken input from exhausting time, memory or the stack.

use std::cell::OnceCell;

/// The size of one source file.
pub const FILE_BYTES: usize = 64 << 20;

/// The files that one program reads.
pub(crate) const FILES: usize = 10_000;

pub(crate) const INCLUDE_DEPTH: usize = 200;

/// The paths that one program's includes try.
pub(crate) const INCLUDE_LOOKUPS: usize = 100_000;

/// The text that one program includes. A file counts each time.
pub(crate) const INCLUDED_BYTES: usize = 256 << 20;

/// The tokens of one program, after expansion.
pub(crate) const TOKENS: usize = 8_000_000;

/// The tokens that one program reads and does not keep: those of directives, and stray blanks.
pub(crate) const DIRECTIVE_TOKENS: usize = 8_000_000;

/// The `#pragma OPENCL EXTENSION` lines of one program.
pub(crate) const EXTENSION_PRAGMAS: usize = 10_000;

/// The work on one outermost use of a macro. A step is about one token copied.
pub(crate) const STEPS_PER_MACRO_USE: usize = 10_000_000;

/// The work on all of one program's macros.
pub(crate) const EXPANSION_STEPS: usize = 50_000_000;

/// Uses of macros within each other's arguments.
pub(crate) const ARGUMENT_DEPTH: usize = 1_000;

/// Parentheses and operators within each other in an `#if`.
pub(crate) const CONDITION_DEPTH: usize = 10_000;

/// More than these mean that the file is no source text.
pub(crate) const PREPROCESSOR_ERRORS: usize = 500;

/// Parentheses and square brackets within each other, and likewise braces. It is clang's limit too.
pub(crate) const BRACKET_DEPTH: usize = 2048;

/// Branches, loops and labels within each other. Each `else if` is one more.
pub(crate) const NESTED_STATEMENTS: usize = 50_000;

/// The tokens of one statement or declaration, without what it holds in braces.
pub(crate) const STATEMENT_TOKENS: usize = 250_000;

/// The syntax errors of one function, and likewise of the program scope.
pub(crate) const SYNTAX_ERRORS: usize = 50;

/// Pointers, arrays and functions stacked in one type. C99 asks for 12.
pub(crate) const TYPE_DEPTH: usize = 256;

/// Declarations and definitions at program scope.
pub(crate) const DECLARATIONS: usize = 250_000;

/// The members of one struct or union. C99 asks for 1,023.
pub(crate) const MEMBERS: usize = 10_000;

/// The overloads of one function.
pub(crate) const OVERLOADS: usize = 2_000;

/// The errors after which a program is checked no further, since explaining one is slow. Past as
/// many diagnostics in one declaration, its warnings are dropped.
pub(crate) const ERRORS: usize = 3_000;

/// The findings of one program. Past it, errors are kept before warnings.
pub(crate) const FINDINGS: usize = 1_000;

/// Runs `work` with enough stack for one more level of a recursive walk over the tree.
///
/// Generated code nests thousands of levels deep (a long sum, a chain of `else if`).
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 128 * 1024;
    const SEGMENT: usize = 2 * 1024 * 1024;
    if is_shallow() || stacker::remaining_stack().is_some_and(|left| left >= RED_ZONE) {
        work()
    } else {
        stacker::grow(SEGMENT, work)
    }
}

/// Whether the stack is about as deep as at this thread's first call. That spares most runs asking
/// for its size, which on Linux reads a file.
#[inline]
fn is_shallow() -> bool {
    const NEAR: usize = 64 * 1024;
    thread_local! {
        static FIRST: OnceCell<usize> = const { OnceCell::new() };
    }
    let marker = 0u8;
    let here = (&raw const marker).addr();
    FIRST.with(|first| first.get_or_init(|| here).abs_diff(here) < NEAR)
}
