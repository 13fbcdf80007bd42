//! Readings of a text that pass over its layout and comments.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use cllint_base::lexer::{Lexer, flag};
use cllint_base::token::TokenKind;
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

/// Follows the last token of a directive.
const END_OF_DIRECTIVE: u64 = 0;

#[derive(Default)]
pub(super) struct Tokens {
    pub hashes: Vec<u64>,
    pub ranges: Vec<Range<usize>>,
    /// Whether a part may begin with the token: it is in no directive, or begins one.
    pub may_begin: Vec<bool>,
}

impl Tokens {
    pub fn of(code: &str, keeps_includes: bool) -> Self {
        let (mut tokens, mut lexer) = (Self::default(), Lexer::new(code, 0));
        while let Some(first) = lexer.next() {
            let start = tokens.hashes.len();
            tokens.push(&lexer.spelling(first), first.start..lexer.position, true);
            if first.kind != TokenKind::Hash || first.flags & flag::STARTS_LINE == 0 {
                continue;
            }
            while let Some(next) = lexer.next_in_line() {
                tokens.push(&lexer.spelling(next), next.start..lexer.position, false);
            }
            if !keeps_includes && tokens.hashes.get(start + 1) == Some(&hash("include")) {
                tokens.hashes.truncate(start);
                tokens.ranges.truncate(start);
                tokens.may_begin.truncate(start);
            } else {
                let end = tokens.ranges.last().map_or(0, |range| range.end);
                tokens.hashes.push(END_OF_DIRECTIVE);
                tokens.ranges.push(end..end);
                tokens.may_begin.push(false);
            }
        }
        tokens
    }

    fn push(&mut self, spelling: &str, range: Range<usize>, may_begin: bool) {
        self.hashes.push(hash(spelling));
        self.ranges.push(range);
        self.may_begin.push(may_begin);
    }

    pub fn text<'a>(&self, range: Range<usize>, code: &'a str) -> &'a str {
        match &self.ranges[range] {
            [] => "",
            tokens => &code[tokens[0].start..tokens[tokens.len() - 1].end],
        }
    }

    /// The text for a hole, with the line breaks that directives at its ends need.
    pub fn filling(&self, range: Range<usize>, code: &str) -> String {
        let hashes = &self.hashes[range.clone()];
        let begins_line = hashes.first() == Some(&hash("#")) && self.may_begin[range.start];
        let ends_line = hashes.last() == Some(&END_OF_DIRECTIVE);
        let mut text = self.text(range, code).to_owned();
        if begins_line {
            text.insert(0, '\n');
        }
        if ends_line {
            text.push('\n');
        }
        text
    }
}

fn hash(spelling: &str) -> u64 {
    FxBuildHasher.hash_one(spelling) | 1
}

/// Whether each conditional ends in the text in which it begins, as it must in an included file.
pub fn is_balanced(code: &str) -> bool {
    let (mut lexer, mut depth) = (Lexer::new(code, 0), 0usize);
    while let Some(first) = lexer.next() {
        if first.kind != TokenKind::Hash || first.flags & flag::STARTS_LINE == 0 {
            continue;
        }
        let Some(name) = lexer.next_in_line() else { continue };
        match &*lexer.spelling(name) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "elif" | "else" | "endif" if depth == 0 => return false,
            "endif" => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}

/// Whether all of the tokens, but for those of `#include` lines, are among the `known` ones.
/// It stops at the first that is not, which in most files comes soon.
pub(super) fn are_among(code: &str, known: &FxHashSet<u64>) -> bool {
    let mut lexer = Lexer::new(code, 0);
    while let Some(token) = lexer.next() {
        if lexer.spelling(token) == "include" {
            while lexer.next_in_line().is_some() {}
        } else if token.kind != TokenKind::Hash && !known.contains(&hash(&lexer.spelling(token))) {
            return false;
        }
    }
    true
}

/// The same for texts that differ only in their macros and numbers.
pub(super) fn shape<'a>(lines: impl Iterator<Item = &'a str>) -> u64 {
    let mut hasher = FxHasher::default();
    for line in lines.map(str::trim_ascii).filter(|line| !line.starts_with("#define")) {
        let pieces = line.as_bytes().split(u8::is_ascii_digit);
        pieces.filter(|piece| !piece.is_empty()).for_each(|piece| hasher.write(piece));
    }
    hasher.finish()
}

pub(super) fn first_kernel(text: &str) -> Option<&str> {
    let head = regex!(r"(?i:kernel)\w*\s(?:[^;{}]*?\s)?void\s+(\w+)");
    Some(&text[head.captures(text.as_bytes())?.get(1)?.range()])
}
