//! Text to preprocessing tokens (C99 6.4).
//!
//! Line splices and trigraphs are rare, so the text is never rewritten: [`Lexer::peek`] reads
//! through them, and only a token that holds one has its spelling rebuilt. The filler that covers
//! a file's wrapper counts as a splice.

use std::borrow::Cow;

use crate::token::TokenKind;

/// Stands for no text at all, as a line splice does, in a text that starts with it.
pub const FILLER: u8 = 0x1f;

/// The bits of `Token::flags`.
pub mod flag {
    pub const AFTER_SPACE: u8 = 1;
    pub const STARTS_LINE: u8 = 2;
    /// A macro's name met within its own expansion, which is never replaced (C99 6.10.3.4).
    pub const NO_EXPAND: u8 = 4;
    /// In a macro's body, a parameter. `Token::expansion` holds its index.
    pub const PARAMETER: u8 = 8;
    /// An invalid token that stands in for something already reported.
    pub const REPORTED: u8 = 16;
}

/// A token whose spelling is not interned yet.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: TokenKind,
    pub flags: u8,
    pub start: usize,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    pub position: usize,
    /// Whether the latest token holds a line splice or a trigraph.
    is_disguised: bool,
    /// Where a backslash has carried a `//` comment on to the next line.
    pub comment_splices: Vec<usize>,
}

/// What [`Lexer::peek`] gives at the end of the text. UTF-8 never holds this byte.
const END: u8 = 0xff;

