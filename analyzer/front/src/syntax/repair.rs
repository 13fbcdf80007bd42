//! Explains a fragment that the grammar refuses, and mends it so that the rest is still checked.
//!
//! Each repair is an edit at the first faulty token. The first edit that parses names the mistake.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use smallvec::SmallVec;

use super::fragment::{Fragment, Purpose};
use super::parser::Parser;
use super::tree_sitter::{self, Kind, Shape};
use super::words::{Word, WordKind, mark};
use crate::syntax::errors::{self, Expected};

/// Each attempt parses the fragment again, so a longer one is only reported.
const LONGEST_REPAIRED: usize = 4096;

/// How many of a fragment's words are tried with another meaning.
pub(super) const MOST_REREADINGS: usize = 16;

/// How many tokens before a fault its cause is sought.
const LOOK_BACK: usize = 8;

pub(super) struct Repair {
    fragment: Fragment,
    shape: Shape,
    diagnostic: Diagnostic,
}

impl Repair {
    pub fn attempt(fragment: Fragment, explain: impl FnOnce() -> Diagnostic) -> Option<Self> {
        let shape = tree_sitter::parse(&fragment.marks)
            .filter(|shape| shape.get(1).is_some_and(|root| root.kind != Kind::Unused))?;
        Some(Self { fragment, shape, diagnostic: explain() })
    }
}

