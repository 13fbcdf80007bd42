//! `@file` among options, which stands for the words in that file.

use std::io;
use std::path::Path;

use cllint_base::options::{BuildOptions, split_words};
use cllint_base::source::SourceFile;

/// Files that name each other in a circle end here.
const DEEPEST: usize = 8;

type Read<'a> = &'a dyn Fn(&Path) -> io::Result<SourceFile>;

/// Like [`BuildOptions::parse`].
pub(crate) fn parse(text: &str, read: Read<'_>) -> Result<BuildOptions, String> {
    let words = split_words(text).map_err(|error| error.to_string())?;
    BuildOptions::of_words(expand(words, read, 0)?).map_err(|error| error.to_string())
}

/// The words in the file that `@path` names. They are quoted as for a shell, and `#` begins a comment.
pub fn words_in(path: &str, read: Read<'_>) -> Result<Vec<String>, String> {
    expand(vec![format!("@{path}")], read, 0)
}

fn expand(words: Vec<String>, read: Read<'_>, depth: usize) -> Result<Vec<String>, String> {
    let mut all: Vec<String> = Vec::new();
    for word in words {
        let is_value = all.last().is_some_and(|last| matches!(&**last, "-I" | "-include"));
        let Some(path) = word.strip_prefix('@').filter(|_| !is_value) else {
            all.push(word);
            continue;
        };
        if depth == DEEPEST {
            return Err(format!("`{word}` is past the limit of {DEEPEST} files within each other"));
        }
        let file = read(Path::new(path)).map_err(|it| format!("cannot read `{word}`: {it}"))?;
        let text = file.text().replace("\r\n", "\n");
        let words = split_words(&text).map_err(|error| format!("`{word}`: {error}"))?;
        all.extend(expand(words, read, depth + 1)?);
    }
    Ok(all)
}
