//! Places diagnostics in the user's files.
//!
//! A token that the user wrote, even as a macro's argument, is shown where it stands. A token
//! from a macro's body is shown at the outermost use that led to it.

use std::ops::Range;

use cllint_base::diagnostic::{Diagnostic, Place, Suggestion};
use cllint_base::finding::{Edit, Finding, Fix, Location, Related};
use cllint_base::source::{FileId, Span};
use cllint_base::symbol::Symbols;
use cllint_base::token::{Token, TokenId, TokenRange};

use super::Output;
use super::output::MacroUse;

impl Output {
    pub fn locate(&self, diagnostic: &Diagnostic, symbols: &Symbols) -> Finding {
        let mut diagnostic = diagnostic.clone();
        if let Some(token) = self.token_from_body(diagnostic.place) {
            diagnostic = self.with_macro_trace(diagnostic, token, symbols);
        }
        let span = self.place_span(diagnostic.place);
        let mut finding = Finding::new(diagnostic.rule, self.location(span), diagnostic.message);
        finding.severity = diagnostic.severity;
        finding.kind = diagnostic.kind;
        finding.subject = diagnostic.subject;
        finding.gain = diagnostic.gain;
        finding.label = diagnostic.label;
        finding.notes = diagnostic.notes;
        finding.included_from = self.included_from(diagnostic.place, span.file);
        finding.related.extend(diagnostic.related.into_iter().map(|(place, message)| Related {
            location: self.location(self.place_span(place)),
            message,
        }));
        finding.fix = diagnostic.fix.as_ref().and_then(|suggestion| self.fix(suggestion));
        let advice = diagnostic.fix.filter(|_| finding.fix.is_none()).map(|it| it.title);
        finding.help = diagnostic.help.or(advice);
        finding
    }

    pub fn location(&self, span: Span) -> Location {
        let span = if span.file.is_file() { span } else { Span::START };
        Location { file: self.file(span.file).clone(), range: span.start..span.end }
    }

    /// The text that the user sees for these tokens: inside a macro, its outermost use.
    pub fn span(&self, range: TokenRange) -> Span {
        let Some(end) = self.next_token().0.checked_sub(1) else { return Span::START };
        let first = range.first.0.min(end);
        let last = range.last.0.clamp(first, end);
        let written = |index: u32| self.written_span(self.tokens[index as usize]);
        match (self.use_holding(TokenId(first)), self.use_holding(TokenId(last))) {
            (Some(outer), _) if outer.tokens.contains(&last) => {
                let mut span = written(first);
                for index in first + 1..=last {
                    if span == outer.span {
                        break;
                    }
                    span = span.union(written(index));
                }
                span
            }
            (at_first, at_last) => {
                let start = at_first.map_or_else(|| written(first), |outer| outer.span);
                start.union(at_last.map_or_else(|| written(last), |outer| outer.span))
            }
        }
    }

    /// The outermost use of a macro that yields the token.
    pub fn use_holding(&self, token: TokenId) -> Option<&MacroUse> {
        let after = self.uses.partition_point(|outer| outer.tokens.end <= token.0);
        self.uses.get(after).filter(|outer| outer.tokens.contains(&token.0))
    }

    pub(super) fn written_span(&self, token: Token) -> Span {
        let span = match self.expansion(token.expansion).and_then(|it| self.expansion(it.root)) {
            Some(root) => {
                Span { start: root.name_offset, ..self.token_span(root.file, root.last_offset) }
            }
            None => self.spelled_span(token),
        };
        if span.file.is_file() { span } else { Span::START }
    }

    pub fn place_span(&self, place: Place) -> Span {
        match place {
            Place::Tokens(range) => self.span(range),
            Place::Before(token) if token < self.next_token() => {
                let span = self.span(token.into());
                Span { end: span.start, ..span }
            }
            Place::Before(token) | Place::After(token) => {
                let span = match self.use_holding(token) {
                    Some(outer) if outer.tokens.end == token.next().0 => outer.span,
                    _ => self.span(token.into()),
                };
                Span { start: span.end, ..span }
            }
            Place::Text(span) if span.file.is_file() => span,
            Place::Text(_) => Span::START,
        }
    }

    /// For a place that lies within one use of a macro, a token of it that a body supplied.
    fn token_from_body(&self, place: Place) -> Option<Token> {
        let range = match place {
            Place::Tokens(range) => range,
            Place::Before(token) | Place::After(token) => token.into(),
            Place::Text(_) => return None,
        };
        self.use_holding(range.first).filter(|outer| outer.tokens.contains(&range.last.0))?;
        range.iter().map(|id| self.tokens[id.index()]).find(|token| !token.is_written())
    }

    /// Points out where in the macros a token comes from: the innermost and the outermost one.
    pub(super) fn with_macro_trace(
        &self,
        mut diagnostic: Diagnostic,
        token: Token,
        symbols: &Symbols,
    ) -> Diagnostic {
        let mut spelled = (token.file, token.offset);
        let mut steps = Vec::new();
        for expansion in self.expansions_of(token) {
            if spelled.0 != FileId::PREDEFINED {
                steps.truncate(1);
                steps.push((expansion.definition, self.token_span(spelled.0, spelled.1)));
            }
            spelled = (expansion.file, expansion.name_offset);
        }
        for (id, span) in steps {
            let name = symbols.text(self.macros[id].name);
            diagnostic = if span.file.is_file() {
                diagnostic.related(span, format!("in the macro `{name}`"))
            } else {
                let definition = self.macros.show(id, symbols);
                diagnostic.note(format!("`{name}` comes from a `-D` option: `{definition}`"))
            };
        }
        diagnostic
    }

