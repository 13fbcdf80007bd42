//! Interned spellings. Symbols are dense, so tables about names are plain vectors.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub(crate) struct Symbols {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(spelling);
        if let Some(&known) = self.table.find(hash, |&symbol| self.text(symbol) == spelling) {
            return known;
        }
        let symbol = Symbol(self.ranges.len() as u32);
        let start = self.text.len() as u32;
        self.text.push_str(spelling);
        self.ranges.push((start, self.text.len() as u32));
        let Self { text, ranges, table } = self;
        table.insert_unique(hash, symbol, |other| {
            let (start, end) = ranges[other.index()];
            FxBuildHasher.hash_one(&text[start as usize..end as usize])
        });
        symbol
    }

    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        let hash = FxBuildHasher.hash_one(spelling);
        self.table.find(hash, |&symbol| self.text(symbol) == spelling).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.index()];
        &self.text[start as usize..end as usize]
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }
}
