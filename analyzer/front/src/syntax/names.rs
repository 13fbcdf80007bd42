//! Which names are types: C cannot be parsed without knowing.

use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenKind};
use rustc_hash::FxHashMap;

use super::Input;
use super::words::{Word, WordKind};

/// Which program-scope names are types and which are values, and from which token on.
#[derive(Clone, Default)]
pub struct Names {
    by_symbol: Vec<Entry>,
    pub(super) declaration_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    word: Option<Word>,
    declared: Option<(WordKind, TokenId)>,
}

impl Names {
    /// Looks up the spelling of each identifier from `start` on, once.
    pub(super) fn learn_words(&mut self, input: Input<'_>, start: TokenId) {
        self.by_symbol.resize(input.symbols.len().max(self.by_symbol.len()), Entry::default());
        for token in &input.tokens[start.index()..] {
            if token.kind == TokenKind::Identifier {
                let word = &mut self.by_symbol[token.symbol.index()].word;
                word.get_or_insert_with(|| {
                    Word::of(input.symbols.text(token.symbol), input.target)
                });
            }
        }
    }

    pub(super) fn word(&self, symbol: Symbol) -> Word {
        self.by_symbol[symbol.index()].word.unwrap_or(Word::Name(None))
    }

    pub(super) fn declared(&self, symbol: Symbol, at: TokenId) -> Option<WordKind> {
        let (meaning, from) = self.by_symbol[symbol.index()].declared?;
        (from <= at).then_some(meaning)
    }

    /// The first declaration of a name holds: a second of another kind is an error.
    pub(super) fn declare_all(&mut self, scopes: &Scopes, from: TokenId) {
        self.declaration_count += 1;
        for (symbol, &meaning) in &scopes.visible {
            self.by_symbol[symbol.index()].declared.get_or_insert((meaning, from));
        }
    }
}

/// The names that the declaration being parsed has brought in so far.
#[derive(Default)]
pub(super) struct Scopes {
    visible: FxHashMap<Symbol, WordKind>,
    /// Each declaration, with the meaning that it hides.
    log: Vec<(Symbol, Option<WordKind>)>,
}

pub(super) struct ScopeStart(usize);

impl Scopes {
    pub fn get(&self, symbol: Symbol) -> Option<WordKind> {
        self.visible.get(&symbol).copied()
    }

    pub fn declare(&mut self, symbol: Symbol, meaning: WordKind) {
        self.log.push((symbol, self.visible.insert(symbol, meaning)));
    }

    pub fn open(&self) -> ScopeStart {
        ScopeStart(self.log.len())
    }

    pub fn close(&mut self, start: ScopeStart) {
        for (symbol, hidden) in self.log.drain(start.0..).rev() {
            match hidden {
                Some(meaning) => self.visible.insert(symbol, meaning),
                None => self.visible.remove(&symbol),
            };
        }
    }
}
