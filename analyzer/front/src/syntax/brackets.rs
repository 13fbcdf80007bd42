//! Matches brackets, and guesses where braces were meant to close when they do not.

use cllint_base::limits;
use cllint_base::token::{TokenId, TokenKind, TokenRange};

use super::parser::Parser;
use super::words::Word;
use crate::syntax::errors;

/// How far a group is followed when looking ahead or back, so that junk costs linear time.
const LOOKAROUND: u32 = 4096;

impl Parser<'_> {
    /// The `}` that matches `open`, or else the last token that seems to belong inside.
    pub fn closing_brace(&mut self, open: TokenId, is_list: bool) -> Result<TokenId, TokenId> {
        let (mut braces, mut parentheses) = (0, 0_isize);
        let tokens = &self.input.tokens[open.index()..self.end.index()];
        for (at, token) in (open.0..).map(TokenId).zip(tokens) {
            match token.kind {
                TokenKind::LeftBrace if braces + self.depth == limits::BRACKET_DEPTH => {
                    self.give_up(errors::too_deep(at));
                    return Err(self.end.previous());
                }
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace if braces == 1 => return Ok(at),
                TokenKind::RightBrace => braces -= 1,
                _ if !is_list => {}
                TokenKind::LeftParen => parentheses += 1,
                TokenKind::RightParen => parentheses -= 1,
                // Within parentheses it may end a statement: `{ ({ f(); }) }`. A block's may too.
                TokenKind::Semicolon if parentheses == 0 && !self.has_block(open, at) => {
                    return Err(at.previous());
                }
                _ => {}
            }
        }
        Err(self.next_function(open.next()).unwrap_or(self.end).previous())
    }

    fn has_block(&self, first: TokenId, last: TokenId) -> bool {
        TokenRange { first, last }.iter().any(|at| self.is(at, TokenKind::Caret))
    }

    /// The token after the parentheses or square brackets that `open` opens.
    pub fn after_group(&self, open: TokenId) -> Option<TokenId> {
        let mut depth = 0;
        for at in (open.0..open.0 + LOOKAROUND).map(TokenId) {
            match self.kind(at)? {
                TokenKind::LeftParen | TokenKind::LeftBracket => depth += 1,
                TokenKind::RightParen | TokenKind::RightBracket => depth -= 1,
                TokenKind::Semicolon => return None,
                _ => {}
            }
            if depth <= 0 {
                return Some(at.next());
            }
        }
        None
    }

    /// The first token of the next function definition.
    fn next_function(&self, from: TokenId) -> Option<TokenId> {
        let mut start = from;
        for at in (from.0..self.end.0).map(TokenId) {
            match self.kind(at)? {
                TokenKind::LeftBrace if self.is_function_header(start, at) => return Some(start),
                TokenKind::LeftBrace | TokenKind::RightBrace | TokenKind::Semicolon => {
                    start = at.next();
                }
                _ => {}
            }
        }
        None
    }

    /// Whether the tokens up to `brace` look like `type name(...)`.
    pub fn is_function_header(&self, start: TokenId, brace: TokenId) -> bool {
        let mut words = 0;
        let mut at = start;
        while at < brace && at.0 < start.0 + LOOKAROUND {
            let next = match (self.kind(at), self.word(at)) {
                (_, Some(Word::Attribute)) => self.after_group(at.next()),
                (_, Some(word)) if !word.starts_statement() => {
                    words += 1;
                    Some(at.next())
                }
                (Some(TokenKind::Star), _) => Some(at.next()),
                (Some(TokenKind::LeftParen), _) => return words >= 2,
                _ => None,
            };
            let Some(next) = next else { break };
            at = next;
        }
        false
    }

    /// Whether the tokens that are left close more braces than are open.
    pub fn has_surplus_brace(&self) -> bool {
        let rest = &self.input.tokens[self.at.index()..self.end.index()];
        let count = |kind| rest.iter().filter(|token| token.kind == kind).count();
        count(TokenKind::RightBrace) > count(TokenKind::LeftBrace) + self.depth
    }

    /// The last `}` that closes nothing, between `from` and the next function definition.
    pub fn stray_brace(&self, from: TokenId) -> Option<TokenId> {
        let (mut depth, mut stray) = (0_usize, None);
        let end = self.next_function(from).unwrap_or(self.end);
        for at in (from.0..end.0).map(TokenId) {
            match self.kind(at)? {
                TokenKind::LeftBrace => depth += 1,
                TokenKind::RightBrace if depth == 0 => stray = Some(at),
                TokenKind::RightBrace => depth -= 1,
                _ => {}
            }
        }
        stray
    }
}
