//! Tells the directives apart, and handles the small ones.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::finding::FindingKind;
use cllint_base::rules::PREPROCESSOR;
use cllint_base::source::Span;
use cllint_base::spelling::nearest;
use cllint_base::token::{Token, TokenKind};

use super::Run;
use super::include::Search;

const DIRECTIVES: &[&str] = &[
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

impl Run<'_> {
    /// Reads a directive up to the end of its line, and any groups that it skips.
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(name) = self.next_in_line() else { return };
        match self.text(name) {
            "define" => {
                let mut line = self.rest_of_line();
                if self.macro_name(name, &line).is_some() {
                    self.define(&mut line);
                }
            }
            "undef" => {
                if let Some(name) = self.sole_macro_name(name) {
                    self.undefine(name);
                }
            }
            "if" | "ifdef" | "ifndef" => self.open_conditional(name),
            "elif" | "elifdef" | "elifndef" | "else" => self.leave_group(name),
            "endif" => self.close_conditional(name),
            "include" | "include_next" | "import" | "pragma" if self.rescan.is_in_arguments => {
                self.skip_line();
                let text = self.text(name);
                let fault = self.fault(name, format!("`#{text}` is inside a macro's arguments"));
                let is_pragma = text == "pragma";
                self.report(if is_pragma { fault.help("use `_Pragma(\"...\")`") } else { fault });
            }
            "include" => self.include(name, Search::All),
            "include_next" => self.include(name, Search::Next),
            "import" => self.include(name, Search::Once),
            "pragma" => {
                let line = self.rest_of_line();
                self.pragma(name, &line);
            }
            "error" | "warning" => self.message(hash, name),
            "line" => {
                let line = self.rest_of_line();
                let line = self.expanded(&line);
                self.renumber(name, &line);
            }
            "ident" | "sccs" => self.skip_line(),
            // The line markers in a preprocessor's output: `# 12 "file.cl" 2`.
            _ if name.kind == TokenKind::Number => {
                let line = [vec![name], self.rest_of_line()].concat();
                self.renumber(name, &line);
            }
            _ => self.unknown_directive(name),
        }
    }

    pub(super) fn skip_line(&mut self) {
        self.with_lexer(|_, lexer| lexer.skip_line());
    }

    /// Reads the line of a directive that takes one name.
    pub(super) fn sole_macro_name(&mut self, directive: Token) -> Option<Token> {
        let line = self.rest_of_line();
        let name = self.macro_name(directive, &line)?;
        self.expect_nothing(directive, &line[1..]);
        Some(name)
    }

    pub(super) fn expect_nothing(&mut self, directive: Token, rest: &[Token]) {
        if let Some(&extra) = rest.first() {
            let (directive, text) = (self.text(directive), self.text(extra));
            self.warn(
                extra,
                format!("`#{directive}` ignores the rest of its line, from `{text}` on"),
            );
        }
    }

    fn message(&mut self, hash: Token, name: Token) {
        const LONGEST: usize = 500;
        self.skip_line();
        if self.state.conditionals.last().is_some_and(|it| it.is_guessed) {
            return;
        }
        let line = &self.state.file.source.text()[name.offset as usize..self.state.file.position];
        let words = Vec::from_iter(line.split_whitespace().filter(|&word| word != "\\"));
        let text: String = words.join(" ").chars().take(LONGEST).collect();
        let end = name.offset + line.trim_end().len() as u32;
        let span = Span { file: hash.file, start: hash.offset, end };
        let fault = Diagnostic::new(&PREPROCESSOR, span, format!("#{text}"));
        self.report(if self.text(name) == "error" {
            fault.kind(FindingKind::ErrorDirective).help(
                "if the host's options avoid this line, give them as `options` in cllint.toml; \
                 `cllint init` looks for them",
            )
        } else {
            fault.compiler_warning()
        });
    }

    /// `#line` changes `__LINE__` and `__FILE__`. Findings keep the lines that an editor shows.
    fn renumber(&mut self, directive: Token, line: &[Token]) {
        let number = line.first().and_then(|&number| self.text(number).parse::<u32>().ok());
        let Some(number) = number else {
            return self.error(*line.first().unwrap_or(&directive), "`#line` needs a line number");
        };
        match line.get(1) {
            Some(&name) if self.text(name).starts_with('"') && name.kind == TokenKind::String => {
                self.state.file.presumed_name = Some(name.symbol);
            }
            Some(&other) => return self.error(other, "`#line` needs its file name in quotes"),
            None => {}
        }
        let file = &mut self.state.file;
        file.line_shift = i64::from(number) - i64::from(file.source.line(file.position as u32)) - 1;
    }

    fn unknown_directive(&mut self, name: Token) {
        const MOST_EDITS: usize = 2;
        self.skip_line();
        let text = self.text(name);
        let meant =
            nearest(&text.to_lowercase(), DIRECTIVES, |known| MOST_EDITS.min(known.len() / 2));
        let fix = meant.map(|known| {
            Suggestion::new(Safety::Unsafe, format!("did you mean `#{known}`?"))
                .replace(self.output.spelled_span(name), *known)
        });
        self.report(self.fault(name, format!("unknown directive `#{text}`")).fix(fix));
    }
}
