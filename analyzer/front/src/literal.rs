//! Reads the text of numbers, characters and strings (C99 6.4.4, 6.4.5).

use std::num::IntErrorKind;

use crate::types::Scalar::{self, *};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(Scalar, u128),
    Float(Scalar, f64),
    /// With a suffix that only some compilers know, such as `1.0f16` or the imaginary `2i`.
    Exotic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    Malformed,
    TooLarge,
    /// `08`
    NotOctal,
    /// `1f`, with the length of its digits.
    FloatWithoutPoint(usize),
}

const EXOTIC_SUFFIXES: &[&str] =
    &["f16", "q", "wb", "uwb", "wbu", "i", "j", "fi", "if", "fj", "li", "il", "ui", "iu"];

pub fn number(text: &str) -> Result<Number, NumberError> {
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        _ => (10, text),
    };
    let (digits, suffix) = split_digits(rest, radix);
    match (radix, suffix.as_bytes()) {
        (10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..]) => float(rest, radix),
        (10, [b'f' | b'F']) => Err(NumberError::FloatWithoutPoint(digits.len())),
        (10, _) if digits.starts_with('0') && digits.contains(['8', '9']) => {
            Err(NumberError::NotOctal)
        }
        (10, _) if digits.starts_with('0') => integer(digits, 8, suffix),
        _ => integer(digits, radix, suffix),
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count())
}

fn exotic(suffix: &str) -> Result<Number, NumberError> {
    let is_known = EXOTIC_SUFFIXES.iter().any(|known| known.eq_ignore_ascii_case(suffix));
    if is_known { Ok(Number::Exotic) } else { Err(NumberError::Malformed) }
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Number, NumberError> {
    let value = u128::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => NumberError::TooLarge,
        _ => NumberError::Malformed,
    })?;
    let unsigned = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let least = match unsigned.unwrap_or(suffix) {
        "" => Int,
        "l" | "L" => Long,
        "ll" | "LL" => LongLong,
        _ => return exotic(suffix),
    };
    let is_allowed = |ty: Scalar| match ty.is_unsigned() {
        true => unsigned.is_some() || radix != 10,
        false => unsigned.is_none(),
    };
    let holds =
        |ty: Scalar| u128::BITS - value.leading_zeros() + u32::from(!ty.is_unsigned()) <= ty.bits();
    let mut types = [Int, UInt, Long, ULong, LongLong].into_iter();
    let ty = types.find(|&ty| ty >= least && is_allowed(ty) && holds(ty));
    Ok(Number::Integer(ty.unwrap_or(ULongLong), value))
}

/// `text` is without its `0x`.
fn float(text: &str, radix: u32) -> Result<Number, NumberError> {
    let (whole, rest) = split_digits(text, radix);
    let (fraction, rest) =
        rest.strip_prefix('.').map_or(("", rest), |rest| split_digits(rest, radix));
    let (exponent, suffix) =
        match rest.strip_prefix(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] }) {
            Some(signed) => {
                let (digits, suffix) =
                    split_digits(signed.strip_prefix(['+', '-']).unwrap_or(signed), 10);
                let exponent = signed[..signed.len() - suffix.len()].parse::<f64>().ok();
                (exponent.filter(|_| !digits.is_empty()), suffix)
            }
            None => ((radix == 10).then_some(0.0), rest),
        };
    let exponent =
        exponent.filter(|_| whole.len() + fraction.len() > 0).ok_or(NumberError::Malformed)?;
    let ty = match suffix {
        "" => Double,
        "f" | "F" => Float,
        "h" | "H" => Half,
        "l" | "L" => LongDouble,
        _ => return exotic(suffix),
    };
    let value = if radix == 16 {
        let digits = whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16));
        let mantissa = digits.fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit));
        mantissa * power_of_two((exponent - 4.0 * fraction.len() as f64) as i32)
    } else {
        text[..text.len() - suffix.len()].parse().map_err(|_| NumberError::Malformed)?
    };
    Ok(Number::Float(ty, value))
}

/// `exp2` would have every run load the C math library.
fn power_of_two(exponent: i32) -> f64 {
    if exponent < 0 { 0.5f64.powi(exponent.saturating_neg()) } else { 2f64.powi(exponent) }
}

/// The value of a character constant. `char` is signed.
pub fn character(literal: &str) -> Result<i64, String> {
    match code_units(literal)?[..] {
        [] => Err("a character constant cannot be empty".to_owned()),
        [.., last] if literal.starts_with('L') => Ok(last.cast_signed().into()),
        _ if !literal.is_ascii() => Err(format!("{literal} does not fit in a `char`")),
        [only] => Ok((only as i8).into()),
        ref all => Ok(all.iter().fold(0u32, |value, unit| value << 8 | unit).cast_signed().into()),
    }
}

