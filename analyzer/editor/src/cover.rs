//! Tells quickly whether a place lies in any of many ranges.

use std::ops::Range;

/// The ranges are in order, and apart.
pub(crate) struct Cover<T>(Vec<Range<T>>);

impl<T: Ord> Cover<T> {
    pub fn contains(&self, place: &T) -> bool {
        let next = self.0.partition_point(|range| range.end <= *place);
        self.0.get(next).is_some_and(|range| range.contains(place))
    }
}

impl<T: Ord> FromIterator<Range<T>> for Cover<T> {
    fn from_iter<I: IntoIterator<Item = Range<T>>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by(|one, other| one.start.cmp(&other.start));
        let mut joined: Vec<Range<T>> = Vec::new();
        for range in ranges {
            match joined.pop_if(|last| range.start <= last.end) {
                Some(last) => joined.push(last.start..last.end.max(range.end)),
                None => joined.push(range),
            }
        }
        Self(joined)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_may_nest_overlap_and_come_in_any_order() {
        let cover = Cover::from_iter([7..8, 1..4, 2..3, 3..5, 6..6]);
        assert_eq!(Vec::from_iter((0..10).filter(|at| cover.contains(at))), [1, 2, 3, 4, 7]);
    }
}
