//! Budgets that keep a generated or broken host file from exhausting time or memory.

/// The work of parsing one file. A step is about a hundred of tree-sitter's operations.
pub const PARSER_STEPS: usize = 35_000;

/// Reading this much is a step too.
pub const BYTES_PER_STEP: usize = 2_048;

/// What a step counts for while the parser recovers from a syntax error, which is far slower.
pub const RECOVERY_STEP: usize = 30;

/// The characters that one file's string expressions yield in all.
pub const CHARACTERS: usize = 4_000_000;

pub const KERNELS: usize = 5_000;

/// The holes of one kernel.
pub const HOLES: usize = 10_000;

/// The names that one kernel takes from elsewhere.
pub const SUPPLIED_NAMES: usize = 2_000;

/// Expressions and variables within each other. What lies deeper is a hole.
pub const DEPTH: usize = 100;

/// The assignments to variables of one name. Past it, their values are holes.
pub const BINDINGS: usize = 1_000;
