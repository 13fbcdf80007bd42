//! Preprocesses a C or C++ host file, with the macros of its headers but none of their code.
//!
//! The host's own build may define any name. So an `#if` on a name that is not defined in sight
//! stays in the text if it holds whole statements, and all its branches are read. Within an
//! expression, where the grammar knows no directive, the name is taken to be defined.

mod conditions;
mod macros;
mod output;
pub mod tokens;

use std::ops::Range;
use std::rc::Rc;

use cllint_base::token::TokenKind;
use rustc_hash::FxHashMap;

use crate::ir::{Module, Name, Span};
use crate::limits::{DEPTH, TOKENS};
use crate::literal;
use crate::recognize::may_hold_kernel;
use macros::{Definition, Expander, Macro};
pub use output::{Attribute, Expanded};
use tokens::{Line, Made, Token};

/// The files of the project, by the index of their module.
pub struct Sources<'a> {
    pub modules: &'a [Module],
    pub lines: &'a [Vec<Line>],
    /// The module that each `#include` names.
    pub headers: &'a FxHashMap<Span, usize>,
}

/// `None` if the macros make too much text.
pub fn expand(sources: &Sources<'_>, module: usize, is_cpp: bool) -> Option<Expanded> {
    let mut run = Run {
        sources,
        expander: Expander::new(sources.modules),
        pending: Vec::new(),
        output: Vec::new(),
        open_parentheses: 0,
        branches: Vec::new(),
        branch_count: 0,
        included: vec![module],
        guesses: Vec::new(),
        packings: Vec::new(),
        depth: 0,
    };
    let empty = Rc::new(Macro::new(&[]));
    let mut predefine = |name: &str, is_defined: bool| {
        let body = is_defined.then(|| empty.clone());
        let definition = Definition { body, branch: None, is_ambiguous: false };
        run.expander.definitions.insert(name.into(), definition);
    };
    predefine("__cplusplus", is_cpp);
    ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"].iter().for_each(|it| predefine(it, false));
    for convention in ["CL_CALLBACK", "CL_API_CALL", "CALLBACK", "WINAPI", "APIENTRY", "__stdcall"]
    {
        predefine(convention, true);
    }
    run.lines(&sources.lines[module], true);
    run.flush();
    run.declare_string_macros(&sources.lines[module]);
    let mut expanded = Expanded::new(&run.output, sources.modules);
    let is_old = |it: &Line| included_path(it).is_some_and(|it| it.ends_with("/cl.hpp"));
    let mut lines = run.included.iter().flat_map(|&module| &sources.lines[module]);
    expanded.builds_as_2_0 =
        !lines.any(is_old) && !run.expander.definitions.contains_key("CL_HPP_CL_1_2_DEFAULT_BUILD");
    (expanded.included, expanded.guesses) = (run.included.split_off(1), run.guesses);
    (run.expander.work < TOKENS).then_some(expanded)
}

/// What an `#include <...>` names, after a `/`.
fn included_path(line: &Line) -> Option<String> {
    let Line::Directive(name, rest) = line else { return None };
    let inside = rest.get(1..rest.len().checked_sub(1)?).filter(|_| name.is("include"))?;
    Some(inside.iter().fold("/".to_owned(), |path, token| path + &token.text))
}

/// What an `#include` names, and whether in quotes.
pub fn header_name(line: &Line, source: &str) -> Option<(String, bool)> {
    match line {
        Line::Directive(name, rest) if name.is("include") || name.is("embed") => {
            match rest.first()? {
                path if path.kind == TokenKind::String => {
                    Some((source[path.spelled.range()].trim_matches('"').to_owned(), true))
                }
                open if open.is("<") => Some((included_path(line)?[1..].to_owned(), false)),
                _ => None,
            }
        }
        _ => None,
    }
}

struct Run<'a> {
    sources: &'a Sources<'a>,
    expander: Expander<'a>,
    /// The code that is not expanded yet, since a macro's arguments may span directives.
    pending: Vec<Token>,
    output: Vec<Token>,
    open_parentheses: usize,
    /// The undecided branches around this line.
    branches: Vec<usize>,
    branch_count: usize,
    included: Vec<usize>,
    guesses: Vec<Span>,
    packings: Vec<Option<u64>>,
    depth: usize,
}

