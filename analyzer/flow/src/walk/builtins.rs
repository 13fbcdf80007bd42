//! Calls to builtin functions.

use cllint_front::types::{Length, Scalar, Type};
use cllint_front::unit::BuiltinCall;
use smallvec::SmallVec;

use super::Walker;
use super::places::Lvalue;
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::roles::{AtomicOp, BuiltinEffect, Sharing};
use crate::term::{Node, Part, Query, Term};
use crate::trace::{
    Access, AccessKind, Action, AsyncCopy, Collective, CollectiveKind, Idiom, Origin, Scope, Wait,
};

impl Walker<'_> {
    pub(super) fn builtin(&mut self, call: &BuiltinCall<'_>) -> Term {
        let mut values = SmallVec::<[Term; 4]>::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let ty = call.overload.parameters.get(index).copied().unwrap_or(Type::UNKNOWN);
            values.push(self.converted(argument, ty));
        }
        let role = BuiltinEffect::of(call.name);
        if let BuiltinEffect::Query(query) | BuiltinEffect::LinearId(query) = role {
            self.trace.asks_about_groups |= query != Query::GlobalId;
        }
        let integer = call.overload.result.arithmetic().filter(|result| result.is_integer());
        let result = integer
            .and_then(|ty| self.integer_function(role, call, ty, &values))
            .or_else(|| self.coordinate_function(role, call, &values))
            .or_else(|| self.effect(role, call, &values));
        let Some(result) = result else {
            let result = self.unmodelled(&values, &call.overload.parameters, call.overload.result);
            let is_opaque = matches!(role, BuiltinEffect::Unknown | BuiltinEffect::Convergent(_));
            return if is_opaque { self.terms().maybe_opaque(result, result) } else { result };
        };
        let is_origin = matches!(
            self.trace.terms[result],
            Node::Query(Query::LocalId | Query::GlobalId, _) | Node::Havoc(_)
        );
        if is_origin || matches!(role, BuiltinEffect::LinearId(_)) {
            self.trace.origins.push((result, Origin::Call(self.cx.range(call.expr))));
        }
        result
    }

    fn integer_function(
        &mut self,
        role: BuiltinEffect,
        call: &BuiltinCall<'_>,
        ty: Scalar,
        values: &[Term],
    ) -> Option<Term> {
        let terms = &mut self.trace.terms;
        Some(match (role, values) {
            (BuiltinEffect::Query(_) | BuiltinEffect::GlobalSize, &[dimension]) => {
                match (role, terms.as_constant(dimension)) {
                    (BuiltinEffect::Query(query), Some(it @ 0..3)) => self.query(query, it as u8),
                    (_, Some(it @ 0..3)) => self.global_size(it as u8),
                    _ => Term::UNKNOWN,
                }
            }
            (BuiltinEffect::GlobalOffset, _) => Term::ZERO,
            (BuiltinEffect::LinearId(id), _) => self.linear_id(id),
            (BuiltinEffect::Arithmetic(op), &[a, b]) => terms.binary(op, ty, a, b),
            (BuiltinEffect::MultiplyAdd, &[a, b, c]) => {
                let product = terms.binary(Op::Multiply, ty, a, b);
                terms.binary(Op::Add, ty, product, c)
            }
            (BuiltinEffect::Clamp, &[value, low, high]) => {
                let raised = terms.binary(Op::Max, ty, value, low);
                terms.binary(Op::Min, ty, raised, high)
            }
            (BuiltinEffect::Abs, &[value]) => {
                let negated = terms.binary(Op::Subtract, Scalar::Long, Term::ZERO, value);
                terms.binary(Op::Max, Scalar::Long, value, negated)
            }
            (BuiltinEffect::Select, &[otherwise, then, condition]) => {
                terms.select(condition, then, otherwise)
            }
            (BuiltinEffect::TopBits { needs_all }, &[mask]) => {
                self.top_bits((mask, *call.overload.parameters.first()?), needs_all)?
            }
            (BuiltinEffect::Convert, &[value]) => {
                self.convert((value, *call.overload.parameters.first()?), call.overload.result)
            }
            _ => return None,
        })
    }

    fn coordinate_function(
        &mut self,
        role: BuiltinEffect,
        call: &BuiltinCall<'_>,
        values: &[Term],
    ) -> Option<Term> {
        if !matches!(
            role,
            BuiltinEffect::Arithmetic(_) | BuiltinEffect::MultiplyAdd | BuiltinEffect::Clamp
        ) {
            return None;
        }
        let types = call.overload.parameters.iter().copied();
        let operands: SmallVec<[_; 3]> = values.iter().copied().zip(types).collect();
        self.componentwise(call.overload.result, &operands, |walker, element, own| {
            walker.integer_function(role, call, element, own)
        })
    }

    fn query(&mut self, query: Query, dimension: u8) -> Term {
        let required = self.trace.required_size.map(|size| size[usize::from(dimension)]);
        match (query, required) {
            (Query::LocalSize, Some(size)) => self.terms().constant(size.into()),
            (Query::LocalId, Some(1)) => Term::ZERO,
            (Query::GlobalId, Some(1)) => self.query(Query::GroupId, dimension),
            _ => self.terms().add(Node::Query(query, dimension)),
        }
    }

    fn global_size(&mut self, dimension: u8) -> Term {
        let groups = self.query(Query::GroupCount, dimension);
        let size = self.query(Query::LocalSize, dimension);
        self.terms().binary(Op::Multiply, Scalar::ULong, groups, size)
    }

    fn linear_id(&mut self, id: Query) -> Term {
        (0..3).rfold(Term::ZERO, |outer, dimension| {
            let size = match id {
                Query::LocalId => self.query(Query::LocalSize, dimension),
                _ => self.global_size(dimension),
            };
            let own = self.query(id, dimension);
            let start = self.terms().binary(Op::Multiply, Scalar::ULong, outer, size);
            self.terms().binary(Op::Add, Scalar::ULong, start, own)
        })
    }

    fn effect(
        &mut self,
        role: BuiltinEffect,
        call: &BuiltinCall<'_>,
        values: &[Term],
    ) -> Option<Term> {
        match (role, values) {
            (BuiltinEffect::Varies(dependencies), _) => {
                return Some(self.terms().add(Node::Havoc(dependencies)));
            }
            (BuiltinEffect::Barrier(scope), &[flags, ..]) => {
                self.collective(call, scope, CollectiveKind::Barrier(flags), values, 0);
            }
            (BuiltinEffect::Collective(scope, sharing), _) => {
                let uniform_from = if sharing == Sharing::Broadcast { 1 } else { values.len() };
                self.collective(call, scope, CollectiveKind::Other, values, uniform_from);
                return Some(self.shared_result(scope, sharing, values));
            }
            (BuiltinEffect::Convergent(scope), _) => {
                self.collective(call, scope, CollectiveKind::Convergent, &[], 0);
                return None;
            }
            (BuiltinEffect::Fence, _) => self.trace.has_memory_fence = true,
            (BuiltinEffect::Copy { is_contiguous }, _) => {
                return self.copy(call, is_contiguous, values);
            }
            (BuiltinEffect::Wait, &[count, list]) => {
                let count = self.trace.terms.as_constant(count);
                let wait = Box::new(Wait { count, list: self.event_list(list, call) });
                self.collective(
                    call,
                    Scope::WorkGroup,
                    CollectiveKind::Wait(wait),
                    &values[..1],
                    0,
                );
            }
            (BuiltinEffect::Atomic(op), &[address, ..]) => {
                return self.atomic(call, op, address, values);
            }
            (BuiltinEffect::Load(count, stride), &[index, pointer]) => {
                let (place, ty) = self.transferred(call, pointer, index, count, stride)?;
                return Some(self.load_as(place, ty, self.cx.range(call.expr), Idiom::Plain));
            }
            (BuiltinEffect::Store(count, stride), &[value, index, pointer]) => {
                let (place, ty) = self.transferred(call, pointer, index, count, stride)?;
                self.store_as(place, ty, value, self.cx.range(call.expr), Idiom::Plain);
            }
            // The host chooses it, so it counts as a part of the argument.
            (BuiltinEffect::ImageSize(dimension), &[image]) => {
                let part = dimension.map(|it| Part { offset: 4 * u32::from(it), size: 4 });
                return Some(part.map_or(image, |part| self.terms().extract(image, part)));
            }
            (BuiltinEffect::Image { is_write }, &[image, ..]) => {
                let position = values.iter().fold(image, |all, &it| self.terms().opaque(all, it));
                self.emit(Action::Image { image, position, is_write }, self.cx.range(call.expr));
                return Some(self.terms().add(Node::Load(position, Term::ZERO)));
            }
            _ => return None,
        }
        Some(Term::UNKNOWN)
    }

    /// The arguments from `uniform_from` on must be the same for all work-items.
    fn collective(
        &mut self,
        call: &BuiltinCall<'_>,
        scope: Scope,
        kind: CollectiveKind,
        values: &[Term],
        uniform_from: usize,
    ) {
        let ranges = call.arguments.iter().map(|&argument| self.cx.range(argument));
        let uniform = values.iter().copied().zip(ranges).skip(uniform_from).collect();
        self.emit(
            Action::Collective(Collective { scope, kind, uniform }),
            self.cx.range(call.expr),
        );
    }

    fn shared_result(&mut self, scope: Scope, sharing: Sharing, values: &[Term]) -> Term {
        let input =
            values.first().map_or(Dependencies::NONE, |&value| self.trace.dependencies(value));
        let differs = match (scope, sharing) {
            (_, Sharing::Own) => {
                Dependencies::DIFFERS_IN_SUB_GROUP | Dependencies::LOCAL_IDS.only(input)
            }
            (Scope::SubGroup, _) if input.any(Dependencies::DIFFERS) => {
                Dependencies::DIFFERS_BY_SUB_GROUP
            }
            _ => Dependencies::NONE,
        };
        self.terms()
            .add(Node::Havoc(differs | input.only(Dependencies::GROUP_IDS) | Dependencies::UNKNOWN))
    }

    fn copy(
        &mut self,
        call: &BuiltinCall<'_>,
        is_contiguous: bool,
        values: &[Term],
    ) -> Option<Term> {
        let (&joins, arguments) = values.split_last()?;
        let parameters = &call.overload.parameters;
        let mut pointers = arguments.iter().zip(parameters).filter(|(_, ty)| ty.is_pointer());
        let ((&destination, ty), (&source, _)) = (pointers.next()?, pointers.next()?);
        let element = self.size_of(ty.pointee()?).filter(|_| is_contiguous);
        let count = *arguments.get(2)?;
        let bytes = element.map(|size| self.terms().offset(Term::ZERO, count, size as i64));
        if let (Some(size), Some(count @ 1..)) = (element, self.trace.terms.as_constant(count)) {
            let last = self.terms().constant(count - 1);
            for side in [destination, source] {
                let position = self.terms().offset(side, last, size as i64);
                self.check_bytes(position, size, self.cx.range(call.expr));
            }
        }
        let event = self.terms().add(Node::Havoc(Dependencies::UNKNOWN));
        let copy = Box::new(AsyncCopy { destination, source, bytes, event, joins });
        self.collective(call, Scope::WorkGroup, CollectiveKind::Copy(copy), arguments, 0);
        Some(event)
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

    fn atomic(
        &mut self,
        call: &BuiltinCall<'_>,
        op: AtomicOp,
        address: Term,
        values: &[Term],
    ) -> Option<Term> {
        let constant = |index| values.get(index).and_then(|&it| self.trace.terms.as_constant(it));
        let idiom = match op {
            AtomicOp::Load | AtomicOp::TestAndSet => Idiom::Poll,
            AtomicOp::Exchange | AtomicOp::CompareValue if constant(1).is_some() => Idiom::Poll,
            AtomicOp::Store | AtomicOp::Exchange => Idiom::Overwrite,
            AtomicOp::ComparePointee if constant(2).is_some() => Idiom::Poll,
            AtomicOp::Modify if constant(1) == Some(0) => Idiom::Poll,
            AtomicOp::Modify => Idiom::Plain,
            AtomicOp::CompareValue | AtomicOp::ComparePointee | AtomicOp::Extremum => {
                Idiom::Recheck
            }
        };
        let only_reads = op == AtomicOp::Load || (op == AtomicOp::Modify && idiom == Idiom::Poll);
        let differs =
            if only_reads { Dependencies::NONE } else { Dependencies::DIFFERS_IN_SUB_GROUP };
        let value =
            self.terms().add(Node::Havoc(differs | Dependencies::ATOMIC | Dependencies::UNKNOWN));
        let size = self.size_of(call.overload.parameters.first()?.pointee()?)?;
        let kind = if only_reads { AccessKind::AtomicRead } else { AccessKind::Atomic };
        self.access(Access { kind, address, size, value, idiom }, self.cx.range(call.expr));
        if op == AtomicOp::ComparePointee {
            self.unmodelled(values.get(1..2)?, call.overload.parameters.get(1..2)?, Type::VOID);
        }
        Some(value)
    }

    /// The memory that a `vload` or `vstore` touches.
    fn transferred(
        &mut self,
        call: &BuiltinCall<'_>,
        pointer: Term,
        index: Term,
        count: u8,
        stride: u8,
    ) -> Option<(Lvalue, Type)> {
        let element = call.overload.parameters.last()?.pointee()?;
        let size = self.size_of(element)?;
        let position = self.terms().offset(pointer, index, (size * u64::from(stride)) as i64);
        self.check_bytes(position, size * u64::from(count), self.cx.range(call.expr));
        Some((Lvalue::Memory(position), Type::array_of(element, Length::Known(count.into()))))
    }
}
