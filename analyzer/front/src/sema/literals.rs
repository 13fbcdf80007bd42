//! The types and values of numbers, characters and strings (C99 6.4.4, 6.4.5).

use cllint_base::diagnostic::{Diagnostic, Suggestion};
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};

use super::Checker;
use super::errors::*;
use super::model::{Constant, ExprFacts};
use crate::literal::{self, Number, NumberError};
use crate::types::{Length, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn number(&mut self, symbol: Symbol, token: TokenId) -> ExprFacts {
        let text = self.text(symbol);
        let (ty, value) = match literal::number(text) {
            Ok(Number::Integer(ty, value)) => match u64::try_from(value) {
                Ok(value) => (ty, Constant::Int(value.cast_signed())),
                Err(_) => return ExprFacts::value(Type::scalar(ty)),
            },
            // The suffix `f16` makes a `_Float16`.
            Ok(Number::Float(Scalar::Half, _)) if text.ends_with("16") => {
                return ExprFacts::UNKNOWN;
            }
            Ok(Number::Float(Scalar::Half, _)) if !self.has_half(token) => {
                return self.reject(extension_gated::half_literal(self, token));
            }
            Ok(Number::Float(Scalar::Double, value)) if !self.has_double_literals(token) => {
                (Scalar::Float, Constant::Float(value))
            }
            Ok(Number::Float(ty, value)) => (ty, Constant::Float(value)),
            Ok(Number::Exotic) => return ExprFacts::UNKNOWN,
            Err(fault) => return self.reject(bad_number(text, token, fault)),
        };
        ExprFacts::folded(Type::scalar(ty), value.convert(ty, ty))
    }

    pub(super) fn character(&mut self, symbol: Symbol, token: TokenId) -> ExprFacts {
        match literal::character(self.text(symbol)) {
            Ok(value) => ExprFacts::folded(Type::INT, Some(Constant::Int(value))),
            Err(message) => self.reject(SYNTAX.at(token, message)),
        }
    }

    pub(super) fn string(&mut self, range: TokenRange) -> ExprFacts {
        let mut element = Scalar::Char;
        let mut length = 1;
        for token in range.iter() {
            let text = self.token_text(token);
            if text.starts_with('L') {
                element = Scalar::Int;
            }
            match literal::code_units(text) {
                Ok(units) => length += units.len() as u64,
                Err(message) => return self.reject(SYNTAX.at(token, message)),
            }
        }
        let element = Type::scalar(element).in_space(Space::Constant);
        ExprFacts::object(Type::array_of(element, Length::Known(length)))
    }
}

fn bad_number(text: &str, token: TokenId, fault: NumberError) -> Diagnostic {
    let error = |reason: &str| SYNTAX.at(token, format!("`{text}` {reason}"));
    match fault {
        NumberError::Malformed => error("is not a valid number"),
        NumberError::TooLarge => error("is too large for any integer type"),
        NumberError::NotOctal => error("starts with 0, so it is octal and cannot hold an 8 or a 9"),
        NumberError::FloatWithoutPoint(digits) => {
            let repaired = format!("{}.0f", &text[..digits]);
            let fix = Suggestion::lexical(format!("write `{repaired}`"));
            error("needs a decimal point to be a `float`").fix(fix.replace(token, repaired))
        }
    }
}
