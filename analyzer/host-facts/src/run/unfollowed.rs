//! What a call that is not followed may do.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Call, Machine, Operand};
use crate::index::FunctionId;
use crate::languages::Family;
use crate::values::types::Ty;
use crate::values::value::{UNKNOWN, Value};

impl Machine<'_> {
    /// Forgets what the function may write, as its call is not followed.
    pub(super) fn skip(&mut self, id: FunctionId) {
        self.skipped.insert(id);
        let index = self.index;
        let names = self.written_by.entry(id).or_insert_with(|| {
            let reached = index.reach(id, &mut FxHashSet::default()).into_iter();
            Rc::new(reached.flat_map(|it| &index.functions[it].function.writes).cloned().collect())
        });
        let (names, is_relevant) = (names.clone(), self.is_relevant[id]);
        self.forget(|shared| {
            shared.key.as_ref().map_or(is_relevant, |key| names.contains(&key.name))
        });
    }

    /// Code out of sight may change what the operand points to, or with `is_reference` the operand.
    pub(super) fn expose(&mut self, operand: &Operand, is_reference: bool) {
        for value in operand.value.alternatives() {
            if let Value::Pointer(place) = value {
                self.disturb(place, operand.span);
            }
        }
        if let Some(place) = operand.place.as_ref().filter(|it| {
            is_reference || matches!(self.type_at(it), ty @ Ty::Array(..) if ty.is_characters())
        }) {
            let is_constant = place.cell.is_shared
                && self.run.shared[place.cell.index]
                    .key
                    .as_ref()
                    .is_some_and(|key| self.declarations(key).iter().any(|it| it.1.is_constant));
            if !is_constant {
                self.disturb(place, operand.span);
            }
        }
        if let Value::Object(object) = self.contents(&operand.value) {
            let fields = self.fields_of(object).filter_map(|cell| self.run.store.get(cell));
            for value in Vec::from_iter(fields.cloned()) {
                if let Value::Pointer(place) = value {
                    self.disturb(&place, operand.span);
                }
            }
            self.forget(|shared| shared.object == Some(object));
        }
    }

    pub(super) fn call_unknown(&mut self, call: &Call) -> Value {
        if let Some(result) = self.by_convention(call) {
            return result;
        }
        let only_reads = regex!(
            r"(?i)print|log|check|err|assert|warn|debug|release|free|^(min|max|abs|ceil|floor|round|sqrt|pow|len|isinstance|puts|str\w+|memcmp)$"
        );
        if only_reads.is_match(call.name().as_bytes()) {
            return UNKNOWN;
        }
        for operand in call.receiver.iter().chain(&call.operands) {
            self.escape(&operand.value);
            // The API changes only what it gets a pointer to.
            let is_api = call.receiver.is_some()
                && regex!("^(enqueue|get|set)[A-Z]").is_match(call.name().as_bytes());
            self.expose(
                operand,
                self.family() == Family::Cpp && !is_api && !call.name().starts_with("cl"),
            );
            if let Value::Lambda(index) = operand.value {
                self.fork([true, false], |this, is_called| {
                    if is_called { this.call_blindly(index) } else { UNKNOWN }
                });
            }
        }
        UNKNOWN
    }
}
