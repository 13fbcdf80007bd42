//! The errors for a program that is past a budget.

use cllint_base::diagnostic::{Diagnostic, Place};
use cllint_base::limits;
use cllint_base::rules::LIMIT;

/// The budgets that end the check of a program.
#[derive(Clone, Copy)]
pub enum Limit {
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
            Diagnostic::new(&LIMIT, place, format!("{subject} exceeds the limit of {most} {unit}"))
                .note("the rest of the program is not checked");
        match self {
            Self::IncludeDepth => diagnostic
                .help("a file that includes itself needs `#pragma once` or an include guard"),
            _ => diagnostic,
        }
    }
}
