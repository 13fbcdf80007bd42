//! Parses and types a program's top-level declarations: their headers in order, then the bodies of
//! functions on all cores.

use std::ops::Range;

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::limits::ERRORS;
use cllint_base::source::SourceFile;
use cllint_base::token::TokenId;
use cllint_front::preprocess::{Output, Source};
use cllint_front::sema::model::{Globals, ItemId, Model};
use cllint_front::sema::{self, Environment, Work};
use cllint_front::syntax::{self, Input, Names, Parsed};
use cllint_front::unit::{Item, Unit};
use rayon::prelude::*;

use super::edit::BodyEdit;
use crate::lint::open_items;
use crate::threads::{is_worth_threads, length};

/// The tokens between two looks at the number of errors.
const BATCH_TOKENS: usize = 64_000;

fn count_errors<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> usize {
    diagnostics.into_iter().filter(|it| it.severity == Severity::Error).count()
}

/// One more than the limit allows, so that going past it shows.
fn errors_left(items: &[Item]) -> usize {
    (ERRORS + 1).saturating_sub(count_errors(items.iter().flat_map(|item| &item.diagnostics)))
}

#[derive(Default)]
pub(super) struct Declarations {
    names: Names,
    globals: Globals,
    items: Vec<Item>,
}

/// What [`Declarations`] held at a snapshot.
#[derive(Default)]
pub(super) struct Mark {
    names: Names,
    globals: Globals,
    item_count: usize,
    /// Worked out when it is first needed.
    open_items: Option<Vec<ItemId>>,
}

/// What is left of the last check after an edit within one function.
#[derive(Default)]
pub(super) struct Reuse {
    /// The tokens behind that function that are not to be read.
    pub gap: Option<Range<TokenId>>,
    /// For each declaration to come, its item if that still holds.
    pub items: Vec<Option<Item>>,
}

impl Declarations {
    pub fn unit<'a>(&'a self, source: Source<'a>) -> Unit<'a> {
        Unit { source, globals: &self.globals, items: &self.items }
    }

    pub fn mark(&self) -> Mark {
        let (names, globals) = (self.names.clone(), self.globals.clone());
        Mark { names, globals, item_count: self.items.len(), open_items: None }
    }

    /// What `main` changes, if that is only the body of a function behind the mark.
    pub fn edit(&self, mark: &Mark, output: &Output, main: &SourceFile) -> Option<BodyEdit> {
        BodyEdit::find(output, &self.items, mark.item_count, main)
            .filter(|_| errors_left(&self.items) > 0)
    }

    /// Gives back the items behind the mark, and the earlier ones whose findings depend on those.
    pub fn rewind(&mut self, mark: &mut Mark) -> (Vec<Item>, Vec<ItemId>) {
        self.names.clone_from(&mark.names);
        self.globals.clone_from(&mark.globals);
        let later = self.items.split_off(mark.item_count);
        let open = mark.open_items.get_or_insert_with(|| open_items(&self.items, &self.globals));
        (later, open.clone())
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Takes in the tokens that the preprocessor has added since the last call.
    pub fn extend(&mut self, environment: Environment<'_>, is_final: bool, reuse: Reuse) {
        let Source { symbols, preprocessed: output, target, .. } = environment.source;
        let input = Input { tokens: &output.tokens, output, symbols, target };
        let mut start = self.items.last().map_or(TokenId(0), |item| item.range.last.next());
        let mut before_gap = Vec::new();
        if let Some(gap) = reuse.gap {
            let before = Input { tokens: &output.tokens[..gap.start.index()], ..input };
            before_gap = syntax::parse_top_level(before, &mut self.names, start, true);
            start = gap.end;
        }
        let rest = syntax::parse_top_level(input, &mut self.names, start, is_final);
        let is_kept = |index: usize| reuse.items.get(index).is_some_and(Option::is_some);
        let ranges = before_gap.iter().chain(&rest).map(|it| it.range);
        let is_large =
            is_worth_threads(ranges.enumerate().filter(|it| !is_kept(it.0)).map(|it| it.1));
        let parsed = before_gap.into_iter().chain(rest);
        let mut left = errors_left(&self.items);
        let ids = (self.items.len()..).map(ItemId::new);
        let headers = Vec::from_iter(ids.zip(parsed).map(|(id, mut parsed)| {
            let (mut model, root) = (Model::default(), parsed.root);
            sema::check_top_level(
                environment,
                &mut self.globals,
                work(id, &mut parsed, &mut model, left),
                root,
            );
            left = left.saturating_sub(count_errors(&parsed.diagnostics));
            (id, parsed, model)
        }));
        self.check_bodies(environment, input, headers, reuse.items, is_large);
    }

    fn check_bodies(
        &mut self,
        environment: Environment<'_>,
        input: Input<'_>,
        headers: Vec<Header>,
        kept: Vec<Option<Item>>,
        is_large: bool,
    ) {
        self.items.reserve(headers.len());
        let kept = kept.into_iter().chain(std::iter::repeat_with(|| None));
        let mut headers = headers.into_iter().zip(kept).peekable();
        let mut left = errors_left(&self.items);

        while headers.peek().is_some() {
            let finish = |((id, mut parsed, mut model), kept): (Header, Option<Item>)| {
                if kept.is_none()
                    && left > 0
                    && let Some(body) = syntax::parse_body(input, &self.names, &mut parsed)
                {
                    let work = work(id, &mut parsed, &mut model, left);
                    sema::check_body(environment, &self.globals, work, body);
                }
                kept.unwrap_or_else(|| into_item(parsed, model))
            };
            let mut tokens = 0;
            let batch = std::iter::from_fn(|| {
                let header = headers.next_if(|_| tokens < BATCH_TOKENS)?;
                tokens += length(header.0.1.range);
                Some(header)
            });
            let first = self.items.len();
            if is_large {
                self.items.par_extend(Vec::from_iter(batch).into_par_iter().map(finish));
            } else {
                self.items.extend(batch.map(finish));
            }
            let found = self.items[first..].iter().flat_map(|item| &item.diagnostics);
            left = left.saturating_sub(count_errors(found));
        }
    }
}

/// A declaration whose body is still to be checked.
type Header = (ItemId, Parsed, Model);

fn work<'a>(
    id: ItemId,
    parsed: &'a mut Parsed,
    model: &'a mut Model,
    errors_left: usize,
) -> Work<'a> {
    let Parsed { ast, range, diagnostics, repaired, .. } = parsed;
    Work { id, ast, range: *range, repaired, model, diagnostics, errors_left }
}

fn into_item(parsed: Parsed, mut model: Model) -> Item {
    let Parsed { mut ast, root, range, diagnostics, repaired } = parsed;
    // Most items are small, and an editor keeps thousands.
    ast.exprs.raw.shrink_to_fit();
    ast.stmts.raw.shrink_to_fit();
    ast.declarations.raw.shrink_to_fit();
    model.exprs.shrink_to_fit();
    Item { ast, root, range, model, diagnostics, repaired }
}
