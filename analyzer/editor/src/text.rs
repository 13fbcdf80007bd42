//! A file as it is written: its lexemes, comments and directives, with nothing expanded or skipped.

use std::cell::OnceCell;
use std::ops::Range;

use cllint_base::lexer::Lexer;
use cllint_base::token::TokenKind;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

/// Methods take and give indices into `lexemes`, and accept any.
pub(crate) struct Text<'a> {
    pub source: &'a str,
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<Range<u32>>,
    pub directives: Vec<Directive>,
    /// For each word that is a macro's parameter, where the list names it.
    parameters: OnceCell<FxHashMap<usize, usize>>,
}

pub(crate) struct Directive {
    /// From the `#` on.
    pub lexemes: Range<usize>,
    /// To the end of the last line.
    pub range: Range<u32>,
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        let (lexemes, comments, directives, parameters) = Default::default();
        let mut text = Self { source, lexemes, comments, directives, parameters };
        let mut lexer = Lexer::new(source, 0);
        while let Some(first) = lexer.next() {
            let start = text.lexemes.len();
            let mut next = Some(first);
            while let Some(lexeme) = next {
                text.add_comments_up_to(lexeme.start);
                text.lexemes.push(Lexeme {
                    kind: lexeme.kind,
                    start: lexeme.start as u32,
                    end: lexer.position as u32,
                });
                next = lexer.next_in_line();
            }
            if first.kind == TokenKind::Hash {
                let range = first.start as u32..lexer.position as u32;
                text.directives.push(Directive { lexemes: start..text.lexemes.len(), range });
            }
        }
        text.add_comments_up_to(source.len());
        text
    }

    /// Only blanks and comments lie between two lexemes.
    fn add_comments_up_to(&mut self, end: usize) {
        let mut at = self.lexemes.last().map_or(0, |last| last.end as usize);
        while let Some(slash) = self.source[at..end].find('/') {
            let (start, rest) = (at + slash, &self.source[at + slash..end]);
            let length = match rest.strip_prefix("/*") {
                Some(body) => body.find("*/").map(|close| close + "/**/".len()),
                None => rest.find(['\r', '\n']),
            };
            at = start + length.unwrap_or(rest.len());
            self.comments.push(start as u32..at as u32);
        }
    }

    pub fn kind(&self, index: usize) -> Option<TokenKind> {
        self.lexemes.get(index).map(|lexeme| lexeme.kind)
    }

    pub fn range(&self, index: usize) -> Range<u32> {
        self.lexemes.get(index).map_or(0..0, |lexeme| lexeme.start..lexeme.end)
    }

    pub fn slice(&self, range: Range<u32>) -> &'a str {
        self.source.get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    pub fn spelling(&self, index: usize) -> &'a str {
        self.slice(self.range(index))
    }

    /// How many lexemes start before `offset`.
    pub fn count_before(&self, offset: u32) -> usize {
        self.lexemes.partition_point(|lexeme| lexeme.start < offset)
    }

    /// The identifier that holds or touches `offset`.
    pub fn word_at(&self, offset: u32) -> Option<usize> {
        let touching = self.count_before(offset + 1).checked_sub(1)?;
        [touching, touching.wrapping_sub(1)].into_iter().find(|&index| {
            self.kind(index) == Some(TokenKind::Identifier) && offset <= self.lexemes[index].end
        })
    }

    pub fn words(&self) -> impl Iterator<Item = usize> {
        (0..self.lexemes.len()).filter(|&index| self.lexemes[index].kind == TokenKind::Identifier)
    }

    pub fn follows_member_operator(&self, index: usize) -> bool {
        matches!(self.kind(index.wrapping_sub(1)), Some(TokenKind::Dot | TokenKind::Arrow))
    }

    /// Whether a character typed at `offset` would join a comment.
    pub fn is_in_comment(&self, offset: u32) -> bool {
        let before = &self.comments[..self.comments.partition_point(|all| all.start < offset)];
        before.last().is_some_and(|comment| {
            offset < comment.end + u32::from(self.slice(comment.clone()).starts_with("//"))
        })
    }

    pub fn directive_at(&self, offset: u32) -> Option<&Directive> {
        let index = self.directives.partition_point(|directive| directive.range.end < offset);
        self.directives.get(index).filter(|directive| directive.range.start <= offset)
    }

    /// `define`, `if` and so on.
    pub fn directive_name(&self, directive: &Directive) -> &'a str {
        directive.lexemes.clone().nth(1).map_or("", |index| self.spelling(index))
    }

    /// For a `#define` with a parameter list, the lexemes from its `(` to its `)`.
    pub fn macro_parameters(&self, directive: &Directive) -> Option<Range<usize>> {
        let open = directive.lexemes.clone().nth(3)?;
        let is_list = self.directive_name(directive) == "define"
            && self.kind(open) == Some(TokenKind::LeftParen)
            && self.lexemes[open - 1].end == self.lexemes[open].start;
        let is_close = |&index: &usize| self.kind(index) == Some(TokenKind::RightParen);
        is_list.then(|| {
            open..(open..directive.lexemes.end)
                .find(is_close)
                .map_or(directive.lexemes.end, |close| close + 1)
        })
    }

    /// If the word is a parameter of the macro being defined, where the list names it.
    pub fn parameter_of_macro(&self, word: usize) -> Option<usize> {
        let all = || self.directives.iter().flat_map(|it| self.parameter_uses(it)).collect();
        self.parameters.get_or_init(all).get(&word).copied()
    }

    fn parameter_uses(&self, directive: &Directive) -> Vec<(usize, usize)> {
        let Some(list) = self.macro_parameters(directive) else { return Vec::new() };
        let words = list.clone().filter(|&it| self.kind(it) == Some(TokenKind::Identifier));
        let named = FxHashMap::from_iter(words.rev().map(|word| (self.spelling(word), word)));
        let rest = list.start..directive.lexemes.end;
        rest.filter_map(|word| Some((word, *named.get(self.spelling(word))?))).collect()
    }

    /// Whether the word is part of a directive's own syntax, or of a header's name.
    pub fn is_directive_syntax(&self, word: usize) -> bool {
        self.directive_at(self.lexemes[word].start).is_some_and(|directive| {
            let third = self.kind(directive.lexemes.start + 2);
            word == directive.lexemes.start + 1
                || match self.directive_name(directive) {
                    "include" => third == Some(TokenKind::Less),
                    "pragma" => {
                        self.spelling(directive.lexemes.start + 2) != "unroll"
                            || word == directive.lexemes.start + 2
                    }
                    name => matches!(name, "error" | "warning"),
                }
        })
    }

    pub fn opener(&self, close: usize) -> Option<usize> {
        self.balance((0..=close).rev())
    }

    pub fn closer(&self, open: usize) -> Option<usize> {
        self.balance(open..self.lexemes.len())
    }

    /// The first of `indices` at which all brackets are matched.
    fn balance(&self, mut indices: impl Iterator<Item = usize>) -> Option<usize> {
        let mut depth = 0;
        indices.find(|&index| {
            depth += nesting(self.lexemes[index].kind);
            depth == 0
        })
    }
}

/// 1 for an opening bracket of any kind, and -1 for a closing one.
pub(crate) fn nesting(kind: TokenKind) -> i32 {
    use TokenKind::*;
    match kind {
        LeftParen | LeftBracket | LeftBrace => 1,
        RightParen | RightBracket | RightBrace => -1,
        _ => 0,
    }
}
