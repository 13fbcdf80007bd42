//! What the later phases read of a preprocessed program.

use cllint_base::options::BuildOptions;
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::target::Target;
use cllint_base::token::{TokenId, TokenRange};

use super::Output;

/// The tokens of a program, and how it is built.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub symbols: &'a Symbols,
    pub preprocessed: &'a Output,
    pub target: &'a Target,
    pub options: &'a BuildOptions,
}

impl<'a> Source<'a> {
    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.symbols.text(symbol)
    }

    pub fn token_text(&self, token: TokenId) -> &'a str {
        self.preprocessed.tokens.get(token.index()).map_or("", |token| self.text(token.symbol))
    }

    /// The text that the user wrote for these tokens, on one line and cut short, for a message.
    pub fn snippet(&self, range: TokenRange) -> String {
        const LONGEST: usize = 40;
        let span = self.preprocessed.span(range);
        let file = &self.preprocessed.files[usize::from(span.file.0)];
        let written = &file.text()[span.start as usize..span.end as usize];
        let mut characters =
            written.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let mut snippet: String = characters.by_ref().skip(1).take(LONGEST).collect();
        if characters.next().is_some() {
            snippet.push_str("...");
        }
        snippet
    }
}
