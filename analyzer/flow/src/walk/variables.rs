//! The values of private variables.

use cllint_base::token::TokenId;
use cllint_front::sema::model::LocalId;
use cllint_front::types::Space;

use super::Walker;
use crate::dependencies::Dependencies;
use crate::term::{Node, ObjectId, Term};
use crate::trace::{GuardId, Origin};

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// The guard of its declaration. Outside that, it has no value to keep.
    scope: GuardId,
    /// What was last written, under which guard, and over what.
    latest: Term,
    guard: GuardId,
    before: Term,
    /// The value for any work-item, whether or not it made that write.
    pub merged: Term,
    /// The number of terms at that write, to tell whether a loop has begun since.
    written_at: Term,
    /// Pointers may change it.
    pub has_pointer: bool,
    /// Its memory, if it is not private or if its address is taken.
    pub object: Option<ObjectId>,
}

impl Slot {
    pub const UNDECLARED: Self = Self {
        scope: GuardId::ALWAYS,
        latest: Term::UNKNOWN,
        guard: GuardId::ALWAYS,
        before: Term::UNKNOWN,
        merged: Term::UNKNOWN,
        written_at: Term::ZERO,
        has_pointer: false,
        object: None,
    };
}

impl Walker<'_> {
    pub(super) fn slot_of(&self, variable: LocalId) -> usize {
        self.frame.base + variable.index()
    }

    pub(super) fn declare(&mut self, variable: LocalId, value: Term) {
        let decl = &self.cx.model.locals[variable];
        let slot = self.slot_of(variable);
        let space = decl.ty.space.unwrap_or(Space::Private);
        let has_pointer = self.frame.variables.has_pointer[variable.index()];
        self.slots[slot].has_pointer = has_pointer;
        if has_pointer || space != Space::Private {
            let object = self.new_object(decl, space, self.size_of(decl.ty));
            self.trace.objects[object].slot = (space == Space::Private).then_some(slot);
            self.slots[slot].object = Some(object);
        }
        self.reset(slot, value);
        self.name(value, decl.name.token);
    }

    /// Gives a variable a value for all work-items that can see it from here on.
    pub(super) fn reset(&mut self, slot: usize, value: Term) {
        self.slots[slot].scope = self.guard;
        self.write(slot, value);
    }

    /// Remembers which variable holds a value, to explain later why the value differs.
    pub(super) fn name(&mut self, value: Term, variable: TokenId) {
        let dependencies = self.trace.dependencies(value);
        if self.callers.is_empty()
            || dependencies.intersects(Dependencies::DIFFERS | Dependencies::LOOPS)
        {
            self.trace.origins.push((value, Origin::Variable(variable)));
        }
    }

    pub(super) fn watch(&mut self, slot: usize, name: TokenId) {
        if self.trace.watched.as_ref().is_some_and(|(token, _)| *token == name) {
            let value = self.read(slot);
            self.trace.watched.iter_mut().for_each(|(_, values)| values.push(value));
        }
    }

    pub(super) fn read(&mut self, slot: usize) -> Term {
        let Slot { latest, guard, merged, .. } = self.slots[slot];
        if merged == Term::UNSET {
            return Term::UNKNOWN;
        }
        let value = if self.holds(guard) { latest } else { merged };
        if self.is_stale(slot) { self.forgotten(value) } else { value }
    }

    /// Whether a store through a pointer may have changed a variable behind the walk's back. In a
    /// loop, that includes the stores that the walk has yet to come to.
    fn is_stale(&self, slot: usize) -> bool {
        let Slot { written_at, has_pointer, object, .. } = self.slots[slot];
        let is_reachable = |it: ObjectId| {
            self.trace[it].has_escaped || self.trace[it].is_aliased || !self.open_loops.is_empty()
        };
        has_pointer
            && (self.is_before_loop(written_at)
                || written_at < self.clobbered_at && object.is_some_and(is_reachable))
    }

    fn is_before_loop(&self, term: Term) -> bool {
        self.open_loops.last().is_some_and(|&it| term <= self.trace[it].running)
    }

    /// Notes a store to private memory that the walk cannot place.
    pub(super) fn clobber(&mut self) {
        let marker = self.terms().add(Node::Havoc(Dependencies::UNKNOWN));
        self.clobbered_at = marker + 1;
    }

    pub(super) fn write(&mut self, index: usize, value: Term) {
        let mut slot = self.slots[index];
        if slot.guard != self.guard {
            slot.before = slot.merged;
        }
        if slot.scope != self.guard && self.is_stale(index) {
            slot.before = self.forgotten(slot.before);
        }
        slot.merged = if slot.scope == self.guard {
            value
        } else {
            let is_written = self.reached_from(slot.scope);
            self.select(is_written, value, slot.before)
        };
        (slot.latest, slot.guard) = (value, self.guard);
        if slot.has_pointer {
            if self.is_before_loop(slot.written_at) {
                self.written_in_loops.push(index);
            }
            slot.written_at = self.trace.terms.end();
        }
        self.slots[index] = slot;
    }

    /// Makes a variable's value unknown, for all work-items.
    pub(super) fn forget(&mut self, index: usize) {
        let value = self.forgotten(self.slots[index].merged);
        let slot = &mut self.slots[index];
        (slot.latest, slot.before, slot.merged) = (value, value, value);
    }

    fn forgotten(&mut self, value: Term) -> Term {
        if let Some(object) = self.object_of(value) {
            object.has_escaped = true;
        }
        self.terms().maybe_opaque(value, value)
    }
}
