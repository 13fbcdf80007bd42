use crate::diagnostic::{Diagnostic, Place};
use crate::limits;

declare_rule! {
    /// Finds input so large or so deeply nested that cllint stops reading it. The limits are far
    /// above what real programs need, so the usual cause is a file that includes itself or a macro
    /// that grows without end.
    /// ```opencl,bad
    /// #define TEN(x) x x x x x x x x x x
    /// #define THOUSAND(x) TEN(TEN(TEN(x)))
    /// kernel void wait(void) { THOUSAND(THOUSAND(THOUSAND(;))) }
    /// ```
    /// Let a loop do the repeating:
    /// ```opencl,good
    /// kernel void wait(void) { for (int i = 0; i < 1000000000; i++) {} }
    /// ```
    /// The rest of that program is not checked. Other programs are.
    name: "limit", severity: Error, spec: ""
}

/// The budgets that end the check of a program.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    IncludeDepth,
    IncludeLookups,
    IncludedBytes,
    Files,
    MacroUse,
    Expansion,
    ArgumentDepth,
    ConditionDepth,
    Tokens,
    DirectiveTokens,
    ExtensionPragmas,
    PreprocessorErrors,
    Declarations,
    Errors,
}

impl Limit {
    pub fn exceeded(self, place: impl Into<Place>) -> Diagnostic {
        let (subject, most, unit) = match self {
            Self::IncludeDepth => ("the include depth", limits::INCLUDE_DEPTH, "files"),
            Self::IncludeLookups => ("the search for includes", limits::INCLUDE_LOOKUPS, "paths"),
            Self::IncludedBytes => ("the included text", limits::INCLUDED_BYTES >> 20, "MiB"),
            Self::Files => ("the program", limits::FILES, "files"),
            Self::MacroUse => ("this macro's expansion", limits::STEPS_PER_MACRO_USE, "steps"),
            Self::Expansion => ("the program's macro expansion", limits::EXPANSION_STEPS, "steps"),
            Self::ArgumentDepth => {
                ("the nesting of macro arguments", limits::ARGUMENT_DEPTH, "levels")
            }
            Self::ConditionDepth => {
                ("the nesting of this condition", limits::CONDITION_DEPTH, "levels")
            }
            Self::Tokens => ("the expanded program", limits::TOKENS, "tokens"),
            Self::DirectiveTokens => {
                ("the program", limits::DIRECTIVE_TOKENS, "tokens in directives or stray blanks")
            }
            Self::ExtensionPragmas => {
                ("the program", limits::EXTENSION_PRAGMAS, "extension pragmas")
            }
            Self::PreprocessorErrors => {
                ("the program", limits::PREPROCESSOR_ERRORS, "preprocessing errors")
            }
            Self::Declarations => ("the program", limits::DECLARATIONS, "declarations"),
            Self::Errors => ("the program", limits::ERRORS, "errors"),
        };
        let diagnostic =
            Diagnostic::new(&RULE, place, format!("{subject} exceeds the limit of {most} {unit}"))
                .note("the rest of the program is not checked");
        match self {
            Self::IncludeDepth => diagnostic
                .help("a file that includes itself needs `#pragma once` or an include guard"),
            _ => diagnostic,
        }
    }
}
