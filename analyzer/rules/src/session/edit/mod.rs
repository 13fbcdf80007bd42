//! Makes an edit within one function's body cost that function, and not the whole main file.
//!
//! Trees, types and diagnostics refer to tokens by index, so they stay valid as long as no index
//! moves. The first edit of a function therefore leaves a gap of unused tokens behind it. Later
//! edits grow into the gap or widen it, and the bodies of all other functions are kept.

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use cllint_base::diagnostic::{Diagnostic, Place};
use cllint_base::rules::SYNTAX;
use cllint_base::source::{FileId, SourceFile};
use cllint_base::symbol::Symbol;
use cllint_base::token::{ExpansionId, Token, TokenId, TokenKind};
use cllint_front::preprocess::Output;
use cllint_front::sema::model::ItemId;
use cllint_front::syntax::ast::Root;
use cllint_front::unit::Item;

const GAP_TOKENS: u32 = 1024;

/// A new main file that differs from the last only between the braces of one function.
pub(super) struct BodyEdit {
    pub function: ItemId,
    open: TokenId,
    /// The offset behind that opening brace, unless it is a digraph.
    pub body_offset: Option<usize>,
    /// The offset of the closing brace in the new text.
    close_offset: u32,
    /// Text from this old offset on has moved by `growth` bytes.
    moved_from: u32,
    growth: i32,
    /// Where the next declaration started, and the tokens from there on.
    next: TokenId,
    rest: Vec<(TokenKind, Symbol)>,
    directives: Directives,
    headers: Vec<Arc<SourceFile>>,
}

/// The tokens that stand between the edited function and the next declaration.
pub(super) struct Gap {
    pub tokens: Range<TokenId>,
    /// Whether all other tokens have their old indices and meanings.
    pub keeps_the_rest: bool,
}

/// What tells that an edit has hidden or uncovered a directive, as `/*` can.
type Directives = [usize; 4];

fn directives(output: &Output) -> Directives {
    let macros = output.macros.all().filter(|(_, it)| it.is_written()).count();
    [macros, output.includes.len(), output.skipped.len(), output.extension_pragmas.len()]
}

fn spelling(token: &Token) -> (TokenKind, Symbol) {
    (token.kind, token.symbol)
}

/// The lengths of the longest start and end that the texts share. The two do not overlap.
fn shared_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 256;
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let mut start = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    start += old[start..].iter().zip(&new[start..]).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK));
    let end = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    let bytes = old.iter().rev().zip(new.iter().rev()).skip(end);
    (start, end + bytes.take_while(|(a, b)| a == b).count())
}

/// Whether the lines that hold `range` may be part of a directive.
fn touches_directive(text: &[u8], range: Range<usize>) -> bool {
    let start = memchr::memrchr2(b'\n', b'\r', &text[..range.start]).unwrap_or(0);
    let end =
        memchr::memchr2(b'\n', b'\r', &text[range.end..]).map_or(text.len(), |at| range.end + at);
    let lines = &text[start..end];
    text[..start].trim_ascii_end().ends_with(b"\\")
        || memchr::memchr2(b'#', b'\\', lines).is_some()
        || memchr::memmem::find(lines, b"_Pragma").is_some()
}

/// The index at which the braces that `tokens` start with are closed.
fn closing_brace(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.kind == TokenKind::LeftBrace);
        depth -= i32::from(token.kind == TokenKind::RightBrace);
        depth == 0
    })
}

