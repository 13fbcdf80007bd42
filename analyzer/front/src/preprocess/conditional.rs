//! Conditional inclusion (C99 6.10.1).
//!
//! A condition may test an `external` name, whose value only the host knows. Such a name gets a
//! value at its first test and keeps it, so the groups that are taken make up one possible build.

use cllint_base::lexer::{Lexer, flag};
use cllint_base::options::MacroOption;
use cllint_base::source::{FileId, Span};
use cllint_base::symbol::Symbol;
use cllint_base::token::{Token, TokenKind};

use super::Run;
use super::evaluate::{self, Evaluator};
use super::output::{Group, Region, Tested};
use crate::limit::Limit;

/// An `#if` whose `#endif` is still to come.
#[derive(Clone)]
pub(super) struct Conditional {
    opener: Token,
    /// The group that is being read, in `Output::groups`.
    group: Option<u32>,
    has_else: bool,
    /// Whether it, or one around it, tests a name whose value is a guess.
    pub is_guessed: bool,
    /// The first switch that its conditions have tested so far.
    switch: Option<Symbol>,
}

/// Where a group ends.
struct GroupEnd {
    /// The start of the `#` that ends it.
    hash: usize,
    has_error: bool,
    /// Whether it holds more than directives.
    has_code: bool,
}

