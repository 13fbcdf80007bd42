//! Turns the current file's lexemes into tokens.

use cllint_base::lexer::{Lexeme, Lexer, flag, single_token};
use cllint_base::limits;
use cllint_base::source::FileId;
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::token::{ExpansionId, Token, TokenKind};

use super::Run;
use super::macros::Binding;
use crate::limit::Limit;
use crate::preprocess::errors;

const PUNCTUATORS: &str = "( ) [ ] { } . -> ... , ; : ? + - * / % & | ^ ~ ! ++ -- << >> && || \
                           < > <= >= == != = += -= *= /= %= &= |= ^= <<= >>= # ##";

/// The spellings that the preprocessor needs without a look-up.
pub(super) struct Spellings {
    /// By `TokenKind`. A digraph gets the plain spelling.
    punctuators: [Option<Symbol>; TokenKind::Invalid as usize + 1],
    pub defined: Symbol,
    pub va_args: Symbol,
    pub va_opt: Symbol,
}

impl Spellings {
    pub fn new(symbols: &mut Symbols) -> Self {
        let mut punctuators = [None; _];
        for text in PUNCTUATORS.split(' ') {
            if let Some(kind) = single_token(text) {
                punctuators[kind as usize] = Some(symbols.intern(text));
            }
        }
        Self {
            punctuators,
            defined: symbols.intern("defined"),
            va_args: symbols.intern("__VA_ARGS__"),
            va_opt: symbols.intern("__VA_OPT__"),
        }
    }

    #[inline]
    fn token(
        &self,
        lexeme: Lexeme,
        lexer: &Lexer<'_>,
        file: FileId,
        symbols: &mut Symbols,
    ) -> Token {
        let Lexeme { kind, flags, start } = lexeme;
        let symbol = self.punctuators[kind as usize]
            .unwrap_or_else(|| symbols.intern(&lexer.spelling(lexeme)));
        Token { kind, flags, file, offset: start as u32, symbol, expansion: ExpansionId::NONE }
    }
}

impl Run<'_> {
    /// Lets `work` read on in the current file.
    #[inline]
    pub(super) fn with_lexer<T>(&mut self, work: impl FnOnce(&mut Self, &mut Lexer<'_>) -> T) -> T {
        self.with_lexer_until(None, work)
    }

    #[inline]
    fn with_lexer_until<T>(
        &mut self,
        end: Option<usize>,
        work: impl FnOnce(&mut Self, &mut Lexer<'_>) -> T,
    ) -> T {
        let source = self.state.file.source.clone();
        let text = end.map_or(source.code(), |end| &source.code()[..end]);
        let mut lexer = Lexer::new(text, self.state.file.position);
        let result = work(self, &mut lexer);
        self.state.file.position = lexer.position;
        self.report_swallowed_lines(lexer.comment_splices);
        result
    }

    /// Warns of each `//` comment that a backslash carries on into a line of code.
    #[inline]
    fn report_swallowed_lines(&mut self, backslashes: Vec<usize>) {
        for at in backslashes {
            let file = &self.state.file;
            if let Some(warning) = errors::swallowed_line(&file.source, file.id, at) {
                self.report(warning);
            }
        }
    }

    /// Copies to the output the tokens that need no work, which are most. Returns the first other.
    pub(super) fn copy_plain_tokens(&mut self, end: Option<usize>) -> Option<Token> {
        let file = self.state.file.id;
        self.with_lexer_until(end, |run, lexer| {
            loop {
                let token = run.spellings.token(lexer.next()?, lexer, file, run.symbols);
                let is_plain = match token.kind {
                    TokenKind::Identifier => run.output.macros.get(token.symbol) == Binding::Plain,
                    TokenKind::Hash | TokenKind::Invalid => false,
                    _ => true,
                };
                if !is_plain || run.output.tokens.len() >= limits::TOKENS {
                    return Some(token);
                }
                run.state.has_main_code |= file == FileId::MAIN;
                run.output.tokens.push(token);
            }
        })
    }

    /// The current file's next token for the macro that is being used, after any directives.
    pub(super) fn next_in_file(&mut self) -> Option<Token> {
        while !self.state.is_halted {
            let file = &mut self.state.file;
            let mut lexer = Lexer::new(file.source.code(), file.position);
            let token = self.spellings.token(lexer.next()?, &lexer, file.id, self.symbols);
            file.position = lexer.position;
            let backslashes = lexer.comment_splices;
            self.report_swallowed_lines(backslashes);
            if starts_directive(token) {
                self.directive(token);
            } else if !self.is_odd_blank(token) {
                return self.spend(1, token).then_some(token);
            }
        }
        None
    }

    pub(super) fn is_paren_next_in_file(&self) -> bool {
        let mut lexer = Lexer::new(self.state.file.source.code(), self.state.file.position);
        while let Some(lexeme) = lexer.next() {
            if lexeme.kind != TokenKind::Invalid || !super::stray::is_blank(&lexer.spelling(lexeme))
            {
                return lexeme.kind == TokenKind::LeftParen;
            }
        }
        false
    }

    pub(super) fn next_in_line(&mut self) -> Option<Token> {
        let file = self.state.file.id;
        self.with_lexer(|run, lexer| run.line_token(lexer, file))
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        let file = self.state.file.id;
        self.with_lexer(|run, lexer| run.line_tokens(lexer, file))
    }

    /// The tokens of a line that is in no file.
    pub(super) fn tokens_of(&mut self, text: &str, origin: FileId) -> Vec<Token> {
        self.line_tokens(&mut Lexer::new(text, 0), origin)
    }

    fn line_tokens(&mut self, lexer: &mut Lexer<'_>, file: FileId) -> Vec<Token> {
        std::iter::from_fn(|| self.line_token(lexer, file)).collect()
    }

    fn line_token(&mut self, lexer: &mut Lexer<'_>, file: FileId) -> Option<Token> {
        let mut flags = 0;
        loop {
            let token = self.spellings.token(lexer.next_in_line()?, lexer, file, self.symbols);
            if file.is_file() && !self.count_directive_token(token) {
                return None;
            } else if !self.is_odd_blank(token) {
                return Some(Token { flags: token.flags | flags, ..token });
            }
            flags = flag::AFTER_SPACE;
        }
    }

    /// Returns whether the budget allows it.
    pub(super) fn count_directive_token(&mut self, token: Token) -> bool {
        self.state.directive_tokens += 1;
        if self.state.directive_tokens > limits::DIRECTIVE_TOKENS {
            self.exceed(Limit::DirectiveTokens, self.output.spelled_span(token));
        }
        !self.state.is_halted
    }
}

pub(super) fn starts_directive(token: Token) -> bool {
    token.kind == TokenKind::Hash && token.flags & flag::STARTS_LINE != 0
}
