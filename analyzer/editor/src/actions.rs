//! The edits that silence a finding, where a fix would mend it.

use std::sync::Arc;

use cllint_base::finding::{Edit, Finding, Location};
use cllint_base::source::SourceFile;

use crate::settings_text::{external_insertion, line_ending};

fn insertion(file: &Arc<SourceFile>, at: usize, text: String) -> Edit {
    Edit { location: Location { file: file.clone(), range: at as u32..at as u32 }, text }
}

/// Adds a comment that suppresses the finding: above its line, if a line can be added there.
pub fn suppress(finding: &Finding) -> Edit {
    let Location { file, range } = &finding.location;
    let start = file.line_starts()[file.line(range.start) as usize - 1] as usize;
    let (above, line) = file.text().split_at(start);
    let is_continued = above.trim_end_matches(['\r', '\n']).ends_with('\\');
    let is_in_comment = above.rfind("/*") > above.rfind("*/");
    if is_continued || is_in_comment {
        return suppress_inline(finding);
    }
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    insertion(
        file,
        start,
        format!("{indent}// cllint: ignore[{}]{}", finding.rule.name, line_ending(file.text())),
    )
}

/// Adds the comment in front of the finding, which suits a string literal too.
pub fn suppress_inline(finding: &Finding) -> Edit {
    let Location { file, range } = &finding.location;
    // After a `/`, the comment would start with `//`.
    let gap = if file.text()[..range.start as usize].ends_with('/') { " " } else { "" };
    insertion(
        file,
        range.start as usize,
        format!("{gap}/* cllint: ignore[{}] */ ", finding.rule.name),
    )
}

/// Adds a name to the top-level `external` list of a settings file. `None` if that is not valid.
pub fn add_external(settings: &Arc<SourceFile>, name: &str) -> Option<Edit> {
    let (at, text) = external_insertion(settings.text(), name)?;
    Some(insertion(settings, at, text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use cllint_base::rules::Rule;

    fn applied(edit: &Edit) -> String {
        let mut text = edit.location.file.text().to_owned();
        text.insert_str(edit.location.range.start as usize, &edit.text);
        text
    }

    #[test]
    fn a_name_joins_the_top_level_list() {
        for (before, after) in [
            ("external = [\"A\", # a\n]", "external = [\"A\", \"N\", # a\n]"),
            ("external = []", "external = [\"N\"]"),
            (
                "#:schema s\n[[programs]]\nexternal = []",
                "#:schema s\nexternal = [\"N\"]\n[[programs]]\nexternal = []",
            ),
        ] {
            let file = Arc::new(SourceFile::new("cllint.toml", before));
            assert_eq!(applied(&add_external(&file, "N").unwrap()), after);
        }
    }

    #[test]
    fn a_suppression_leaves_the_code_as_it_was() {
        for (before, after) in [
            ("a\r\n\tb x", "a\r\n\t// cllint: ignore[syntax]\r\n\tb x"),
            ("#define A \\\n 1/x", "#define A \\\n 1/ /* cllint: ignore[syntax] */ x"),
        ] {
            let at = before.find('x').unwrap() as u32;
            let location =
                Location { file: Arc::new(SourceFile::new("k.cl", before)), range: at..at + 1 };
            let finding = Finding::new(Rule::named("syntax").unwrap(), location, "");
            assert_eq!(applied(&suppress(&finding)), after);
        }
    }
}
