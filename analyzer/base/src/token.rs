//! Tokens, as the preprocessor hands them to the parser.

use crate::span::FileId;
use crate::symbol::Symbol;

/// Keywords are identifiers here; the parser tells them apart. Digraphs get the plain kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[rustfmt::skip]
pub enum TokenKind {
    Identifier, Number, Char, String,
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Arrow, Ellipsis, Comma, Semicolon, Colon, Question,
    Plus, Minus, Star, Slash, Percent, Amp, Pipe, Caret, Tilde, Bang,
    PlusPlus, MinusMinus, ShiftLeft, ShiftRight, AmpAmp, PipePipe,
    Less, Greater, LessEqual, GreaterEqual, EqualEqual, BangEqual,
    Equal, PlusEqual, MinusEqual, StarEqual, SlashEqual, PercentEqual,
    AmpEqual, PipeEqual, CaretEqual, ShiftLeftEqual, ShiftRightEqual,
    Hash, HashHash,
    /// `#pragma unroll` or `#pragma nounroll`. Its expanded argument, if any, and `PragmaEnd` follow.
    PragmaUnroll,
    PragmaEnd,
    /// A character or unterminated literal that starts no token. The preprocessor has reported it.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// The preprocessor's own bookkeeping.
    pub flags: u8,
    /// With `offset`, where the token was spelled.
    pub file: FileId,
    pub offset: u32,
    /// The spelling, without line splices.
    pub symbol: Symbol,
    pub expansion: ExpansionId,
}

/// The macro expansion that produced a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpansionId(pub u32);

impl ExpansionId {
    /// The token stands in the file as it was written.
    pub const NONE: Self = Self(0);
}

/// An index into the program's preprocessed tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenId(pub u32);

impl TokenId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

/// A run of preprocessed tokens, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenRange {
    pub first: TokenId,
    pub last: TokenId,
}

impl TokenRange {
    pub fn contains(self, token: TokenId) -> bool {
        self.first <= token && token <= self.last
    }

    /// From the start of `self` to the end of `other`.
    pub fn to(self, other: impl Into<Self>) -> Self {
        Self { first: self.first, last: other.into().last }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = TokenId> {
        (self.first.0..=self.last.0).map(TokenId)
    }
}

impl From<TokenId> for TokenRange {
    fn from(token: TokenId) -> Self {
        Self { first: token, last: token }
    }
}

/// An identifier, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub token: TokenId,
}

impl Token {
    /// Whether it stands in the file or in a macro's argument, not in a macro's body.
    pub fn is_written(self) -> bool {
        self.expansion == ExpansionId::NONE
    }
}
