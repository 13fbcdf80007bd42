//! The keywords that name an arithmetic type together (C99 6.7.2).

use crate::syntax::ast::TypeWord;
use crate::types::{Scalar, Type};

#[derive(Default)]
pub(super) struct TypeWords {
    base: Option<TypeWord>,
    sign: Option<TypeWord>,
    is_short: bool,
    longs: u8,
    is_complex: bool,
}

impl TypeWords {
    /// Returns whether the words so far still name a type.
    pub fn add(&mut self, word: TypeWord) -> bool {
        let is_new = match word {
            TypeWord::Signed | TypeWord::Unsigned => {
                self.sign.replace(word).is_none_or(|old| old == word)
            }
            TypeWord::Short => {
                self.is_short = true;
                true
            }
            TypeWord::Long => {
                self.longs = self.longs.saturating_add(1);
                true
            }
            TypeWord::Complex => {
                self.is_complex = true;
                true
            }
            _ => self.base.replace(word).is_none(),
        };
        is_new && self.named().is_some()
    }

    /// Unknown for what cllint does not model: complex numbers and a compiler's own types.
    pub fn ty(&self) -> Type {
        self.named().filter(|_| !self.is_complex).unwrap_or(Type::UNKNOWN)
    }

    fn named(&self) -> Option<Type> {
        use Scalar::*;
        let by_sign = |signed, unsigned| {
            if self.sign == Some(TypeWord::Unsigned) { unsigned } else { signed }
        };
        let scalar =
            match (self.base.unwrap_or(TypeWord::Int), self.is_short, self.longs, self.sign) {
                (TypeWord::Int, true, 0, _) => by_sign(Short, UShort),
                (TypeWord::Int, false, 0, _) => by_sign(Int, UInt),
                (TypeWord::Int, false, 1, _) => by_sign(Long, ULong),
                (TypeWord::Int, false, 2, _) => by_sign(LongLong, ULongLong),
                (TypeWord::Char, false, 0, None) => Char,
                (TypeWord::Char, false, 0, Some(_)) => by_sign(SChar, UChar),
                (TypeWord::Bool, false, 0, None) => Bool,
                (TypeWord::Half, false, 0, None) => Half,
                (TypeWord::Float, false, 0, None) => Float,
                (TypeWord::Double, false, 0, None) => Double,
                (TypeWord::Double, false, 1, None) => LongDouble,
                (TypeWord::Void, false, 0, None) => return Some(Type::VOID),
                (TypeWord::Foreign, false, 0, _) => return Some(Type::UNKNOWN),
                _ => return None,
            };
        Some(Type::scalar(scalar))
    }
}
