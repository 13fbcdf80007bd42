//! Finds the definitions of kernels in text that was not parsed, such as that under a false `#if`.

use std::ops::Range;

use cllint_base::lexer::Lexer;
use cllint_base::token::TokenKind;
use cllint_front::preprocess::Source;
use rustc_hash::FxHashMap;

/// A kernel's definition, up to its opening brace.
pub(super) struct Head {
    pub start: u32,
    /// Empty if a macro makes the whole kernel.
    pub name: Range<u32>,
}

/// What a word does at the start of a definition.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    /// `kernel`, or a macro such as `#define KERNEL(n) kernel void`.
    Qualifier,
    /// A macro that holds the body too.
    WholeKernel,
    /// A macro that is defined out of sight, and whose name suggests a kernel: `KERNEL_FQ`.
    Likely,
}

pub(super) struct HeadFinder<'a> {
    /// The program's macros that make kernels or have "KERNEL" in their names.
    macros: FxHashMap<&'a str, Option<Marker>>,
    /// The text has no kernel unless it holds one of these.
    signs: Vec<&'a str>,
}

impl<'a> HeadFinder<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let table = &source.preprocessed.macros;
        let mut finder = Self { macros: FxHashMap::default(), signs: vec!["kernel", "KERNEL"] };
        let mut markers = Vec::from_iter(["kernel", "__kernel"].map(|it| source.symbols.find(it)));
        for (id, definition) in table.all() {
            let (name, body) = (source.text(definition.name), table.body(id));
            if body.iter().any(|token| markers.contains(&Some(token.symbol))) {
                let has_body = body.iter().any(|token| token.kind == TokenKind::LeftBrace);
                let marker = if has_body { Marker::WholeKernel } else { Marker::Qualifier };
                if finder.macros.insert(name, Some(marker)).flatten().is_none() && !has_body {
                    markers.push(Some(definition.name));
                }
                if !finder.has_sign(name) {
                    finder.signs.push(name);
                }
            } else if name.contains("KERNEL") {
                finder.macros.entry(name).or_default();
            }
        }
        finder
    }

    /// The kernels whose heads lie within `range` of `text`.
    pub fn find(&self, text: &str, range: Range<u32>) -> Vec<Head> {
        let text = &text[..range.end as usize];
        let mut heads = Vec::new();
        let Some(last) = self.last_marker(&text[range.start as usize..]) else { return heads };
        let mut words = Words(Lexer::new(text, range.start as usize));
        while let Some((kind, word)) = words.next()
            && word.start - range.start <= last
        {
            let start = word.start;
            let marker = self.marker(kind, &text[start as usize..word.end as usize]);
            let name = match marker {
                None => None,
                Some(Marker::WholeKernel) => Some(start..start),
                Some(marker) => name_in_head(&mut words, text, marker),
            };
            heads.extend(name.map(|name| Head { start, name }));
        }
        heads
    }

    /// An offset within the last word that may start a kernel. Most inactive text needs no lexing.
    fn last_marker(&self, text: &str) -> Option<u32> {
        const LONGEST_WORD: usize = 256;
        let bytes = text.as_bytes();
        let is_in_word =
            |it: &&u8| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'$' | 0x80..);
        let is_marker = |&at: &usize| {
            let before = bytes[..at].iter().rev().take(LONGEST_WORD).take_while(is_in_word).count();
            let after = bytes[at..].iter().take(LONGEST_WORD).take_while(is_in_word).count();
            let word = text.get(at - before..at + after).filter(|it| it.is_ascii());
            before + after >= LONGEST_WORD
                || word.is_none_or(|word| self.marker(TokenKind::Identifier, word).is_some())
        };
        let last = |sign: &&str| memchr::memmem::find_iter(bytes, sign).filter(is_marker).last();
        self.signs.iter().filter_map(last).max().map(|at| at as u32)
    }

    fn has_sign(&self, text: &str) -> bool {
        self.signs.iter().any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_ref()).is_some())
    }

    fn marker(&self, kind: TokenKind, word: &str) -> Option<Marker> {
        match self.macros.get(word) {
            _ if kind != TokenKind::Identifier => None,
            Some(&known) => known,
            None if matches!(word, "kernel" | "__kernel") => Some(Marker::Qualifier),
            None if word.contains("KERNEL") => Some(Marker::Likely),
            None => None,
        }
    }
}

/// Reads the rest of a head, and gives the name in front of its parameters. There is none if the
/// words turn out to be a prototype or no declaration at all.
fn name_in_head(words: &mut Words<'_>, text: &str, marker: Marker) -> Option<Range<u32>> {
    let (mut depth, mut last_word, mut name) = (0usize, None, None);
    // `KERNEL_FN float f()` is a helper. `KERNEL(64) f()` hides its `void`.
    let mut returns_void = marker == Marker::Qualifier;
    loop {
        let (kind, word) = words.next()?;
        match kind {
            TokenKind::LeftParen => {
                if depth == 0 {
                    returns_void |= last_word.is_none() && name.is_none();
                    name = last_word.take().or(name);
                }
                depth += 1;
            }
            TokenKind::RightParen => depth = depth.checked_sub(1)?,
            TokenKind::LeftBrace => return name.filter(|_| returns_void),
            TokenKind::Semicolon | TokenKind::RightBrace => return None,
            _ if depth > 0 => {}
            TokenKind::Identifier => match &text[word.start as usize..word.end as usize] {
                "void" => returns_void = true,
                "__attribute__" | "__attribute" => last_word = None,
                _ => last_word = Some(word),
            },
            _ => return None,
        }
    }
}

/// The tokens outside directives.
struct Words<'a>(Lexer<'a>);

impl Iterator for Words<'_> {
    type Item = (TokenKind, Range<u32>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let lexeme = self.0.next()?;
            if lexeme.kind != TokenKind::Hash {
                return Some((lexeme.kind, lexeme.start as u32..self.0.position as u32));
            }
            self.0.skip_line();
        }
    }
}