impl Run<'_> {
    /// A header's code is left out, as it is a module of its own.
    fn lines(&mut self, lines: &[Line], is_main: bool) {
        self.depth += 1;
        let mut index = 0;
        while let Some(line) = lines.get(index).filter(|_| self.depth < DEPTH) {
            match line {
                Line::Code(code) if is_main => self.add(code),
                Line::Code(_) => {}
                Line::Directive(name, _) if name.text.starts_with("if") => {
                    index += self.conditional(&lines[index..], is_main);
                    continue;
                }
                Line::Directive(name, rest) => self.directive(line, name, rest, is_main),
            }
            index += 1;
        }
        self.depth -= 1;
    }

    fn add(&mut self, code: &[Token]) {
        for token in code {
            match token.kind {
                TokenKind::LeftParen => self.open_parentheses += 1,
                TokenKind::RightParen => {
                    self.open_parentheses = self.open_parentheses.saturating_sub(1)
                }
                _ => {}
            }
        }
        self.pending.extend_from_slice(code);
    }

    fn flush(&mut self) {
        let code = std::mem::take(&mut self.pending);
        self.output.append(&mut self.expander.expand(code, 0));
    }

    /// Makes a variable of each `#define NAME "kernel ..."`, since no code in sight may use it.
    fn declare_string_macros(&mut self, lines: &[Line]) {
        for line in lines {
            let Line::Directive(define, rest) = line else { continue };
            let [name, body @ ..] = &rest[..] else { continue };
            let (Some(first), Some(last)) = (body.first(), body.last()) else { continue };
            let source = self.sources.modules[name.span.file as usize].file.text();
            let spelled = source.get(Span { end: last.span.end, ..first.span }.range());
            if !define.is("define") || !first.is_spaced || !spelled.is_some_and(may_hold_kernel) {
                continue;
            }
            let value = self.expander.expand(body.to_vec(), 0);
            if value.iter().all(|it| it.kind == TokenKind::String) {
                let word = |text| name.like(TokenKind::Identifier, text, None);
                self.output.extend([
                    word("const"),
                    word("char"),
                    word("*"),
                    name.clone(),
                    word("="),
                ]);
                self.output.extend(value.into_iter().chain([word(";")]));
            }
        }
    }

    /// The text of the last token of code, counted from the end.
    fn previous(&self, back: usize) -> &str {
        let code = self.output.iter().chain(&self.pending).rev();
        let mut code = code.take(DEPTH).filter(|it| it.kind != TokenKind::PragmaEnd);
        code.nth(back).map_or(";", |token| &token.text)
    }

    fn directive(&mut self, line: &Line, name: &Token, rest: &[Token], is_main: bool) {
        if self.open_parentheses == 0 {
            self.flush();
        }
        match (&*name.text, rest) {
            ("define", [name, body @ ..]) => self.define(&name.text, Some(Macro::new(body))),
            ("undef", [name, ..]) => self.define(&name.text, None),
            ("include" | "embed", _) => self.include(line, name, is_main),
            ("pragma", [pack, rest @ ..]) if pack.is("pack") && is_main => {
                let has = |word: &str| rest.iter().any(|it| it.is(word));
                let limit = rest.iter().find_map(|it| literal::integer(&it.text));
                let earlier = self.packings.last().copied().flatten();
                if !has("push") {
                    self.packings.pop();
                }
                if !has("pop") {
                    let limit = limit.and_then(|it| it.try_into().ok());
                    self.packings.push(limit.or(earlier.filter(|_| has("push"))));
                }
                let now = Made::Packing(self.packings.last().copied().flatten());
                self.pending.push(name.like(TokenKind::PragmaEnd, "", Some(now)));
            }
            _ => {}
        }
    }

    fn define(&mut self, name: &Name, body: Option<Macro>) {
        // Loaders such as clew make a macro of each function of the API.
        if regex!(r"^(cl[A-Z]|NULL$)").is_match(name.as_bytes()) {
            return;
        }
        let branch = self.branches.last().copied();
        let mut new = Definition { body: body.map(Rc::new), branch, is_ambiguous: false };
        if let Some(old) = self.expander.definitions.get(name)
            && let Some(earlier) = &old.body
            && branch.is_some()
            && old.branch != branch
        {
            let is_same = new.body.as_ref().is_some_and(|body| body.is_same(earlier));
            new = Definition { is_ambiguous: old.is_ambiguous || !is_same, ..old.clone() };
        }
        self.expander.definitions.insert(name.clone(), new);
    }

    fn include(&mut self, line: &Line, name: &Token, is_main: bool) {
        let is_in_expression = matches!(
            [self.previous(1), self.previous(0)],
            [_, "=" | "(" | "," | "+" | "<<" | "return" | "\"\""] | ["=", "{"]
        );
        if is_main && is_in_expression {
            let source = self.sources.modules[name.span.file as usize].file.text();
            let path = header_name(line, source).map(|(path, _)| path).unwrap_or_default();
            let mut file = name.like(TokenKind::String, "\"\"", Some(Made::File(path.into())));
            if let Line::Directive(_, rest) = line {
                file.span.end = rest.last().unwrap_or(name).span.end;
            }
            self.pending.push(file);
        } else if let Some(&header) = self.sources.headers.get(&name.span)
            && !self.included.contains(&header)
        {
            self.included.push(header);
            self.lines(&self.sources.lines[header], false);
        }
    }

    /// Reads the conditional that `lines` begin with, and gives its length.
    fn conditional(&mut self, lines: &[Line], is_main: bool) -> usize {
        let (mut branches, length) = branches(lines);
        self.expander.work += length / 16;
        let truths = Vec::from_iter(branches.iter().map(|it| self.truth(lines, it, None)));
        let is_else = |branch: &Range<usize>| lines[branch.start - 1].directive() == "else";
        // Of `#if A ... #elif B`, where only `B` is defined in sight, the second is meant.
        let sure = branches
            .iter()
            .zip(&truths)
            .find(|(it, truth)| **truth == Some(true) && (!is_else(it) || !truths.contains(&None)));
        if let Some((branch, _)) = sure {
            self.lines(&lines[branch.clone()], is_main);
            return length;
        }
        let mut truths = truths.into_iter();
        branches.retain(|_| truths.next() != Some(Some(false)));
        let has_code = is_main && lines[..length].iter().any(|it| matches!(it, Line::Code(_)));
        let Line::Directive(start, _) = &lines[0] else { return length };
        if branches.is_empty() {
            return length;
        } else if has_code && !self.holds_statements(lines, &branches, length) {
            let end = match &lines[length - 1] {
                Line::Directive(name, _) => name.span.end,
                Line::Code(_) => u32::MAX,
            };
            self.guesses.push(Span { end, ..start.span });
            let taken = branches.iter().find(|it| self.truth(lines, it, Some(1)) != Some(false));
            self.lines(&lines[taken.cloned().unwrap_or_default()], true);
            return length;
        }
        let mark = |text| has_code.then(|| start.like(TokenKind::PragmaEnd, text, None));
        for (index, branch) in branches.iter().enumerate() {
            self.pending.extend(mark(match index {
                0 => "\n#if X\n",
                _ if is_else(branch) => "\n#else\n",
                _ => "\n#elif X\n",
            }));
            self.branch_count += 1;
            self.branches.push(self.branch_count);
            self.lines(&lines[branch.clone()], is_main);
            self.branches.pop();
        }
        self.pending.extend(mark("\n#endif\n"));
        length
    }

    fn holds_statements(&self, lines: &[Line], branches: &[Range<usize>], length: usize) -> bool {
        let is_whole = |branch: &Range<usize>| {
            let (mut depth, mut last) = (0, ";");
            let mut tokens = code(&lines[branch.clone()]).peekable();
            let goes_on = tokens.peek().is_some_and(|it| it.is("else") || it.is("case"));
            for token in tokens {
                last = &token.text;
                depth +=
                    i32::from(matches!(last, "(" | "{")) - i32::from(matches!(last, ")" | "}"));
                if depth < 0 {
                    return false;
                }
            }
            !goes_on && depth == 0 && matches!(last, ";" | "}")
        };
        self.open_parentheses == 0
            && matches!(self.previous(0), ";" | "{" | "}" | ":")
            && code(&lines[length..]).next().is_none_or(|it| !it.is("else"))
            && branches.iter().all(is_whole)
    }

    /// Whether the branch's own condition holds, if names from out of sight have the value `names`.
    fn truth(&mut self, lines: &[Line], branch: &Range<usize>, names: Option<i64>) -> Option<bool> {
        let Line::Directive(name, rest) = &lines[branch.start - 1] else { return None };
        let is_defined = |run: &Self, name: &Token| {
            let known = run.expander.definitions.get(&name.text);
            let known = known.filter(|it| it.branch.is_none_or(|it| run.branches.contains(&it)));
            known.map(|it| it.body.is_some()).or(names.map(|_| true))
        };
        match &*name.text {
            "else" => return Some(true),
            "ifdef" => return is_defined(self, rest.first()?),
            "ifndef" => {
                // An include guard, or a default value.
                let tested = rest.first()?;
                let defines_it = matches!(lines.get(branch.start), Some(Line::Directive(name, rest))
                    if name.is("define") && rest.first().is_some_and(|it| it.text == tested.text));
                return is_defined(self, tested).map(|it| !it).or(defines_it.then_some(true));
            }
            _ => {}
        }
        let (mut tokens, mut rest) = (Vec::new(), &rest[..]);
        while let [token, after @ ..] = rest {
            let (tested, after) = match after {
                [open, name, _, after @ ..] if token.is("defined") && open.is("(") => (name, after),
                [name, after @ ..] if token.is("defined") => (name, after),
                _ => {
                    tokens.push(token.clone());
                    rest = after;
                    continue;
                }
            };
            tokens.push(match is_defined(self, tested) {
                Some(truth) => token.like(TokenKind::Number, if truth { "1" } else { "0" }, None),
                None => token.clone(),
            });
            rest = after;
        }
        conditions::value(&self.expander.expand(tokens, 0), names).map(|value| value != 0)
    }
}

fn code(lines: &[Line]) -> impl Iterator<Item = &Token> {
    lines.iter().flat_map(|line| if let Line::Code(code) = line { &code[..] } else { &[] })
}

/// The lines within each branch of the conditional that `lines` begin with, and its length.
fn branches(lines: &[Line]) -> (Vec<Range<usize>>, usize) {
    let (mut branches, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, line) in lines.iter().enumerate().skip(1) {
        match line.directive() {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" if depth > 0 => depth -= 1,
            word @ ("elif" | "else" | "endif") if depth == 0 => {
                branches.push(start..index);
                start = index + 1;
                if word == "endif" {
                    return (branches, start);
                }
            }
            _ => {}
        }
    }
    branches.push(start..lines.len());
    (branches, lines.len())
}
