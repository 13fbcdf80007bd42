//! Remembers which checks found nothing in a declaration, so that they need not run when it turns up
//! again: after an edit elsewhere, or in another program that includes the same header.

use cllint_base::token::TokenId;
use cllint_front::unit::Unit;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::keys::Outline;
use crate::work_items::verdict::Verdict;

/// Past so many declarations, all are forgotten.
const MOST_ENTRIES: usize = 1 << 16;

/// A declaration's key and, for a kernel, a number that stands for the program's launches.
pub(super) type Key = (u64, Option<u32>);

/// How the checks of a declaration went. Findings are not kept, as they hold places in the text.
#[derive(Clone, Default)]
pub(super) struct Past {
    /// The positions of the checks that found something.
    pub noisy: SmallVec<[u16; 4]>,
    pub verdict: Option<Verdict>,
    /// What its flow analysis took of the program's budget.
    pub work: usize,
}

struct Entry {
    past: Past,
    /// For each of the verdict's tokens: its declaration's digest, and its offset there.
    anchors: Box<[(u64, u32)]>,
}

#[derive(Default)]
pub(super) struct Memo(FxHashMap<Key, Entry>);

impl Memo {
    pub fn insert(&mut self, key: Key, mut past: Past, unit: Unit<'_>, outlines: &[Outline]) {
        let anchor = |token: &mut TokenId| {
            let index = unit.items.partition_point(|it| it.range.last < *token);
            let offset = token.0.checked_sub(unit.items.get(index)?.range.first.0)?;
            Some((outlines[index].digest?, offset))
        };
        let tokens = past.verdict.iter_mut().flat_map(Verdict::tokens_mut);
        let Some(anchors) = tokens.map(anchor).collect() else { return };
        if self.0.len() == MOST_ENTRIES {
            self.0.clear();
        }
        self.0.insert(key, Entry { past, anchors });
    }

    /// `start_of` gives the first token of the declaration with a digest.
    pub fn get(&self, key: Key, start_of: impl Fn(u64) -> Option<TokenId>) -> Option<Past> {
        let Entry { past, anchors } = self.0.get(&key)?;
        let mut past = past.clone();
        let tokens = past.verdict.iter_mut().flat_map(Verdict::tokens_mut);
        for (token, &(digest, offset)) in tokens.zip(anchors) {
            *token = TokenId(start_of(digest)?.0 + offset);
        }
        Some(past)
    }
}