impl BodyEdit {
    /// Compares `main` with the file that `output` and `items` are from. The items from `first` on
    /// are those behind the last snapshot.
    pub fn find(output: &Output, items: &[Item], first: usize, main: &SourceFile) -> Option<Self> {
        let before = output.files.first().filter(|before| before.path() == main.path())?;
        let (old, new) = (before.code().as_bytes(), main.code().as_bytes());
        let (start, end) = shared_ends(old, new);
        let offset = |token: TokenId| {
            let token = output.tokens[token.index()];
            (token.file == FileId::MAIN && token.expansion == ExpansionId::NONE)
                .then_some(token.offset)
        };
        let mut functions = items.iter().enumerate().skip(first);
        let (index, braces, close_offset) = functions.find_map(|(index, item)| {
            let Root::Function { braces, .. } = item.root else { return None };
            let (open, close) = (offset(braces.first)?, offset(braces.last)?);
            ((open as usize) < start && old.len() - end <= close as usize)
                .then_some((index, braces, close))
        })?;
        if [old, new].iter().any(|text| touches_directive(text, start..text.len() - end))
            || !are_well_delimited(&items[first..], output)
            || output.includes.iter().any(|include| include.file == Some(FileId::MAIN))
        {
            return None;
        }
        let next =
            items.get(index + 1).map_or(TokenId(output.tokens.len() as u32), |it| it.range.first);
        let growth = new.len() as i32 - old.len() as i32;
        Some(Self {
            function: ItemId::new(index),
            open: braces.first,
            body_offset: Some(offset(braces.first)? as usize + 1).filter(|&it| new[it - 1] == b'{'),
            close_offset: close_offset.wrapping_add_signed(growth),
            moved_from: (old.len() - end) as u32,
            growth,
            next,
            rest: output.tokens[next.index()..].iter().map(spelling).collect(),
            directives: directives(output),
            headers: output.files[1..].to_vec(),
        })
    }

    /// Puts the gap into the new output, unless the edit has had effects outside the function.
    pub fn make_gap(&self, output: &mut Output) -> Option<Gap> {
        let headers = output.files[1..].iter().map(Arc::as_ptr);
        if !headers.eq(self.headers.iter().map(Arc::as_ptr))
            || directives(output) != self.directives
            || output.reliable_until.is_some()
        {
            return None;
        }
        let close = self.open.index() + closing_brace(output.tokens.get(self.open.index()..)?)?;
        let (brace, rest) = output.tokens[close..].split_first()?;
        if (brace.file, brace.offset, brace.expansion)
            != (FileId::MAIN, self.close_offset, ExpansionId::NONE)
            || !rest.iter().map(spelling).eq(self.rest.iter().copied())
        {
            return None;
        }
        let start = TokenId(close as u32 + 1);
        let keeps_the_rest = start <= self.next;
        let end = if keeps_the_rest { self.next } else { TokenId(start.0 + GAP_TOKENS) };
        output.insert_gap(start, end.0 - start.0);
        Some(Gap { tokens: start..end, keeps_the_rest })
    }

    /// Of the old items, which start at index `first`, all but the edited one.
    pub fn keep(&self, items: Vec<Item>, first: usize) -> Vec<Option<Item>> {
        let kept = (first..).zip(items).map(|(index, mut item)| {
            item.diagnostics.iter_mut().for_each(|diagnostic| self.adjust(diagnostic));
            (index != self.function.index()).then_some(item)
        });
        kept.collect()
    }

    /// Moves the places of a kept diagnostic that are offsets in the text.
    pub fn adjust(&self, diagnostic: &mut Diagnostic) {
        for place in diagnostic.places_mut() {
            if let Place::Text(span) = place
                && span.file == FileId::MAIN
            {
                for offset in [&mut span.start, &mut span.end] {
                    let growth = if *offset >= self.moved_from { self.growth } else { 0 };
                    *offset = offset.wrapping_add_signed(growth);
                }
            }
        }
    }
}

/// Whether the parser has not had to guess where a declaration ends, for which it reads other
/// functions' bodies.
fn are_well_delimited(items: &[Item], output: &Output) -> bool {
    output.reliable_until.is_none()
        && items.iter().all(|item| match item.root {
            _ if item.repaired.is_empty() && item.diagnostics.is_empty() => true,
            Root::Function { braces, .. } => {
                let tokens = &output.tokens[braces.first.index()..=braces.last.index()];
                closing_brace(tokens) == Some(tokens.len() - 1) && tokens.len() > 1
            }
            Root::Statement(_) => {
                item.repaired.is_empty() && item.diagnostics.iter().all(|it| *it.rule != SYNTAX)
            }
        })
}
