//! The comment that documents a declaration.

use std::ops::Range;

use cllint_base::source::SourceFile;

const MOST_LINES: usize = 40;

/// The comment at the end of the declaration's last line, or else those right above its first.
pub(crate) fn comment_of(file: &SourceFile, declaration: Range<u32>) -> Option<String> {
    let text = file.text();
    let comment = trailing(&text[declaration.end as usize..])
        .or_else(|| leading(&text[..declaration.start as usize]))?;
    let lines: Vec<_> = comment
        .lines()
        .map(undecorated)
        .filter(|line| !line.starts_with("cllint:"))
        .take(MOST_LINES)
        .collect();
    Some(lines.join("\n").trim().to_owned()).filter(|comment| !comment.is_empty())
}

fn trailing(after: &str) -> Option<&str> {
    let rest = after.trim_start_matches([' ', '\t', ';', ',']);
    if rest.starts_with("//") {
        return rest.split(['\r', '\n']).next();
    }
    rest.strip_prefix("/*")?.split_once("*/").map(|(comment, _)| comment)
}

/// A comment counts only if it starts its line, or else it is about the code there.
fn leading(before: &str) -> Option<&str> {
    let starts_line = |at: usize| {
        let indented = before[..at].trim_end_matches([' ', '\t']);
        indented.is_empty() || indented.ends_with(['\r', '\n'])
    };
    let mut start = before.len();
    loop {
        let above = before[..start].trim_end_matches([' ', '\t']);
        let above = above.strip_suffix('\n').unwrap_or(above);
        let above = above.strip_suffix('\r').unwrap_or(above).trim_end_matches([' ', '\t']);
        let line = above.rsplit(['\r', '\n']).next().unwrap_or_default().trim_start();
        if line.starts_with("//") {
            start = above.len() - line.len();
        } else if start < before.len() {
            return Some(&before[start..]);
        } else {
            let open = above.strip_suffix("*/")?.rfind("/*")?;
            return starts_line(open).then(|| &above[open..]);
        }
    }
}

fn undecorated(line: &str) -> &str {
    let line = line.trim().trim_start_matches(['/', '*', '!']).trim_end_matches("*/");
    let line = line.strip_prefix("< ").unwrap_or(line).trim_end_matches('*').trim();
    if line.chars().all(|character| "-=".contains(character)) { "" } else { line }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comment(text: &str) -> Option<String> {
        let start = text.find("int x").unwrap() as u32;
        comment_of(&SourceFile::new("k.cl", text), start..start + 5)
    }

    #[test]
    fn finds_comments_above_and_behind() {
        assert_eq!(comment("/// One\r\n// two.\r\n  int x;").unwrap(), "One\ntwo.");
        assert_eq!(comment("/**\n * One\n *\n * two. */\nint x;").unwrap(), "One\n\ntwo.");
        assert_eq!(comment("// Group.\nint x; ///< Own.\n").unwrap(), "Own.");
    }

    #[test]
    fn leaves_comments_about_other_things() {
        assert_eq!(comment("// Licence.\n\nint x;"), None);
        assert_eq!(comment("int y; /* About y. */\nint x;"), None);
        assert_eq!(comment("// cllint: ignore[unused]\nint x;\n// Next."), None);
    }
}
