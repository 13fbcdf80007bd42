//! Writes to standard output and standard error. A reader that goes away is no failure.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::{Context, Result};

/// Writes results.
pub fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    printed(write(&mut out).and_then(|()| out.flush()))
}

/// The outcome of writing results.
pub fn printed(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

/// Writes one line of progress or summary.
pub fn note(line: impl Display) {
    let line = format!("{}\n", printable(&line.to_string()));
    // There is nowhere left to report a failure to.
    _ = io::stderr().write_all(line.as_bytes());
}

/// Says what cllint could not do.
pub fn failure(cause: impl Display) {
    for (index, line) in cause.to_string().lines().enumerate() {
        note(format_args!("{}{line}", if index == 0 { "cllint: " } else { "  " }));
    }
}

/// Spells out each character that would steer a terminal, as in `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    printable_but(text, &['\t'])
}

/// Like [`printable`], for a format that has its own way to write the `kept` characters.
pub fn printable_but<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let must_go = |character| is_control(character) && !kept.contains(&character);
    if !text.contains(must_go) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if must_go(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// Beside the control characters: those that reorder text or break lines, and two that XML forbids.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with('x') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}
