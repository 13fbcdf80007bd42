//! Interned spellings. Symbols are dense, so tables about names are plain vectors.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Symbols {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<(Key, Symbol)>,
}

/// Tells short spellings apart, and those are most, without a look at their text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    /// The first and last bytes, or for a long spelling its hash.
    digest: [u32; 2],
    length: u32,
}

impl Key {
    const LONGEST_EXACT: usize = 8;

    #[inline]
    fn of(spelling: &str) -> Self {
        let bytes = spelling.as_bytes();
        let digest = match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
            _ if bytes.len() > Self::LONGEST_EXACT => {
                let hash = FxBuildHasher.hash_one(spelling);
                [hash as u32, (hash >> 32) as u32]
            }
            (Some(&head), Some(&tail), _) => [u32::from_ne_bytes(head), u32::from_ne_bytes(tail)],
            (_, _, []) => [0, 0],
            _ => [
                u32::from_ne_bytes([bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], 0]),
                0,
            ],
        };
        Self { digest, length: bytes.len() as u32 }
    }

    #[inline]
    fn hash(self) -> u64 {
        FxBuildHasher.hash_one((self.digest[0], self.digest[1]))
    }
}

impl Symbols {
    #[inline]
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    fn add(&mut self, spelling: &str) -> Symbol {
        let (key, symbol) = (Key::of(spelling), Symbol(self.ranges.len() as u32));
        let start = self.text.len() as u32;
        self.text.push_str(spelling);
        self.ranges.push((start, self.text.len() as u32));
        self.table.insert_unique(key.hash(), (key, symbol), |entry| entry.0.hash());
        symbol
    }

    #[inline]
    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        let key = Key::of(spelling);
        let is_exact = spelling.len() <= Key::LONGEST_EXACT;
        let is_same =
            |&(other, symbol): &_| key == other && (is_exact || self.text(symbol) == spelling);
        self.table.find(key.hash(), is_same).map(|entry| entry.1)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.index()];
        &self.text[start as usize..end as usize]
    }

    /// In bytes.
    #[inline]
    pub fn length(&self, symbol: Symbol) -> usize {
        let (start, end) = self.ranges[symbol.index()];
        (end - start) as usize
    }

    #[expect(clippy::len_without_is_empty, reason = "it is the bound of tables by symbol")]
    pub fn len(&self) -> usize {
        self.ranges.len()
    }
}
