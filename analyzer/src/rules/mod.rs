//! The rules. Each has a file that explains it and words its findings, and a line in its group's list.
//!
//! Faults that a compiler rejects are detected by the phases, which call into these files for the
//! message. The other rules read the typed tree through their `checks`.

/// Declares a file's `RULE`. The doc comment becomes the text of `cllint explain`.
///
/// A test runs its examples: each `opencl,bad` block must raise this rule and no other, and each
/// `opencl,good` block nothing. A block may start with a `// options: ...` line.
macro_rules! declare_rule {
    (
        $(#[doc = $doc:literal])+
        name: $name:literal, severity: $severity:ident, spec: $spec:literal
        $(, checks: [$($kind:ident($check:expr)),*])? $(,)?
    ) => {
        $(#[doc = $doc])+
        pub(crate) static RULE: $crate::rules::Rule = $crate::rules::Rule {
            name: $name,
            severity: $crate::diagnostic::Severity::$severity,
            spec: $spec,
            doc_lines: &[$($doc),+],
            checks: &[$($($crate::rules::Check::$kind($check)),*)?],
        };
    };
}

/// Declares the modules of a group's rules, and lists them as `RULES`.
macro_rules! rule_group {
    ($($module:ident,)*) => {
        $(pub(crate) mod $module;)*
        pub(crate) static RULES: &[&$crate::rules::Rule] = &[$(&$module::RULE),*];
    };
}

pub(crate) mod driver;
#[cfg(test)]
mod examples;
pub(crate) mod images;
pub(crate) mod parsing;
pub(crate) mod portability;
pub(crate) mod preprocessing;
pub(crate) mod project;
mod reading;
pub(crate) mod typing;
pub(crate) mod values;
pub(crate) mod work_items;

use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::flow::Flow;
use crate::unit::{BuiltinCall, Context, Unit};

const SPECIFICATION: &str =
    "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html";

/// A kind of finding. Its name is permanent.
pub struct Rule {
    pub name: &'static str,
    /// The usual severity. A single finding may have another.
    pub severity: Severity,
    /// An anchor in the OpenCL C specification, or empty.
    spec: &'static str,
    doc_lines: &'static [&'static str],
    pub(crate) checks: &'static [Check],
}

pub(crate) enum Check {
    /// Runs on each top-level declaration. It may look at what precedes that, and at its callees.
    Item(fn(&Context<'_>, &mut Vec<Diagnostic>)),
    BuiltinCall(fn(&Context<'_>, &BuiltinCall<'_>) -> Option<Diagnostic>),
    /// Runs on each function without errors. All rules share its one analysis.
    Flow(fn(&Context<'_>, &Flow, &mut Vec<Diagnostic>)),
    /// Runs on every edit in an editor, so it should not walk every function's body.
    Program(fn(&Unit<'_>, &mut Vec<Diagnostic>)),
}

impl Rule {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let groups = [
            preprocessing::RULES,
            parsing::RULES,
            typing::RULES,
            images::RULES,
            portability::RULES,
            work_items::RULES,
            values::RULES,
            project::RULES,
            driver::RULES,
        ];
        groups.into_iter().flatten().copied()
    }

    /// A diagnostic of this rule, at its usual severity.
    pub(crate) fn at(
        &'static self,
        place: impl Into<Place>,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::new(self, place, message)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.name == name)
    }

    /// What the rule finds and why, with examples, in Markdown.
    pub fn explanation(&self) -> String {
        let lines = self.doc_lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// The explanation's first sentence.
    pub fn summary(&self) -> String {
        let explanation = self.explanation().replace('\n', " ");
        let end = explanation.find(". ").map_or(explanation.len(), |stop| stop + 1);
        explanation[..end].to_owned()
    }

    pub fn specification_url(&self) -> Option<String> {
        (!self.spec.is_empty()).then(|| specification_url(self.spec))
    }
}

pub(crate) fn specification_url(anchor: &str) -> String {
    format!("{SPECIFICATION}#{anchor}")
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}
