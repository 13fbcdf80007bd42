//! Parts of a declaration, to ask quickly whether a token lies in one.

use cllint_base::token::{TokenId, TokenRange};

/// The outermost of some ranges that nest, in order.
pub(crate) struct Regions(Vec<TokenRange>);

impl Regions {
    pub fn contains(&self, token: TokenId) -> bool {
        let next = self.0.partition_point(|range| range.last < token);
        self.0.get(next).is_some_and(|range| range.contains(token))
    }
}

impl FromIterator<TokenRange> for Regions {
    fn from_iter<I: IntoIterator<Item = TokenRange>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable_by_key(|range| (range.first, std::cmp::Reverse(range.last)));
        ranges.dedup_by(|inner, outer| outer.contains(inner.first));
        Self(ranges)
    }
}
