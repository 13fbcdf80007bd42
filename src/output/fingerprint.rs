//! Tells a finding from others in a way that survives edits elsewhere in its file.

use std::hash::Hasher;

use cllint_analyzer::Finding;
use serde::{Deserialize, Serialize};

use super::excerpt;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    file: String,
    rule: String,
    /// The finding's line, or its part of a long one, with each run of blanks as one space.
    code: String,
}

impl Fingerprint {
    pub fn new(file: String, finding: &Finding) -> Self {
        let code = Vec::from_iter(excerpt::surroundings(&finding.location).split_whitespace());
        Self { file, rule: finding.rule.name.to_owned(), code: code.join(" ") }
    }

    /// A short form for the `occurrence`th finding that has this fingerprint.
    ///
    /// It is FNV-1a, since the standard library's hash may change between releases.
    pub fn digest(&self, occurrence: usize) -> String {
        let mut hasher = fnv::FnvHasher::default();
        hasher
            .write(format!("{}\0{}\0{}\0{occurrence}", self.file, self.rule, self.code).as_bytes());
        format!("{:016x}", hasher.finish())
    }
}
