//! Changes the text of a `cllint.toml`, and leaves its comments and layout as they are.
//!
//! Each function gives the new text, or `None` if the old one is not valid.

use std::ops::Range;

use serde::Deserialize;
use toml::{Spanned, Value};

#[derive(Deserialize)]
struct Document {
    targets: Option<Spanned<Value>>,
    options: Option<Spanned<String>>,
    external: Option<Spanned<Vec<Spanned<String>>>>,
    #[serde(default)]
    programs: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    files: Option<Spanned<Value>>,
    options: Option<Spanned<String>>,
}

fn parse(text: &str) -> Option<Document> {
    toml::from_str(text).ok()
}

pub(crate) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn replaced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// Where a new top-level key goes, and its line.
fn new_key(text: &str, key: &str, value: Value) -> (usize, String) {
    // It has to precede every table, and a `#:schema` line has to stay first.
    let lines = text.split_inclusive('\n');
    let comments = lines.take_while(|line| line.starts_with('#') && line.ends_with('\n'));
    (comments.map(str::len).sum(), format!("{key} = {value}{}", line_ending(text)))
}

fn inserted(text: &str, (at, new): (usize, String)) -> String {
    replaced(text, at..at, &new)
}

/// What to insert where, to add a name to the top-level `external` list.
pub(crate) fn external_insertion(text: &str, name: &str) -> Option<(usize, String)> {
    let quoted = Value::from(name);
    Some(match parse(text)?.external {
        Some(list) => match list.get_ref().last() {
            Some(last) => (last.span().end, format!(", {quoted}")),
            None => (list.span().start + 1, quoted.to_string()),
        },
        None => new_key(text, "external", vec![quoted].into()),
    })
}

pub fn with_external(text: &str, name: &str) -> Option<String> {
    Some(inserted(text, external_insertion(text, name)?))
}

/// A top-level `-cl-std` would win over the target, so it goes.
pub fn with_target(text: &str, target: &str) -> Option<String> {
    let value = Value::from(vec![target]);
    let text = match parse(text)?.targets {
        Some(old) => replaced(text, old.span(), &value.to_string()),
        None => inserted(text, new_key(text, "targets", value)),
    };
    let Some(options) = parse(&text)?.options.filter(|it| it.get_ref().contains("-cl-std=")) else {
        return Some(text);
    };
    let words = options.get_ref().split_inclusive(char::is_whitespace);
    let rest = String::from_iter(words.filter(|word| !word.starts_with("-cl-std=")));
    Some(replaced(&text, options.span(), &Value::from(rest.trim_end()).to_string()))
}

fn extended(text: &str, options: &Spanned<String>, words: &str) -> String {
    let all = format!("{} {words}", options.get_ref().trim_end());
    replaced(text, options.span(), &Value::from(all.trim_start()).to_string())
}

/// Adds build options for all files.
pub fn with_options(text: &str, words: &str) -> Option<String> {
    Some(match parse(text)?.options {
        Some(options) => extended(text, &options, words),
        None => inserted(text, new_key(text, "options", words.into())),
    })
}

/// Adds build options to the entry of `[[programs]]` at this position.
pub fn with_entry_options(text: &str, position: usize, words: &str) -> Option<String> {
    let document = parse(text)?;
    let entry = document.programs.get(position)?;
    if let Some(options) = &entry.options {
        return Some(extended(text, options, words));
    }
    let after = entry.files.as_ref()?.span().end;
    let end = text[after..].find(['\r', '\n']).map_or(text.len(), |length| after + length);
    Some(inserted(text, (end, format!("{}options = {}", line_ending(text), Value::from(words)))))
}

/// Adds an entry to `[[programs]]`.
pub fn with_entry(text: &str, glob: &str, words: &str) -> String {
    let (files, options) = (Value::from(vec![glob]), Value::from(words));
    let gap = if text.is_empty() {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let entry = format!("{gap}[[programs]]\nfiles = {files}\noptions = {options}\n");
    text.to_owned() + &entry.replace('\n', line_ending(text))
}

/// Adds lines to a `compile_flags.txt`. A new `-cl-std` replaces the old.
pub fn with_flags(text: &str, flags: &[String]) -> String {
    let is_version = |flag: &str| flag.trim_start().starts_with("-cl-std=");
    let has_version = flags.iter().any(|flag| is_version(flag));
    let kept = text.lines().filter(|line| !(has_version && is_version(line)));
    kept.chain(flags.iter().map(String::as_str))
        .flat_map(|line| [line, line_ending(text)])
        .collect()
}

/// The part of `old` that has to change, and what `new` has there.
pub fn difference<'a>(old: &str, new: &'a str) -> (Range<u32>, &'a str) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let mut start = shared(old.chars().zip(new.chars()));
    // No position lies between the two characters of a CRLF.
    start -= usize::from(old[..start].ends_with('\r'));
    let mut end = shared(old[start..].chars().rev().zip(new[start..].chars().rev()));
    end -= usize::from(end > 0 && old[..old.len() - end].ends_with('\r'));
    (start as u32..(old.len() - end) as u32, &new[start..new.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_replaces_the_old_ones_and_a_version_option() {
        let old = "targets = ['CL1.1', 'CL1.2'] # why\noptions = '-cl-std=CL1.1 -D A'\n";
        let new = "targets = [\"CL2.0\"] # why\noptions = \"-D A\"\n";
        assert_eq!(with_target(old, "CL2.0").unwrap(), new);
        assert_eq!(with_target("# a\r\n", "CL2.0").unwrap(), "# a\r\ntargets = [\"CL2.0\"]\r\n");
        assert_eq!(with_target("targets = [", "CL2.0"), None);
    }

    #[test]
    fn flags_are_lines_and_a_difference_is_as_small_as_can_be() {
        let new = with_flags("-cl-std=CL1.2\r\n-DA", &["-cl-std=CL2.0".to_owned()]);
        assert_eq!(new, "-DA\r\n-cl-std=CL2.0\r\n");
        assert_eq!(difference("é = [1]", "é = [1, 2]"), (7..7, ", 2"));
        assert_eq!(difference("aa", "aaa"), (2..2, "a"));
    }

    #[test]
    fn options_join_those_of_their_table() {
        let old = "[[programs]]\nfiles = ['a.cl'] # a\n[[programs]]\nfiles = []\noptions = '-w'";
        assert_eq!(with_options(old, "-I i").unwrap(), format!("options = \"-I i\"\n{old}"));
        let first = old.replace("# a\n", "# a\noptions = \"-D A\"\n");
        assert_eq!(with_entry_options(old, 0, "-D A").unwrap(), first);
        assert_eq!(with_entry_options(old, 1, "-D A").unwrap(), old.replace("'-w'", "\"-w -D A\""));
        let third = format!("{old}\n\n[[programs]]\nfiles = [\"b.cl\"]\noptions = \"-D B\"\n");
        assert_eq!(with_entry(old, "b.cl", "-D B"), third);
    }
}
