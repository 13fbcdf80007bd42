//! Tells a file that holds nothing but the host's strings from OpenCL C and from host code.

use super::{Piece, PieceKind};
use crate::lexer::{Lexeme, Lexer, flag};
use crate::token::TokenKind::{self, *};

const STRING_TYPES: [&str; 6] = ["char", "string", "string_view", "auto", "gchar", "cl_char"];
/// Between two literals these add no text: `R"(a)"s + std::string("b")`.
const JOINING_WORDS: [&str; 4] = ["std", "string", "s", "sv"];
/// A declaration with one of these is the kernel's own.
const OPENCL_WORDS: [&str; 6] = ["constant", "__constant", "global", "__global", "void", "typedef"];

/// Where the reader is within a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    /// Among words that have named no type of string yet, as in `namespace gpu { static`.
    Words,
    /// A declaration of something else, such as `using namespace std;` or the string's length.
    Other,
    Declarator,
    Value,
}

/// The pieces of each string, and whether they are declared. OpenCL C is told at its first few
/// tokens outside directives, so other files cost little.
pub(super) fn strings(text: &str) -> Option<(Vec<Vec<Piece>>, bool)> {
    if let Some(pieces) = stringified(text) {
        return Some((vec![pieces], false));
    }
    memchr::memchr(b'"', text.as_bytes())?;
    let mut lexer = Lexer::new(text, 0);
    let (mut strings, mut pieces) = (Vec::new(), Vec::new());
    let (mut stage, mut is_declaration, mut open_conditionals) = (Stage::Start, false, 0);
    let (mut hole, mut previous) = (None, Invalid);
    while let Some(Lexeme { kind, flags, start }) = lexer.next() {
        let word = &text[start..lexer.position];
        if let Some(literal) = literal(&mut lexer, text, kind, start) {
            // Elsewhere it is the `"C"` of `extern "C"`, or belongs to something else.
            if !matches!(stage, Stage::Words | Stage::Other) {
                is_declaration |= stage == Stage::Declarator;
                stage = Stage::Value;
                pieces.extend(hole.take().into_iter().chain([literal]));
            }
        } else if kind == Hash && flags & flag::STARTS_LINE != 0 {
            let directive = conditional(&mut lexer, text, start, stage, &mut open_conditionals);
            if let Some(directive) = directive {
                pieces.extend(hole.take().into_iter().chain([directive]));
            }
        } else if OPENCL_WORDS.contains(&word) || (previous, kind) == (RightParen, LeftBrace) {
            return None;
        } else {
            let is_operand = kind == Identifier && !JOINING_WORDS.contains(&word);
            if stage == Stage::Value && is_operand && hole.is_none() {
                let whole = start..lexer.position;
                hole = Some(Piece { kind: PieceKind::Hole, inside: whole.clone(), whole });
            }
            // Once there is a string, the file is the host's unless it has a function.
            let other = if strings.is_empty() { None } else { Some(Stage::Other) };
            stage = next_stage(stage, kind, word).or(other)?;
            if stage == Stage::Start && !pieces.is_empty() {
                strings.push(std::mem::take(&mut pieces));
                hole = None;
            }
        }
        previous = kind;
    }
    if !pieces.is_empty() {
        strings.push(pieces);
    }
    Some((strings, is_declaration))
}

/// The pieces of a file that is nothing but `STRINGIFY(...)`, once or more.
fn stringified(text: &str) -> Option<Vec<Piece>> {
    let (mut lexer, mut pieces) = (Lexer::new(text, 0), Vec::new());
    while let Some(name) = lexer.next() {
        let word = &text[name.start..lexer.position];
        if !word.contains("STRINGIFY") && !word.contains("STRINGIZE") {
            return None;
        }
        let open = lexer.next().filter(|it| it.kind == LeftParen)?;
        let mut depth = 1;
        while depth > 0 {
            let kind = lexer.next()?.kind;
            depth += i64::from(kind == LeftParen) - i64::from(kind == RightParen);
        }
        let (whole, inside) = (name.start..lexer.position, open.start + 1..lexer.position - 1);
        pieces.push(Piece { kind: PieceKind::Stringified, whole, inside });
    }
    Some(pieces).filter(|pieces| !pieces.is_empty())
}

