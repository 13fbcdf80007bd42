//! The arithmetic types.

/// `long long` and `long double` are reserved in OpenCL C, but clang accepts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Char,
    /// `signed char`, which C keeps apart from `char`.
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Half,
    Float,
    Double,
    LongDouble,
}

use Scalar::*;

impl Scalar {
    /// The element types that vectors have names for.
    pub const ELEMENTS: [Self; 11] =
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double];

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            Char => "char",
            SChar => "signed char",
            UChar => "uchar",
            Short => "short",
            UShort => "ushort",
            Int => "int",
            UInt => "uint",
            Long => "long",
            ULong => "ulong",
            LongLong => "long long",
            ULongLong => "unsigned long long",
            Half => "half",
            Float => "float",
            Double => "double",
            LongDouble => "long double",
        }
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort | Half => 2,
            Int | UInt | Float => 4,
            Long | ULong | Double => 8,
            LongLong | ULongLong | LongDouble => 16,
        }
    }

    pub fn bits(self) -> u32 {
        self.size() * 8
    }

    pub fn is_float(self) -> bool {
        self >= Half
    }

    pub fn is_integer(self) -> bool {
        !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Bool | UChar | UShort | UInt | ULong | ULongLong)
    }

    /// The conversion rank (C99 6.3.1.1), with the floating types above the integers.
    pub fn rank(self) -> u8 {
        match self {
            Bool => 0,
            Char | SChar | UChar => 1,
            Short | UShort => 2,
            Int | UInt => 3,
            Long | ULong => 4,
            LongLong | ULongLong => 5,
            Half => 6,
            Float => 7,
            Double => 8,
            LongDouble => 9,
        }
    }

    /// The type after the integer promotions.
    pub fn promoted(self) -> Self {
        self.max(Int)
    }

    /// The result of the usual arithmetic conversions (C99 6.3.1.8).
    pub fn common(self, other: Self) -> Self {
        // Each rank is wider than the one below it, so the declaration order decides.
        self.promoted().max(other)
    }

    /// The signed integer of the same width, which a vector comparison yields.
    pub fn mask(self) -> Self {
        match self.size() {
            1 => Char,
            2 => Short,
            4 => Int,
            8 => Long,
            _ => LongLong,
        }
    }

    /// The mathematical value of an integer of this type.
    pub fn widen(self, value: i64) -> i128 {
        if self.is_unsigned() { value.cast_unsigned().into() } else { value.into() }
    }

    /// Whether the value fits this integer type, and 64 bits.
    pub fn holds(self, value: i128) -> bool {
        self.widen(self.wrap(value as i64)) == value
    }

    /// `value` as this integer type holds it. Unsigned 64-bit values keep their bit pattern.
    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Bool => i64::from(value != 0),
            Char | SChar => i64::from(value as i8),
            UChar => i64::from(value as u8),
            Short => i64::from(value as i16),
            UShort => i64::from(value as u16),
            Int => i64::from(value as i32),
            UInt => i64::from(value as u32),
            _ => value,
        }
    }
}
