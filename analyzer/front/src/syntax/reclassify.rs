//! Fragments that are refused because a word is misread: a keyword that is a name in C, a name that
//! is a keyword in GNU C, a type's name that is declared anew, or a macro that is not defined here.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::spelling::looks_like_macro;
use cllint_base::token::{TokenId, TokenKind};

use super::fragment::{Fragment, Purpose};
use super::parser::Parser;
use super::repair::{MOST_REREADINGS, Repair};
use super::tree_sitter::{self, Kind, Shape};
use super::words::{Word, mark};
use crate::syntax::errors;

impl Parser<'_> {
    /// `float4(a, b, c, d)` and `float(n)`, as shading languages and C++ write them.
    pub fn take_call_as_cast(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let is_call =
            |index: usize| fragment.marks.get(index..index + 2) == Some(&[mark::TYPE, b'(']);
        let expects_value = |index: usize| {
            index > 0 && !self.input.starts_line(fragment.token_from(index))
                || fragment.marks[..index].ends_with(b"=")
        };
        let first =
            (0..=fault).rev().take(4).find(|&index| is_call(index) && expects_value(index))?;
        let calls = Vec::from_iter((first..fragment.len()).filter(|&index| is_call(index)));
        let types = Vec::from_iter(calls.iter().map(|&index| fragment.token_from(index)));
        let mut edited = fragment.clone();
        for &index in calls.iter().rev() {
            edited.supply(index + 1, b')');
            edited.supply(index, b'(');
        }
        Repair::attempt(edited, || errors::call_of_type(self.input, &types))
    }

    /// The cause of a fault that lies in the definition of a macro, and not in the code around it.
    pub fn blame_macro(&self, fragment: &Fragment, fault: usize) -> Option<Diagnostic> {
        let (token, output) = (fragment.token_from(fault), self.input.output);
        let expansion = &output.use_holding(token)?.tokens;
        let is_in_brackets = fragment.marks[..fault]
            .iter()
            .rfind(|it| b"()[]".contains(it))
            .is_some_and(|it| b"([".contains(it));
        if self.is(token, TokenKind::Semicolon) && token.0 + 1 == expansion.end && is_in_brackets {
            return Some(errors::macro_with_semicolon(self.input, token, output.macro_of(token)?));
        }
        let start = fragment.atoms.iter().position(|atom| atom.range.first.0 == expansion.start)?;
        let is_declared = start > 0
            && fragment.marks[..start].iter().all(|&it| mark::is_specifier(it))
            && self.is(TokenId(expansion.end), TokenKind::Equal);
        is_declared.then(|| errors::macro_as_name(self.input, TokenId(expansion.start)))
    }

    /// If the fault goes when a keyword near it is read as a name, does so and finds the next.
    pub fn take_keyword_as_name(&mut self, fragment: &mut Fragment, fault: usize) -> Option<usize> {
        let (renamed, token, next_fault) =
            (fault.saturating_sub(2)..=fault).rev().find_map(|index| {
                let token = self.reserved_word_at(fragment, index)?;
                let mut renamed = fragment.clone();
                renamed.marks[index] = mark::NAME;
                if tree_sitter::parse(&renamed.marks).is_some() {
                    return Some((renamed, token, usize::MAX));
                }
                let next_fault = tree_sitter::first_fault(&renamed.marks);
                let is_progress = next_fault
                    > fault + usize::from(self.reserved_word_at(&renamed, next_fault).is_none());
                is_progress.then_some((renamed, token, next_fault))
            })?;
        *fragment = renamed;
        self.report_reserved(token);
        Some(next_fault)
    }

    fn reserved_word_at(&self, fragment: &Fragment, index: usize) -> Option<TokenId> {
        let token = fragment.atoms.get(index).filter(|atom| !atom.is_supplied)?.range.first;
        let is_keyword = self.word(token)?.reserved_as().is_some();
        let may_be_name = !self.spelling(token).starts_with("__");
        (is_keyword && may_be_name && fragment.marks[index] != mark::NAME).then_some(token)
    }

    pub fn report_reserved(&mut self, token: TokenId) {
        let symbol = self.symbol(token);
        if self.misused.contains(&symbol) || self.meaning(token).is_some() {
            return;
        }
        self.misused.push(symbol);
        let purpose = self.word(token).and_then(Word::reserved_as).unwrap_or_default();
        self.report(errors::keyword_as_name(token, self.spelling(token), purpose));
    }

    /// The scan sees only the usual ways to declare a type's name anew, and not `int (point);`.
    pub fn take_type_as_declarator(&self, fragment: &mut Fragment, fault: usize) -> Option<Shape> {
        let name = fragment.token_from(fault);
        if fragment.marks.get(fault) != Some(&mark::TYPE)
            || !matches!(self.word(name)?, Word::Name(_))
        {
            return None;
        }
        let mut edited = fragment.clone();
        for (mark, atom) in edited.marks.iter_mut().zip(&fragment.atoms).skip(fault) {
            if *mark == mark::TYPE && self.symbol(atom.range.first) == self.symbol(name) {
                *mark = mark::NAME;
            }
        }
        let shape = tree_sitter::parse(&edited.marks)?;
        let mut around =
            shape.iter().filter(|node| (node.first..=node.last).contains(&(fault as u32)));
        let parent = around.nth_back(1)?;
        let is_declared = match parent.kind {
            Kind::Declaration
            | Kind::WrappedDeclarator
            | Kind::PointerDeclarator
            | Kind::Attribute => true,
            Kind::ArrayDeclarator | Kind::FunctionDeclarator => parent.first as usize == fault,
            _ => false,
        };
        is_declared.then(|| {
            *fragment = edited;
            shape
        })
    }

    /// `asm volatile (...)` and `typeof(a) b`.
    pub fn take_name_as_keyword(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let (index, token, mark) = (0..fault).find_map(|index| {
            let token = self.undeclared_name_at(fragment, index)?;
            match self.spelling(token) {
                "asm" => Some((index, token, mark::ASM)),
                "typeof" => Some((index, token, mark::TYPEOF)),
                _ => None,
            }
        })?;
        let mut edited = fragment.clone();
        edited.marks[index] = mark;
        Repair::attempt(edited, || errors::bare_gnu_keyword(token, self.spelling(token)))
    }

    fn undeclared_name_at(&self, fragment: &Fragment, index: usize) -> Option<TokenId> {
        let token = fragment.atoms.get(index).filter(|atom| !atom.is_supplied)?.range.first;
        (self.word(token) == Some(Word::Name(None)) && self.meaning(token).is_none())
            .then_some(token)
    }

    /// Mends what a missing macro may explain, with no report: the type checker names it, unless
    /// it is `external`.
    pub fn allow_for_macro(&mut self, fragment: &mut Fragment, fault: usize) -> Option<Shape> {
        let edited = self.macro_as_statement(fragment, fault).into_iter();
        let externals = (0..=fault).rev().flat_map(|index| self.without_external(fragment, index));
        let (edited, shape) = edited.chain(externals.take(MOST_REREADINGS)).find_map(|edited| {
            let shape = tree_sitter::parse(&edited.marks).filter(|shape| shape.len() > 1)?;
            Some((edited, shape))
        })?;
        if edited.end == fragment.end && edited.marks.len() <= fragment.marks.len() {
            self.repaired.push(fragment.without_body());
        }
        *fragment = edited;
        self.at = fragment.end;
        Some(shape)
    }

    /// `UNROLL for (...)`, or `DECLARE(x)` with no `;`.
    fn macro_as_statement(&self, fragment: &Fragment, fault: usize) -> Option<Fragment> {
        let name = self
            .undeclared_name_at(fragment, 0)
            .filter(|_| fragment.purpose == Purpose::Statement)?;
        let (spelling, end) = (self.spelling(name), fragment.token_from(fault));
        let is_macro = is_long_macro(spelling) || self.input.output.is_external(spelling);
        if !is_macro || end != self.after_macro_use(name) {
            return None;
        }
        let mut edited = fragment.clone();
        edited.truncate(fault);
        edited.supply(fault, b';');
        edited.end = end;
        Some(edited)
    }

    /// `struct { float x; MORE_FIELDS }`: makes the macro a type that declares nothing, which the type
    /// checker takes for any members.
    pub fn take_macro_as_members(&mut self, fragment: &mut Fragment) {
        let is_macro = |at: TokenId| {
            self.word(at) == Some(Word::Name(None))
                && self.meaning(at).is_none()
                && (is_long_macro(self.spelling(at))
                    || self.input.output.is_external(self.spelling(at)))
        };
        let name = fragment.start;
        if !is_macro(name) {
            return;
        }
        let (end, is_call) =
            (self.after_macro_use(name), self.is(name.next(), TokenKind::LeftParen));
        let ends_member =
            |at: TokenId| self.is(at, TokenKind::RightBrace) || self.is(at, TokenKind::Semicolon);
        // `REAL X1;` is a type and a name.
        let is_whole = ends_member(end)
            || is_macro(end) && self.is(self.after_macro_use(end), TokenKind::RightBrace)
            || is_call && self.starts_declaration(end);
        // Of `VECTOR(4) v;`, the name is given up too: the grammar has no such type.
        if is_whole || is_call {
            fragment.truncate(1);
            fragment.push(mark::TYPE, name.into());
            fragment.supply(2, b';');
            fragment.end = if is_whole { end } else { fragment.end };
        }
    }

    /// Likewise at program scope, where an `external` name is followed by `;` or ends the program.
    pub fn take_external_as_declarations(&self, fragment: &mut Fragment) {
        let (name, end) = (fragment.start, self.after_macro_use(fragment.start));
        if matches!(self.kind(end), None | Some(TokenKind::Semicolon))
            && self.undeclared_name_at(fragment, 0).is_some()
            && self.input.output.is_external(self.spelling(name))
        {
            fragment.truncate(0);
            fragment.push(mark::TYPE, name.into());
            fragment.supply(1, b';');
        }
    }

    fn after_macro_use(&self, name: TokenId) -> TokenId {
        let has_arguments = self.is(name.next(), TokenKind::LeftParen);
        self.after_group(name.next()).filter(|_| has_arguments).unwrap_or(name.next())
    }

    /// An `external` name may expand to nothing, with or without arguments, or to an operator.
    fn without_external(&self, fragment: &Fragment, index: usize) -> Vec<Fragment> {
        let name = self.undeclared_name_at(fragment, index);
        let Some(name) = name.filter(|&it| self.input.output.is_external(self.spelling(it))) else {
            return Vec::new();
        };
        let mut dropped = fragment.clone();
        let end = self.after_macro_use(name);
        while dropped.atoms.get(index).is_some_and(|it| !it.is_supplied && it.range.first < end) {
            dropped.remove(index);
        }
        let mut operator = fragment.clone();
        operator.marks[index] = b'+';
        vec![dropped, operator]
    }
}

/// A short name in capitals, such as `T` or `N`, is more often a type or a value.
pub(super) fn is_long_macro(name: &str) -> bool {
    name.len() > 2 && looks_like_macro(name)
}
