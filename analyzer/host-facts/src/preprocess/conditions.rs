//! The value of an `#if`, where names that are not defined in sight have no known value.

use cllint_base::token::TokenKind;

use super::tokens::Token;
use crate::ir::Operator;
use crate::limits::DEPTH;
use crate::literal;

/// `tokens` are expanded, and hold no `defined`. The names that are left have the value `names`.
pub fn value(tokens: &[Token], names: Option<i64>) -> Option<i64> {
    let mut reader = Reader { rest: tokens, names };
    reader.binary(0, 0).filter(|_| reader.rest.is_empty())
}

struct Reader<'a> {
    rest: &'a [Token],
    names: Option<i64>,
}

impl Reader<'_> {
    fn binary(&mut self, weakest: u8, depth: usize) -> Option<i64> {
        let mut left = self.operand(depth);
        while let Some(token) = self.rest.first()
            && let Some(strength) = strength(&token.text).filter(|&it| it >= weakest)
        {
            self.rest = &self.rest[1..];
            let right = self.binary(strength + 1, depth + 1);
            let operator = Operator::spelled(&token.text);
            let has = |truth: bool| [left, right].iter().flatten().any(|&it| (it != 0) == truth);
            left = match operator {
                Operator::And if has(false) => Some(0),
                Operator::Or if has(true) => Some(1),
                _ => left.zip(right).and_then(|(left, right)| operator.apply(left, right)),
            };
        }
        left
    }

    fn operand(&mut self, depth: usize) -> Option<i64> {
        let (token, rest) = self.rest.split_first().filter(|_| depth < DEPTH)?;
        self.rest = rest;
        match token.kind {
            TokenKind::Number => literal::integer(&token.text),
            TokenKind::Bang => self.operand(depth + 1).map(|it| (it == 0).into()),
            TokenKind::Minus => self.operand(depth + 1)?.checked_neg(),
            TokenKind::LeftParen => {
                let inside = self.binary(0, depth + 1);
                self.rest = self.rest.get(1..)?;
                inside
            }
            TokenKind::Identifier if token.is("true") || token.is("false") => {
                Some(token.is("true").into())
            }
            TokenKind::Identifier => self.names,
            _ => None,
        }
    }
}

fn strength(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | "<=" | ">" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}
