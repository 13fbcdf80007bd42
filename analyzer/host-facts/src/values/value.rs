//! What an expression may evaluate to.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cllint_base::launch::Number;

use super::rope::Rope;
use super::types::{Scalar, Ty};
use crate::facts::ArgumentKind;
use crate::index::ClassId;
use crate::ir::{Name, Span};
use crate::limits::{ALTERNATIVES, NESTED_VALUES, VALUE_DEPTH};

/// Stands for one call, reached through one chain of callers.
pub type Id = u32;

/// More values of a number are not worth telling apart.
const MOST_NUMBERS: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Value {
    /// No value yet, so that joining it with another gives the other.
    Unset,
    Unknown(Ty),
    Null,
    Number(Number, Ty),
    Text(Rope),
    Items(Rc<Items>),
    Pointer(Place),
    Object(Object),
    Program(Id),
    Kernel(Id),
    /// An attribute of something out of sight, which is a kernel if it is used as one.
    Attribute(Name, Span),
    Memory(Rc<Memory>),
    /// NumPy's, with its shape and the type of its elements.
    Array(Option<Rc<[Option<u64>]>>, Option<Rc<Scalar>>),
    /// The calls so far of a builder of this type.
    Builder(Name, Rc<Vec<Step>>),
    Settings(Rc<Settings>),
    /// An index into the entry point's lambdas.
    Lambda(usize),
    /// A named function, and the module that names it.
    Function(Name, usize),
    Class(ClassId),
    Module(usize),
    /// A name from a library, such as `numpy.float32`.
    Path(Name),
    OneOf(Rc<[Value]>),
}

// This lets `Rc` compare by address first, which spares the walk of a list that is shared.
impl Eq for Value {}

pub const UNKNOWN: Value = Value::Unknown(Ty::Unknown);

/// A variable, a field or a list on the heap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub index: usize,
    /// Whether code from other entry points may write it.
    pub is_shared: bool,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub cell: Cell,
    /// The keys that lead to an item within the cell.
    pub path: Vec<Value>,
}

impl From<Cell> for Place {
    fn from(cell: Cell) -> Self {
        Self { cell, path: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Object {
    /// It is 0 if the object cannot be told from others.
    pub id: usize,
    pub class: Option<ClassId>,
    /// Whether it was made in sight, so that its class is exact and no other id stands for it.
    pub is_new: bool,
}

/// An array, a tuple or a map.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Items {
    pub entries: Vec<(Value, Value)>,
    /// What any other item may be. `None` if there is no other.
    pub rest: Option<Value>,
    pub is_map: bool,
    /// Whether `+=` makes a new one, as it does of a Python tuple.
    pub is_tuple: bool,
}

#[derive(Clone, PartialEq)]
pub struct Memory {
    pub kind: ArgumentKind,
    pub size: Option<u64>,
    pub element: Option<Rc<Scalar>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Step {
    pub name: Name,
    pub operands: Vec<(Value, Span)>,
    pub span: Span,
}

/// A kernel's arguments that may be in effect.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// Whether the kernel was made on this path, so that nothing was set before.
    pub is_fresh: bool,
    /// For each index, the calls, and whether one of them was surely made.
    pub by_index: BTreeMap<u32, (BTreeSet<Id>, bool)>,
}

impl Value {
    pub fn integer(value: i64) -> Self {
        Self::Number(Number::Integer(value), Ty::Unknown)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let entries = (0..).map(Self::integer).zip(items).collect();
        Self::Items(Rc::new(Items { entries, ..Items::default() }))
    }

    pub fn memory(kind: ArgumentKind, size: Option<u64>) -> Self {
        Self::Memory(Rc::new(Memory { kind, size, element: None }))
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Self::Number(Number::Integer(value), _) = self { Some(*value) } else { None }
    }

    pub fn as_size(&self) -> Option<u64> {
        self.as_integer()?.try_into().ok()
    }

    pub fn as_string(&self) -> Option<String> {
        if let Self::Text(rope) = self { rope.known() } else { None }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Unset)
    }

    /// Whether it may be a value that is not known.
    pub fn is_open(&self) -> bool {
        self.alternatives().iter().any(Self::is_unknown)
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::OneOf(values) = self { values } else { std::slice::from_ref(self) }
    }

    /// The steps that a walk of it counts for, and whether it is within the limits.
    pub fn weight(&self) -> (usize, bool) {
        let mut level = self.parts();
        let (own, mut nested) = (level.len() / 16, 0);
        for _ in 0..VALUE_DEPTH {
            if level.is_empty() {
                return ((own + nested) / 16, true);
            }
            level = level.into_iter().flat_map(Self::parts).take(NESTED_VALUES + 1).collect();
            nested += level.len();
            if nested > NESTED_VALUES {
                break;
            }
        }
        ((own + nested) / 16, false)
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Items(items) => {
                items.entries.iter().flat_map(|(key, it)| [key, it]).chain(&items.rest).collect()
            }
            Self::Builder(_, steps) => {
                steps.iter().flat_map(|it| &it.operands).map(|it| &it.0).collect()
            }
            Self::Pointer(place) => place.path.iter().collect(),
            Self::OneOf(values) => values.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn map(&self, mut each: impl FnMut(&Self) -> Self) -> Self {
        self.alternatives().iter().fold(Self::Unset, |all, it| all.join(&each(it)))
    }

    pub fn ty(&self) -> Ty {
        match self {
            Self::Unknown(ty) | Self::Number(_, ty) => ty.clone(),
            Self::Text(_) => Ty::Text,
            Self::Object(Object { class: Some(class), .. }) => Ty::Class(*class),
            Self::OneOf(values) => {
                let first = values[0].ty();
                if values[1..].iter().all(|it| it.ty() == first) { first } else { Ty::Unknown }
            }
            _ => Ty::Unknown,
        }
    }

    /// A handle may be null, since its making may fail.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Null => Some(false),
            Self::Number(Number::Integer(value), _) => Some(*value != 0),
            Self::Text(rope) => rope.known().and_then(|it| (!it.is_empty()).then_some(true)),
            Self::Pointer(_) | Self::Lambda(_) => Some(true),
            Self::OneOf(values) => {
                values[0].truth().filter(|&first| values.iter().all(|it| it.truth() == Some(first)))
            }
            _ => None,
        }
    }

