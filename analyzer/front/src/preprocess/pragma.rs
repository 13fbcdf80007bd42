//! `#pragma` and `_Pragma`. Pragmas that are not known are ignored, as C99 6.10.6 says.

use cllint_base::limits;
use cllint_base::options::may_name_our_warning;
use cllint_base::source::FileId;
use cllint_base::token::{Token, TokenKind};

use super::Run;
use super::output::{ExtensionPragma, spell};
use crate::limit::Limit;

impl Run<'_> {
    /// `line` holds what follows the word `pragma`, which is `directive`.
    pub(super) fn pragma(&mut self, directive: Token, line: &[Token]) {
        let word = |index: usize| line.get(index).map_or("", |&token| self.text(token));
        match (word(0), word(1)) {
            ("once", _) if !self.state.once.contains(&self.state.file.id) => {
                self.state.once.push(self.state.file.id);
            }
            ("unroll" | "nounroll", _) => self.unroll(line),
            ("pack", "(") => self.pack(&line[1..]),
            ("OPENCL", "EXTENSION") => self.extension(line[1], &line[2..]),
            ("OPENCL" | "STDC", "FP_CONTRACT") if !matches!(word(2), "ON" | "OFF" | "DEFAULT") => {
                self.warn(line[1], "`FP_CONTRACT` needs `ON`, `OFF` or `DEFAULT`");
            }
            ("GCC", level @ ("error" | "warning")) => {
                let text = spell(&line[2..], self.symbols);
                let fault = self.fault(directive, text.trim_matches(['(', ')', '"']));
                self.report(if level == "error" { fault } else { fault.compiler_warning() });
            }
            ("GCC" | "clang", _) if mutes_a_warning([1, 2, 3].map(word)) => {
                self.output.muting_pragmas.push(self.output.written_span(directive));
            }
            (action @ ("push_macro" | "pop_macro"), "(") => {
                let (is_push, name) =
                    (action == "push_macro", word(2).trim_matches('"').to_owned());
                self.save_or_restore(&name, is_push);
            }
            _ => {}
        }
    }

    pub(super) fn pragma_operator(&mut self, operator: Token, operand: &[Token]) {
        let &[literal @ Token { kind: TokenKind::String, .. }] = operand else {
            return self.error(operator, "`_Pragma` needs one string literal");
        };
        let text = self.text(literal).trim_start_matches('L');
        let text = text[1..text.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\");
        let mut line = self.tokens_of(&text, FileId::PREDEFINED);
        for token in &mut line {
            token.expansion = operator.expansion;
        }
        self.pragma(operator, &line);
    }

    fn unroll(&mut self, line: &[Token]) {
        let (name, mut count) = (line[0], self.expanded(&line[1..]));
        if self.text(name) == "nounroll" {
            self.expect_nothing(name, &count);
            count.clear();
        }
        self.emit(Token { kind: TokenKind::PragmaUnroll, ..name });
        for token in count {
            self.emit(token);
        }
        let symbol = self.symbols.intern("");
        self.emit(Token { kind: TokenKind::PragmaEnd, symbol, ..line[line.len() - 1] });
    }

    /// `pack(N)`, `pack()`, `pack(push, N)` and `pack(pop)`.
    fn pack(&mut self, arguments: &[Token]) {
        let arguments = self.expanded(arguments);
        let bytes = arguments.iter().find_map(|&token| self.text(token).parse::<u64>().ok());
        let current = self.output.packings.last().and_then(|it| it.1);
        let unless_given = match arguments.get(1).map(|&token| self.text(token)) {
            Some("push") => {
                self.state.saved_packings.push(current);
                current
            }
            Some("pop") => self.state.saved_packings.pop().unwrap_or(current),
            _ => None,
        };
        let packing = bytes.filter(|bytes| bytes.is_power_of_two()).or(unless_given);
        self.output.packings.push((self.output.next_token(), packing));
    }

    fn extension(&mut self, keyword: Token, rest: &[Token]) {
        let (name, behavior) = match *rest {
            [name, colon, behavior, ..]
                if name.kind == TokenKind::Identifier && colon.kind == TokenKind::Colon =>
            {
                (name, behavior)
            }
            _ => {
                let message =
                    "this pragma is ignored: it needs `NAME : enable` or `NAME : disable`";
                return self.warn(rest.first().copied().unwrap_or(keyword), message);
            }
        };
        let is_enabled = match self.text(behavior) {
            "enable" => true,
            "disable" => false,
            "begin" | "end" => return,
            other => {
                let message =
                    format!("this pragma is ignored: `{other}` is not `enable` or `disable`");
                return self.warn(behavior, message);
            }
        };
        if self.output.extension_pragmas.len() == limits::EXTENSION_PRAGMAS {
            return self.exceed(Limit::ExtensionPragmas, self.output.written_span(name));
        }
        self.output.extension_pragmas.push(ExtensionPragma {
            name: self.text(name).to_owned(),
            is_enabled,
            span: self.output.written_span(name),
            from: self.output.next_token(),
            group: self.current_group(),
        });
    }

    fn save_or_restore(&mut self, name: &str, is_push: bool) {
        let name = self.symbols.intern(name);
        self.macro_named(name);
        let saved = self.state.saved_macros.entry(name).or_default();
        if is_push {
            saved.push(self.output.macros.get(name));
        } else if let Some(binding) = saved.pop() {
            self.output.macros.bind(name, binding);
        }
    }
}

/// `words` follow `GCC` or `clang` in a pragma.
fn mutes_a_warning(words: [&str; 3]) -> bool {
    match words {
        ["system_header", ..] => true,
        ["diagnostic", "ignored" | "warning", option] => {
            may_name_our_warning(option.trim_matches('"').trim_start_matches("-W"))
        }
        _ => false,
    }
}
