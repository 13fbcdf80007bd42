//! Kernel files that are wrapped in string literals, for a C or C++ host to `#include`.
//!
//! ```text
//! R"( kernel void a() {} )"     "kernel void a() {\n"     const char *source = R"(
//! R"( kernel void b() {} )"     "}\n"                     kernel void a() {} )";
//! ```
//!
//! The preprocessor reads a copy of the same length in which [`FILLER`] covers every byte of the
//! wrapper, so an offset means the same in the code and in the file.

mod find;

use std::ops::Range;

use crate::lexer::{FILLER, Lexer};

use super::SourceFile;

/// The string literals that hold a file's OpenCL C.
#[derive(Debug)]
pub struct Wrapper {
    strings: Vec<Vec<Piece>>,
    is_declaration: bool,
    code: String,
}

#[derive(Debug)]
struct Piece {
    kind: PieceKind,
    whole: Range<usize>,
    /// Without quotes and delimiters.
    inside: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PieceKind {
    Raw,
    Quoted,
    /// The argument of a macro such as `STRINGIFY`, in which `\n` ends a line.
    Stringified,
    /// An `#if` or its kin between two literals, from the line break before it to the one after.
    Conditional,
    /// The name of a macro or variable between two literals, which stays in the code.
    Hole,
}

impl Wrapper {
    pub(super) fn of(text: &str) -> Option<Self> {
        let (mut strings, is_declaration) = find::strings(text)?;
        // A raw string is never OpenCL C, but `"%d\n"` may be a format that a kernel includes, and
        // one of several strings may hold the build options.
        let is_alone = strings.len() == 1;
        strings.retain(|pieces| {
            let code = code_within(text, pieces);
            let is_raw = pieces.iter().any(|piece| piece.kind == PieceKind::Raw);
            (is_raw && is_alone || find::looks_like_code(&code)) && !find::ends_a_group(&code)
        });
        if strings.is_empty() {
            return None;
        }
        let mut code = String::new();
        for pieces in &strings {
            if !code.is_empty() {
                // The next string starts on a line of its own, in place of the closing quote.
                code.push('\n');
            }
            append(&mut code, 0, text, pieces);
        }
        code += &filler(text.len() - code.len());
        Some(Self { strings, is_declaration, code })
    }

    /// For each string, the byte ranges of the literals that are joined to make it. A range that
    /// starts with a line break is a directive between two of them, such as `#else`. One that
    /// ends in `)` is a use of a stringifying macro. Any other that ends in no quote names a macro or variable there.
    pub fn strings(&self) -> impl Iterator<Item = Vec<Range<usize>>> {
        self.strings.iter().map(|pieces| pieces.iter().map(|it| it.whole.clone()).collect())
    }

    /// Whether the file declares variables for its strings.
    pub fn is_declaration(&self) -> bool {
        self.is_declaration
    }

    pub(super) fn code(&self) -> &str {
        &self.code
    }

    /// The code without filler. Empty lines are added to keep each line at its number in `file`.
    pub(super) fn plain_text(&self, file: &SourceFile) -> String {
        let (mut text, mut offset, mut number) = (String::new(), 0, 1);
        let mut is_continued = false;
        for line in self.code.split_inclusive('\n') {
            let lead = line.bytes().take_while(|&byte| byte == FILLER).count();
            while lead < line.len() && !is_continued && number < file.line((offset + lead) as u32) {
                text.push('\n');
                number += 1;
            }
            let plain = line.replace(char::from(FILLER), "");
            is_continued = plain.trim_end().ends_with('\\');
            text += &plain;
            offset += line.len();
            number += 1;
        }
        text
    }

    /// Whether putting `new` in `range` of the file's `text` does just that to the code.
    pub(super) fn allows_edit(&self, text: &str, range: Range<usize>, new: &str) -> bool {
        let holds =
            |piece: &&Piece| piece.inside.start <= range.start && range.end <= piece.inside.end;
        let Some(Piece { kind, inside, whole }) = self.strings.iter().flatten().find(holds) else {
            return false;
        };
        match kind {
            PieceKind::Raw => {
                let edited = [&text[inside.start..range.start], new, &text[range.end..inside.end]];
                !edited.concat().contains(&text[inside.end..whole.end])
            }
            PieceKind::Quoted => {
                // The byte in front counts too, or the edit might become part of an escape.
                let near = inside.start.max(range.start - 1)..range.end;
                text.as_bytes()[near.clone()] == self.code.as_bytes()[near]
                    && !new.contains(['"', '\\', '\n', '\r'])
            }
            PieceKind::Stringified | PieceKind::Conditional | PieceKind::Hole => false,
        }
    }
}

fn filler(length: usize) -> String {
    char::from(FILLER).to_string().repeat(length)
}

/// The code of one string, which has at least one piece.
fn code_within(text: &str, pieces: &[Piece]) -> String {
    let mut code = String::new();
    append(&mut code, pieces[0].whole.start, text, pieces);
    code
}

/// Extends `code`, which stands for `text` from the offset `origin` on, to the end of `pieces`.
fn append(code: &mut String, origin: usize, text: &str, pieces: &[Piece]) {
    for Piece { kind, inside, .. } in pieces {
        // Two directives in a row share the line break between them.
        let start = inside.start.max(origin + code.len());
        *code += &filler(start - origin - code.len());
        let mut rest = &text[start..inside.end];
        while *kind == PieceKind::Quoted
            && let Some((plain, escaped)) = rest.split_once('\\')
        {
            let (character, length) = escape(escaped);
            *code += plain;
            *code += &filler(1 + length - usize::from(character.is_some()));
            code.extend(character);
            rest = &escaped[length..];
        }
        let mut lexer = Lexer::new(rest, 0);
        let mut copied = 0;
        while *kind == PieceKind::Stringified
            && let Some(lexeme) = lexer.next()
        {
            if rest[lexeme.start..].starts_with("\\n") {
                *code += &rest[copied..lexeme.start];
                code.extend([char::from(FILLER), '\n']);
                copied = lexeme.start + 2;
            }
        }
        *code += &rest[copied..];
    }
}

/// The character of the escape sequence after a backslash, and the sequence's length. There is
/// none for a line splice, a null character, or one beyond ASCII.
fn escape(rest: &str) -> (Option<char>, usize) {
    let number = |start: usize, radix: u32, most: usize| {
        let digits = rest[start..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let code = u8::from_str_radix(&rest[start..start + digits], radix).ok();
        (code.filter(|code| (1..128).contains(code)).map(char::from), start + digits)
    };
    match rest.as_bytes() {
        [b'\r', b'\n', ..] => (None, 2),
        [b'\r' | b'\n', ..] => (None, 1),
        [b'0'..=b'7', ..] => number(0, 8, 3),
        [b'x', ..] => number(1, 16, 8),
        [] | [0x80..=0xff, ..] => (None, 0),
        &[letter, ..] => {
            let control = b"abtnvfr".iter().position(|&it| it == letter);
            (Some(char::from(control.map_or(letter, |index| 7 + index as u8))), 1)
        }
    }
}
