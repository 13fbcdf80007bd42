//! Reads the arguments of a function-like macro (C99 6.10.3).

use std::ops::Range;

use cllint_base::token::{Token, TokenKind};
use smallvec::SmallVec;

use super::Run;
use super::macros::MacroId;

/// The arguments of one use of a macro, as written.
#[derive(Default)]
pub(super) struct Arguments {
    pub tokens: Vec<Token>,
    pub ranges: SmallVec<[Range<usize>; 8]>,
    /// Whether the use has nothing, not even a comma, for the macro's `...`.
    pub omits_variadic: bool,
}

impl Run<'_> {
    /// Reads from `(` to `)`, and returns the latter. Reports a list that does not fit the macro.
    pub(super) fn read_arguments(
        &mut self,
        id: MacroId,
        name: Token,
        out: &mut Arguments,
    ) -> Option<Token> {
        let definition = &self.output.macros[id];
        let (expected, is_variadic) = (definition.parameters.len(), definition.is_variadic);
        let was_in_arguments = std::mem::replace(&mut self.rescan.is_in_arguments, true);
        let close = self.split_arguments(if is_variadic { expected } else { usize::MAX }, out);
        self.rescan.is_in_arguments = was_in_arguments;
        let Some(close) = close else {
            self.misuse(
                id,
                name,
                format!("the arguments of macro `{}` have no `)`", self.text(name)),
            );
            // The arguments have swallowed the rest of the file.
            if self.rescan.fence.is_none() {
                self.output.end_reliable_part();
            }
            return None;
        };
        if expected == 0 && out.tokens.is_empty() && out.ranges.len() == 1 {
            out.ranges.clear();
        } else if is_variadic && out.ranges.len() + 1 == expected {
            out.ranges.push(0..0);
            out.omits_variadic = true;
        }
        let given = out.ranges.len();
        if given == expected {
            return Some(close);
        }
        let first_extra = out.ranges.get(expected).and_then(|extra| out.tokens.get(extra.start));
        let needed = expected - usize::from(is_variadic);
        let message = format!(
            "macro `{}` takes {}{needed} argument{}, but is given {given}",
            self.text(name),
            if is_variadic { "at least " } else { "" },
            if needed == 1 { "" } else { "s" },
        );
        self.misuse(id, first_extra.copied().unwrap_or(close), message);
        None
    }

    /// Commas separate no more than `most` arguments.
    fn split_arguments(&mut self, most: usize, out: &mut Arguments) -> Option<Token> {
        self.next_unexpanded();
        let (mut start, mut depth) = (0, 0usize);
        let mut is_within_argument = |kind| {
            let is_end = depth == 0 && matches!(kind, TokenKind::RightParen | TokenKind::Comma);
            depth += usize::from(kind == TokenKind::LeftParen);
            depth -= usize::from(kind == TokenKind::RightParen && !is_end);
            !is_end
        };
        loop {
            let mut token = self.next_unexpanded()?;
            let is_spare_comma = token.kind == TokenKind::Comma && out.ranges.len() + 1 >= most;
            if is_within_argument(token.kind) || is_spare_comma {
                self.replacer(&mut token);
                out.tokens.push(token);
                self.move_plain_pending(&mut out.tokens, &mut is_within_argument);
            } else {
                out.ranges.push(start..out.tokens.len());
                if token.kind == TokenKind::RightParen {
                    return Some(token);
                }
                start = out.tokens.len();
            }
        }
    }

    fn misuse(&mut self, id: MacroId, at: Token, message: String) {
        let (fault, definition) = (self.fault(at, message), &self.output.macros[id]);
        self.report(if definition.is_written() {
            fault.related(definition.name_span, "the macro is defined here")
        } else {
            fault.note(format!("its definition is `{}`", self.output.macros.show(id, self.symbols)))
        });
    }
}
