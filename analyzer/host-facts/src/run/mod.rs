//! Runs a host's code on what is known of its values: an abstract interpreter.
//!
//! A run starts at an entry point and follows calls. It takes both ways at a test that it cannot
//! decide, and joins what they leave. Globals and fields that the run has not set come from the
//! [`summary`] of what all runs wrote, and [`entries`] repeats the runs until that stands still.

mod aliases;
mod api;
mod calls;
mod construct;
mod control;
mod conversions;
mod entries;
mod expressions;
mod frames;
mod layout;
mod library;
mod lists;
mod names;
mod numpy;
mod operators;
mod places;
mod resolve;
mod strings;
mod summary;
mod unfinished;
mod unfollowed;

use std::hash::BuildHasher;
use std::rc::Rc;

use cllint_base::finding::Location;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::facts;
use crate::index::{ClassId, FunctionId, Index};
use crate::ir::{Function, Name, Span};
use crate::languages::Family;
use crate::limits::STEPS;
use crate::seen::{Loose, Seen};
use crate::values::store::Store;
use crate::values::types::Ty;
use crate::values::value::{Cell, Id, Place, UNKNOWN, Value};
pub use entries::read;
use summary::{Key, Summary};

struct Machine<'a> {
    index: &'a Index<'a>,
    summary: Summary,
    run: Run,
    ids: FxHashMap<(u64, Span, u32), Id>,
    /// The initial values of globals and fields, by the place of their declaration.
    initial: FxHashMap<(Span, Name), Value>,
    types: FxHashMap<(usize, Name), Ty>,
    /// The types that a kernel converts its arguments to.
    conversions: FxHashMap<Id, Rc<[Ty]>>,
    /// For each function: whether it or one that it calls uses OpenCL.
    is_relevant: Vec<bool>,
    visited: FxHashSet<FunctionId>,
    /// The functions with a call that was not followed.
    skipped: FxHashSet<FunctionId>,
    /// For each function: the most steps that a call took, and the paths that led to costly calls.
    costs: FxHashMap<FunctionId, (usize, Vec<u64>)>,
    written_by: FxHashMap<FunctionId, Rc<FxHashSet<Name>>>,
    loose: Vec<Loose>,
}

/// From one entry point.
#[derive(Default)]
struct Run {
    store: Store,
    /// Whether no path leads here.
    is_dead: bool,
    frame: Frame,
    callers: Vec<Frame>,
    /// A hash of the calls and the rounds of loops that lead here.
    path: u64,
    steps: usize,
    /// The undecided tests around this place.
    conditions: Vec<usize>,
    /// Counts the strings and handles that were stored, and the launches.
    interest: usize,
    launches: usize,
    /// Whether it is uncertain that this code runs as it is read, so that it must give no finding.
    is_doubtful: bool,
    is_probing: bool,
    local_types: Vec<Ty>,
    free: Vec<Cell>,
    /// The cells whose numbers may change at any time. See [`aliases`].
    aliased: FxHashSet<Cell>,
    heap: FxHashMap<Id, Cell>,
    shared: Vec<Shared>,
    shared_by_name: FxHashMap<Name, Vec<Cell>>,
    settings: FxHashMap<Id, Cell>,
    objects: usize,
    /// The sizes of the structs that `sizeof` has measured.
    struct_sizes: FxHashSet<u64>,
    lambdas: Vec<Lambda>,
    /// What the summary said, and what this run adds to it.
    answers: FxHashMap<Key, Value>,
    writes: Vec<(Key, Value)>,
    seen: Seen,
}

struct Shared {
    /// `None` for a kernel's settings.
    key: Option<Key>,
    object: Option<crate::values::value::Object>,
    ty: Ty,
}

#[derive(Clone)]
struct Lambda {
    function: Rc<Function>,
    scope: Scope,
    was_called: bool,
    /// The numbers that it may have copied when it was made.
    copies: Vec<(Place, Value)>,
}