    /// Whether the two are equal as the host compares them.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Number(Number::Integer(a), _), Self::Number(Number::Integer(b), _)) => {
                Some(a == b)
            }
            (Self::Text(a), Self::Text(b)) => a.equals(b),
            (Self::Null, Self::Null) => Some(true),
            (Self::Path(a), Self::Path(b)) => (a == b).then_some(true),
            (Self::Null, it) | (it, Self::Null) => match it {
                Self::Pointer(_) | Self::Items(_) | Self::Array(..) => Some(false),
                Self::Number(Number::Integer(0), _) => None,
                Self::Number(..) => Some(false),
                Self::Text(rope) => rope.known().map(|_| false),
                _ => None,
            },
            _ => None,
        }
    }

    /// Either of the two.
    pub fn join(&self, other: &Self) -> Self {
        if self == other || *other == Self::Unset {
            return self.clone();
        } else if *self == Self::Unset {
            return other.clone();
        }
        let mut all = self.alternatives().to_vec();
        for value in other.alternatives() {
            match all.iter_mut().find_map(|it| Some((it.merged(value)?, it))) {
                Some((merged, old)) => *old = merged,
                None => all.push(value.clone()),
            }
        }
        let is_number = |it: &&Self| matches!(it, Self::Number(..));
        let has_unknown = all.iter().any(Self::is_unknown);
        let is_crowded = all.len() > ALTERNATIVES;
        if has_unknown || is_crowded || all.iter().filter(is_number).count() > MOST_NUMBERS {
            // Handles stay, so that what is done to them is not lost.
            let is_kept = |it: &Self| match it {
                Self::Kernel(_) | Self::Program(_) => true,
                Self::Text(_)
                | Self::Items(_)
                | Self::Pointer(_)
                | Self::Object(_)
                | Self::Null => !is_crowded,
                _ => false,
            };
            let lost = Vec::from_iter(all.extract_if(.., |it| !is_kept(it)));
            if !lost.is_empty() {
                all.push(Self::Unknown(Self::OneOf(lost.into()).ty()));
            }
        }
        if all.len() == 1 { all.remove(0) } else { Self::OneOf(all.into()) }
    }

    /// One value that stands for both, if there is one.
    fn merged(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Self::Text(a), Self::Text(b)) => Self::Text(a.join(b)),
            (Self::Items(a), Self::Items(b)) => Self::Items(Rc::new(a.combined(b, &Self::join))),
            (Self::Settings(a), Self::Settings(b)) => Self::Settings(Rc::new(a.join(b))),
            (Self::Memory(a), Self::Memory(b)) if a.kind == b.kind => {
                let (size, element) = (same(&a.size, &b.size), same(&a.element, &b.element));
                Self::Memory(Rc::new(Memory { kind: a.kind, size, element }))
            }
            (Self::Array(a, x), Self::Array(b, y)) => Self::Array(same(a, b), same(x, y)),
            _ => return None,
        })
    }

    /// What the loop at `span` may make of `self`, if one round makes `next` of it.
    pub fn widen(&self, next: &Self, span: Span) -> Self {
        match (self, next, self.join(next)) {
            (.., joined) if joined == *self => joined,
            (Self::Text(a), Self::Text(b), _) => Self::Text(a.widen(b, span)),
            (Self::Items(a), Self::Items(b), _) => {
                let mut items = a.combined(b, &|a, b| a.widen(b, span));
                if !items.is_map {
                    items.close_at(a.entries.len());
                }
                Self::Items(Rc::new(items))
            }
            (.., joined)
                if joined.alternatives().iter().any(|it| matches!(it, Self::Number(..))) =>
            {
                Self::Unknown(joined.ty())
            }
            (.., joined) => joined,
        }
    }
}

