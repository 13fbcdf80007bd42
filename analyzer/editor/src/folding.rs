//! The parts of a file that an editor can fold away.

use std::ops::Range;

use cllint_base::token::TokenKind;

use crate::View;
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Includes,
}

/// The lines after `first`, up to and with `last`, can be hidden. Lines count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub first: u32,
    pub last: u32,
    pub kind: FoldKind,
}

impl View<'_> {
    /// In order of their first lines.
    pub fn folds(&self) -> Vec<Fold> {
        let (text, file) = (self.text(), self.file());
        let fold = |range: Range<u32>, kind| Fold {
            first: file.line(range.start),
            last: file.line(range.end),
            kind,
        };
        let directives = |name| {
            text.directives
                .iter()
                .filter(move |one| text.directive_name(one) == name)
                .map(|one| one.range.clone())
        };

        // The line that closes a bracket or a group stays in sight.
        let brackets = enclosed(text).into_iter().map(|range| fold(range, FoldKind::Code));
        let mut folds: Vec<_> = brackets.map(|fold| Fold { last: fold.last - 1, ..fold }).collect();
        folds.extend(directives("define").map(|range| fold(range, FoldKind::Code)));
        folds.extend(runs(directives("include").map(|range| fold(range, FoldKind::Includes))));
        let own_lines = text.comments.iter().filter(|comment| {
            let line_start = file.line_starts()[file.line(comment.start) as usize - 1];
            text.slice(line_start..comment.start).trim_end().is_empty()
        });
        folds.extend(runs(own_lines.map(|range| fold(range.clone(), FoldKind::Comment))));
        folds.retain(|fold| fold.first < fold.last);
        folds.sort_by_key(|fold| (fold.first, std::cmp::Reverse(fold.last)));
        folds.dedup_by_key(|fold| fold.first);
        folds
    }
}

/// Joins folds that follow each other line by line.
fn runs(folds: impl Iterator<Item = Fold>) -> Vec<Fold> {
    let mut runs: Vec<Fold> = Vec::new();
    for fold in folds {
        match runs.last_mut() {
            Some(run) if run.last + 1 == fold.first => run.last = fold.last,
            _ => runs.push(fold),
        }
    }
    runs
}

/// What lies between braces, between parentheses, and between the directives of a conditional.
fn enclosed(text: &Text<'_>) -> Vec<Range<u32>> {
    let mut ranges = Vec::new();
    let mut open: Vec<(TokenKind, u32)> = Vec::new();
    // For each conditional, where its current group starts and how many brackets were open there.
    let mut groups: Vec<(u32, usize)> = Vec::new();
    for (index, lexeme) in text.lexemes.iter().enumerate() {
        if let Some(directive) = text.directive_at(lexeme.start) {
            let name =
                if directive.lexemes.start == index { text.directive_name(directive) } else { "" };
            let is_alternative = name.starts_with("el");
            if let Some((start, depth)) = groups.pop_if(|_| is_alternative || name == "endif") {
                ranges.push(start..lexeme.start);
                if is_alternative {
                    // Each group may open the same brace.
                    open.truncate(depth);
                }
            }
            if is_alternative || name.starts_with("if") {
                groups.push((lexeme.start, open.len()));
            }
            continue;
        }
        match lexeme.kind {
            TokenKind::LeftBrace => open.push((TokenKind::RightBrace, lexeme.start)),
            TokenKind::LeftParen => open.push((TokenKind::RightParen, lexeme.start)),
            TokenKind::RightBrace | TokenKind::RightParen => {
                // An unclosed parenthesis must not cost the block around it.
                while open
                    .pop_if(|last| lexeme.kind == TokenKind::RightBrace && last.0 != lexeme.kind)
                    .is_some()
                {}
                ranges.extend(
                    open.pop_if(|last| last.0 == lexeme.kind).map(|(_, start)| start..lexeme.start),
                );
            }
            _ => {}
        }
    }
    ranges
}