    fn included_from(&self, place: Place, file: FileId) -> Vec<Location> {
        let innermost = match place {
            Place::Tokens(TokenRange { first: token, .. })
            | Place::Before(token)
            | Place::After(token) => {
                let token = token.min(self.next_token().previous());
                self.region(token).and_then(|region| self.includes.get(region.include? as usize))
            }
            Place::Text(_) if file == FileId::MAIN => None,
            Place::Text(_) => self.includes.iter().find(|include| include.file == Some(file)),
        };
        let chain = std::iter::successors(innermost, |it| self.includes.get(it.parent? as usize));
        let mut locations = Vec::from_iter(chain.filter_map(|it| Some(self.location(it.span?))));
        locations.reverse();
        locations.dedup_by(|a, b| a.range == b.range && a.file.path() == b.file.path());
        locations
    }

    pub fn fix(&self, suggestion: &Suggestion) -> Option<Fix> {
        let edits = suggestion.edits.iter().map(|(place, text)| {
            let mut location = self.location(self.editable_span(*place)?);
            // An invisible character goes alone: the blanks after it may part two tokens.
            if text.is_empty() && location.text().starts_with(|first: char| first.is_ascii()) {
                location.range = with_blanks(location.file.text(), location.range);
            }
            let is_allowed = location.file.allows_edit(location.range.clone(), text);
            Some(Edit { location, text: text.clone() }).filter(|_| is_allowed)
        });
        let edits = edits.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty())?;
        Some(Fix { title: suggestion.title.clone(), safety: suggestion.safety, edits })
    }

    /// The text whose replacement changes this place and no other.
    pub fn editable_span(&self, place: Place) -> Option<Span> {
        let (first, last) = match place {
            Place::Text(span) => return span.file.is_file().then_some(span),
            Place::Before(token) => {
                let span = self.editable_edge(token, |outer| outer.start == token.0)?;
                return Some(Span { end: span.start, ..span });
            }
            Place::After(token) => {
                let span = self.editable_edge(token, |outer| outer.end == token.next().0)?;
                return Some(Span { start: span.end, ..span });
            }
            Place::Tokens(range) => (range.first, range.last),
        };
        let tokens = self.tokens.get(first.index()..=last.index())?;
        let is_whole =
            |outer: &MacroUse| first.0 <= outer.tokens.start && outer.tokens.end <= last.0 + 1;
        let ends = [first, last].map(|token| self.use_holding(token));
        if self.is_verbatim(TokenRange { first, last }) {
            Some(self.spelled_span(*tokens.first()?).union(self.spelled_span(*tokens.last()?)))
        } else if ends.iter().flatten().all(|outer| is_whole(outer)) {
            let [start, end] = [first, last].map(|token| {
                self.use_holding(token).map_or_else(|| self.span(token.into()), |outer| outer.span)
            });
            (start.file == end.file).then(|| start.union(end))
        } else {
            None
        }
    }

    /// The text next to which an insertion lands next to the token.
    fn editable_edge(&self, id: TokenId, is_edge: impl Fn(&Range<u32>) -> bool) -> Option<Span> {
        let token = *self.tokens.get(id.index())?;
        match self.use_holding(id) {
            Some(outer) if is_edge(&outer.tokens) => Some(outer.span),
            _ => token.is_written().then(|| self.spelled_span(token)),
        }
    }

    /// Whether the file holds just these tokens there, with no macro or directive among them.
    pub fn is_verbatim(&self, range: TokenRange) -> bool {
        let tokens = self.tokens.get(range.first.index()..=range.last.index());
        tokens.is_some_and(|all| all.iter().all(|it| it.is_written()) && self.are_adjacent(all))
    }

    /// Whether other `-D` or `-I` options could give other tokens.
    pub fn depends_on_options(&self) -> bool {
        let mut expanded = self.expansions.iter().map(|it| &self.macros[it.definition]);
        !self.includes.is_empty()
            || !self.tested.is_empty()
            || expanded.any(|it| it.name_span.file == FileId::OPTIONS)
    }

    /// Whether the tokens follow each other in one file, with only blanks and comments between.
    fn are_adjacent(&self, tokens: &[Token]) -> bool {
        tokens.windows(2).all(|pair| {
            let span = self.spelled_span(pair[0]);
            let mut lexer =
                cllint_base::lexer::Lexer::new(self.file(span.file).code(), span.end as usize);
            pair[1].file == span.file
                && lexer.next().is_some_and(|next| next.start == pair[1].offset as usize)
        })
    }
}

/// Adds the blanks that follow a range, and its whole line if nothing else is there.
fn with_blanks(text: &str, range: Range<u32>) -> Range<u32> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let before = text[..range.start as usize].trim_end_matches(BLANKS);
    let after = text[range.end as usize..].trim_start_matches(BLANKS);
    let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(['\n', '\r']));
    let (start, rest) = match next_line {
        Some(rest) if before.is_empty() || before.ends_with(['\n', '\r']) => (before.len(), rest),
        Some(_) => (before.len(), after),
        None => (range.start as usize, after),
    };
    start as u32..(text.len() - rest.len()) as u32
}
