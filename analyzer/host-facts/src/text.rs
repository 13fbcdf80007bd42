//! The value of a string expression, with the place in the host file of each of its characters.

use std::ops::Range;

use memchr::memmem;
use regex::bytes::Regex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The index of the file among those that are read together.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub content: Content,
    /// The character, escape sequence or placeholder in the host file.
    pub host: Range<u32>,
    pub file: u32,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Char(char),
    /// Text that is only known at run time. Named holes that are spelled alike hold the same text.
    Hole {
        is_named: bool,
    },
}

/// How text must be written within a literal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quoting {
    /// What may close the literal. It is 0 where no edit is possible.
    pub quote: u8,
    pub has_escapes: bool,
    pub is_multiline: bool,
    pub doubles_braces: bool,
    pub doubles_percent: bool,
}

/// What stands for a hole in [`Text::outline`]. It is a letter, so that a hole reads as a name.
pub const HOLE: u8 = b'H';

impl Quoting {
    /// `text` as the literal must spell it, if it can.
    pub fn escape(self, text: &str) -> Option<String> {
        let mut escaped = String::new();
        for character in text.chars() {
            match character {
                '\n' if self.is_multiline => escaped.push('\n'),
                '\n' if self.has_escapes => escaped += "\\n",
                '\n' => return None,
                '{' | '}' if self.doubles_braces => escaped.extend([character; 2]),
                '%' if self.doubles_percent => escaped += "%%",
                _ if character != '\\' && character != char::from(self.quote) => {
                    escaped.push(character)
                }
                _ if self.has_escapes => escaped.extend(['\\', character]),
                _ => return None,
            }
        }
        (self.quote != 0).then_some(escaped)
    }

    /// Whether the literal is the argument of a macro such as `STRINGIFY`.
    pub fn is_stringified(self) -> bool {
        self.quote == b'#'
    }

    /// Whether `new`, put in `range` of the host's text, would join its neighbours into an escape
    /// sequence, a trigraph or the literal's end.
    pub fn is_disturbed(self, host: &str, range: Range<usize>, new: &str) -> bool {
        /// A raw string's delimiter has at most 16 characters.
        const REACH: usize = 20;
        let host = host.as_bytes();
        let before = &host[range.start.saturating_sub(REACH)..range.start];
        let after = &host[range.end..host.len().min(range.end + REACH)];
        let (old, new) =
            ([before, &host[range], after].concat(), [before, new.as_bytes(), after].concat());
        let gains = |pattern: &Regex| {
            pattern.find_iter(&new).any(|found| {
                let count = |text: &[u8]| memmem::find_iter(text, found.as_bytes()).count();
                count(&new) > count(&old)
            })
        };
        // In C, `\x30` and an `f` make one character.
        let extends_escape = regex!(r"\\(x[[:xdigit:]]+|[0-7]{1,2})$").is_match(before)
            && new.get(before.len()).is_some_and(u8::is_ascii_hexdigit);
        before.ends_with(b"\\")
            || self.has_escapes && extends_escape
            || !self.has_escapes && gains(regex!(r#"\)[^\s()\\]{0,16}"|"\x23+"#))
            || gains(regex!(r#""{2,}|'{2,}|\?\?[=/'()!<>-]"#))
    }
}

impl Unit {
    pub fn span(&self) -> Span {
        Span { file: self.file, start: self.host.start, end: self.host.end }
    }

    pub fn is_hole(&self) -> bool {
        matches!(self.content, Content::Hole { .. })
    }
}

impl Text {
    pub fn hole(host: Span) -> Self {
        let mut text = Self::default();
        text.push(Content::Hole { is_named: true }, host, Quoting::default());
        text
    }

    /// The value of the expression at `host`, which no edit can change.
    pub fn computed(value: &str, host: Span) -> Self {
        let mut text = Self::default();
        value.chars().for_each(|it| text.push(Content::Char(it), host, Quoting::default()));
        text
    }

    pub fn push(&mut self, content: Content, host: Span, quoting: Quoting) {
        self.units.push(Unit { content, host: host.start..host.end, file: host.file, quoting });
    }

    /// Adds text that the host file does not spell.
    pub fn push_glue(&mut self, glue: &str) {
        let last = self.units.last().map(Unit::span).unwrap_or_default();
        self.append(Self::computed(glue, Span { start: last.end, ..last }));
    }

    pub fn append(&mut self, mut other: Self) {
        if self.units.is_empty() {
            *self = other;
        } else {
            self.units.append(&mut other.units);
        }
    }

    pub fn has_holes(&self) -> bool {
        self.units.iter().any(Unit::is_hole)
    }

    /// Whether the host file spells anything but blanks.
    pub fn has_words(&self) -> bool {
        self.units.iter().any(|it| matches!(it.content, Content::Char(c) if !c.is_whitespace()))
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<String> {
        let character = |unit: &Unit| match unit.content {
            Content::Char(character) => Some(character),
            Content::Hole { .. } => None,
        };
        self.units.iter().map(character).collect()
    }

    /// One byte for each unit, for patterns to match.
    pub fn outline(&self) -> Vec<u8> {
        let byte = |unit: &Unit| match unit.content {
            Content::Char(character) if character.is_ascii() => character as u8,
            Content::Char(character) if character.is_whitespace() => b' ',
            Content::Char(_) => b'_',
            Content::Hole { .. } => HOLE,
        };
        self.units.iter().map(byte).collect()
    }

    /// Replaces runs of units, which are in order and do not overlap, with one unit each.
    pub fn collapse(&mut self, runs: impl IntoIterator<Item = (Range<usize>, Content)>) {
        let old = std::mem::take(&mut self.units);
        let mut copied = 0;
        for (run, content) in runs {
            let (first, last) = (&old[run.start], &old[run.end - 1]);
            let end = if last.file == first.file { last.host.end } else { 0 };
            let host = first.host.start..end.max(first.host.end);
            // In `"float" + width` the run ends in the host's own code, where no edit may go.
            let is_in_one_literal = old[run.clone()]
                .windows(2)
                .all(|it| it[0].host.end == it[1].host.start && it[0].quoting == it[1].quoting);
            let quoting = if is_in_one_literal { first.quoting } else { Quoting::default() };
            self.units.extend_from_slice(&old[copied..run.start]);
            self.units.push(Unit { content, host, file: first.file, quoting });
            copied = run.end;
        }
        self.units.extend_from_slice(&old[copied..]);
    }
}
