//! What users know of each rule: its name, severity and explanation. The logic is elsewhere: in the
//! phase that detects the fault, or in `cllint-rules`.

/// Declares a group's rules, and lists them as `RULES`. A doc comment becomes the text of
/// `cllint explain`. A rule marked `off` only runs if the user asks for it.
///
/// A test runs the examples: each `opencl,bad` block must raise its rule and no other, and each
/// `opencl,good` block nothing. A block may start with a `// options: ...` line.
macro_rules! declare_rules {
    ($(
        $(#[doc = $doc:literal])+
        $rule:ident {
            name: $name:literal, severity: $severity:ident, spec: $spec:literal $(, off: $off:literal)?
        }
    )*) => {
        $(
            $(#[doc = $doc])+
            pub static $rule: super::Rule = super::Rule {
                name: $name,
                severity: $crate::severity::Severity::$severity,
                spec: $spec,
                doc_lines: &[$($doc),+],
                is_off_by_default: false $(|| $off)?,
            };
        )*
        pub static RULES: &[&super::Rule] = &[$(&$rule),*];
    };
}

pub mod driver;
pub mod hosts;
mod images;
mod parsing;
mod portability;
mod preprocessing;
pub mod project;
pub mod speed;
mod typing;
mod values;
pub mod work_items;

#[expect(ambiguous_glob_reexports, reason = "each group's `RULES` is used by its full path")]
pub use {
    driver::*, hosts::*, images::*, parsing::*, portability::*, preprocessing::*, project::*,
    speed::*, typing::*, values::*, work_items::*,
};

use crate::severity::Severity;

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
    is_off_by_default: bool,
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
            speed::RULES,
            hosts::RULES,
            project::RULES,
            driver::RULES,
        ];
        groups.into_iter().flatten().copied()
    }

    /// Whether it runs only if the user asks for it, as `--advice` does for the rules on speed.
    pub fn is_off_by_default(&self) -> bool {
        self.is_off_by_default
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.name == name)
    }

    /// What the rule finds and why, with examples, in Markdown.
    pub fn explanation(&self) -> String {
        let mut lines = Vec::<String>::new();
        for line in self.documentation().lines() {
            // A reader cannot give options in a comment, as the tests of the examples do.
            if let Some(options) = line.strip_prefix("// options: ") {
                let setting = match options.strip_prefix("-cl-std=").filter(|it| !it.contains(' '))
                {
                    Some(version) => format!("targets = [\"{version}\"]"),
                    None => format!("options = \"{options}\""),
                };
                let fence = lines.iter().rposition(|it| it.starts_with("```")).unwrap_or_default();
                lines.insert(fence, format!("```toml\n# cllint.toml\n{setting}\n```"));
            } else {
                lines.push(line.to_owned());
            }
        }
        lines.join("\n") + "\n"
    }

    /// The explanation as it is written, with each example's options in a comment.
    #[doc(hidden)]
    pub fn documentation(&self) -> String {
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

pub fn specification_url(anchor: &str) -> String {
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