impl Run<'_> {
    pub(super) fn current_group(&self) -> Option<u32> {
        self.state.conditionals.last()?.group
    }

    /// Records which group and inclusion the tokens from here on belong to.
    pub(super) fn mark_region(&mut self) {
        let start = self.output.next_token();
        let region =
            Region { start, group: self.current_group(), include: self.state.file.include };
        self.output.regions.push(region);
    }

    pub(super) fn open_conditional(&mut self, opener: Token) {
        let (parent, first_tested) = (self.current_group(), self.output.tested.len() as u32);
        let is_guessed = self.state.conditionals.last().is_some_and(|outer| outer.is_guessed);
        self.state.conditionals.push(Conditional {
            opener,
            group: parent,
            has_else: false,
            is_guessed,
            switch: None,
        });
        let mut directive = opener;
        while !self.is_taken(directive) {
            match self.skip_group() {
                Some(next) => directive = next,
                None => return,
            }
        }
        let (tested, switch) = (first_tested..self.output.tested.len() as u32, self.switch());
        self.output.groups.push(Group { parent, tested, switch });
        if let Some(conditional) = self.state.conditionals.last_mut() {
            conditional.group = Some(self.output.groups.len() as u32 - 1);
        }
        self.mark_region();
    }

    /// Handles the `#elif` or `#else` that ends the group that was taken.
    pub(super) fn leave_group(&mut self, directive: Token) {
        if self.check_is_open(directive) {
            self.begin_alternative(directive);
            loop {
                self.skip_line();
                if self.skip_group().is_none() {
                    break;
                }
            }
        }
    }

    pub(super) fn close_conditional(&mut self, directive: Token) {
        if self.check_is_open(directive) {
            let rest = self.rest_of_line();
            self.expect_nothing(directive, &rest);
            self.state.conditionals.pop();
            self.mark_region();
        }
    }

    /// Reports the conditionals that the current file leaves open.
    pub(super) fn close_conditionals(&mut self) {
        let open = self.state.conditionals.split_off(self.state.file.outer_conditionals);
        for Conditional { opener, .. } in open.iter().rev() {
            self.error(*opener, format!("`#{}` has no `#endif`", self.text(*opener)));
        }
        if !open.is_empty() {
            self.output.end_reliable_part();
        }
    }

    fn check_is_open(&mut self, directive: Token) -> bool {
        let is_open = self.state.conditionals.len() > self.state.file.outer_conditionals;
        if !is_open {
            self.skip_line();
            self.error(directive, format!("`#{}` has no `#if`", self.text(directive)));
        }
        is_open
    }

    fn begin_alternative(&mut self, directive: Token) {
        let is_else = self.text(directive) == "else";
        let Some(conditional) = self.state.conditionals.last_mut() else { return };
        let follows_else = conditional.has_else;
        conditional.has_else |= is_else;
        if follows_else {
            self.error(directive, format!("`#{}` comes after `#else`", self.text(directive)));
        }
        if is_else {
            let rest = self.rest_of_line();
            self.expect_nothing(directive, &rest);
        }
    }

    /// Skips a group. Returns the `#elif` or `#else` after it, or nothing if it was the last.
    fn skip_group(&mut self) -> Option<Token> {
        let start = self.state.file.position;
        let GroupEnd { hash: end, has_code, .. } = group_end(self.state.file.source.code(), start);
        let switch = self.switch().filter(|_| has_code);
        self.output.skip(self.state.file.id, start, end, switch);
        self.state.file.position = end;
        self.next_in_line()?;
        let directive = self.next_in_line()?;
        if self.text(directive) == "endif" {
            self.close_conditional(directive);
            return None;
        }
        self.begin_alternative(directive);
        Some(directive)
    }

    fn is_taken(&mut self, directive: Token) -> bool {
        let wanted = match self.text(directive) {
            "else" => return true,
            "ifdef" | "elifdef" => true,
            "ifndef" | "elifndef" => false,
            _ => return self.is_condition_true(directive),
        };
        self.sole_macro_name(directive).is_some_and(|name| self.is_defined(name) == wanted)
    }

    fn is_defined(&mut self, name: Token) -> bool {
        let definition = self.mention(name);
        self.note_tested(name.symbol);
        let is_external = definition.is_none() && self.is_external(name);
        if is_external {
            self.note_guess(name.symbol);
        }
        definition.is_some() || is_external
    }

    pub(super) fn is_external(&self, token: Token) -> bool {
        !self.program.external.is_empty()
            && token.kind == TokenKind::Identifier
            && self.output.macros.current(token.symbol).is_none()
            && self.output.is_external(self.text(token))
    }

    fn note_tested(&mut self, name: Symbol) {
        let macros = &self.output.macros;
        let defined_in = macros.current(name).and_then(|id| macros[id].group);
        self.output.tested.push(Tested { name: self.symbols.text(name).into(), defined_in });
        let switch = self.switch().or_else(|| self.switch_behind(name));
        if let Some(conditional) = self.state.conditionals.last_mut() {
            conditional.switch = switch;
        }
    }

    fn switch(&self) -> Option<Symbol> {
        self.state.conditionals.last()?.switch
    }

    /// The switch that decides what `name` is: itself, or the one under which it was defined.
    fn switch_behind(&self, name: Symbol) -> Option<Symbol> {
        if self.is_switch(name) {
            return Some(name);
        }
        self.switch_of_definition(name).filter(|&switch| self.is_switch(switch))
    }

    /// Whether the host may set `name`, but no option does. It may have a default, as in
    /// `#ifndef N` / `#define N 4`. An include guard differs from that by having no value.
    fn is_switch(&self, name: Symbol) -> bool {
        let (macros, text) = (&self.output.macros, self.symbols.text(name));
        let Some(id) = macros.current(name) else {
            let removes = |option: &_| matches!(option, MacroOption::Undefine(it) if it == text);
            return !matches!(text, "true" | "false" | "__cplusplus")
                && !self.program.options.macros.iter().any(removes);
        };
        !macros.body(id).is_empty() && self.switch_of_definition(name) == Some(name)
    }

    fn switch_of_definition(&self, name: Symbol) -> Option<Symbol> {
        let macros = &self.output.macros;
        self.output.groups[macros[macros.current(name)?].group? as usize].switch
    }

    fn note_guess(&mut self, name: Symbol) {
        if !self.output.tested_externals.contains(&name) {
            self.output.tested_externals.push(name);
        }
        if let Some(conditional) = self.state.conditionals.last_mut() {
            conditional.is_guessed = true;
        }
    }

    fn is_condition_true(&mut self, directive: Token) -> bool {
        let line = self.rest_of_line();
        let (first_expansion, errors) = (self.output.expansions.len(), self.state.errors);
        let tokens = self.fenced(&line, Self::condition_tokens);
        let expanded = self.output.expansions[first_expansion..].iter();
        let mut names = Vec::from_iter(expanded.map(|it| self.output.macros[it.definition].name));
        names.extend(
            tokens.iter().filter(|it| it.kind == TokenKind::Identifier).map(|it| it.symbol),
        );
        names.sort_unstable();
        names.dedup();
        names.into_iter().for_each(|name| self.note_tested(name));
        if self.state.errors > errors || self.state.is_halted {
            return false;
        }
        let is_guessed = self.guess_externals(&tokens);
        match Evaluator::new(&tokens, self.symbols, &self.output.guesses).condition() {
            Ok(is_true) => is_true,
            Err(_) if is_guessed => false,
            Err(evaluate::Fault::TooDeep) => {
                self.exceed(Limit::ConditionDepth, self.output.spelled_span(directive));
                false
            }
            Err(evaluate::Fault::Invalid(at, message)) => {
                match at.filter(|token| token.kind == TokenKind::Invalid) {
                    Some(stray) => self.report_stray(stray),
                    None => self.error(at.or(line.last().copied()).unwrap_or(directive), message),
                }
                false
            }
        }
    }

    /// Expands a condition, with each `defined` replaced by its value.
    fn condition_tokens(&mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        while let Some(mut token) = self.next_expanded() {
            if token.symbol == self.spellings.defined {
                let is_defined = self.defined_operand(token).is_some_and(|it| self.is_defined(it));
                token.kind = TokenKind::Number;
                token.symbol = self.symbols.intern(if is_defined { "1" } else { "0" });
            }
            tokens.push(token);
        }
        tokens
    }

    fn defined_operand(&mut self, operator: Token) -> Option<Token> {
        let has_parens = self.is_paren_next() && self.next_unexpanded().is_some();
        let Some(name) = self.next_unexpanded().filter(|it| it.kind == TokenKind::Identifier)
        else {
            self.error(operator, "`defined` needs a macro name");
            return None;
        };
        if has_parens && self.next_unexpanded().is_none_or(|it| it.kind != TokenKind::RightParen) {
            self.error(name, format!("expected `)` after `defined({}`", self.text(name)));
        }
        Some(name)
    }

    /// Gives a value to each external name in a condition that has none yet: if it can, one that
    /// takes the group, unless that holds an `#error`. Returns whether there are such names.
    fn guess_externals(&mut self, tokens: &[Token]) -> bool {
        const MOST_GUESSES: usize = 32;
        let names = Vec::from_iter(tokens.iter().filter(|&&it| self.is_external(it)));
        names.iter().for_each(|name| self.note_guess(name.symbol));
        let known = self.output.guesses.len();
        for name in names.iter().take(MOST_GUESSES) {
            if self.output.guesses.iter().all(|guess| guess.0 != name.symbol) {
                self.output.guesses.push((name.symbol, 1));
            }
        }
        if self.output.guesses.len() > known {
            let wanted = !self.group_has_error();
            let constants = tokens.iter().filter_map(|&it| evaluate::integer(self.text(it)).ok());
            let near = constants.flat_map(|it| [0, 1, -1].map(|step| it.bits.wrapping_add(step)));
            let values = Vec::from_iter([1, 0].into_iter().chain(near).take(MOST_GUESSES));
            'search: for index in known..self.output.guesses.len() {
                for &value in values.iter().chain(&[1]) {
                    self.output.guesses[index].1 = value;
                    let result =
                        Evaluator::new(tokens, self.symbols, &self.output.guesses).condition();
                    if result.is_ok_and(|is_true| is_true == wanted) {
                        break 'search;
                    }
                }
            }
        }
        !names.is_empty()
    }

    fn group_has_error(&mut self) -> bool {
        let file = &self.state.file;
        if file.id == FileId::MAIN {
            self.state.main_seen = usize::MAX;
        }
        group_end(file.source.code(), file.position).has_error
    }
}

