//! The wording of the preprocessor's errors.

use std::io;
use std::path::PathBuf;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::lexer::FILLER;
use cllint_base::rules::{LIMIT, PREPROCESSOR, SYNTAX, UNSUPPORTED_C};
use cllint_base::source::{FileId, SourceFile, Span};

/// The standard headers that clang brings along, and can build as OpenCL C.
const COMPILER_HEADERS: &[&str] =
    &["float", "iso646", "stdalign", "stdarg", "stdbool", "stddef", "stdnoreturn"];

const LIBRARY_HEADERS: &[&str] = &[
    "assert", "complex", "ctype", "errno", "fenv", "inttypes", "limits", "locale", "math",
    "setjmp", "signal", "stdint", "stdio", "stdlib", "string", "tgmath", "time", "wchar", "wctype",
];

pub(crate) fn not_found(
    at: Span,
    name: &str,
    folders: impl Iterator<Item = PathBuf>,
    portable_spelling: Option<String>,
) -> Diagnostic {
    let mut sought = Vec::new();
    for folder in folders {
        let shown = match folder.as_os_str().is_empty() {
            true => "the working folder".to_owned(),
            false => format!("`{}`", folder.display()),
        };
        if !sought.contains(&shown) {
            sought.push(shown);
        }
    }
    let help = match portable_spelling {
        Some(spelling) => {
            format!("write `{spelling}`: only Windows ignores case and takes `\\` for `/`")
        }
        None => "name its folder with `-I`".to_owned(),
    };
    Diagnostic::new(&PREPROCESSOR, at, format!("cannot find the include `{name}`"))
        .note(format!("it was sought in {}", sought.join(", ")))
        .about(name)
        .help(help)
}

/// The warning for a `//` comment whose line ends in a backslash at the offset `at`. There is none
/// if the next line holds no code, or if it is the rest of a macro that is commented out.
pub(crate) fn swallowed_line(source: &SourceFile, file: FileId, at: usize) -> Option<Diagnostic> {
    let (before, rest) = source.code().split_at(at);
    let is_blank = |it: char| it.is_whitespace() || it == char::from(FILLER);
    let line = before.rsplit(['\n', '\r']).next()?;
    let comment = line.split_once("//")?.1.trim_start_matches(|it| it == '/' || is_blank(it));
    let line_break = &rest[rest.find(['\n', '\r'])?..];
    let after = line_break.strip_prefix("\r\n").unwrap_or(&line_break[1..]);
    let next = after.split(['\n', '\r']).next()?.trim_matches(is_blank);
    let is_code = !matches!(next, "" | "\\") && !next.starts_with("//");
    if !is_code || comment.starts_with('#') {
        return None;
    }
    let backslash = Span { file, start: at as u32, end: at as u32 + 1 };
    let message = "this comment ends in a backslash, so the next line is part of it";
    let warning = Diagnostic::new(&PREPROCESSOR, backslash, message).warning();
    Some(if line.ends_with(|last: char| !last.is_ascii()) {
        warning
            .note("in Shift-JIS, GBK and Big5, a character's second byte may be a backslash")
            .help("save the file as UTF-8, or end the comment with a full stop")
    } else {
        warning.help("remove the backslash, or write the comment as `/* ... */`")
    })
}

pub fn unreadable(at: Span, name: &str, error: &io::Error) -> Diagnostic {
    let rule = if error.kind() == io::ErrorKind::FileTooLarge { &LIMIT } else { &PREPROCESSOR };
    Diagnostic::new(rule, at, format!("cannot read the include `{name}`: {error}"))
}

/// The finding for an include that was not found, if it names a header of standard C.
pub(crate) fn standard_header(at: Span, name: &str) -> Option<Diagnostic> {
    let stem = name.strip_suffix(".h")?;
    let message = format!("the standard header `{name}` is not available in OpenCL C");
    let diagnostic = Diagnostic::new(&UNSUPPORTED_C, at, message)
        .help("remove the include: OpenCL C's own types and functions need no header");
    if COMPILER_HEADERS.contains(&stem) {
        let warning = diagnostic.note("clang has its own copy, but drivers need not").warning();
        let is_read_on = adds_nothing(name);
        return Some(if is_read_on {
            warning
        } else {
            warning.note("what follows is not checked")
        });
    }
    LIBRARY_HEADERS.contains(&stem).then_some(diagnostic)
}

/// Whether OpenCL C has all that programs use from this standard header.
pub(crate) fn adds_nothing(name: &str) -> bool {
    matches!(name, "float.h" | "stdbool.h")
}

/// Text that forms no token.
pub(crate) fn malformed_token(at: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(&SYNTAX, at, message)
}
