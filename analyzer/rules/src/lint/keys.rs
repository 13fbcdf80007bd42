//! Gives a declaration a key that stands for all that its rules can see: its own tokens, and those
//! of the declarations whose names it uses, directly or not.

use std::hash::{BuildHasher, Hash, Hasher};

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;
use cllint_front::preprocess::Digester;
use cllint_front::sema::model::{DeclId, Entity, ItemId, Role};
use cllint_front::unit::{Context, Unit};
use foldhash::quality::FixedState;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What a key needs of one declaration. It holds as long as that declaration does.
#[derive(Clone)]
pub(super) struct Outline {
    pub digest: Option<u64>,
    /// Its names at program scope.
    declares: SmallVec<[Symbol; 4]>,
    /// The others of the program scope that it spells, even if a local name hides them.
    uses: Box<[Symbol]>,
}

pub(super) struct Outliner<'a> {
    digester: Digester<'a>,
    /// By symbol.
    is_declared: Vec<bool>,
}

impl<'a> Outliner<'a> {
    pub fn new(unit: Unit<'a>) -> Self {
        let mut is_declared = vec![false; unit.symbols.len()];
        for name in unit.globals.names.keys().chain(unit.globals.tag_names.keys()) {
            is_declared[name.index()] = true;
        }
        Self { digester: Digester::new(unit.source.preprocessed, unit.symbols), is_declared }
    }

    pub fn outline(&self, cx: &Context<'_>) -> Outline {
        let (tokens, range) = (&cx.preprocessed.tokens, cx.item.range);
        let declared = cx.model.mentions.iter().filter(|(_, it)| match it.entity {
            Entity::Decl(DeclId::Global(_)) => it.role != Role::Use,
            Entity::Tag(_) => it.role == Role::Definition,
            _ => false,
        });
        let mut declares = SmallVec::from_iter(declared.map(|it| tokens[it.0.index()].symbol));
        declares.sort_unstable();
        declares.dedup();
        let spelled = tokens.get(range.first.index()..=range.last.index()).unwrap_or_default();
        let names = spelled.iter().map(|it| it.symbol).filter(|it| self.is_declared[it.index()]);
        let mut uses = Vec::from_iter(names);
        uses.sort_unstable();
        uses.dedup();
        uses.retain(|it| declares.binary_search(it).is_err());
        let previous = cx.id.index().checked_sub(1).map(|it| cx.items[it].range.last);
        // What is undeclared or faulty depends on the order of the declarations too.
        let faults = (cx.item.diagnostics.len(), cx.model.has_errors, cx.model.unresolved.len());
        let digest = self.digester.digest(range, previous);
        let digest = digest.map(|it| FixedState::default().hash_one((it, faults, cx.body())));
        Outline { digest, declares, uses: uses.into() }
    }
}

pub(super) struct Keys<'a> {
    outlines: &'a [Outline],
    /// Sorted.
    declarers: Vec<(Symbol, ItemId)>,
    /// `None` also while it is worked out, so declarations that need each other have no key.
    of_names: FxHashMap<Symbol, Option<u64>>,
    of_items: FxHashMap<ItemId, Option<u64>>,
}

impl<'a> Keys<'a> {
    pub fn new(outlines: &'a [Outline]) -> Self {
        let pairs = outlines.iter().enumerate().flat_map(|(index, outline)| {
            outline.declares.iter().map(move |&name| (name, ItemId::new(index)))
        });
        let mut declarers = Vec::from_iter(pairs);
        declarers.sort_unstable();
        Self { outlines, declarers, of_names: FxHashMap::default(), of_items: FxHashMap::default() }
    }

    /// It covers the other declarations of the same names, such as a prototype with attributes.
    pub fn key(&mut self, item: ItemId) -> Option<u64> {
        let own = self.of_item(item)?;
        self.with_names(own, &self.outlines[item.index()].declares)
    }

    fn of_item(&mut self, item: ItemId) -> Option<u64> {
        if let Some(&known) = self.of_items.get(&item) {
            return known;
        }
        let outline = &self.outlines[item.index()];
        let key = outline.digest.and_then(|digest| self.with_names(digest, &outline.uses));
        self.of_items.insert(item, key);
        key
    }

    fn with_names(&mut self, digest: u64, names: &[Symbol]) -> Option<u64> {
        let mut hasher = FixedState::default().build_hasher();
        digest.hash(&mut hasher);
        for &name in names {
            self.of_name(name)?.hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    fn of_name(&mut self, name: Symbol) -> Option<u64> {
        if let Some(&known) = self.of_names.get(&name) {
            return known;
        }
        self.of_names.insert(name, None);
        let mut hasher = FixedState::default().build_hasher();
        let mut next = self.declarers.partition_point(|it| it.0 < name);
        while let Some(&(_, item)) = self.declarers.get(next).filter(|it| it.0 == name) {
            with_stack(|| self.of_item(item))?.hash(&mut hasher);
            next += 1;
        }
        self.of_names.insert(name, Some(hasher.finish()));
        Some(hasher.finish())
    }
}
