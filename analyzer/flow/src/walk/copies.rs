//! Asynchronous copies, and the waits for them.

use cllint_front::types::{Scalar, Space, Type};
use cllint_front::unit::BuiltinCall;

use super::Walker;
use crate::arithmetic::Op;
use crate::builtin_effects::CopyShape;
use crate::dependencies::Dependencies;
use crate::term::{Node, Part, Term, Terms};
use crate::trace::{Access, AccessKind, AsyncCopy, CollectiveKind, Idiom, Scope, Unfollowed, Wait};

impl Walker<'_> {
    pub(super) fn copy(
        &mut self,
        call: &BuiltinCall<'_>,
        shape: CopyShape,
        values: &[Term],
    ) -> Option<Term> {
        let (&joins, arguments) = values.split_last()?;
        let (index, range) = (self.trace.events.len(), self.cx.range(call.expr));
        let event = self.terms().add(Node::Havoc(Dependencies::EXCHANGED));
        let (count, stride) = match (shape, arguments) {
            (CopyShape::Contiguous, &[_, _, count]) => (count, Term::ONE),
            (CopyShape::Strided, &[_, _, count, stride]) => (count, stride),
            _ => (Term::ONE, Term::ONE),
        };
        let copy = CollectiveKind::Copy(Box::new(AsyncCopy { event, joins, count, stride }));
        self.collective(call, Scope::WorkGroup, copy, arguments, 0);

        // Of a rectangle, only the first byte is followed.
        let sides = match (shape, arguments) {
            (CopyShape::Rectangle, &[to, to_start, from, from_start, size, ..]) => {
                self.miss(Unfollowed::Call, range);
                let start = |terms: &mut Terms, pointer, start| {
                    let bytes = terms.binary(Op::Multiply, Scalar::Long, start, size);
                    terms.offset(pointer, bytes, 1)
                };
                [(start(self.terms(), to, to_start), 0), (start(self.terms(), from, from_start), 2)]
            }
            (_, &[to, from, ..]) => [(to, 0), (from, 1)],
            _ => return None,
        };
        let element = self.terms().add(Node::Element);
        self.typed(element, Type::scalar(Scalar::UInt));
        let last = self.terms().binary(Op::Subtract, Scalar::Long, count, Term::ONE);
        let (entry, is_copied) =
            (self.guard, self.terms().binary(Op::Less, Scalar::Long, element, count));
        for ((pointer, position), kind) in
            sides.into_iter().zip([AccessKind::Write, AccessKind::Read])
        {
            let ty = call.overload.parameters.get(position)?.pointee()?;
            let size = self.size_of(ty).unwrap_or(1).max(1);
            let stride = if ty.space == Some(Space::Global) { stride } else { Term::ONE };
            let [address, end] = [element, last].map(|index| {
                let index = self.terms().binary(Op::Multiply, Scalar::Long, index, stride);
                self.terms().offset(pointer, index, size as i64)
            });
            if self.trace.terms.as_constant(count).is_some_and(|it| it > 0) {
                self.check_bytes(end, size, range);
            }
            self.narrow(entry, is_copied, None);
            self.access(
                Access::new(kind, address, size, Term::UNKNOWN, Idiom::Copy(index)),
                ty,
                range,
            );
            self.set_guard(entry);
        }
        Some(event)
    }

    pub(super) fn wait(&mut self, call: &BuiltinCall<'_>, count: Term, list: Term) {
        let wait =
            Wait { count: self.trace.terms.as_constant(count), list: self.event_list(list, call) };
        self.collective(call, Scope::WorkGroup, CollectiveKind::Wait(Box::new(wait)), &[count], 0);
    }

    /// The events from `pointer` to the end of its variable.
    fn event_list(&mut self, pointer: Term, call: &BuiltinCall<'_>) -> Option<Vec<Term>> {
        const LONGEST: u64 = 64;
        let Node::Address(object, offset) = self.trace.terms[pointer] else { return None };
        let size = self.size_of(call.overload.parameters.get(1)?.pointee()?)?;
        let (whole, offset) = (self.trace[object].size?, u64::try_from(offset).ok()?);
        let length =
            Some(whole.checked_sub(offset)?.checked_div(size)?).filter(|&it| it <= LONGEST)?;
        let events = self.read(self.trace[object].slot?);
        if whole == size {
            return Some(vec![events]);
        }
        let part = |index| Part { offset: (offset + index * size) as u32, size: size as u32 };
        Some((0..length).map(|index| self.terms().extract(events, part(index))).collect())
    }
}
