//! Places diagnostics in the user's files.

use crate::diagnostic::Diagnostic;
use crate::finding::Finding;
use crate::symbol::Symbols;

impl super::Output {
    pub fn locate(&self, _diagnostic: &Diagnostic, _symbols: &Symbols) -> Finding {
        unimplemented!()
    }
}
