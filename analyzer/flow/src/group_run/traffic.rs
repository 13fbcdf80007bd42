//! What it takes memory to serve the lanes of a sub-group.

use std::ops::Range;

use cllint_base::target::Gpu;

/// The widest access that one instruction makes, in bytes.
pub const WIDEST: u64 = 16;

/// One sub-group's execution of an access.
#[derive(Clone, Debug)]
pub struct Request {
    /// The lanes that take part, with their offsets in the object. It is never empty.
    pub lanes: Vec<(usize, i64)>,
    /// The median distance from a lane to the next, in bytes.
    pub stride: i64,
}

/// How `local` memory serves a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BankUse {
    /// The most words that one bank is asked for at once.
    pub ways: u64,
    pub turns: u64,
    /// The turns that it would take without a conflict.
    pub least: u64,
}

impl Request {
    pub(super) fn new(offsets: &[i64], is_active: impl Fn(usize) -> bool) -> Option<Self> {
        let lanes = offsets.iter().copied().enumerate().filter(|it| is_active(it.0));
        let mut distances = Vec::from_iter(offsets.windows(2).map(|it| it[1] - it[0]));
        distances.sort_unstable_by_key(|it| it.abs());
        let stride = distances.get(distances.len().saturating_sub(1) / 2).copied().unwrap_or(0);
        Some(Self { lanes: lanes.collect(), stride }).filter(|it| !it.lanes.is_empty())
    }

    /// What each lane touches, for an access of this size.
    pub fn bytes(&self, size: u64) -> impl Iterator<Item = Range<i64>> {
        self.lanes.iter().map(move |&(_, offset)| offset..offset.saturating_add_unsigned(size))
    }

    /// Lanes that want the same word share a turn. Wide accesses are served a few lanes at a time.
    /// `moved` gives another layout's offset for each of this one's.
    pub fn bank_use(&self, size: u64, gpu: Gpu, moved: impl Fn(i64) -> i64) -> BankUse {
        let (banks, width) = (i64::from(gpu.banks), i64::from(gpu.bank_width));
        let piece = (1 << size.trailing_zeros().min(WIDEST.ilog2())) as i64;
        let at_once = (banks * width / piece.max(width)).max(1) as usize;
        let mut used = BankUse::default();
        for lanes in self.lanes.chunk_by(|a, b| a.0 / at_once == b.0 / at_once) {
            let words = lanes.iter().flat_map(|&(_, offset)| {
                moved(offset).div_euclid(width)..=(moved(offset) + piece - 1).div_euclid(width)
            });
            let mut words = Vec::from_iter(words.map(|word| (word.rem_euclid(banks), word)));
            words.sort_unstable();
            words.dedup();
            let ways = words.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max().unwrap_or(1) as u64;
            used.ways = used.ways.max(ways);
            used.turns += ways * (size / piece as u64);
            used.least += size / piece as u64;
        }
        used
    }
}

/// The fewest blocks of this size that cover the bytes. Where a buffer's rows start is seldom known,
/// so a block may start anywhere. With a size of 1, it counts the bytes.
pub fn blocks(bytes: impl Iterator<Item = Range<i64>>, size: u32) -> u64 {
    let mut bytes = Vec::from_iter(bytes);
    bytes.sort_unstable_by_key(|it| it.start);
    let (mut count, mut covered) = (0, i64::MIN);
    for range in bytes {
        let start = range.start.max(covered);
        if start < range.end {
            let more = range.end.abs_diff(start).div_ceil(size.into());
            count += more;
            covered = start.saturating_add_unsigned(more * u64::from(size));
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strided(stride: i64) -> Request {
        Request::new(&Vec::from_iter((0..32).map(|lane| 4 + lane * stride)), |_| true).unwrap()
    }

    #[test]
    fn segments_grow_with_the_stride_up_to_one_a_lane() {
        let segments = [0, 4, -4, 8, 12, 32, 4096].map(|it| blocks(strided(it).bytes(4), 32));
        assert_eq!(segments, [1, 4, 4, 8, 11, 32, 32]);
        assert_eq!(blocks(strided(2).bytes(4), 1), 66);
    }

    #[test]
    fn the_ways_of_a_conflict_are_what_the_stride_shares_with_the_banks() {
        let ways = |stride, size| strided(stride).bank_use(size, Gpu::USUAL, |it| it - 4).ways;
        assert_eq!([0, 4, 8, 12, 64, 128, 132].map(|it| ways(it, 4)), [1, 1, 2, 1, 16, 32, 1]);
        assert_eq!([ways(1, 1), ways(8, 8), ways(16, 16), ways(32, 16)], [1, 1, 1, 2]);
    }
}
