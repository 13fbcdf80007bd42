//! The protocol's lines and columns, to and from byte offsets.
//!
//! A position past the end of a line or of the text means that end, and one inside a character
//! means the character's start.

use std::ops::Range;

use cllint_analyzer::SourceFile;
use ropey::Rope;
use tower_lsp_server::ls_types as lsp;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    /// UTF-16 is the one encoding that every server has, and Neovim warns if the servers of one
    /// buffer differ. So UTF-8 is only for a client that leaves UTF-16 out.
    pub fn negotiate(client: &lsp::ClientCapabilities) -> Self {
        let offered = client.general.as_ref().and_then(|all| all.position_encodings.as_ref());
        let offers = |it: Self| offered.is_some_and(|all| all.contains(&it.kind()));
        if offers(Self::Utf8) && !offers(Self::Utf16) { Self::Utf8 } else { Self::Utf16 }
    }

    pub fn kind(self) -> lsp::PositionEncodingKind {
        match self {
            Self::Utf8 => lsp::PositionEncodingKind::UTF8,
            Self::Utf16 => lsp::PositionEncodingKind::UTF16,
        }
    }

    fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
        }
    }

    pub fn length(self, text: &str) -> u32 {
        if self == Self::Utf8 || text.is_ascii() {
            return text.len() as u32;
        }
        text.chars().map(|character| self.width(character)).sum()
    }

    /// The characters in front of a column.
    fn before(self, line: impl Iterator<Item = char>, column: u32) -> impl Iterator<Item = char> {
        let mut end = 0;
        line.take_while(move |&character| {
            end += self.width(character);
            end <= column && !matches!(character, '\r' | '\n')
        })
    }

    pub fn offset(self, file: &SourceFile, position: lsp::Position) -> u32 {
        let Some(&start) = file.line_starts().get(position.line as usize) else {
            return file.text().len() as u32;
        };
        let before = self.before(file.text()[start as usize..].chars(), position.character);
        start + before.map(char::len_utf8).sum::<usize>() as u32
    }

    pub fn offsets(self, file: &SourceFile, range: lsp::Range) -> Range<u32> {
        self.offset(file, range.start)..self.offset(file, range.end)
    }

    pub fn position(self, file: &SourceFile, offset: u32) -> lsp::Position {
        let line = file.line(offset) - 1;
        let start = file.line_starts()[line as usize] as usize;
        let column = match self {
            Self::Utf8 => file.text().get(start..offset as usize).map_or(0, str::len) as u32,
            Self::Utf16 => file.utf16_units_before(offset),
        };
        lsp::Position::new(line, column)
    }

    pub fn range(self, file: &SourceFile, range: &Range<u32>) -> lsp::Range {
        lsp::Range::new(self.position(file, range.start), self.position(file, range.end))
    }

    pub fn apply(self, text: &mut Rope, change: &lsp::TextDocumentContentChangeEvent) {
        let Some(range) = change.range else {
            *text = Rope::from_str(&change.text);
            return;
        };
        let [one, other] = [range.start, range.end].map(|at| self.character_index(text, at));
        text.remove(one.min(other)..one.max(other));
        text.insert(one.min(other), &change.text);
    }

    fn character_index(self, text: &Rope, position: lsp::Position) -> usize {
        let Ok(start) = text.try_line_to_char(position.line as usize) else {
            return text.len_chars();
        };
        start + self.before(text.chars_at(start), position.character).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insert(encoding: Encoding, text: &str, line: u32, column: u32) -> String {
        let at = lsp::Position::new(line, column);
        let range = Some(lsp::Range::new(at, at));
        let change =
            lsp::TextDocumentContentChangeEvent { range, range_length: None, text: "|".into() };
        let mut rope = Rope::from_str(text);
        encoding.apply(&mut rope, &change);
        let changed = rope.to_string();
        let offset = encoding.offset(&SourceFile::new("k.cl", text), at);
        assert_eq!(changed.find('|'), Some(offset as usize));
        changed
    }

    #[test]
    fn only_cr_and_lf_end_lines() {
        let text = "a\u{c}\u{b}\u{85}\u{2028}\rb\r\nc\nd";
        assert_eq!(insert(Encoding::Utf16, text, 1, 0), text.replace('b', "|b"));
        assert_eq!(insert(Encoding::Utf16, text, 3, 0), text.replace('d', "|d"));
    }

    #[test]
    fn columns_count_the_negotiated_unit_from_the_start_of_the_line() {
        assert_eq!(insert(Encoding::Utf16, "😀\né😀x", 1, 3), "😀\né😀|x");
        assert_eq!(insert(Encoding::Utf8, "😀\né😀x", 1, 6), "😀\né😀|x");
    }

    #[test]
    fn offsets_in_long_lines_are_found_again() {
        let encoding = Encoding::Utf16;
        for piece in ["aé😀", "€"] {
            let file = SourceFile::new("k.cl", (piece.repeat(200) + "\n").repeat(2));
            for offset in file.text().char_indices().rev().map(|(at, _)| at as u32) {
                assert_eq!(encoding.offset(&file, encoding.position(&file, offset)), offset);
            }
        }
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        assert_eq!(insert(Encoding::Utf16, "😀", 0, 1), "|😀");
        assert_eq!(insert(Encoding::Utf16, "a\r\nb", 0, 9), "a|\r\nb");
        assert_eq!(insert(Encoding::Utf16, "a\nb", 9, 0), "a\nb|");
    }
}