/// `None` if the declaration of a string has no such token here.
fn next_stage(stage: Stage, kind: TokenKind, word: &str) -> Option<Stage> {
    Some(match (stage, kind) {
        (_, Semicolon) | (Stage::Words, LeftBrace) | (Stage::Start, RightBrace) => Stage::Start,
        (Stage::Other | Stage::Value, _) => stage,
        (Stage::Start, Identifier) if word == "using" => Stage::Other,
        (_, Identifier) if STRING_TYPES.contains(&word) => Stage::Declarator,
        (Stage::Start | Stage::Words, Identifier | Colon | Less) => Stage::Words,
        (
            Stage::Declarator,
            Identifier | Star | Amp | Colon | Greater | LeftBracket | Number | RightBracket | Equal
            | LeftParen | LeftBrace,
        ) => stage,
        _ => return None,
    })
}

/// If the token just read starts a string literal, reads the rest of that.
fn literal(lexer: &mut Lexer<'_>, text: &str, kind: TokenKind, start: usize) -> Option<Piece> {
    const LONGEST_DELIMITER: usize = 16;
    let (spelled, rest) = (&text[start..lexer.position], &text[lexer.position..]);
    if kind == String && spelled.starts_with('"') {
        let whole = start..lexer.position;
        return Some(Piece { kind: PieceKind::Quoted, inside: start + 1..whole.end - 1, whole });
    }
    let rest = rest.strip_prefix('"').filter(|_| matches!(spelled, "R" | "u8R"))?;
    let length = rest.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(')?;
    let closer = format!("){}\"", &rest[..length]);
    let first = text.len() - rest.len() + length + 1;
    let inside = first..first + text[first..].find(&closer)?;
    lexer.position = inside.end + closer.len();
    Some(Piece { kind: PieceKind::Raw, whole: start..lexer.position, inside })
}

/// Reads a directive. A conditional that chooses among literals stays in the code, which would
/// otherwise hold every branch. One around them all, such as an include guard, does not.
fn conditional(
    lexer: &mut Lexer<'_>,
    text: &str,
    hash: usize,
    stage: Stage,
    open: &mut usize,
) -> Option<Piece> {
    let name = lexer.next_in_line().map(|name| lexer.spelling(name));
    lexer.skip_line();
    match (stage, &*name?) {
        (Stage::Value, "if" | "ifdef" | "ifndef") => *open += 1,
        (Stage::Value, "elif" | "else") if *open > 0 => {}
        (Stage::Value, "endif") if *open > 0 => *open -= 1,
        _ => return None,
    }
    let whole = text[..hash].rfind(['\n', '\r'])?..text.len().min(lexer.position + 1);
    Some(Piece { kind: PieceKind::Conditional, inside: whole.clone(), whole })
}

/// Whether the text has a function, a definition or a directive.
pub(super) fn looks_like_code(code: &str) -> bool {
    let mut lexer = Lexer::new(code, 0);
    let mut previous = Invalid;
    while let Some(lexeme) = lexer.next() {
        match (previous, &*lexer.spelling(lexeme)) {
            (RightParen, "{") | (Hash, "define" | "include" | "pragma") => return true,
            (_, "typedef" | "__kernel" | "__constant") => return true,
            _ => previous = lexeme.kind,
        }
    }
    false
}

/// Whether the text starts with `#endif`. Then the file hides its quotes from an OpenCL compiler,
/// as in `#ifndef __OPENCL_VERSION__` / `R"(` / `#endif`, and is OpenCL C as it stands.
pub(super) fn ends_a_group(code: &str) -> bool {
    let mut lexer = Lexer::new(code, 0);
    lexer.next().is_some_and(|first| first.kind == Hash)
        && lexer.next().is_some_and(|name| matches!(&*lexer.spelling(name), "endif" | "else"))
}
