//! A diagnostic as users see it: placed in their files.

use std::ops::Range;
use std::sync::Arc;

use crate::rules::Rule;
use crate::severity::{Safety, Severity};
use crate::source::{Position, SourceFile};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// For people. Programs read `kind` and `subject`, which survive a rewording.
    pub message: String,
    pub kind: FindingKind,
    /// The name that it is about, such as the one that is not declared.
    pub subject: Option<String>,
    /// For a fault inside a macro, the outermost use; the definition is among `related`.
    pub location: Location,
    /// A few words to show at `location`.
    pub label: Option<String>,
    pub related: Vec<Related>,
    pub notes: Vec<String>,
    /// The remedy in words, where there is no `fix`.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The `#include` lines that lead from the main file to `location`, outermost first.
    pub included_from: Vec<Location>,
    /// The targets on which it holds, if the file was checked for several. A note repeats them.
    pub targets: Vec<String>,
    /// The variants in which it holds, if the file has several. A note repeats them.
    pub variants: Vec<String>,
    /// For advice on speed, which is ranked by it: the estimated speed after the remedy, in percent.
    #[doc(hidden)]
    pub gain: Option<u32>,
}

/// Tells apart the findings of one rule, where something acts on the difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    Other,
    /// An `#error` in active code.
    ErrorDirective,
    MissingSemicolon,
    /// A member that its type does not have.
    NoMember,
}

impl Finding {
    pub fn new(rule: &'static Rule, location: Location, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            message: message.into(),
            kind: FindingKind::Other,
            subject: None,
            location,
            label: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
            included_from: Vec::new(),
            targets: Vec::new(),
            variants: Vec::new(),
            gain: None,
        }
    }

    /// `targets` and `variants` in words, if there are any.
    pub fn scope(&self) -> Option<String> {
        let list = |noun: &str, names: &[String]| {
            let plural = if names.len() == 1 { "" } else { "s" };
            (!names.is_empty()).then(|| format!("{noun}{plural} `{}`", names.join("`, `")))
        };
        let parts = [list("target", &self.targets), list("variant", &self.variants)];
        parts.into_iter().flatten().reduce(|targets, variants| format!("{targets} and {variants}"))
    }
}

/// A range of bytes in a file's decoded text.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<u32>,
}

impl Location {
    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }

    pub fn end(&self) -> Position {
        self.file.position(self.range.end)
    }

    pub fn text(&self) -> &str {
        &self.file.text()[self.range.start as usize..self.range.end as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Fix {
    /// Says the change: "declare `out` as `write_only`".
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}