/// What stands between the quotes of a character constant or string, with its escapes resolved.
pub(crate) fn code_units(literal: &str) -> Result<Vec<u32>, String> {
    let is_wide = literal.starts_with('L');
    let start = literal.find(['"', '\'']).map_or(0, |quote| quote + 1);
    let mut rest = literal.get(start..literal.len().saturating_sub(1)).unwrap_or_default();
    let mut units = Vec::with_capacity(rest.len());
    while let Some((unit, after)) = first_unit(rest) {
        let written = &rest[..rest.len() - after.len()];
        match unit {
            Unit::Text(character) if is_wide => units.push(character.into()),
            Unit::Text(character) => {
                units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from))
            }
            Unit::Code(code) if is_wide || code <= u8::MAX.into() => units.push(code),
            Unit::Code(_) | Unit::Invalid => {
                return Err(format!("the escape `{written}` names no character"));
            }
        }
        rest = after;
    }
    Ok(units)
}

enum Unit {
    Text(char),
    Code(u32),
    Invalid,
}

fn first_unit(text: &str) -> Option<(Unit, &str)> {
    fn code(text: &str, radix: u32, most: usize) -> (Option<u32>, &str) {
        let (digits, rest) = text.split_at(split_digits(text, radix).0.len().min(most));
        (u32::from_str_radix(digits, radix).ok(), rest)
    }
    let mut characters = text.chars();
    let first = characters.next()?;
    if first != '\\' {
        return Some((Unit::Text(first), characters.as_str()));
    }
    let (unit, rest) = match (characters.next()?, characters.as_str()) {
        ('0'..='7', _) => code(&text[1..], 8, 3),
        ('x', digits) => code(digits, 16, usize::MAX),
        (letter @ ('u' | 'U'), digits) => {
            let length = if letter == 'u' { 4 } else { 8 };
            let (point, rest) = code(digits, 16, length);
            let point =
                point.filter(|_| digits.len() - rest.len() == length).and_then(char::from_u32);
            return Some((point.map_or(Unit::Invalid, Unit::Text), rest));
        }
        (letter, rest) => match "abtnvfr".find(letter) {
            Some(index) => (Some(7 + index as u32), rest),
            None => return Some((Unit::Text(letter), rest)),
        },
    };
    Some((unit.map_or(Unit::Invalid, Unit::Code), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_takes_the_first_type_that_holds_it() {
        for (text, ty, value) in [
            ("2147483647", Int, 0x7fff_ffff),
            ("2147483648", Long, 0x8000_0000),
            ("0x80000000", UInt, 0x8000_0000),
            ("0xffffffffffffffff", ULong, u64::MAX.into()),
            ("017lu", ULong, 15),
            ("0b11", Int, 3),
            ("1ULL", ULongLong, 1),
        ] {
            assert_eq!(number(text), Ok(Number::Integer(ty, value)), "{text}");
        }
    }

    #[test]
    fn floats_are_read_in_both_radixes() {
        for (text, ty, value) in [
            ("1.", Double, 1.0),
            (".5f", Float, 0.5),
            ("08e-1h", Half, 0.8),
            ("0x1.8p+1f", Float, 3.0),
            ("0x1p-1074", Double, f64::from_bits(1)),
            ("0x1.fffffffffffffp1023", Double, f64::MAX),
            ("0x1p99999999999", Double, f64::INFINITY),
            ("0x1p-99999999999", Double, 0.0),
        ] {
            assert_eq!(number(text), Ok(Number::Float(ty, value)), "{text}");
        }
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["0x", "1e", "1e+", "0x1.8", "0x.p1", "1.0d", "1lL", "1uu", "1.2.3", "0b2"] {
            assert_eq!(number(text), Err(NumberError::Malformed), "{text}");
        }
        assert_eq!(number("09"), Err(NumberError::NotOctal));
        assert_eq!(number("10f"), Err(NumberError::FloatWithoutPoint(2)));
    }

    #[test]
    fn escapes_are_resolved() {
        assert_eq!(code_units(r#""a\n\101\x42\u00e9""#), Ok(vec![97, 10, 65, 66, 0xc3, 0xa9]));
        assert_eq!((character(r"'\xff'"), character("'ab'")), (Ok(-1), Ok(0x6162)));
        assert!(character(r"'\x100'").is_err() && character("''").is_err());
    }
}
