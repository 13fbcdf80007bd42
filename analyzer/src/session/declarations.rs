//! Parses and types a program's top-level declarations: their headers in order, then the bodies of
//! functions on all cores.

use rayon::prelude::*;

use crate::lint::{Lints, open_items};
use crate::sema::model::{Globals, ItemId, Model};
use crate::sema::{self, Environment, Work};
use crate::syntax::{self, Input, Names, Parsed};
use crate::token::{TokenId, TokenRange};
use crate::unit::{Item, Source, Unit};

/// Below this many tokens, starting threads costs more than it saves.
const TOKENS_FOR_THREADS: usize = 20_000;

pub(crate) fn is_worth_threads(ranges: impl Iterator<Item = TokenRange>) -> bool {
    ranges.map(|range| range.last.index() - range.first.index()).sum::<usize>() > TOKENS_FOR_THREADS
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

impl Declarations {
    pub fn unit<'a>(&'a self, source: Source<'a>) -> Unit<'a> {
        Unit { source, globals: &self.globals, items: &self.items }
    }

    pub fn mark(&self) -> Mark {
        let (names, globals) = (self.names.clone(), self.globals.clone());
        Mark { names, globals, item_count: self.items.len(), open_items: None }
    }

    pub fn rewind(&mut self, mark: &mut Mark, lints: &mut Lints) {
        self.names.clone_from(&mark.names);
        self.globals.clone_from(&mark.globals);
        self.items.truncate(mark.item_count);
        let open = mark.open_items.get_or_insert_with(|| open_items(&self.items, &self.globals));
        lints.forget(mark.item_count, open);
    }

    /// Takes in the tokens that the preprocessor has added since the last call.
    pub fn extend(&mut self, environment: Environment<'_>, is_final: bool) {
        let Source { symbols, preprocessed: output, target, .. } = environment.source;
        let input = Input { tokens: &output.tokens, output, symbols, target };
        let start = self.items.last().map_or(TokenId(0), |item| item.range.last.next());
        let parsed = syntax::parse_top_level(input, &mut self.names, start, is_final);
        let is_large = is_worth_threads(parsed.iter().map(|it| it.range));
        let ids = (self.items.len() as u32..).map(ItemId);
        let headers = Vec::from_iter(ids.zip(parsed).map(|(id, mut parsed)| {
            let (mut model, root) = (Model::default(), parsed.root);
            sema::check_top_level(
                environment,
                &mut self.globals,
                work(id, &mut parsed, &mut model),
                root,
            );
            (id, parsed, model)
        }));
        let finish = |(id, mut parsed, mut model)| {
            if let Some(body) = syntax::parse_body(input, &self.names, &mut parsed) {
                sema::check_body(
                    environment,
                    &self.globals,
                    work(id, &mut parsed, &mut model),
                    body,
                );
            }
            into_item(parsed, model)
        };
        if is_large {
            self.items.par_extend(headers.into_par_iter().map(finish));
        } else {
            self.items.extend(headers.into_iter().map(finish));
        }
    }
}

fn work<'a>(id: ItemId, parsed: &'a mut Parsed, model: &'a mut Model) -> Work<'a> {
    let Parsed { ast, range, diagnostics, repaired, .. } = parsed;
    Work { id, ast, range: *range, repaired, model, diagnostics }
}

fn into_item(parsed: Parsed, model: Model) -> Item {
    let Parsed { ast, root, range, diagnostics, repaired } = parsed;
    Item { ast, root, range, model, diagnostics, repaired }
}
