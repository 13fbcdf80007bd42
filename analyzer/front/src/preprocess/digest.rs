//! Hashes a run of tokens with all that is known of how they came about, but not with their place.
//!
//! Code that an edit has only moved, or that another program includes too, keeps its digest.

use std::hash::{BuildHasher, Hash, Hasher};

use cllint_base::symbol::Symbols;
use cllint_base::token::{ExpansionId, TokenId, TokenRange};
use foldhash::quality::FixedState;

use super::Output;

/// The text that a run may span besides its tokens' share. It keeps the work linear.
const SPARE_BYTES: usize = 1 << 16;
const BYTES_PER_TOKEN: usize = 64;

pub struct Digester<'a> {
    output: &'a Output,
    /// Of the conditions around each conditional group.
    groups: Vec<u64>,
    /// Of each of the pragmas that affect a check, and of those before it.
    pragmas: Vec<(TokenId, u64)>,
}

impl<'a> Digester<'a> {
    pub fn new(output: &'a Output, symbols: &Symbols) -> Self {
        let mut groups = Vec::<u64>::with_capacity(output.groups.len());
        for group in &output.groups {
            let of = |group: Option<u32>| group.and_then(|it| groups.get(it as usize).copied());
            let mut hasher = FixedState::default().build_hasher();
            of(group.parent).hash(&mut hasher);
            for it in &output.tested[group.tested.start as usize..group.tested.end as usize] {
                let is_guard = output.is_include_guard(&it.name, symbols);
                (&it.name, is_guard, of(it.defined_in)).hash(&mut hasher);
            }
            groups.push(hasher.finish());
        }
        let state = FixedState::default();
        let extensions = output.extension_pragmas.iter();
        let extensions = extensions.map(|it| (it.from, state.hash_one((&it.name, it.is_enabled))));
        let packings = output.packings.iter().map(|(from, most)| (*from, state.hash_one(most)));
        let mut pragmas = Vec::from_iter(extensions.chain(packings));
        pragmas.sort_by_key(|it| it.0);
        for index in 1..pragmas.len() {
            pragmas[index].1 = state.hash_one((pragmas[index - 1].1, pragmas[index].1));
        }
        Self { output, groups, pragmas }
    }

    /// It covers the text from the token `after` on, as comments in front of a run may matter.
    /// A run that spans files, or far more text than tokens, has none.
    pub fn digest(&self, range: TokenRange, after: Option<TokenId>) -> Option<u64> {
        let output = self.output;
        let tokens = output.tokens.get(range.first.index()..=range.last.index())?;
        let [first, last] = [range.first, range.last].map(|it| output.span(it.into()));
        let before = after.map(|it| output.span(it.into())).filter(|it| it.file == first.file);
        let start = before.map(|it| it.end).filter(|&end| end <= last.end).unwrap_or(0);
        let file =
            output.files.get(usize::from(first.file.0)).filter(|_| first.file == last.file)?;
        let text = file.text().get(start as usize..last.end as usize)?;
        if text.len() > SPARE_BYTES + BYTES_PER_TOKEN * tokens.len() {
            return None;
        }
        let mut hasher = FixedState::default().build_hasher();
        text.hash(&mut hasher);
        self.add_tokens(range, &mut hasher)?;
        self.add_surroundings(range, &mut hasher);
        Some(hasher.finish())
    }

    fn add_tokens(&self, range: TokenRange, hasher: &mut impl Hasher) -> Option<()> {
        let output = self.output;
        let tokens = &output.tokens[range.first.index()..=range.last.index()];
        let (mut previous, mut lowest, mut highest) = (*tokens.first()?, u32::MAX, 0);
        let base = tokens.iter().find(|it| !it.is_written()).map_or(0, |it| it.expansion.0);
        // The number of an expansion depends on how many came before the run.
        let relative = |id: ExpansionId| (id != ExpansionId::NONE).then(|| id.0.wrapping_sub(base));
        for &token in tokens {
            let kind = u64::from(token.kind as u8) << 8 | u64::from(token.flags);
            let is_near = (token.file, token.expansion) == (previous.file, previous.expansion);
            let step = if is_near { token.offset.wrapping_sub(previous.offset) } else { u32::MAX };
            let origin = relative(token.expansion).map_or(0, |it| it << 1 | 1);
            hasher.write_u64(kind << 32 | u64::from(token.symbol.0));
            hasher.write_u64(u64::from(origin) << 32 | u64::from(step));
            if !token.is_written() {
                (lowest, highest) = (lowest.min(token.expansion.0), highest.max(token.expansion.0));
            }
            previous = token;
        }
        if let Some(earliest) = output.expansion(ExpansionId(lowest)) {
            let all = &output.expansions[earliest.root.0 as usize - 1..highest as usize];
            // One use of a macro may yield thousands of declarations.
            if all.len() > SPARE_BYTES / BYTES_PER_TOKEN + 4 * tokens.len() {
                return None;
            }
            for expansion in all {
                let definition = &output.macros[expansion.definition];
                let shape = (definition.parameters.len(), definition.body.len());
                let place = (definition.is_written(), self.of_group(definition.group));
                (definition.name, shape, place, relative(expansion.parent)).hash(hasher);
            }
        }
        Some(())
    }

    /// The conditionals and the pragmas that hold at the start, and those that change within.
    fn add_surroundings(&self, range: TokenRange, hasher: &mut impl Hasher) {
        let offset = |from: TokenId| from.0.saturating_sub(range.first.0);
        for region in in_force(&self.output.regions, range, |it| it.start) {
            (offset(region.start), self.of_group(region.group)).hash(hasher);
        }
        for &(from, digest) in in_force(&self.pragmas, range, |it| it.0) {
            (offset(from), digest).hash(hasher);
        }
    }

    fn of_group(&self, group: Option<u32>) -> u64 {
        group.map_or(0, |it| self.groups[it as usize])
    }
}

/// Of changes in order, the last one up to the range's start and all within it.
fn in_force<T>(changes: &[T], range: TokenRange, from: impl Fn(&T) -> TokenId) -> &[T] {
    let up_to = |token: TokenId| changes.partition_point(|it| from(it) <= token);
    &changes[up_to(range.first).saturating_sub(1)..up_to(range.last)]
}
