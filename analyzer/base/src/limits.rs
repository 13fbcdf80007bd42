//! Budgets that keep hostile or broken input from exhausting time, memory or the stack.

/// The size of one source file.
pub const FILE_BYTES: usize = 64 << 20;

/// The files that one program reads.
pub const FILES: usize = 10_000;

pub const INCLUDE_DEPTH: usize = 200;

/// The paths that one program's includes try.
pub const INCLUDE_LOOKUPS: usize = 100_000;

/// The text that one program includes. A file counts each time.
pub const INCLUDED_BYTES: usize = 256 << 20;

/// The tokens of one program, after expansion.
pub const TOKENS: usize = 8_000_000;

/// The tokens that one program reads and does not keep: those of directives, and stray blanks.
pub const DIRECTIVE_TOKENS: usize = 8_000_000;

/// The `#pragma OPENCL EXTENSION` lines of one program.
pub const EXTENSION_PRAGMAS: usize = 10_000;

/// The work on one outermost use of a macro. A step is about one token copied.
pub const STEPS_PER_MACRO_USE: usize = 10_000_000;

/// The work on all of one program's macros.
pub const EXPANSION_STEPS: usize = 50_000_000;

/// Uses of macros within each other's arguments.
pub const ARGUMENT_DEPTH: usize = 1_000;

/// Parentheses and operators within each other in an `#if`.
pub const CONDITION_DEPTH: usize = 10_000;

/// More than these mean that the file is no source text.
pub const PREPROCESSOR_ERRORS: usize = 500;

/// Parentheses and square brackets within each other, and likewise braces. It is clang's limit too.
pub const BRACKET_DEPTH: usize = 2048;

/// Branches, loops and labels within each other. Each `else if` is one more.
pub const NESTED_STATEMENTS: usize = 50_000;

/// The tokens of one statement or declaration, without what it holds in braces.
pub const STATEMENT_TOKENS: usize = 250_000;

/// The syntax errors of one function, and likewise of the program scope.
pub const SYNTAX_ERRORS: usize = 50;

/// Pointers, arrays and functions stacked in one type. C99 asks for 12.
pub const TYPE_DEPTH: usize = 256;

/// Declarations and definitions at program scope.
pub const DECLARATIONS: usize = 250_000;

/// The members of one struct or union. C99 asks for 1,023.
pub const MEMBERS: usize = 10_000;

/// The overloads of one function.
pub const OVERLOADS: usize = 2_000;

/// The errors after which a program is checked no further, since explaining one is slow. Past as
/// many diagnostics in one declaration, its warnings are dropped.
pub const ERRORS: usize = 3_000;

/// The findings of one program. Past it, errors are kept before warnings.
pub const FINDINGS: usize = 1_000;

/// Runs `work` with enough stack for one more level of a recursive walk over the tree.
///
/// Generated code nests thousands of levels deep (a long sum, a chain of `else if`).
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 128 * 1024;
    const SEGMENT: usize = 2 * 1024 * 1024;
    stacker::maybe_grow(RED_ZONE, SEGMENT, work)
}
