//! The cells' values on one path through the host. A copy shares all that neither has changed.

use std::rc::Rc;

use super::value::{Cell, Value};
use crate::ir::Span;

const CHUNK: usize = 32;

type Chunks = Vec<Rc<[Option<Value>; CHUNK]>>;

/// A local cell with no value is out of scope. A shared one has whatever any code may give it.
#[derive(Clone, Default)]
pub struct Store {
    local: Chunks,
    shared: Chunks,
}

impl Store {
    pub fn get(&self, cell: Cell) -> Option<&Value> {
        let chunks = if cell.is_shared { &self.shared } else { &self.local };
        chunks.get(cell.index / CHUNK)?[cell.index % CHUNK].as_ref()
    }

    pub fn set(&mut self, cell: Cell, value: Option<Value>) {
        if value.is_none() && self.get(cell).is_none() {
            return;
        }
        let chunks = if cell.is_shared { &mut self.shared } else { &mut self.local };
        if chunks.len() <= cell.index / CHUNK {
            chunks.resize(cell.index / CHUNK + 1, Rc::default());
        }
        Rc::make_mut(&mut chunks[cell.index / CHUNK])[cell.index % CHUNK] = value;
    }

    /// The work of copying it.
    pub fn weight(&self) -> usize {
        1 + (self.local.len() + self.shared.len()) / 8
    }

    /// The state after either path. Adds its work to `steps`.
    pub fn join(&mut self, other: &Self, steps: &mut usize) {
        self.combine(other, steps, &Value::join);
    }

    /// The state after any number of rounds of a loop. Says whether that is another state.
    pub fn widen(&mut self, next: &Self, span: Span, steps: &mut usize) -> bool {
        self.combine(next, steps, &|old, new| old.widen(new, span))
    }

    fn combine(
        &mut self,
        other: &Self,
        steps: &mut usize,
        both: &dyn Fn(&Value, &Value) -> Value,
    ) -> bool {
        let mut has_changed = false;
        let pairs =
            [(&mut self.local, &other.local, false), (&mut self.shared, &other.shared, true)];
        for (own, others, is_shared) in pairs {
            let empty = Rc::default();
            own.resize(own.len().max(others.len()), Rc::clone(&empty));
            for (chunk, other) in own.iter_mut().zip(others.iter().chain(std::iter::repeat(&empty)))
            {
                if Rc::ptr_eq(chunk, other) {
                    continue;
                }
                for (index, new) in other.iter().enumerate() {
                    let value = match (&chunk[index], new) {
                        (old, new) if old == new => continue,
                        (Some(old), Some(new)) => {
                            *steps += old.weight().0 + new.weight().0;
                            Some(both(old, new))
                        }
                        _ if is_shared => None,
                        (old, new) => old.clone().or(new.clone()),
                    };
                    if value != chunk[index] {
                        has_changed |= chunk[index].is_some();
                        Rc::make_mut(chunk)[index] = value;
                    }
                }
            }
        }
        has_changed
    }
}