fn same<T: Clone + PartialEq>(a: &Option<T>, b: &Option<T>) -> Option<T> {
    a.clone().filter(|_| a == b)
}

impl Items {
    pub fn open(rest: Value) -> Self {
        Self { rest: Some(rest), ..Self::default() }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().map(|it| &it.1)
    }

    /// The same keys, with what `each` makes of their values.
    pub fn map(&self, mut each: impl FnMut(&Value) -> Value) -> Self {
        let entries = self.entries.iter().map(|(key, it)| (key.clone(), each(it))).collect();
        Self { entries, rest: self.rest.as_ref().map(each), ..*self }
    }

    /// The items in order, if they are all known.
    pub fn closed(&self) -> Option<Vec<Value>> {
        self.rest.is_none().then(|| self.values().cloned().collect())
    }

    pub fn any(&self) -> Value {
        self.values().chain(&self.rest).fold(Value::Unset, |all, it| all.join(it))
    }

    /// `Err` if the key is not known, and `Ok(None)` if no entry has it.
    fn position(&self, key: &Value) -> Result<Option<usize>, ()> {
        let is_at =
            |index: usize| self.entries.get(index).is_some_and(|it| it.0.equals(key) == Some(true));
        match key.as_integer() {
            Some(index) if usize::try_from(index).is_ok_and(is_at) => Ok(Some(index as usize)),
            Some(..0) => Err(()),
            _ if key.equals(key).is_none() => Err(()),
            _ => Ok((0..self.entries.len()).find(|&it| is_at(it))),
        }
    }

    pub fn get(&self, key: &Value) -> Value {
        key.map(|key| match self.position(key) {
            Ok(Some(index)) => self.entries[index].1.clone(),
            Ok(None) => self.rest.clone().unwrap_or(UNKNOWN),
            Err(()) => self.any(),
        })
    }

    pub fn set(&mut self, key: &Value, value: Value) {
        match self.position(key) {
            Ok(Some(index)) => self.entries[index].1 = value,
            Ok(None) if self.entries.len() < 8 * ALTERNATIVES => {
                self.entries.push((key.clone(), value))
            }
            _ => {
                self.entries.iter_mut().for_each(|it| it.1 = it.1.join(&value));
                self.add_to_rest(&value);
            }
        }
    }

    pub fn push(&mut self, value: Value) {
        match self.rest {
            Some(_) => self.add_to_rest(&value),
            None => self.entries.push((Value::integer(self.entries.len() as i64), value)),
        }
    }

    pub fn add_to_rest(&mut self, value: &Value) {
        self.rest = Some(self.rest.as_ref().map_or(value.clone(), |rest| rest.join(value)));
    }

    /// Forgets the order of the items from `length` on.
    pub fn close_at(&mut self, length: usize) {
        for (_, value) in self.entries.split_off(length.min(self.entries.len())) {
            self.add_to_rest(&value);
        }
    }

    fn combined(&self, other: &Self, both: &dyn Fn(&Value, &Value) -> Value) -> Self {
        let mut items = Self { is_map: self.is_map, is_tuple: self.is_tuple, ..Self::default() };
        let mut is_open = false;
        for (key, _) in self.entries.iter().chain(&other.entries) {
            let find =
                |of: &Self| of.position(key).ok().flatten().map(|it| of.entries[it].1.clone());
            if items.position(key) == Ok(None) {
                is_open |= find(self).is_none() || find(other).is_none();
                let item = |of: &Self| find(of).or(of.rest.clone()).unwrap_or(Value::Unset);
                items.entries.push((key.clone(), both(&item(self), &item(other))));
            }
        }
        items.rest = match (&self.rest, &other.rest) {
            (Some(a), Some(b)) => Some(both(a, b)),
            (a, b) => a.clone().or(b.clone()).or(is_open.then_some(Value::Unset)),
        };
        // Of two lists, only the items that both have keep their place.
        if !self.is_map
            && (self.rest.is_none() || other.rest.is_none())
            && self.rest != Some(Value::Unset)
        {
            let length = |it: &Self| if it.rest.is_none() { it.entries.len() } else { usize::MAX };
            items.close_at(length(self).min(length(other)));
        }
        items
    }
}

impl Settings {
    fn join(&self, other: &Self) -> Self {
        let mut by_index = self.by_index.clone();
        by_index.iter_mut().for_each(|(index, it)| it.1 &= other.by_index.contains_key(index));
        for (index, (calls, is_sure)) in &other.by_index {
            let own = by_index.entry(*index).or_default();
            own.0.extend(calls);
            own.1 &= is_sure;
        }
        Self { is_fresh: self.is_fresh && other.is_fresh, by_index }
    }
}
