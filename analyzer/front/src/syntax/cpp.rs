//! What C++ allows in a declarator and C does not: references and default values.

use std::ops::Range;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::token::TokenRange;

use super::fragment::{Fragment, Purpose};
use super::parser::Parser;
use super::repair::{MOST_REREADINGS, Repair, unclosed};
use super::tree_sitter;
use super::words::mark;
use crate::syntax::errors;

impl Parser<'_> {
    /// Leaves them all out, so that every name is still declared, and explains the first.
    pub fn drop_cpp_parts(&self, fragment: &Fragment, fault: usize) -> Option<Repair> {
        let first = cpp_part(fragment, fault)?;
        let (mut edited, mut part) = (fragment.clone(), first.clone());
        for _ in 0..MOST_REREADINGS {
            part.rev().for_each(|index| edited.remove(index));
            if tree_sitter::parse(&edited.marks).is_some() {
                break;
            }
            part = cpp_part(&edited, tree_sitter::first_fault(&edited.marks))?;
        }
        Repair::attempt(edited, || self.explain_cpp_part(fragment, first))
    }

    fn explain_cpp_part(&self, fragment: &Fragment, part: Range<usize>) -> Diagnostic {
        let first = fragment.token_from(part.start);
        if fragment.marks[part.start] == b'&' {
            return errors::reference(first, self.spelling(fragment.token_from(part.end)));
        }
        let value = TokenRange { first, last: fragment.atoms[part.end - 1].range.last };
        let name = last_name(&fragment.marks[..part.start]).map(|it| fragment.token_from(it));
        let name = self.spelling(name.unwrap_or(first.previous()));
        match fragment.purpose {
            Purpose::Member => errors::member_with_value(value, name),
            _ => errors::parameter_with_value(value, name),
        }
    }
}

/// The atoms of the `&` or the `= value` that starts at `fault`.
fn cpp_part(fragment: &Fragment, fault: usize) -> Option<Range<usize>> {
    let (before, rest) = fragment.marks.split_at_checked(fault)?;
    let is_in_header = || {
        fragment.purpose == Purpose::TopLevel
            && unclosed(before)[..] == *b")"
            && !before.contains(&b'=')
    };
    let length = match rest {
        [b'&', mark::NAME | mark::UNDECLARED, ..] => 1,
        [b'=', ..] if fragment.purpose == Purpose::Member || is_in_header() => value_length(rest)?,
        _ => return None,
    };
    Some(fault..fault + length)
}

fn value_length(marks: &[u8]) -> Option<usize> {
    let mut depth = 0_isize;
    marks.iter().position(|&mark| {
        let is_end = depth == 0 && matches!(mark, b',' | b';' | b')');
        depth += isize::from(mark::closer_of(mark).is_some());
        depth -= isize::from(matches!(mark, b')' | b']'));
        is_end
    })
}

/// The name that the last declarator declares, which stands before any `[`.
fn last_name(marks: &[u8]) -> Option<usize> {
    let start = marks.iter().rposition(|&it| it == b',').unwrap_or(0);
    let end = (start..marks.len()).find(|&index| marks[index] == b'[').unwrap_or(marks.len());
    (start..end).rfind(|&index| marks[index] == mark::NAME)
}