impl super::Output {
    /// Records the whole lines between the end of one directive and the `#` of another.
    fn skip(&mut self, file: FileId, after: usize, before: usize, switch: Option<Symbol>) {
        let text = self.file(file).text();
        let between = &text[after..before];
        let newline = if between.starts_with("\r\n") { 2 } else { 1 };
        let last_line = between.rfind(['\n', '\r']).filter(|_| before < text.len());
        let (start, end) = (after + newline, last_line.map_or(before, |at| after + at + 1));
        if start < end {
            let span = Span { file, start: start as u32, end: end as u32 };
            self.skipped.push(span);
            self.switched_off.extend(switch.map(|switch| (span, switch)));
        }
    }
}

/// Finds the end of the group that starts after `position`, or else the end of the text.
fn group_end(text: &str, position: usize) -> GroupEnd {
    let mut lexer = Lexer::new(text, position);
    let (mut depth, mut has_error, mut has_code) = (0usize, false, false);
    while let Some(first) = lexer.next() {
        has_code |= first.kind != TokenKind::Hash;
        if first.kind == TokenKind::Hash
            && first.flags & flag::STARTS_LINE != 0
            && let Some(name) = lexer.next_in_line()
        {
            match &*lexer.spelling(name) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "endif" | "else" | "elif" | "elifdef" | "elifndef" if depth == 0 => {
                    return GroupEnd { hash: first.start, has_error, has_code };
                }
                "error" => has_error |= depth == 0,
                _ => {}
            }
        }
        lexer.skip_line();
    }
    GroupEnd { hash: text.len(), has_error, has_code }
}
