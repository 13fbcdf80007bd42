//! The text that the grammar gets, and the way back from it to the host file.

use std::ops::Range;

use cllint_base::spelling::looks_like_macro;
use cllint_base::token::TokenKind;
use rustc_hash::FxHashMap;

use super::tokens::{Made, Token, group_length};
use crate::ir::{Kind, Literal, Module, Span};
use crate::literal;

/// Every string in `text` is `""`, and attributes are left out.
#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// Each token's offset in `text`.
    places: Vec<(usize, Span)>,
    pub strings: FxHashMap<usize, Kind>,
    attributes: Vec<(usize, Attribute)>,
    packings: Vec<(usize, Option<u64>)>,
    pub included: Vec<usize>,
    pub guesses: Vec<Span>,
    pub builds_as_2_0: bool,
}

/// What changes a struct's layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Packed,
    Aligned(u64),
    Unknown,
}

impl Expanded {
    pub fn new(tokens: &[Token], modules: &[Module]) -> Self {
        let mut expanded = Self::default();
        let (mut index, mut braces) = (0, 0);
        // After one that is not closed, no later one is searched for its end.
        let mut is_balanced = true;
        while let Some(token) = tokens.get(index) {
            let previous = index.checked_sub(1).map(|it| &tokens[it]);
            index += 1;
            let is_attribute = token.kind == TokenKind::Identifier
                && matches!(&*token.text, "__attribute__" | "__declspec" | "alignas" | "_Alignas");
            let begins_line = token.starts_line
                && previous.is_none_or(|it| {
                    matches!(&*it.text, ";" | "{" | "}") || it.kind == TokenKind::PragmaEnd
                });
            if is_attribute || begins_line && looks_like_macro(&token.text) {
                let mut length = 0;
                if is_balanced
                    && (is_attribute || braces == 0)
                    && tokens.get(index).is_some_and(|it| it.is("("))
                {
                    length = group_length(tokens[index..].iter()).unwrap_or(0);
                    is_balanced = length > 0;
                }
                // A line such as `G_BEGIN_DECLS` or `Q_OBJECT`, which has no `;`.
                let next = tokens.get(index + length);
                let is_alone = next.is_some_and(|it| it.starts_line && it.kind == token.kind);
                if is_attribute {
                    expanded.note_attribute(token, &tokens[index..index + length]);
                }
                if is_attribute || is_alone {
                    index += length;
                    continue;
                }
            }
            braces += i32::from(token.is("{")) - i32::from(token.is("}"));
            expanded.add(token, previous, modules);
        }
        expanded
    }

    fn add(&mut self, token: &Token, previous: Option<&Token>, modules: &[Module]) {
        let is_joined = !token.is_spaced
            && previous.is_some_and(|it| {
                it.spelled.end == token.spelled.start && it.kind != TokenKind::String
            });
        // A suffix such as the `s` of `"text"s` changes nothing.
        if previous.is_some_and(|it| it.kind == TokenKind::String)
            && !token.is_spaced
            && matches!(&*token.text, "s" | "sv")
        {
            return;
        }
        if !is_joined {
            self.text.push(if token.starts_line { '\n' } else { ' ' });
        }
        let offset = self.text.len();
        let string = match token.made.as_deref() {
            Some(&Made::Packing(limit)) => return self.packings.push((offset, limit)),
            Some(Made::File(path)) => Some(Kind::File(path.clone())),
            Some(Made::Text(text)) => Some(Kind::Text(Literal::new(text.clone(), token.span))),
            None if token.kind == TokenKind::String => {
                let source = modules[token.spelled.file as usize].file.text();
                let text = literal::c_string(source, token.spelled).unwrap_or_default();
                Some(Kind::Text(Literal::new(text, token.spelled)))
            }
            None => None,
        };
        self.strings.extend(string.map(|string| (offset, string)));
        self.places.push((offset, token.span));
        // An unclosed comment or string would make the parser search to the end again and again.
        self.text += if token.kind == TokenKind::Invalid { "@" } else { &token.text };
    }

    fn note_attribute(&mut self, name: &Token, group: &[Token]) {
        let has = |word: &str| group.iter().any(|it| it.text.trim_matches('_') == word);
        let offset = self.text.len();
        if has("packed") {
            self.attributes.push((offset, Attribute::Packed));
        }
        if !name.text.starts_with("__") || has("aligned") || has("align") {
            let number = group.windows(3).find(|it| it[0].is("(") && it[2].is(")"));
            let number = number.and_then(|it| u64::try_from(literal::integer(&it[1].text)?).ok());
            let number = number.filter(|it| it.is_power_of_two());
            self.attributes.push((offset, number.map_or(Attribute::Unknown, Attribute::Aligned)));
        } else if has("vector_size") || has("ext_vector_type") || has("mode") {
            self.attributes.push((offset, Attribute::Unknown));
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let token = |offset: usize| {
            let index = self.places.partition_point(|it| it.0 <= offset).saturating_sub(1);
            self.places.get(index).map_or_else(Span::default, |it| it.1)
        };
        let (first, last) = (token(range.start), token(range.end.saturating_sub(1)));
        match first.file == last.file {
            true => {
                Span { start: first.start.min(last.start), end: first.end.max(last.end), ..first }
            }
            false => first,
        }
    }

    pub fn attributes(&self, range: Range<usize>) -> Vec<Attribute> {
        let first = self.attributes.partition_point(|it| it.0 < range.start);
        self.attributes[first..].iter().take_while(|it| it.0 < range.end).map(|it| it.1).collect()
    }

    /// The limit that `#pragma pack` has set at an offset.
    pub fn packing(&self, offset: usize) -> Option<u64> {
        self.packings[..self.packings.partition_point(|it| it.0 <= offset)].last()?.1
    }
}
