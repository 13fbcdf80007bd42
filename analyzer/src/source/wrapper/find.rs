//! Tells a file that holds nothing but the host's strings from OpenCL C and from host code.

use super::{Piece, PieceKind};
use crate::preprocess::lexer::{Lexer, flag};
use crate::token::TokenKind::{self, *};

const STRING_TYPES: [&str; 6] = ["char", "string", "string_view", "auto", "gchar", "cl_char"];
/// A declaration with one of these is the kernel's own.
const OPENCL_WORDS: [&str; 6] = ["constant", "__constant", "global", "__global", "void", "typedef"];

/// Where the reader is within a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    /// Among words that have named no type of string yet, as in `namespace gpu { static`.
    Words,
    /// `using namespace std;`
    Using,
    Declarator,
    Value,
}

/// The pieces of each string, and whether they are declared. OpenCL C is told at its first few
/// tokens outside directives, so other files cost little.
pub(super) fn strings(text: &str) -> Option<(Vec<Vec<Piece>>, bool)> {
    memchr::memchr(b'"', text.as_bytes())?;
    let mut lexer = Lexer::new(text, 0);
    let (mut strings, mut pieces) = (Vec::new(), Vec::new());
    let (mut stage, mut is_declaration, mut open_conditionals) = (Stage::Start, false, 0);
    while let Some(lexeme) = lexer.next() {
        if let Some(literal) = literal(&mut lexer, text, lexeme.kind, lexeme.start) {
            if matches!(stage, Stage::Words | Stage::Using) {
                return None;
            }
            is_declaration |= stage == Stage::Declarator;
            stage = Stage::Value;
            pieces.push(literal);
        } else if lexeme.kind == Hash && lexeme.flags & flag::STARTS_LINE != 0 {
            let conditional =
                conditional(&mut lexer, text, lexeme.start, stage, &mut open_conditionals);
            pieces.extend(conditional);
        } else {
            stage = next_stage(stage, lexeme.kind, &lexer.spelling(lexeme))?;
            if stage == Stage::Start && !pieces.is_empty() {
                strings.push(std::mem::take(&mut pieces));
            }
        }
    }
    if !pieces.is_empty() {
        strings.push(pieces);
    }
    Some((strings, is_declaration))
}

/// `None` if no wrapper has such a token here.
fn next_stage(stage: Stage, kind: TokenKind, word: &str) -> Option<Stage> {
    Some(match (stage, kind) {
        (_, Identifier) if OPENCL_WORDS.contains(&word) => return None,
        (Stage::Start, Identifier) if word == "using" => Stage::Using,
        (Stage::Start | Stage::Words, Identifier) if STRING_TYPES.contains(&word) => {
            Stage::Declarator
        }
        (Stage::Start | Stage::Words, Identifier | Colon | Less) => Stage::Words,
        (Stage::Words, LeftBrace) | (Stage::Start, RightBrace) => Stage::Start,
        (Stage::Start | Stage::Using | Stage::Value, Semicolon) => Stage::Start,
        (Stage::Using, _) => stage,
        (
            Stage::Declarator,
            Identifier | Star | Amp | Colon | Greater | LeftBracket | Number | RightBracket | Equal
            | LeftParen | LeftBrace,
        ) => stage,
        (Stage::Value, Comma | Plus | RightParen | RightBrace) => stage,
        // The end of an array of lines, and the suffixes of `std::literals`.
        (Stage::Value, _) if matches!(word, "0" | "NULL" | "nullptr" | "s" | "sv") => stage,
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
