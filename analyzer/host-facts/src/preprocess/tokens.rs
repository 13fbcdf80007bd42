//! A C or C++ file as runs of code and directives.

use std::rc::Rc;

use cllint_base::lexer::{Lexeme, Lexer, flag};
use cllint_base::token::TokenKind;

use crate::ir::{Name, Span};
use crate::text::Text;

#[derive(Clone)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    pub spelled: Span,
    /// For a token of a macro's body, the use of the macro. For others, `spelled`.
    pub span: Span,
    pub is_spaced: bool,
    pub starts_line: bool,
    /// What a string stands for, if the preprocessor made it.
    pub made: Option<Rc<Made>>,
}

pub enum Made {
    Text(Text),
    File(Name),
    /// A `#pragma pack`, which gives the limit from here on.
    Packing(Option<u64>),
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn like(&self, kind: TokenKind, text: &str, made: Option<Made>) -> Self {
        Self { kind, text: text.into(), made: made.map(Rc::new), ..self.clone() }
    }
}

pub enum Line {
    /// All the code between two directives.
    Code(Vec<Token>),
    /// Its name, and the rest of its line.
    Directive(Token, Vec<Token>),
}

impl Line {
    pub fn directive(&self) -> &str {
        if let Self::Directive(name, _) = self { &name.text } else { "" }
    }
}

/// `None` if the file has more than `most` tokens, or a comment that never ends.
pub fn lines(source: &str, file: u32, most: usize) -> Option<Vec<Line>> {
    let mut lexer = Lexer::new(source, 0);
    let (mut lines, mut count) = (Vec::new(), 0);
    while let Some(lexeme) = lexer.next() {
        let first = token(&mut lexer, lexeme, source, file);
        count += 1;
        if first.kind == TokenKind::Invalid && first.text.starts_with("/*") {
            return None;
        } else if first.kind == TokenKind::Hash && first.starts_line {
            let mut rest = Vec::new();
            while let Some(lexeme) = lexer.next_in_line() {
                rest.push(token(&mut lexer, lexeme, source, file));
            }
            count += rest.len();
            if !rest.is_empty() {
                lines.push(Line::Directive(rest.remove(0), rest));
            }
        } else if let Some(Line::Code(code)) = lines.last_mut() {
            code.push(first);
        } else {
            lines.push(Line::Code(vec![first]));
        }
        if count > most {
            return None;
        }
    }
    Some(lines)
}

/// Adds what C++ has and the lexer of OpenCL C does not: raw strings, prefixes and `1'000`.
fn token(lexer: &mut Lexer<'_>, lexeme: Lexeme, source: &str, file: u32) -> Token {
    let (mut kind, mut text) = (lexeme.kind, Name::from(lexer.spelling(lexeme)));
    let rest = &source[lexer.position..];
    if kind == TokenKind::Identifier && rest.starts_with('"') {
        if matches!(&*text, "R" | "u8R" | "LR" | "uR" | "UR")
            && let Some(opener) = regex!(r#"^"[^\s()\\]{0,16}\("#).find(rest.as_bytes())
        {
            let closer = format!("){}\"", &rest[1..opener.end() - 1]);
            let length = rest[opener.end()..].find(&closer);
            kind = if length.is_some() { TokenKind::String } else { TokenKind::Invalid };
            lexer.position += length.map_or(rest.len(), |it| opener.end() + it + closer.len());
        } else if matches!(&*text, "u8" | "u" | "U") {
            kind = lexer.next_in_line().map_or(kind, |quoted| quoted.kind);
        }
    } else if kind == TokenKind::Number
        && rest.starts_with('\'')
        && let Some(digits) = regex!(r"^('\d\w*)+").find(rest.as_bytes())
    {
        lexer.position += digits.end();
        text = source[lexeme.start..lexer.position].replace('\'', "").into();
    }
    if kind == TokenKind::String {
        text = "\"\"".into();
    }
    let span = Span { file, start: lexeme.start as u32, end: lexer.position as u32 };
    Token {
        kind,
        text,
        spelled: span,
        span,
        is_spaced: lexeme.flags & flag::AFTER_SPACE != 0,
        starts_line: lexeme.flags & flag::STARTS_LINE != 0,
        made: None,
    }
}

/// The number of tokens up to and with the `)` that closes the first of them.
pub fn group_length<'a>(tokens: impl Iterator<Item = &'a Token>) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.enumerate() {
        match token.kind {
            TokenKind::LeftParen => depth += 1,
            _ if depth == 0 => return None,
            TokenKind::RightParen if depth == 1 => return Some(index + 1),
            TokenKind::RightParen => depth -= 1,
            _ => {}
        }
    }
    None
}
