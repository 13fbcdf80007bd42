//! The preprocessor by itself, for a fuzzer.

use cllint_base::finding::Finding;
use cllint_base::program::Program;
use cllint_base::source::Loader;
use cllint_base::symbol::Symbols;

use super::{Preprocessor, Progress};

/// Preprocesses a program, and returns the findings.
///
/// # Panics
/// If a run that resumes from the last checkpoint gives other tokens.
pub fn preprocess_and_verify(program: &Program, loader: &dyn Loader) -> Vec<Finding> {
    let (mut preprocessor, mut symbols) = (Preprocessor::default(), Symbols::default());
    preprocessor.start(program, &mut symbols);
    let mut checkpoint = preprocessor.checkpoint();
    while preprocessor.advance(None, &mut symbols, loader) == Progress::Paused {
        checkpoint = preprocessor.checkpoint();
    }
    let tokens = preprocessor.output.tokens.clone();
    preprocessor.resume(&checkpoint, program);
    while preprocessor.advance(None, &mut symbols, loader) == Progress::Paused {}
    let output = &preprocessor.output;
    assert!(tokens == output.tokens, "a resumed run gives other tokens");
    output.diagnostics.iter().map(|diagnostic| output.locate(diagnostic, &symbols)).collect()
}
