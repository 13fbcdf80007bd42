//! Reads what stands between a literal's quotes.

use std::ops::Range;

use crate::text::{Content, Quoting, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Python,
    Rust,
}

pub fn read(source: &str, inside: Range<usize>, quoting: Quoting, dialect: Dialect) -> Text {
    let mut text = Text::default();
    let mut at = inside.start;
    while let Some(rest) = source.get(at..inside.end)
        && let Some(first) = rest.chars().next()
    {
        let escaped = rest.strip_prefix('\\').filter(|_| quoting.has_escapes);
        let (character, length) = match escaped.and_then(|it| escape(it, dialect)) {
            Some((character, length)) => (character, 1 + length),
            None => (Some(first), first.len_utf8()),
        };
        // A null character ends the text for the driver, and hosts add one for that reason.
        if let Some(character) = character.filter(|&it| it != '\0') {
            text.push(Content::Char(character), at..at + length, quoting);
        }
        at += length;
    }
    text
}

/// The character, if any, of the escape sequence after a backslash, and the sequence's length.
fn escape(rest: &str, dialect: Dialect) -> Option<(Option<char>, usize)> {
    let number = |start: usize, radix: u32, most: usize| {
        let digits = rest[start..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[start..start + digits], radix).ok()?;
        Some((char::from_u32(code), start + digits))
    };
    let first = rest.chars().next()?;
    match (first, dialect) {
        ('\n' | '\r', Dialect::Rust) => Some((None, rest.len() - rest.trim_ascii_start().len())),
        ('\n' | '\r', _) => Some((None, if rest.starts_with("\r\n") { 2 } else { 1 })),
        ('0', Dialect::Rust) => Some((None, 1)),
        ('0'..='7', _) => number(0, 8, 3),
        ('x', Dialect::C) => number(1, 16, 8),
        ('x', _) => number(1, 16, 2),
        ('u', Dialect::Rust) if rest.starts_with("u{") => {
            let (character, end) = number(2, 16, 6)?;
            rest[end..].starts_with('}').then_some((character, end + 1))
        }
        ('u', _) => number(1, 16, 4),
        ('U', _) => number(1, 16, 8),
        _ => match "abtnvfr".find(first) {
            Some(index) => Some((Some(char::from(7 + index as u8)), 1)),
            None if dialect == Dialect::Python && !matches!(first, '\\' | '\'' | '"') => None,
            None => Some((Some(first), first.len_utf8())),
        },
    }
}
