//! Builds a macro's replacement: arguments, `#`, `##` and `__VA_OPT__` (C99 6.10.3.1 to 6.10.3.3).

use std::ops::Range;

use cllint_base::lexer::{flag, single_token};
use cllint_base::token::{ExpansionId, Token, TokenKind};
use smallvec::{SmallVec, smallvec};

use super::Run;
use super::arguments::Arguments;
use super::macros::MacroId;

struct Substitution<'a> {
    id: MacroId,
    name: Token,
    expansion: ExpansionId,
    arguments: &'a Arguments,
    /// The arguments that have been expanded so far, each at most once.
    expanded: Vec<Token>,
    expanded_ranges: SmallVec<[Option<Range<usize>>; 8]>,
    out: Vec<Token>,
}

impl Run<'_> {
    pub(super) fn substitute(
        &mut self,
        id: MacroId,
        name: Token,
        expansion: ExpansionId,
        arguments: &Arguments,
    ) -> Vec<Token> {
        let mut work = Substitution {
            id,
            name,
            expansion,
            arguments,
            expanded: self.rescan.list(),
            expanded_ranges: smallvec![None; arguments.ranges.len()],
            out: self.rescan.list(),
        };
        let body = &self.output.macros[id].body;
        self.substitute_part(&mut work, body.start as usize..body.end as usize, true);
        self.rescan.recycle(work.expanded);
        work.out
    }

    /// `part` is the body, or what a `__VA_OPT__` holds, in the table of macros.
    fn substitute_part(&mut self, work: &mut Substitution<'_>, part: Range<usize>, is_body: bool) {
        let mut at = part.start;
        // Where the left operand of a `##` would start. It may be empty.
        let mut left = work.out.len();
        while at < part.end && !self.state.is_halted {
            let token = self.output.macros.tokens[at];
            let is_paste = token.kind == TokenKind::HashHash && at + 1 < part.end;
            let start = work.out.len();
            let operand = at + usize::from(is_paste);
            at = self.push_operand(work, operand..part.end, is_paste, is_body);
            if !is_paste {
                left = start;
                if let Some(first) = work.out.get_mut(start) {
                    first.flags =
                        first.flags & !flag::AFTER_SPACE | token.flags & flag::AFTER_SPACE;
                }
            } else if start > left && self.is_comma_before_variadic(work, start, operand) {
                // GNU C: `, ## __VA_ARGS__` pastes nothing, and drops a comma that nothing follows.
                work.out.truncate(work.out.len() - usize::from(work.arguments.omits_variadic));
            } else if start > left && start < work.out.len() {
                self.paste(work, start, token);
            }
        }
    }

    /// Appends what the first operand in `rest` stands for, and returns where it ends.
    fn push_operand(
        &mut self,
        work: &mut Substitution<'_>,
        rest: Range<usize>,
        follows_paste: bool,
        allows_optional: bool,
    ) -> usize {
        let tokens = &self.output.macros.tokens[rest.clone()];
        let (token, next) = (tokens[0], tokens.get(1).map(|next| next.kind));
        let definition = &self.output.macros[work.id];
        if token.flags & flag::PARAMETER != 0 {
            let is_pasted = follows_paste || next == Some(TokenKind::HashHash);
            self.push_argument(work, token.expansion.0 as usize, is_pasted);
        } else if token.kind == TokenKind::Hash && definition.is_function_like && next.is_some() {
            let start = work.out.len();
            let end = self.push_operand(work, rest.start + 1..rest.end, true, allows_optional);
            let literal = self.stringify(&work.out[start..]);
            self.spend(literal.len(), work.name);
            let symbol = self.symbols.intern(&literal);
            work.out.truncate(start);
            work.out.push(Token {
                kind: TokenKind::String,
                symbol,
                expansion: work.expansion,
                ..token
            });
            return end;
        } else if token.symbol == self.spellings.va_opt
            && definition.is_variadic
            && allows_optional
            && let Some(length) = parenthesized_length(&tokens[1..])
        {
            if !self.expanded_argument(work, work.arguments.ranges.len() - 1).is_empty() {
                self.substitute_part(work, rest.start + 2..rest.start + length, false);
            }
            return rest.start + 1 + length;
        } else {
            work.out.push(Token { expansion: work.expansion, ..token });
        }
        rest.start + 1
    }

    fn push_argument(&mut self, work: &mut Substitution<'_>, index: usize, as_written: bool) {
        let tokens = if as_written {
            &work.arguments.tokens[work.arguments.ranges[index].clone()]
        } else {
            let range = self.expanded_argument(work, index);
            &work.expanded[range]
        };
        if self.spend(tokens.len(), work.name) {
            work.out.extend_from_slice(tokens);
        }
    }

    fn expanded_argument(&mut self, work: &mut Substitution<'_>, index: usize) -> Range<usize> {
        let Substitution { arguments, expanded, expanded_ranges, .. } = work;
        let expand = || {
            let start = expanded.len();
            self.expand_into(&arguments.tokens[arguments.ranges[index].clone()], expanded);
            start..expanded.len()
        };
        expanded_ranges[index].get_or_insert_with(expand).clone()
    }

    fn is_comma_before_variadic(
        &self,
        work: &Substitution<'_>,
        end: usize,
        operand: usize,
    ) -> bool {
        let operand = self.output.macros.tokens[operand];
        work.out[end - 1].kind == TokenKind::Comma
            && self.output.macros[work.id].is_variadic
            && operand.flags & flag::PARAMETER != 0
            && operand.expansion.0 as usize + 1 == work.arguments.ranges.len()
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, work: &mut Substitution<'_>, right: usize, operator: Token) {
        let operands = [work.out[right - 1], work.out[right]];
        let [first, second] = operands.map(|token| self.text(token));
        let text = [first, second].concat();
        let operator = Token { expansion: work.expansion, ..operator };
        let is_external = operands.iter().any(|&token| self.is_external(token))
            && operands
                .iter()
                .all(|it| matches!(it.kind, TokenKind::Identifier | TokenKind::Number));
        let kind = if is_external { Some(TokenKind::Identifier) } else { single_token(&text) };
        let Some(kind) = kind else {
            let message =
                format!("pasting `{first}` and `{second}` gives `{text}`, which is no token");
            return self.report(self.fault(operator, message).help("remove the `##`"));
        };
        self.spend(text.len(), work.name);
        let symbol = self.symbols.intern(&text);
        if is_external && !self.output.is_external(&text) {
            self.output.external.push(text);
        }
        let flags = operands[0].flags & flag::AFTER_SPACE;
        work.out[right - 1] = Token { kind, symbol, flags, ..operator };
        work.out.remove(right);
    }

    fn stringify(&self, tokens: &[Token]) -> String {
        let mut literal = String::from('"');
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.flags & flag::AFTER_SPACE != 0 {
                literal.push(' ');
            }
            if matches!(token.kind, TokenKind::String | TokenKind::Char) {
                literal += &escape(self.text(token));
            } else {
                literal += self.text(token);
            }
            if literal.len() > cllint_base::limits::STEPS_PER_MACRO_USE {
                break;
            }
        }
        // A stray backslash at the end would escape the quote.
        if literal.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            literal.pop();
        }
        literal + "\""
    }
}

/// `text` as it stands within a string literal.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// How many tokens there are from a leading `(` to its `)`.
pub(super) fn parenthesized_length(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|open| open.kind == TokenKind::LeftParen)?;
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == TokenKind::LeftParen);
        depth -= i32::from(token.kind == TokenKind::RightParen);
        depth == 0
    });
    close.map(|close| close + 1)
}
