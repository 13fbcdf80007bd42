//! `#define` and `#undef` (C99 6.10.3), and the macros of the options and the target.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::lexer::flag;
use cllint_base::options::MacroOption;
use cllint_base::rules::UNSUPPORTED_C;
use cllint_base::source::{FileId, Span};
use cllint_base::symbol::Symbol;
use cllint_base::target::Version;
use cllint_base::token::{ExpansionId, Token, TokenKind};
use rustc_hash::FxHashMap;

use super::Run;
use super::dynamic::Dynamic;
use super::macros::{Binding, Macro, MacroId};
use super::output::MacroMention;
use crate::builtins;

#[derive(Default)]
struct Parameters {
    names: Vec<Token>,
    indices: FxHashMap<Symbol, usize>,
    ellipsis: Option<Token>,
    /// How many tokens the list takes, with its parentheses.
    length: usize,
}

impl Parameters {
    /// Returns whether the name is new.
    fn add(&mut self, name: Token) -> bool {
        self.names.push(name);
        self.indices.insert(name.symbol, self.names.len() - 1).is_none()
    }
}

/// A fault in a definition, and its place.
type Malformed = (Token, String);

impl Run<'_> {
    #[inline]
    pub(super) fn macro_named(&mut self, name: Symbol) -> Option<MacroId> {
        match self.output.macros.get(name) {
            Binding::Plain => None,
            Binding::Macro(id) => Some(id),
            Binding::Unasked => self.predefine(name),
        }
    }

    fn predefine(&mut self, name: Symbol) -> Option<MacroId> {
        let text = self.symbols.text(name);
        let dynamic = Dynamic::named(text);
        let (target, options) = (&self.program.target, &self.program.options);
        let line = match builtins::predefined_macro(text, target, options) {
            _ if dynamic.is_some() => text.to_owned(),
            Some((None, body)) => format!("{text} {body}"),
            Some((Some(list), body)) => format!("{text}({}) {body}", list.trim_matches(['(', ')'])),
            None => {
                self.output.macros.set(name, Binding::Plain);
                return None;
            }
        };
        let mut line = self.tokens_of(&line, FileId::PREDEFINED);
        let definition = self.parse_definition(&mut line).ok()?;
        Some(self.output.macros.add(Macro { dynamic, group: None, ..definition }))
    }

    pub(super) fn apply_macro_options(&mut self) {
        for option in &self.program.options.macros {
            match option {
                MacroOption::Define(text) => {
                    let (head, body) = text.split_once('=').unwrap_or((text, "1"));
                    let mut line = self.tokens_of(&format!("{head} {body}"), FileId::OPTIONS);
                    self.define(&mut line);
                }
                MacroOption::Undefine(name) => {
                    let name = self.symbols.intern(name.trim());
                    self.output.macros.bind(name, Binding::Plain);
                }
            }
        }
    }

    /// Checks the token after a directive that needs a macro's name.
    pub(super) fn macro_name(&mut self, directive: Token, line: &[Token]) -> Option<Token> {
        let needs = |run: &Self| format!("`#{}` needs a macro name", run.text(directive));
        match line.first() {
            Some(&name) if name.kind == TokenKind::Identifier => return Some(name),
            Some(&other) => {
                self.error(other, format!("{}, not `{}`", needs(self), self.text(other)))
            }
            None => self.error(directive, needs(self)),
        }
        None
    }

    /// `line` starts with the macro's name.
    pub(super) fn define(&mut self, line: &mut [Token]) {
        let Some(&name) = line.first() else { return };
        let previous = self.macro_named(name.symbol);
        match self.parse_definition(line) {
            Ok(definition) => {
                let id = self.output.macros.add(definition);
                if let Some(previous) = previous {
                    self.check_redefinition(name, previous, id);
                }
            }
            Err((at, message)) => self.error(at, message),
        }
    }

    pub(super) fn undefine(&mut self, name: Token) {
        if name.symbol == self.spellings.defined {
            return self.error(name, "`defined` cannot be a macro name");
        }
        if self.mention(name).is_some_and(|id| self.output.macros[id].dynamic.is_some()) {
            self.warn(name, format!("`#undef` removes the builtin macro `{}`", self.text(name)));
        }
        self.output.macros.bind(name.symbol, Binding::Plain);
    }

    /// Looks up a name that a directive tests or removes, and records that for editors.
    pub(super) fn mention(&mut self, name: Token) -> Option<MacroId> {
        let definition = self.macro_named(name.symbol)?;
        if name.is_written() {
            let span = self.output.spelled_span(name);
            self.output.mentions.push(MacroMention { definition, span });
        }
        Some(definition)
    }

    fn parse_definition(&mut self, line: &mut [Token]) -> Result<Macro, Malformed> {
        let (name, last) = (line[0], line[line.len() - 1]);
        if name.symbol == self.spellings.defined {
            return Err((name, "`defined` cannot be a macro name".to_owned()));
        }
        let touching = line.get(1).copied().filter(|next| next.flags & flag::AFTER_SPACE == 0);
        let is_function_like = touching.is_some_and(|next| next.kind == TokenKind::LeftParen);
        let mut parameters = Parameters::default();
        if is_function_like {
            parameters = self.parse_parameters(&line[1..])?;
        } else if let Some(next) = touching {
            self.warn(next, format!("the macro name `{}` needs a space after it", self.text(name)));
        }
        let body = &mut line[1 + parameters.length..];
        let is_verbatim = self.prepare_body(body, &parameters, is_function_like)?;
        if let Some(ellipsis) = parameters.ellipsis {
            self.check_variadic(name, ellipsis);
        }
        Ok(Macro {
            name: name.symbol,
            name_span: self.output.spelled_span(name),
            end: self.output.spelled_span(last).end,
            is_function_like,
            is_variadic: parameters.ellipsis.is_some(),
            is_verbatim,
            is_active: false,
            dynamic: None,
            group: self.current_group(),
            parameters: self.output.macros.store(&parameters.names),
            body: self.output.macros.store(body),
        })
    }

    /// `tokens` starts at the opening parenthesis.
    fn parse_parameters(&self, tokens: &[Token]) -> Result<Parameters, Malformed> {
        use TokenKind::{Comma, Ellipsis, Identifier, LeftParen, RightParen};
        let mut list = Parameters::default();
        for (index, pair) in tokens.windows(2).enumerate() {
            let token = pair[1];
            match (pair[0].kind, token.kind) {
                (LeftParen | Identifier | Ellipsis, RightParen) => {
                    return Ok(Parameters { length: index + 2, ..list });
                }
                (LeftParen | Comma, Identifier) if !list.add(token) => {
                    return Err((
                        token,
                        format!("duplicate macro parameter `{}`", self.text(token)),
                    ));
                }
                (LeftParen | Comma, Ellipsis) => {
                    list.add(Token { symbol: self.spellings.va_args, ..token });
                    list.ellipsis = Some(token);
                }
                (Identifier, Ellipsis) => list.ellipsis = Some(token),
                (LeftParen | Comma, Identifier) | (Identifier, Comma) => {}
                (previous, _) => {
                    let expected = match previous {
                        Identifier => "`,` or `)`",
                        Ellipsis => "`)`",
                        _ => "a name",
                    };
                    let found = self.text(token);
                    let message = format!(
                        "expected {expected} among the macro's parameters, found `{found}`"
                    );
                    return Err((token, message));
                }
            }
        }
        Err((tokens[tokens.len() - 1], "the macro's parameter list has no `)`".to_owned()))
    }

    /// Marks the parameters and checks the operators. Returns whether there are none of either.
    fn prepare_body(
        &self,
        body: &mut [Token],
        parameters: &Parameters,
        is_function_like: bool,
    ) -> Result<bool, Malformed> {
        let mut ends = body.first().into_iter().chain(body.last());
        if let Some(&paste) = ends.find(|token| token.kind == TokenKind::HashHash) {
            return Err((paste, "`##` needs a token on each side".to_owned()));
        }
        let mut is_verbatim = true;
        let mut is_operand_next = false;
        for token in body.iter_mut().rev() {
            if token.kind == TokenKind::Hash && is_function_like && !is_operand_next {
                return Err((*token, "`#` must be followed by a macro parameter".to_owned()));
            }
            let index = parameters.indices.get(&token.symbol).copied();
            if let Some(index) = index {
                token.flags |= flag::PARAMETER;
                token.expansion = ExpansionId(index as u32);
            }
            let is_optional =
                parameters.ellipsis.is_some() && token.symbol == self.spellings.va_opt;
            is_operand_next = index.is_some() || is_optional;
            is_verbatim &= !is_operand_next && token.kind != TokenKind::HashHash;
        }
        Ok(is_verbatim)
    }

    fn check_variadic(&mut self, name: Token, ellipsis: Token) {
        if self.program.target.version < Version::V3_0 && name.file.is_file() {
            let message = format!("variadic macro `{}` needs OpenCL C 3.0", self.text(name));
            let place = self.output.spelled_span(ellipsis);
            let diagnostic = Diagnostic::new(&UNSUPPORTED_C, place, message)
                .note("most compilers accept it in earlier versions, but they need not")
                .help("name each parameter, or build with `-cl-std=CL3.0`");
            self.report(diagnostic.warning());
        }
    }

    fn check_redefinition(&mut self, name: Token, previous: MacroId, new: MacroId) {
        let macros = &self.output.macros;
        let old = &macros[previous];
        let shape = |id: MacroId| {
            let body = macros.body(id).iter().enumerate();
            let body =
                body.map(|(at, it)| (it.symbol, at > 0 && it.flags & flag::AFTER_SPACE != 0));
            let parameters = macros.parameters(id).iter().map(|it| (it.symbol, false));
            parameters.chain(body)
        };
        let is_same = old.is_function_like == macros[new].is_function_like
            && old.parameters.len() == macros[new].parameters.len()
            && old.dynamic.is_none()
            && shape(previous).eq(shape(new));
        // An option comes before the driver's own macros, which then replace it in silence.
        let overrides_target =
            name.file == FileId::OPTIONS && old.name_span.file != FileId::OPTIONS;
        if is_same || overrides_target {
            return;
        }
        let text = self.text(name);
        let fault = self.fault(name, format!("macro `{text}` is redefined"));
        let fault = match old.name_span {
            Span { file: FileId::PREDEFINED, .. } => fault.note("OpenCL C predefines it"),
            Span { file: FileId::OPTIONS, .. } => fault.note("a `-D` option defines it"),
            span => fault.related(span, "its previous definition"),
        };
        let help = format!("guard this definition with `#ifndef {text}`, or `#undef {text}` first");
        self.report(fault.help(help).compiler_warning());
    }
}