/// What names mean.
#[derive(Clone, Default)]
struct Scope {
    module: usize,
    class: Option<ClassId>,
    this: Option<Value>,
    variables: Vec<(Name, Place)>,
    /// The type parameters. `None` waits to be deduced from an operand.
    generics: Vec<(Name, Option<Ty>)>,
    /// Whether assignments make globals, as in a Python module's own code.
    is_top_level: bool,
    globals: Vec<Name>,
}

#[derive(Default)]
struct Frame {
    scope: Scope,
    function: Option<Rc<Function>>,
    call: Span,
    /// Whether it is a short function that was given a kernel, so that findings belong at its call.
    is_wrapper: bool,
    /// How many of the scope's variables belong to the function around a lambda.
    captured: usize,
    cells: Vec<Cell>,
    lambdas: Vec<usize>,
    exit: Option<Store>,
    result: Option<Value>,
    /// The state at each `throw` and `goto`.
    left: Option<Store>,
    breaks: Vec<Option<Store>>,
    continues: Vec<Option<Store>>,
    yields: Vec<Cell>,
}

#[derive(Clone)]
struct Operand {
    value: Value,
    /// Where it is stored, if it is a variable, a field or an item.
    place: Option<Place>,
    keyword: Option<Name>,
    span: Span,
}

/// A call with its operands evaluated.
#[derive(Clone, Default)]
struct Call {
    /// As far as it is known, such as `cl::Program::create` or `numpy.zeros`.
    path: Name,
    receiver: Option<Operand>,
    operands: Vec<Operand>,
    /// Whether more operands follow by position, or by keyword.
    has_more: bool,
    has_more_keywords: bool,
    types: Vec<Ty>,
    span: Span,
}

impl Run {
    /// Whether it has taken so many steps that it is given up on.
    fn is_spent(&self) -> bool {
        self.steps > 2 * STEPS
    }
}

impl Operand {
    fn new(value: Value, span: Span) -> Self {
        Self { value, place: None, keyword: None, span }
    }
}

impl Call {
    fn name(&self) -> &str {
        crate::ir::last_name(&self.path)
    }

    fn positional(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.operands.iter().filter(|it| it.keyword.is_none())
    }

    fn at(&self, position: usize) -> Option<&Operand> {
        self.positional().nth(position)
    }

    fn value(&self, position: usize) -> Value {
        self.at(position).map_or(UNKNOWN, |it| it.value.clone())
    }

    fn keyword(&self, name: &str) -> Option<&Operand> {
        self.operands.iter().find(|it| it.keyword.as_deref() == Some(name))
    }

    /// The operand that is given by position or by keyword.
    fn either(&self, position: usize, name: &str) -> Option<&Operand> {
        self.keyword(name).or(self.at(position))
    }
}

impl Machine<'_> {
    fn module(&self) -> usize {
        self.run.frame.scope.module
    }

    fn family(&self) -> Family {
        self.index.family(self.module())
    }

    /// The same for each run that gets here in the same way.
    fn id(&mut self, span: Span, part: u32) -> Id {
        let next = self.ids.len() as Id;
        *self.ids.entry((self.run.path, span, part)).or_insert(next)
    }

    /// Runs `work` with `step` added to the path.
    fn along<T>(&mut self, step: impl std::hash::Hash, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.run.path;
        self.run.path = FxBuildHasher.hash_one((outer, step)).rotate_left(17) ^ outer;
        let result = work(self);
        self.run.path = outer;
        result
    }

    fn spelling(&self, span: Span) -> &str {
        self.index.modules[span.file as usize].file.text().get(span.range()).unwrap_or_default()
    }

    fn place_in_source(&self, span: Span) -> facts::Place {
        let file = self.index.modules[span.file as usize].file.clone();
        facts::Place::Source(Location { file, range: span.start..span.end })
    }
}
