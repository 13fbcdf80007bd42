//! Reads the hosts' strings and integers.

use crate::text::{Content, Quoting, Span, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Python,
    Rust,
    Java,
}

pub fn read(source: &str, inside: Span, quoting: Quoting, dialect: Dialect) -> Text {
    let mut text = Text::default();
    let mut at = inside.start as usize;
    while let Some(rest) = source.get(at..inside.end as usize)
        && let Some(first) = rest.chars().next()
    {
        let escaped = rest.strip_prefix('\\').filter(|_| quoting.has_escapes);
        let (character, length) = match escaped.and_then(|it| escape(it, dialect)) {
            Some((character, length)) => (character, 1 + length),
            None => (Some(first), first.len_utf8()),
        };
        // A null character ends the text for the driver, and hosts add one for that reason.
        if let Some(character) = character.filter(|&it| it != '\0') {
            let span = Span { start: at as u32, end: (at + length) as u32, ..inside };
            text.push(Content::Char(character), span, quoting);
        }
        at += length;
    }
    text
}

/// Reads a plain or raw string of C or C++, with its prefix and quotes.
pub fn c_string(source: &str, span: Span) -> Option<Text> {
    let spelled = source.get(span.range())?;
    let (quote, mut quoting) = (spelled.find('"')?, Quoting { quote: b'"', ..Quoting::default() });
    let (start, closer) = if spelled[..quote].ends_with('R') {
        quoting.is_multiline = true;
        let paren = spelled.find('(')?;
        (paren + 1, paren.checked_sub(quote)? + 1)
    } else {
        quoting.has_escapes = true;
        (quote + 1, 1)
    };
    let end = span.end.checked_sub(closer as u32)?;
    Some(read(source, Span { start: span.start + start as u32, end, ..span }, quoting, Dialect::C))
}

/// Reads the argument of a macro that makes a string of it, in which `\n` ends a line.
pub fn stringified(source: &str, inside: Span) -> Text {
    let mut text = read(source, inside, Quoting { quote: b'#', ..Quoting::default() }, Dialect::C);
    let outline = crate::recognize::without_comments(text.outline());
    let line_ends = memchr::memmem::find_iter(&outline, b"\\n");
    text.collapse(line_ends.map(|at| (at..at + 2, Content::Char('\n'))));
    text
}

/// An integer in any of the languages, with no sign.
pub fn integer(spelled: &str) -> Option<i64> {
    let text = spelled.to_ascii_lowercase().replace('_', "");
    let text = text.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x', ..] => (&text[2..], 16),
        [b'0', b'b', ..] => (&text[2..], 2),
        [b'0', b'o', ..] => (&text[2..], 8),
        [b'0', _, ..] => (text, 8),
        _ => (text, 10),
    };
    i64::from_str_radix(digits, radix).ok()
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
        ('s', Dialect::Java) => Some((Some(' '), 1)),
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
