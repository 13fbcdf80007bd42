//! Process-wide interning of the parts of a type, which keeps [`Type`](super::Type) small and `Copy`.
//!
//! Entries are never freed. There is one for each structurally distinct type, which stays small.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

pub struct Pool<T> {
    values: boxcar::Vec<T>,
    indices: RwLock<FxHashMap<T, u32>>,
}

impl<T> Pool<T> {
    pub const fn new() -> Self {
        let indices = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
        Self { values: boxcar::Vec::new(), indices }
    }
}

pub trait Pooled: Clone + Eq + Hash + 'static {
    fn pool() -> &'static Pool<Self>;
}

pub struct Interned<T>(u32, PhantomData<T>);

impl<T: Pooled> Interned<T> {
    pub fn new(value: T) -> Self {
        let Pool { values, indices } = T::pool();
        let known = indices.read().unwrap_or_else(PoisonError::into_inner).get(&value).copied();
        let index = known.unwrap_or_else(|| {
            let mut indices = indices.write().unwrap_or_else(PoisonError::into_inner);
            *indices.entry(value).or_insert_with_key(|value| values.push(value.clone()) as u32)
        });
        Self(index, PhantomData)
    }

    pub fn get(self) -> &'static T {
        &T::pool().values[self.0 as usize]
    }
}

impl<T: Pooled> Deref for Interned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: Pooled + fmt::Debug> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
