//! Budgets that keep a generated or broken host file from exhausting time or memory.

/// The work of parsing one file. A step is about a hundred of tree-sitter's operations.
pub const PARSER_STEPS: usize = 35_000;

/// Reading this much is a step too.
pub const BYTES_PER_STEP: usize = 2_048;

/// What a step counts for while the parser recovers from a syntax error, which is far slower.
pub const RECOVERY_STEP: usize = 30;

/// The bytes of a host file, and the characters that its strings yield in all.
pub const CHARACTERS: usize = 4_000_000;

pub const KERNELS: usize = 5_000;

/// The holes of one kernel.
pub const HOLES: usize = 10_000;

/// The names that one kernel takes from elsewhere.
pub const SUPPLIED_NAMES: usize = 2_000;

/// Macros, conditionals and declarators within each other.
pub const DEPTH: usize = 100;

/// The tokens of a C or C++ file, and those that its macros make.
pub const TOKENS: usize = 2_000_000;

/// Statements and expressions within each other. A function that nests deeper is not read.
pub const NESTING: usize = 400;

/// The files that are read only because others include or import them.
pub const OTHER_FILES: usize = 1_000;

/// The includes or imports of one file that are sought, each in many folders.
pub const INCLUDES: usize = 1_000;

/// Of a larger header, only the macros are read.
pub const HEADER_BYTES: usize = 300_000;

/// The expressions that are evaluated from one entry point before no more calls are followed.
/// At twice as many, it is given up on.
pub const STEPS: usize = 400_000;

/// The same for all entry points together, with more for each byte of host code up to a ceiling.
/// SHOC takes 5 million, KataGo 7 and OpenMM 26.
pub const ALL_STEPS: usize = 15_000_000;
pub const STEPS_PER_BYTE: usize = 8;
pub const MOST_STEPS: usize = 30_000_000;

/// Calls within each other.
pub const CALLS: usize = 48;

/// The rounds of one loop that are followed one by one.
pub const ROUNDS: usize = 64;

/// The values that a variable may have before it is unknown.
pub const ALTERNATIVES: usize = 32;

/// The values within the lists, maps and builders that one value holds. Past it, that is unknown.
pub const NESTED_VALUES: usize = 20_000;
/// The same for how deep they lie.
pub const VALUE_DEPTH: usize = 12;

/// The texts of one program, and the sets of options of one build.
pub const VARIANTS: usize = 8;

/// The literals and holes of one string.
pub const PIECES: usize = 50_000;
