//! Answers from the [`Names`] of many programs. Only the files that an answer points to are read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::ops::Range;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::lexer::token_end;
use cllint_base::source::{Loader, SourceFile};
use rustc_hash::FxHashSet;

use super::{Declared, Entity, Form, Names, Place, hash, is_function};
use crate::{Kind, Occurrence, Usage, match_rank};

pub struct Lookup<'a> {
    /// Each is there once.
    names: Vec<&'a Names>,
    /// For each program, indices into `names`.
    programs: Vec<Vec<usize>>,
    loader: &'a dyn Loader,
}

/// Something that a file declares at program scope, or a member of that.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub container: Option<String>,
    /// Its name.
    pub location: Location,
    pub extent: Range<u32>,
}

/// A caller or a callee, and where the calls stand in the caller.
#[derive(Clone, Debug)]
pub struct Call {
    pub function: Symbol,
    pub sites: Vec<Location>,
}

/// A file's identity, and an offset.
type Spot<'a> = (&'a OsStr, u32);
type Member<'a> = (&'a Names, &'a Entity);

fn spot(names: &Names, place: Place) -> Spot<'_> {
    (names.files[usize::from(place.file)].identity.as_os_str(), place.start)
}

fn declarations<'a>((names, entity): Member<'a>) -> impl Iterator<Item = Spot<'a>> {
    let declared = names.places_of(entity).filter(|it| it.usage <= Usage::Declaration);
    declared.map(|place| spot(names, place))
}

