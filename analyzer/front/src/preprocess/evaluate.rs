//! The arithmetic of `#if`. It has 128 bits, since `intmax_t` is `long long` in OpenCL C.

use cllint_base::limits;
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::token::{Token, TokenKind};

use super::substitute::parenthesized_length;
use crate::literal::{self, Number, NumberError};

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub bits: i128,
    is_unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i128>) -> Self {
        Self { bits: bits.into(), is_unsigned: false }
    }
}

pub(super) enum Fault {
    /// The token at fault, or none for the end of the line.
    Invalid(Option<Token>, String),
    TooDeep,
}

pub(super) struct Evaluator<'a> {
    rest: &'a [Token],
    symbols: &'a Symbols,
    /// The values of external names.
    guesses: &'a [(Symbol, i128)],
    depth: usize,
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqualEqual | BangEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => return None,
    })
}

impl<'a> Evaluator<'a> {
    pub fn new(tokens: &'a [Token], symbols: &'a Symbols, guesses: &'a [(Symbol, i128)]) -> Self {
        Self { rest: tokens, symbols, guesses, depth: 0 }
    }

    pub fn condition(mut self) -> Result<bool, Fault> {
        let value = self.expression(CONDITIONAL, true)?;
        if self.rest.is_empty() { Ok(value.bits != 0) } else { Err(self.expected("an operator")) }
    }

    fn expected(&self, what: &str) -> Fault {
        let next = self.rest.first().copied();
        let found = next.map_or("the end of the line".to_owned(), |token| {
            format!("`{}`", self.symbols.text(token.symbol))
        });
        Fault::Invalid(next, format!("expected {what} in the condition, found {found}"))
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Result<(), Fault> {
        match self.rest {
            [next, rest @ ..] if next.kind == kind => self.rest = rest,
            _ => return Err(self.expected(what)),
        }
        Ok(())
    }

    /// Reads operators that bind at least as tightly as `lowest`. An operand that `&&`, `||` or
    /// `?:` passes over is not live, and may divide by zero.
    fn expression(&mut self, lowest: u8, is_live: bool) -> Result<Value, Fault> {
        self.depth += 1;
        if self.depth > limits::CONDITION_DEPTH {
            return Err(Fault::TooDeep);
        }
        let mut left = limits::with_stack(|| self.operand(is_live))?;
        while let [operator, rest @ ..] = self.rest
            && let Some(level) = precedence(operator.kind).filter(|&level| level >= lowest)
        {
            self.rest = rest;
            left = limits::with_stack(|| self.operation(left, *operator, level, is_live))?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operation(
        &mut self,
        left: Value,
        operator: Token,
        level: u8,
        is_live: bool,
    ) -> Result<Value, Fault> {
        let is_true = left.bits != 0;
        if operator.kind == TokenKind::Question {
            let then = self.expression(COMMA, is_live && is_true)?;
            self.expect(TokenKind::Colon, "`:`")?;
            let otherwise = self.expression(CONDITIONAL, is_live && !is_true)?;
            let bits = if is_true { then.bits } else { otherwise.bits };
            return Ok(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned });
        }
        let decides = if is_true { TokenKind::PipePipe } else { TokenKind::AmpAmp };
        let right = self.expression(level + 1, is_live && operator.kind != decides)?;
        if is_live
            && right.bits == 0
            && matches!(operator.kind, TokenKind::Slash | TokenKind::Percent)
        {
            return Err(Fault::Invalid(Some(operator), "the condition divides by zero".to_owned()));
        }
        Ok(binary(operator.kind, left, right))
    }

    fn operand(&mut self, is_live: bool) -> Result<Value, Fault> {
        use TokenKind::*;
        let token = match self.rest {
            [token, rest @ ..]
                if matches!(
                    token.kind,
                    Number | Char | Identifier | LeftParen | Plus | Minus | Tilde | Bang
                ) =>
            {
                self.rest = rest;
                *token
            }
            _ => return Err(self.expected("a value")),
        };
        let text = self.symbols.text(token.symbol);
        match token.kind {
            Number => integer(text).map_err(|problem| {
                Fault::Invalid(Some(token), format!("`{text}` in the condition {problem}"))
            }),
            Char => literal::character(text)
                .map(Value::signed)
                .map_err(|problem| Fault::Invalid(Some(token), problem)),
            Identifier => self.name(token),
            LeftParen => {
                let value = self.expression(COMMA, is_live)?;
                self.expect(RightParen, "`)`").map(|()| value)
            }
            operator => {
                let value = self.expression(UNARY, is_live)?;
                Ok(match operator {
                    Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Tilde => Value { bits: !value.bits, ..value },
                    Bang => Value::signed(value.bits == 0),
                    _ => value,
                })
            }
        }
    }

    fn name(&mut self, name: Token) -> Result<Value, Fault> {
        let text = self.symbols.text(name.symbol);
        let arguments = parenthesized_length(self.rest);
        if let Some(&(_, guess)) = self.guesses.iter().find(|guess| guess.0 == name.symbol) {
            self.rest = &self.rest[arguments.unwrap_or(0)..];
            return Ok(Value::signed(guess));
        }
        let message = match (arguments, text) {
            (None, _) => return Ok(Value::signed(text == "true")),
            (_, "sizeof") => "`sizeof` cannot be used in a preprocessor condition".to_owned(),
            _ => format!("function-like macro `{text}` is not defined"),
        };
        Err(Fault::Invalid(Some(name), message))
    }
}

fn binary(operator: TokenKind, left: Value, right: Value) -> Value {
    use TokenKind::*;
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (left.bits, right.bits);
    let (unsigned_a, unsigned_b) = (a.cast_unsigned(), b.cast_unsigned());
    let order = if is_unsigned { unsigned_a.cmp(&unsigned_b) } else { a.cmp(&b) };
    let count = unsigned_b.min(u128::from(i128::BITS)) as u32;
    let shifted = |bits| Value { bits, ..left };
    let bits = match operator {
        Comma => return right,
        PipePipe => return Value::signed(a != 0 || b != 0),
        AmpAmp => return Value::signed(a != 0 && b != 0),
        EqualEqual => return Value::signed(order.is_eq()),
        BangEqual => return Value::signed(order.is_ne()),
        Less => return Value::signed(order.is_lt()),
        Greater => return Value::signed(order.is_gt()),
        LessEqual => return Value::signed(order.is_le()),
        GreaterEqual => return Value::signed(order.is_ge()),
        ShiftLeft => return shifted(a.unbounded_shl(count)),
        ShiftRight if left.is_unsigned => {
            return shifted(unsigned_a.unbounded_shr(count).cast_signed());
        }
        ShiftRight => return shifted(a.unbounded_shr(count)),
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Plus => a.wrapping_add(b),
        Minus => a.wrapping_sub(b),
        Star => a.wrapping_mul(b),
        _ if b == 0 => 0,
        Slash if is_unsigned => (unsigned_a / unsigned_b).cast_signed(),
        Slash => a.wrapping_div(b),
        _ if is_unsigned => (unsigned_a % unsigned_b).cast_signed(),
        _ => a.wrapping_rem(b),
    };
    Value { bits, is_unsigned }
}

pub(super) fn integer(text: &str) -> Result<Value, &'static str> {
    match literal::number(text) {
        Ok(Number::Integer(_, value)) => {
            let bits = value.cast_signed();
            Ok(Value { bits, is_unsigned: text.contains(['u', 'U']) || bits < 0 })
        }
        Err(NumberError::TooLarge) => Err("is too large"),
        _ => Err("is not an integer"),
    }
}