static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position, is_disguised: false, comment_splices: Vec::new() }
    }

    #[inline]
    #[expect(clippy::should_implement_trait, reason = "callers move the lexer between calls")]
    pub fn next(&mut self) -> Option<Lexeme> {
        let mut flags = if self.position == 0 { flag::STARTS_LINE } else { 0 };
        loop {
            flags |= self.skip_blanks();
            match self.byte(self.position) {
                b'\n' | b'\r' => {
                    self.position += 1;
                    flags = flag::STARTS_LINE | flag::AFTER_SPACE;
                }
                END => return None,
                _ => return Some(self.lexeme(flags)),
            }
        }
    }

    /// The next token of this line. The line's end is left unread.
    #[inline]
    pub fn next_in_line(&mut self) -> Option<Lexeme> {
        let flags = self.skip_blanks();
        (!matches!(self.byte(self.position), b'\n' | b'\r' | END)).then(|| self.lexeme(flags))
    }

    /// The spelling of the token just read.
    #[inline]
    pub fn spelling(&self, lexeme: Lexeme) -> Cow<'a, str> {
        if self.is_disguised {
            Cow::Owned(self.undisguised(lexeme.start))
        } else {
            Cow::Borrowed(&self.text[lexeme.start..self.position])
        }
    }

    /// Reads `<name>`, which only `#include` takes as one token, and gives where it starts.
    pub fn angled_name(&mut self) -> Option<usize> {
        self.skip_blanks();
        let start = self.position;
        let rest = self.text[start..].strip_prefix('<')?;
        let end = rest.find(['>', '\n', '\r']).filter(|&end| rest.as_bytes()[end] == b'>')?;
        self.position += end + 2;
        Some(start)
    }

    /// Moves to the end of the line, without making tokens where no comment can start.
    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.position..];
        let end = memchr::memchr3(b'\n', b'\r', b'/', rest).unwrap_or(rest.len());
        if rest.get(end) == Some(&b'/') || self.trim_end(&rest[..end]).ends_with(b"\\") {
            while self.next_in_line().is_some() {}
        } else {
            self.position += end;
        }
    }

    fn is_filler(&self, byte: u8) -> bool {
        byte == FILLER && self.byte(0) == FILLER
    }

    fn trim_end<'b>(&self, line: &'b [u8]) -> &'b [u8] {
        let last = line.iter().rposition(|&it| !it.is_ascii_whitespace() && !self.is_filler(it));
        &line[..last.map_or(0, |last| last + 1)]
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(END)
    }

    /// The byte that translation phases 1 and 2 leave at `at`, and the offset after it.
    #[inline]
    fn peek(&self, at: usize) -> (u8, usize) {
        match self.byte(at) {
            b'\\' | b'?' | FILLER => self.peek_disguised(at),
            byte => (byte, at + 1),
        }
    }

    #[cold]
    fn peek_disguised(&self, mut at: usize) -> (u8, usize) {
        while let Some(after) = self.splice_at(at) {
            at = after;
        }
        self.trigraph_at(at).map_or((self.byte(at), at + 1), |byte| (byte, at + 3))
    }

    fn trigraph_at(&self, at: usize) -> Option<u8> {
        let [b'?', b'?', last, ..] = self.text.as_bytes().get(at..)? else { return None };
        b"=/'()!<>-".iter().position(|it| it == last).map(|index| b"#\\^[]|{}~"[index])
    }

    /// The end of a backslash and line break at `at`. Compilers allow blanks between the two.
    fn splice_at(&self, at: usize) -> Option<usize> {
        let mut end = match self.byte(at) {
            byte if self.is_filler(byte) => return Some(at + 1),
            b'\\' => at + 1,
            b'?' if self.trigraph_at(at) == Some(b'\\') => at + 3,
            _ => return None,
        };
        while matches!(self.byte(end), b' ' | b'\t' | 0x0b | 0x0c) || self.is_filler(self.byte(end))
        {
            end += 1;
        }
        match (self.byte(end), self.byte(end + 1)) {
            (b'\r', b'\n') => Some(end + 2),
            (b'\r' | b'\n', _) => Some(end + 1),
            _ => None,
        }
    }

    #[cold]
    fn undisguised(&self, mut at: usize) -> String {
        let mut bytes = Vec::new();
        while at < self.position {
            let (byte, after) = self.peek(at);
            bytes.push(byte);
            at = after;
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    #[inline]
    fn move_to(&mut self, after: usize) {
        self.is_disguised |= after != self.position + 1;
        self.position = after;
    }

    #[inline]
    fn eat(&mut self, expected: u8) -> bool {
        let (byte, after) = self.peek(self.position);
        if byte == expected {
            self.move_to(after);
        }
        byte == expected
    }

    fn eat_both(&mut self, first: u8, second: u8) -> bool {
        let (byte, after) = self.peek(self.position);
        byte == first && self.peek(after).0 == second && self.eat(first) && self.eat(second)
    }

    /// Skips blanks and comments within a line.
    #[inline]
    fn skip_blanks(&mut self) -> u8 {
        let mut flags = 0;
        loop {
            match self.byte(self.position) {
                b' ' | b'\t' | 0x0b | 0x0c => self.position += 1,
                b'/' if self.skip_comment() => {}
                b'\\' | b'?' | FILLER => match self.splice_at(self.position) {
                    Some(after) => {
                        self.position = after;
                        continue;
                    }
                    None => return flags,
                },
                _ => return flags,
            }
            flags = flag::AFTER_SPACE;
        }
    }

    /// A comment that is never closed is left, to become an invalid token.
    fn skip_comment(&mut self) -> bool {
        let end = match self.peek(self.position + 1) {
            (b'/', body) => Some(self.line_comment_end(body)),
            (b'*', body) => self.block_comment_end(body),
            _ => None,
        };
        self.position = end.unwrap_or(self.position);
        end.is_some()
    }

    fn line_comment_end(&mut self, mut at: usize) -> usize {
        loop {
            let rest = &self.text.as_bytes()[at..];
            let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let line = self.trim_end(&rest[..length]);
            let backslash = line.len().saturating_sub(if line.ends_with(b"??/") { 3 } else { 1 });
            let Some(after) = self.splice_at(at + backslash).filter(|_| !line.is_empty()) else {
                return at + length;
            };
            self.comment_splices.push(at + backslash);
            at = after;
        }
    }

    fn block_comment_end(&self, body: usize) -> Option<usize> {
        memchr::memchr_iter(b'*', &self.text.as_bytes()[body..])
            .map(|star| self.peek(body + star + 1))
            .find_map(|(byte, after)| (byte == b'/').then_some(after))
    }

    #[inline]
    fn lexeme(&mut self, flags: u8) -> Lexeme {
        let start = self.position;
        self.is_disguised = false;
        let (first, after) = self.peek(start);
        let kind = match first {
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(after).0.is_ascii_digit() => self.number(),
            b'L' if matches!(self.peek(after).0, b'"' | b'\'') => {
                self.move_to(after);
                self.quoted()
            }
            b'"' | b'\'' => self.quoted(),
            _ if IS_WORD[usize::from(first)] => self.identifier(),
            b'\\' | 0x80.. => self.unusual(),
            _ => {
                self.move_to(after);
                self.punctuator(first)
            }
        };
        Lexeme { kind, flags, start }
    }

    #[inline]
    fn identifier(&mut self) -> TokenKind {
        loop {
            let rest = &self.text.as_bytes()[self.position..];
            self.position += rest.iter().take_while(|&&byte| IS_WORD[usize::from(byte)]).count();
            let may_go_on = matches!(self.byte(self.position), b'\\' | b'?' | FILLER | 0x80..=0xf4);
            if !(may_go_on && self.eat_unusual_letter(unicode_ident::is_xid_continue)) {
                return TokenKind::Identifier;
            }
        }
    }

    /// Reads a letter that follows a splice, is not ASCII, or is spelled `\u00e9`.
    #[cold]
    fn eat_unusual_letter(&mut self, is_letter: fn(char) -> bool) -> bool {
        let (byte, after) = self.peek(self.position);
        let rest = self.text.get(after - 1..).unwrap_or_default();
        let letter = match byte {
            b'\\' => universal_character(rest),
            _ => rest.chars().next().map(|letter| (letter, letter.len_utf8())),
        };
        // Unicode lets the invisible joiners continue a name, but C does not.
        let is_allowed = |letter| is_letter(letter) && !matches!(letter, '\u{200c}' | '\u{200d}');
        match letter {
            Some((letter, length)) if IS_WORD[usize::from(byte)] || is_allowed(letter) => {
                self.move_to(after);
                self.position += length - 1;
                true
            }
            _ => false,
        }
    }

    #[cold]
    fn unusual(&mut self) -> TokenKind {
        if self.eat_unusual_letter(unicode_ident::is_xid_start) {
            return self.identifier();
        }
        self.move_to(self.peek(self.position).1);
        while !self.text.is_char_boundary(self.position) {
            self.position += 1;
        }
        TokenKind::Invalid
    }

    fn number(&mut self) -> TokenKind {
        let mut previous = 0;
        loop {
            let (byte, after) = self.peek(self.position);
            let is_sign = matches!((previous, byte), (b'e' | b'E' | b'p' | b'P', b'+' | b'-'));
            if !(IS_WORD[usize::from(byte)] || byte == b'.' || is_sign) {
                return TokenKind::Number;
            }
            self.move_to(after);
            previous = byte;
        }
    }

    /// A literal that its line does not close is invalid, and so is `''`.
    fn quoted(&mut self) -> TokenKind {
        let (quote, after) = self.peek(self.position);
        self.move_to(after);
        if quote == b'\'' && self.eat(quote) {
            return TokenKind::Invalid;
        }
        let mut is_escaped = false;
        loop {
            let (byte, after) = self.peek(self.position);
            if matches!(byte, b'\n' | b'\r' | END) {
                return TokenKind::Invalid;
            }
            self.move_to(after);
            if byte == quote && !is_escaped {
                return if quote == b'"' { TokenKind::String } else { TokenKind::Char };
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
    }

    #[inline]
    fn punctuator(&mut self, first: u8) -> TokenKind {
        use TokenKind::*;
        match first {
            b'(' => LeftParen,
            b')' => RightParen,
            b'[' => LeftBracket,
            b']' => RightBracket,
            b'{' => LeftBrace,
            b'}' => RightBrace,
            b',' => Comma,
            b';' => Semicolon,
            b'?' => Question,
            b'~' => Tilde,
            b'.' if self.eat_both(b'.', b'.') => Ellipsis,
            b'.' => Dot,
            b':' if self.eat(b'>') => RightBracket,
            b':' => Colon,
            b'+' if self.eat(b'+') => PlusPlus,
            b'+' => self.or_with_equal(Plus, PlusEqual),
            b'-' if self.eat(b'-') => MinusMinus,
            b'-' if self.eat(b'>') => Arrow,
            b'-' => self.or_with_equal(Minus, MinusEqual),
            b'*' => self.or_with_equal(Star, StarEqual),
            b'/' if self.eat(b'*') => {
                self.position = self.text.len();
                self.is_disguised = false;
                Invalid
            }
            b'/' => self.or_with_equal(Slash, SlashEqual),
            b'%' if self.eat(b'>') => RightBrace,
            b'%' if self.eat(b':') => [Hash, HashHash][usize::from(self.eat_both(b'%', b':'))],
            b'%' => self.or_with_equal(Percent, PercentEqual),
            b'&' if self.eat(b'&') => AmpAmp,
            b'&' => self.or_with_equal(Amp, AmpEqual),
            b'|' if self.eat(b'|') => PipePipe,
            b'|' => self.or_with_equal(Pipe, PipeEqual),
            b'^' => self.or_with_equal(Caret, CaretEqual),
            b'!' => self.or_with_equal(Bang, BangEqual),
            b'=' => self.or_with_equal(Equal, EqualEqual),
            b'<' if self.eat(b'<') => self.or_with_equal(ShiftLeft, ShiftLeftEqual),
            b'<' if self.eat(b':') => LeftBracket,
            b'<' if self.eat(b'%') => LeftBrace,
            b'<' => self.or_with_equal(Less, LessEqual),
            b'>' if self.eat(b'>') => self.or_with_equal(ShiftRight, ShiftRightEqual),
            b'>' => self.or_with_equal(Greater, GreaterEqual),
            b'#' if self.eat(b'#') => HashHash,
            b'#' => Hash,
            _ => Invalid,
        }
    }

    #[inline]
    fn or_with_equal(&mut self, plain: TokenKind, with_equal: TokenKind) -> TokenKind {
        if self.eat(b'=') { with_equal } else { plain }
    }
}

/// The character that a leading `\uXXXX` or `\UXXXXXXXX` names, and the length of that spelling.
fn universal_character(text: &str) -> Option<(char, usize)> {
    let length = match text.get(..2)? {
        "\\u" => 6,
        "\\U" => 10,
        _ => return None,
    };
    let letter = char::from_u32(u32::from_str_radix(text.get(2..length)?, 16).ok()?)?;
    (!letter.is_ascii()).then_some((letter, length))
}

/// The end of the token that starts at `offset`.
pub fn token_end(text: &str, offset: u32) -> u32 {
    let mut lexer = Lexer::new(text, offset as usize);
    lexer.next_in_line();
    lexer.position as u32
}

/// The kind of the one token that `text` spells.
pub fn single_token(text: &str) -> Option<TokenKind> {
    let mut lexer = Lexer::new(text, 0);
    let lexeme = lexer.next()?;
    let is_whole = lexeme.start == 0 && lexer.position == text.len();
    (is_whole && lexeme.kind != TokenKind::Invalid).then_some(lexeme.kind)
}
