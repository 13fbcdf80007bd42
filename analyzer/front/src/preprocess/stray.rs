//! Characters that start no token. Many are pasted from a web page, and look like ones that do.

use cllint_base::diagnostic::{Diagnostic, Suggestion};
use cllint_base::lexer::{flag, single_token};
use cllint_base::limits;
use cllint_base::source::Span;
use cllint_base::token::{Token, TokenKind};

use super::Run;
use crate::preprocess::errors;

/// A character, its name, and the ASCII text that it stands for.
const LOOKALIKES: &[(char, &str, &str)] = &[
    ('\u{a0}', "no-break space", " "),
    ('\u{ad}', "soft hyphen", ""),
    ('\u{d7}', "multiplication sign", "*"),
    ('\u{f7}', "division sign", "/"),
    ('\u{37e}', "Greek question mark", ";"),
    ('\u{200b}', "zero-width space", ""),
    ('\u{200c}', "zero-width non-joiner", ""),
    ('\u{200d}', "zero-width joiner", ""),
    ('\u{200e}', "left-to-right mark", ""),
    ('\u{200f}', "right-to-left mark", ""),
    ('\u{2010}', "hyphen", "-"),
    ('\u{2011}', "non-breaking hyphen", "-"),
    ('\u{2012}', "figure dash", "-"),
    ('\u{2013}', "en dash", "-"),
    ('\u{2014}', "em dash", "-"),
    ('\u{2018}', "left single quotation mark", "'"),
    ('\u{2019}', "right single quotation mark", "'"),
    ('\u{201c}', "left double quotation mark", "\""),
    ('\u{201d}', "right double quotation mark", "\""),
    ('\u{2026}', "ellipsis", "..."),
    ('\u{2044}', "fraction slash", "/"),
    ('\u{2060}', "word joiner", ""),
    ('\u{2212}', "minus sign", "-"),
    ('\u{2215}', "division slash", "/"),
    ('\u{2217}', "asterisk operator", "*"),
    ('\u{2223}', "divides sign", "|"),
    ('\u{2260}', "not-equal sign", "!="),
    ('\u{2264}', "less-than-or-equal sign", "<="),
    ('\u{2265}', "greater-than-or-equal sign", ">="),
    ('\u{feff}', "byte-order mark", ""),
];

fn lookalike(character: char) -> Option<(&'static str, String)> {
    const FULLWIDTH_SHIFT: u32 = 0xfee0;
    match LOOKALIKES.iter().find(|entry| entry.0 == character) {
        Some(&(_, name, ascii)) => Some((name, ascii.to_owned())),
        None if character.is_whitespace() => Some(("Unicode space", " ".to_owned())),
        None if ('\u{ff01}'..='\u{ff5e}').contains(&character) => {
            let ascii = char::from_u32(u32::from(character) - FULLWIDTH_SHIFT)?;
            Some(("fullwidth form", ascii.to_string()))
        }
        None => None,
    }
}

/// Whether compilers take this invalid token for a space.
pub(super) fn is_blank(text: &str) -> bool {
    text.starts_with(|first: char| first.is_whitespace() || first == '\0')
}

impl Run<'_> {
    /// Whether the token counts as a space. It is reported if so.
    #[inline]
    pub(super) fn is_odd_blank(&mut self, token: Token) -> bool {
        if token.kind != TokenKind::Invalid {
            return false;
        }
        let text = self.text(token);
        if text.starts_with("/*") {
            let span = self.output.spelled_span(token);
            let opening = Span { end: span.end.min(span.start + 2), ..span };
            self.report(errors::malformed_token(opening, "this comment has no `*/`"));
            self.output.end_reliable_part();
            return true;
        }
        let is_blank = is_blank(text);
        if is_blank
            && self.count_directive_token(token)
            && self.output.diagnostics.len() < limits::PREPROCESSOR_ERRORS
        {
            self.report(self.describe_stray(token).compiler_warning());
        }
        is_blank
    }

    /// Reports an invalid token, and emits what it was meant to be, so that no other error follows.
    #[cold]
    pub(super) fn emit_stray(&mut self, mut token: Token) {
        self.report_stray(token);
        match self.text(token).chars().next().and_then(lookalike) {
            Some((_, ascii)) if ascii.is_empty() => return,
            Some((_, ascii)) => {
                token.kind = single_token(&ascii).unwrap_or(TokenKind::Invalid);
                token.symbol = self.symbols.intern(&ascii);
            }
            None => {}
        }
        self.output.tokens.push(token);
    }

    pub(super) fn report_stray(&mut self, token: Token) {
        if token.flags & flag::REPORTED == 0 && self.output.reliable_until.is_none() {
            self.report(self.describe_stray(token));
        }
    }

    fn describe_stray(&self, token: Token) -> Diagnostic {
        let text = self.text(token).trim_start_matches('L');
        let first = text.chars().next().unwrap_or_default();
        let code = format!("U+{:04X}", u32::from(first));
        let lookalike = lookalike(first);
        let message = match (first, &lookalike) {
            _ if text == "''" => "this character constant is empty".to_owned(),
            ('"', _) => "this string has no closing `\"`".to_owned(),
            ('\'', _) => "this character constant has no closing `'`".to_owned(),
            ('\0', _) => format!("stray character {code} (null character)"),
            (_, Some((name, _))) => format!("stray character {code} ({name})"),
            (char::REPLACEMENT_CHARACTER, _) => format!("stray bytes that are not UTF-8 ({code})"),
            _ if first.is_ascii_graphic() => format!("stray `{first}`"),
            _ => format!("stray character {code}"),
        };
        // Every use of a macro has this fault, so the fix may edit its body.
        let fix = lookalike.filter(|_| token.file.is_file()).map(|(_, ascii)| {
            let title = match &*ascii {
                "" => format!("remove {code}"),
                " " => format!("replace {code} with a space"),
                _ => format!("replace {code} with `{ascii}`"),
            };
            Suggestion::lexical(title).replace(self.output.spelled_span(token), ascii)
        });
        let mut fault = errors::malformed_token(self.output.written_span(token), message);
        if first == '\0' {
            fault = fault
                .help("if the file is UTF-32, or UTF-16 with no byte-order mark, save it as UTF-8");
        }
        self.output.with_macro_trace(fault.fix(fix), token, self.symbols)
    }
}