impl<'a> Lookup<'a> {
    pub fn new(
        programs: impl IntoIterator<Item = &'a [Arc<Names>]>,
        loader: &'a dyn Loader,
    ) -> Self {
        let (mut names, mut numbers) = (Vec::new(), rustc_hash::FxHashMap::default());
        let mut number = |one: &'a Arc<Names>| {
            *numbers.entry(Arc::as_ptr(one)).or_insert_with(|| {
                names.push(&**one);
                names.len() - 1
            })
        };
        let programs =
            programs.into_iter().map(|all| all.iter().map(&mut number).collect()).collect();
        Self { names, programs, loader }
    }

    /// Each place, by file and position, that means what `name` means at the `known` ones.
    pub fn occurrences(&self, name: &str, known: Vec<Occurrence>) -> Vec<Occurrence> {
        let declared = known.iter().filter(|it| it.usage <= Usage::Declaration);
        let seeds =
            declared.map(|it| (it.location.file.identity().as_os_str(), it.location.range.start));
        let mut places = Vec::new();
        for (names, entity) in self.linked(hash(name), seeds.collect()) {
            let mut files = vec![None; names.files.len()];
            for place in names.places_of(entity).filter(|it| it.form != Form::Wrapped) {
                let file = files[usize::from(place.file)]
                    .get_or_insert_with(|| self.load(names, place.file));
                let Some(location) = file.clone().map(|file| word_at(file, place.start)) else {
                    continue;
                };
                let is_spelled = place.form == Form::Spelled;
                if !is_spelled || location.text() == name {
                    places.push(Occurrence { location, usage: place.usage, is_spelled });
                }
            }
        }
        let mut all = [known, places].concat();
        fn key(it: &Occurrence) -> Spot<'_> {
            (it.location.file.identity().as_os_str(), it.location.range.start)
        }
        all.sort_by(|one, other| (key(one), one.usage).cmp(&(key(other), other.usage)));
        all.dedup_by(|one, other| key(one) == key(other));
        all
    }

    /// The entities of this name that share a declaration with `known`, or with each other.
    fn linked<'s>(&'s self, name: u32, mut known: FxHashSet<Spot<'s>>) -> Vec<Member<'s>> {
        // Those in one group are the same: a macro is one thing in all files of a program.
        let mut groups: Vec<Vec<Member<'s>>> = Vec::new();
        let mut macros = vec![None; self.names.len()];
        for (number, &names) in self.names.iter().enumerate() {
            for entity in names.entities.iter().filter(|entity| entity.name == name) {
                match entity.kind {
                    Kind::Macro => macros[number] = Some((names, entity)),
                    _ => groups.push(vec![(names, entity)]),
                }
            }
        }
        groups.extend(
            self.programs.iter().map(|all| all.iter().filter_map(|&it| macros[it]).collect()),
        );
        let (mut linked, mut seen) = (Vec::new(), FxHashSet::default());
        loop {
            let is_known =
                |&member: &Member<'s>| declarations(member).any(|it| known.contains(&it));
            let new = groups.extract_if(.., |group| group.iter().any(is_known)).flatten();
            let new =
                Vec::from_iter(new.filter(|member| seen.insert(std::ptr::from_ref(member.1))));
            if new.is_empty() {
                return linked;
            }
            known.extend(new.iter().copied().flat_map(declarations));
            linked.extend(new);
        }
    }

    /// The best matches of a query, the best first.
    pub fn symbols(&self, query: &str, most: usize) -> Vec<Symbol> {
        let all =
            self.names.iter().flat_map(|&names| names.outline.iter().map(move |it| (names, it)));
        let ranked = all.filter_map(|(names, it)| {
            let place = (names.identity().as_os_str(), it.name_range.start);
            // Of equal names, a definition is longer than a prototype, and comes first.
            let name = names.name_of(it);
            let rank = (match_rank(query, name)?, name.len(), name, Reverse(it.range.len()));
            Some(((rank, place), (names, it)))
        });
        let best = BTreeMap::from_iter(ranked).into_values();
        best.filter_map(|(names, it)| self.symbol(names, it)).take(most).collect()
    }

    /// The function that is declared at `at`: its definition, if any program has that.
    pub fn function(&self, at: &Location) -> Option<Symbol> {
        let seeds = FxHashSet::from_iter([(at.file.identity().as_os_str(), at.range.start)]);
        self.definition(&self.linked(hash(at.text()), seeds))
    }

    fn definition(&self, members: &[Member<'_>]) -> Option<Symbol> {
        let functions = members.iter().filter(|(_, entity)| is_function(entity.kind));
        let declared = functions.flat_map(|&(names, entity)| {
            let own = names.places_of(entity);
            let own = own.filter(|place| place.file == 0 && place.usage <= Usage::Declaration);
            own.filter_map(move |place| Some((place.usage, names, function_around(names, place)?)))
        });
        let (_, names, function) = declared.min_by_key(|it| (it.0, it.1.identity()))?;
        self.symbol(names, function)
    }

    /// The functions that call the one which is declared at `at`, also through macros.
    pub fn callers(&self, at: &Location) -> Vec<Call> {
        let seeds = FxHashSet::from_iter([(at.file.identity().as_os_str(), at.range.start)]);
        let mut calls = Calls::default();
        for (names, entity) in self.linked(hash(at.text()), seeds) {
            for place in call_sites(names, entity) {
                if let Some(caller) =
                    function_around(names, place).and_then(|it| self.symbol(names, it))
                {
                    let site = word_at(caller.location.file.clone(), place.start);
                    calls.add(caller, site);
                }
            }
        }
        calls.finish()
    }

    /// The functions that the one whose definition has its name at `at` calls.
    pub fn callees(&self, at: &Location) -> Vec<Call> {
        let mut calls = Calls::default();
        for &names in self.names.iter().filter(|names| names.identity() == at.file.identity()) {
            let is_inside = |&place: &Place| {
                function_around(names, place)
                    .is_some_and(|it| it.name_range.start == at.range.start)
            };
            for entity in &names.entities {
                let mut sites = call_sites(names, entity).filter(is_inside).peekable();
                if sites.peek().is_some()
                    && let members =
                        self.linked(entity.name, declarations((names, entity)).collect())
                    && let Some(callee) = self.definition(&members)
                {
                    sites.for_each(|it| {
                        calls.add(callee.clone(), word_at(at.file.clone(), it.start))
                    });
                }
            }
        }
        calls.finish()
    }

    fn symbol(&self, names: &Names, declared: &Declared) -> Option<Symbol> {
        Some(Symbol {
            name: names.name_of(declared).to_owned(),
            kind: declared.kind,
            container: declared
                .parent
                .map(|it| names.name_of(&names.outline[it as usize]).to_owned()),
            location: Location { file: self.load(names, 0)?, range: declared.name_range.clone() },
            extent: declared.range.clone(),
        })
    }

    /// `None` if the file has changed, so that the offsets no longer fit it.
    fn load(&self, names: &Names, number: u16) -> Option<Arc<SourceFile>> {
        let then = &names.files[usize::from(number)];
        self.loader.load(&then.path).ok().filter(|now| now.fingerprint() == then.fingerprint)
    }
}

fn word_at(file: Arc<SourceFile>, start: u32) -> Location {
    Location { range: start..token_end(file.code(), start), file }
}

fn call_sites(names: &Names, entity: &Entity) -> impl Iterator<Item = Place> {
    let places = is_function(entity.kind).then(|| names.places_of(entity));
    places.into_iter().flatten().filter(|place| place.file == 0 && place.usage == Usage::Read)
}

/// `place` is in the file itself.
fn function_around(names: &Names, place: Place) -> Option<&Declared> {
    names.outline.iter().find(|it| is_function(it.kind) && it.range.contains(&place.start))
}

/// By the function's file and position.
#[derive(Default)]
struct Calls(BTreeMap<crate::groups::Spot, Call>);

impl Calls {
    fn add(&mut self, function: Symbol, site: Location) {
        let key = crate::groups::spot(&function.location);
        self.0.entry(key).or_insert(Call { function, sites: Vec::new() }).sites.push(site);
    }

    fn finish(mut self) -> Vec<Call> {
        for call in self.0.values_mut() {
            call.sites.sort_by_key(|site| site.range.start);
            call.sites.dedup_by_key(|site| site.range.start);
        }
        self.0.into_values().collect()
    }
}