impl Parser<'_> {
    /// Reports the fault, and leaves the cursor where parsing should go on.
    pub fn repair(&mut self, fragment: &mut Fragment) -> Option<Shape> {
        let whole = self.since(fragment.start);
        let mut fault = tree_sitter::first_fault(&fragment.marks);
        let mut repair = None;
        if fragment.len() <= LONGEST_REPAIRED {
            let redeclared = self.take_type_as_declarator(fragment, fault);
            if let Some(shape) = redeclared.or_else(|| self.allow_for_macro(fragment, fault)) {
                return Some(shape);
            }
            for _ in 0..MOST_REREADINGS {
                let Some(next_fault) = self.take_keyword_as_name(fragment, fault) else { break };
                if let Some(shape) = tree_sitter::parse(&fragment.marks) {
                    self.repaired.push(fragment.without_body());
                    return Some(shape);
                }
                fault = next_fault;
            }
            repair = self.find_repair(fragment, fault);
        }
        let blame = self.blame_macro(fragment, fault);
        let (shape, diagnostic) = match repair {
            Some(repair) => {
                *fragment = repair.fragment;
                (Some(repair.shape), repair.diagnostic)
            }
            None => {
                fragment.end = self.end_of_damage(fragment, fault);
                (None, self.unexpected(fragment, fault))
            }
        };
        self.at = fragment.end;
        self.repaired.push(self.since(fragment.start));
        // The preprocessor has reported an invalid token, and unclosed braces report themselves.
        let is_explained = whole.iter().any(|at| self.is(at, TokenKind::Invalid))
            || (fragment.is_unbalanced && fragment.token_from(fault) > whole.last);
        if !is_explained {
            self.report(blame.unwrap_or(diagnostic));
        }
        shape
    }

    fn find_repair(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        if fault == 0 {
            return None;
        }
        self.supply_return_type(fragment)
            .or_else(|| self.drop_cpp_parts(fragment, fault))
            .or_else(|| self.take_name_as_keyword(fragment, fault))
            .or_else(|| self.take_call_as_cast(fragment, fault))
            .or_else(|| self.end_early(fragment, fault))
            .or_else(|| self.insert_initializer(fragment, fault))
            .or_else(|| self.insert_one(fragment, fault))
            .or_else(|| self.replace_one(fragment, fault))
            .or_else(|| self.delete_one(fragment, fault))
            .or_else(|| self.close_earlier(fragment, fault))
            .or_else(|| self.complete(fragment, fault))
            .or_else(|| self.drop_initializer(fragment, fault))
    }

    /// `f(int x) { ... }`
    fn supply_return_type(&self, fragment: &Fragment) -> Option<Repair> {
        if fragment.purpose != Purpose::TopLevel || !fragment.marks.starts_with(&[mark::NAME, b'('])
        {
            return None;
        }
        let mut edited = fragment.clone();
        edited.supply(0, mark::TYPE);
        Repair::attempt(edited, || errors::missing_return_type(self.input, fragment.start))
    }

    /// The fragment was whole before the fault, and what follows is the next one.
    fn end_early(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let token = fragment.token_from(fault);
        let mut edited = fragment.clone();
        edited.truncate(fault);
        edited.end = token;
        if fragment.purpose.ends_at_comma() {
            let starts_entry = !matches!(fragment.marks.get(fault)?, b')' | b']' | b':' | b'?');
            return Repair::attempt(edited, || self.expected(Expected::Comma, token))
                .filter(|_| starts_entry);
        }
        if !fragment.purpose.ends_with_semicolon() || !self.seems_to_start_anew(fragment, fault) {
            return None;
        }
        edited.supply(fault, b';');
        edited.has_body = false;
        let is_header = fragment.purpose == Purpose::TopLevel
            && fragment.marks[fault - 1] == b')'
            && !fragment.marks[..fault].contains(&b'=');
        let expected = match fragment.marks[fault - 1] {
            mark::RETURN => Expected::SemicolonOrValue,
            _ if is_header && !self.starts_declaration(token) => Expected::SemicolonOrBody,
            _ => Expected::Semicolon,
        };
        Repair::attempt(edited, || self.expected(expected, token))
    }

    fn seems_to_start_anew(&self, fragment: &Fragment, fault: usize) -> bool {
        let token = fragment.token_from(fault);
        let Some(&mark) = fragment.marks.get(fault).filter(|_| token < fragment.end) else {
            return true;
        };
        let opens_line = || self.input.starts_line(token) && !matches!(mark, b')' | b']' | b',');
        let is_assigned = || mark == mark::NAME && fragment.marks.get(fault + 1) == Some(&b'=');
        let is_declared = || self.meaning(token) == Some(WordKind::Value);
        (mark == mark::BRACES && !fragment.has_body)
            || (mark != mark::BRACES && opens_line())
            || (is_assigned() && is_declared())
    }

    fn insert_one(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let is_nested = !unclosed(&fragment.marks[..fault]).is_empty();
        let candidates = [
            (b')', Expected::RightParen),
            (b']', Expected::RightBracket),
            (b';', Expected::Semicolon),
            (mark::NUMBER, Expected::Expression),
            (mark::NAME, Expected::Name),
            (mark::TYPE, Expected::Type),
            (b':', Expected::Colon),
            (b'(', Expected::LeftParen),
            (b'[', Expected::LeftBracket),
            (b',', Expected::Comma),
            (b'=', Expected::Equal),
        ];
        let token = fragment.token_from(fault);
        let is_new_name =
            matches!(self.word(token), Some(Word::Name(_))) && self.meaning(token).is_none();
        let is_declarator = is_new_name && mark::is_specifier(fragment.marks[0]);
        let likely = candidates.into_iter().filter(|&(mark, _)| match mark {
            b',' => is_nested || is_declarator || fragment.purpose == Purpose::Member,
            b'(' | b'[' => {
                !matches!(fragment.marks.get(fault), Some(b')' | b']')) || fragment.has_body
            }
            b'=' => !is_nested && !fragment.marks[..fault].contains(&b'='),
            _ => true,
        });
        likely.into_iter().find_map(|(mark, expected)| {
            let mut edited = fragment.clone();
            edited.supply(fault, mark);
            Repair::attempt(edited, || self.expected(expected, token))
        })
    }

    /// `int2 p (int2)(x, y);` reads as a function's declaration until well after the fault.
    fn insert_initializer(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let name = fragment.marks.iter().position(|&it| !mark::is_specifier(it) && it != b'*')?;
        let found = fragment.token_from(name + 1);
        let is_near = || {
            TokenRange { first: found.next(), last: fragment.token_from(fault) }
                .iter()
                .all(|at| !self.input.starts_line(at))
        };
        if fragment.purpose != Purpose::Statement || !(1..fault - 1).contains(&name) || !is_near() {
            return None;
        }
        let mut edited = fragment.clone();
        edited.supply(name + 1, b'=');
        Repair::attempt(edited, || self.expected(Expected::Equal, found))
    }

    /// One closing token stands for another: `a[i)`, or `f(x),` at the end of a block.
    fn replace_one(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        if !matches!(fragment.marks.get(fault)?, b')' | b']' | b',' | b';' | b':') {
            return None;
        }
        let candidates = [
            (b')', Expected::RightParen),
            (b']', Expected::RightBracket),
            (b';', Expected::Semicolon),
            (b':', Expected::Colon),
        ];
        candidates.into_iter().find_map(|(mark, expected)| {
            let mut edited = fragment.clone();
            edited.marks[fault] = mark;
            let token = fragment.token_from(fault);
            Repair::attempt(edited, || errors::mistyped(self.input, expected, token))
        })
    }

    fn delete_one(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let atom = fragment.atoms.get(fault).filter(|atom| !atom.is_supplied)?;
        if fragment.marks[fault] == mark::BRACES || self.starts_statement_line(atom.range.first) {
            return None;
        }
        let mut edited = fragment.clone();
        edited.remove(fault);
        Repair::attempt(edited, || errors::superfluous(self.input, atom.range.first))
    }

    /// The one bracket that is left open was meant to close before the fault: `(float (a + b)`.
    fn close_earlier(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let [closer] = unclosed(&fragment.marks)[..] else { return None };
        let found = fragment.token_from(fault);
        (fault.saturating_sub(LOOK_BACK).max(1)..fault).rev().find_map(|index| {
            let mut edited = fragment.clone();
            edited.supply(index, closer);
            let spelling = char::from(closer);
            Repair::attempt(edited, || errors::unclosed_bracket(self.input, spelling, found))
        })
    }

    /// At least the name is declared: `int a = ?!;` becomes `int a = 0;`.
    fn drop_initializer(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let equal = fragment.marks[..fault].iter().position(|&mark| mark == b'=')?;
        let mut edited = fragment.clone();
        edited.truncate(equal + 1);
        for &mark in [mark::NUMBER].iter().chain(ending(fragment)) {
            edited.supply(edited.len(), mark);
        }
        Repair::attempt(edited, || self.unexpected(fragment, fault))
    }

    /// Keeps what precedes the fault, as in half-typed code: `f(a, ` becomes `f(a, 0);`.
    fn complete(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let fault = fault.min(fragment.atoms.iter().rposition(|atom| !atom.is_supplied)? + 1);
        let mut closers = unclosed(&fragment.marks[..fault]);
        closers.reverse();
        if fragment.marks[0] == mark::FOR && !closers.is_empty() {
            let written = fragment.marks[..fault].iter().filter(|&&mark| mark == b';').count();
            closers.insert_many(closers.len() - 1, (written..2).map(|_| b';'));
        }
        let fillers: [&[u8]; 7] = [b"", b"n", b"i", b"t", b":n", b"n:n", b"(n)"];
        fillers.into_iter().find_map(|filler| {
            let mut edited = fragment.clone();
            edited.truncate(fault);
            edited.end = self.end_of_damage(fragment, fault);
            for &mark in filler.iter().chain(&closers).chain(ending(fragment)) {
                edited.supply(edited.len(), mark);
            }
            let first_supplied = edited.marks.get(fault).copied();
            if fragment.has_body {
                edited.push(mark::BRACES, fragment.atoms.last()?.range);
                edited.end = fragment.end;
            }
            Repair::attempt(edited, || match first_supplied.and_then(expected_for) {
                Some(expected) => self.expected(expected, fragment.token_from(fault)),
                None => self.unexpected(fragment, fault),
            })
        })
    }

    /// The first token after the fault that is likely to start something sound.
    fn end_of_damage(&self, fragment: &Fragment, fault: usize) -> TokenId {
        let is_nested =
            || fragment.purpose != Purpose::TopLevel && !fragment.purpose.ends_at_comma();
        let block = (fault..fragment.len()).find(|&index| {
            fragment.marks[index] == mark::BRACES
                && (index == fault || fragment.marks[index - 1] == b')')
        });
        let is_balanced = || {
            unclosed(&fragment.marks[fault.min(fragment.len())..]).is_empty()
                && unclosed(&fragment.marks).len() == unclosed(&fragment.marks[..fault]).len()
        };
        let token = fragment.token_from(fault);
        let next = match block {
            Some(index) if is_nested() && !fragment.has_body => fragment.token_from(index),
            _ if fault > 0
                && !fragment.has_body
                && self.starts_statement_line(token)
                && is_balanced() =>
            {
                token
            }
            _ => fragment.end,
        };
        if next > fragment.start { next } else { fragment.end }
    }

    fn starts_statement_line(&self, token: TokenId) -> bool {
        self.is(token, TokenKind::Identifier) && self.input.starts_line(token)
    }

    pub fn expected(&self, expected: Expected, found: TokenId) -> Diagnostic {
        errors::expected(self.input, expected, found)
    }

    fn unexpected(&self, fragment: &Fragment, fault: usize) -> Diagnostic {
        let token = fragment.token_from(fault);
        let is_first = fragment.atoms[..fault].iter().all(|atom| atom.is_supplied);
        let expected = match fragment.purpose {
            _ if !is_first => return errors::unexpected(self.input, token),
            Purpose::TopLevel | Purpose::Member => Expected::Declaration,
            Purpose::Enumerator => Expected::Name,
            Purpose::Initializer => Expected::Expression,
            _ => Expected::Statement,
        };
        self.expected(expected, token)
    }

    /// Reports a fault that was found without the grammar, and shields `range` from later phases.
    pub fn report_in(&mut self, range: TokenRange, diagnostic: Diagnostic) {
        self.repaired.push(range);
        self.report(diagnostic);
    }
}

/// The closing marks that `marks` still owes, outermost first.
pub(super) fn unclosed(marks: &[u8]) -> SmallVec<[u8; 8]> {
    let mut closers = SmallVec::new();
    for &mark in marks {
        match mark {
            b')' | b']' => drop(closers.pop()),
            _ => closers.extend(mark::closer_of(mark)),
        }
    }
    closers
}

fn ending(fragment: &Fragment) -> &'static [u8] {
    match fragment.purpose {
        _ if fragment.has_body => b"",
        Purpose::Enumerator | Purpose::Initializer => b"",
        Purpose::Case => b":;",
        _ => b";",
    }
}

fn expected_for(mark: u8) -> Option<Expected> {
    Some(match mark {
        b'(' => Expected::LeftParen,
        b')' => Expected::RightParen,
        b']' => Expected::RightBracket,
        b';' => Expected::Semicolon,
        b':' => Expected::Colon,
        mark::NUMBER => Expected::Expression,
        mark::NAME => Expected::Name,
        mark::TYPE => Expected::Type,
        _ => return None,
    })
}
