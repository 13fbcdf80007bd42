//! Calls to builtin functions.

use cllint_front::types::{Length, Scalar, Type};
use cllint_front::unit::BuiltinCall;
use smallvec::SmallVec;

use super::Walker;
use super::places::Lvalue;
use crate::arithmetic::Op;
use crate::builtin_effects::{AtomicOp, BuiltinEffect, Sharing};
use crate::dependencies::Dependencies;
use crate::term::{Node, Part, Term};
use crate::trace::{Access, AccessKind, Action, Collective, CollectiveKind, Idiom, Origin, Scope};

impl Walker<'_> {
    pub(super) fn builtin(&mut self, call: &BuiltinCall<'_>) -> Term {
        let mut values = SmallVec::<[Term; 4]>::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let ty = call.overload.parameters.get(index).copied().unwrap_or(Type::UNKNOWN);
            values.push(self.converted(argument, ty));
        }
        let effect = BuiltinEffect::of(call.name);
        let integer = call.overload.result.arithmetic().filter(|result| result.is_integer());
        let result = integer
            .and_then(|ty| {
                self.id(effect, &values)
                    .or_else(|| self.integer_function(effect, call, ty, &values))
            })
            .or_else(|| self.coordinate_function(effect, call, &values))
            .or_else(|| self.effect(effect, call, &values));
        let Some(result) = result else {
            self.note_uses(&values, &call.overload.parameters, self.cx.range(call.expr));
            let result = self.unmodelled(&values, &call.overload.parameters, call.overload.result);
            let is_opaque = matches!(effect, BuiltinEffect::Unknown | BuiltinEffect::Convergent(_));
            return if is_opaque { self.terms().maybe_opaque(result, result) } else { result };
        };
        let is_origin = matches!(
            effect,
            BuiltinEffect::Query(_) | BuiltinEffect::LinearId(_) | BuiltinEffect::Elect
        ) || matches!(self.trace.terms[result], Node::Havoc(_));
        if is_origin && result > Term::UNSET {
            self.trace.origins.push((result, Origin::Call(self.cx.range(call.expr))));
        }
        result
    }

    fn integer_function(
        &mut self,
        effect: BuiltinEffect,
        call: &BuiltinCall<'_>,
        ty: Scalar,
        values: &[Term],
    ) -> Option<Term> {
        let terms = &mut self.trace.terms;
        Some(match (effect, values) {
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
        effect: BuiltinEffect,
        call: &BuiltinCall<'_>,
        values: &[Term],
    ) -> Option<Term> {
        if !matches!(
            effect,
            BuiltinEffect::Arithmetic(_) | BuiltinEffect::MultiplyAdd | BuiltinEffect::Clamp
        ) {
            return None;
        }
        let types = call.overload.parameters.iter().copied();
        let operands: SmallVec<[_; 3]> = values.iter().copied().zip(types).collect();
        self.componentwise(call.overload.result, &operands, |walker, element, own| {
            walker.integer_function(effect, call, element, own)
        })
    }

    fn effect(
        &mut self,
        effect: BuiltinEffect,
        call: &BuiltinCall<'_>,
        values: &[Term],
    ) -> Option<Term> {
        match (effect, values) {
            (BuiltinEffect::Barrier(scope, phase), &[flags, ..]) => {
                self.collective(call, scope, CollectiveKind::Barrier(flags, phase), values, 0);
            }
            (BuiltinEffect::Collective(scope, sharing), _) => {
                let uniform_from = if sharing == Sharing::Broadcast { 1 } else { values.len() };
                self.collective(call, scope, CollectiveKind::Other, values, uniform_from);
                return Some(self.shared_result(scope, sharing, values));
            }
            (BuiltinEffect::Convergent(scope), _) => {
                self.collective(call, scope, CollectiveKind::Other, &[], 0);
                return None;
            }
            (BuiltinEffect::Fence, _) => self.trace.has_memory_fence = true,
            (BuiltinEffect::Hint, _) => {}
            (BuiltinEffect::Copy(shape), _) => return self.copy(call, shape, values),
            (BuiltinEffect::Wait, &[count, list]) => self.wait(call, count, list),
            (BuiltinEffect::SecondResult, &[ref inputs @ .., pointer]) => {
                let types = &call.overload.parameters;
                let ty = types.last()?.pointee()?;
                let [first, second] =
                    [call.overload.result, ty].map(|it| self.unmodelled(inputs, types, it));
                self.store_as(
                    Lvalue::Memory(pointer),
                    ty,
                    second,
                    self.cx.range(call.expr),
                    Idiom::Plain,
                );
                return Some(first);
            }
            (BuiltinEffect::Atomic(op), &[address, ..]) => {
                return self.atomic(call, op, address, values);
            }
            (BuiltinEffect::Transfer { is_store: false, is_aligned }, &[index, pointer]) => {
                let (place, ty) =
                    self.transferred(call, pointer, index, call.overload.result, is_aligned)?;
                return Some(self.load_as(place, ty, self.cx.range(call.expr), Idiom::Plain));
            }
            (BuiltinEffect::Transfer { is_store: true, is_aligned }, &[value, index, pointer]) => {
                let vector = *call.overload.parameters.first()?;
                let (place, ty) = self.transferred(call, pointer, index, vector, is_aligned)?;
                self.store_as(place, ty, value, self.cx.range(call.expr), Idiom::Plain);
            }
            // The host chooses it, so it counts as a part of the argument.
            (BuiltinEffect::ImageSize(dimension), &[image]) => {
                let part = dimension.map(|it| Part { offset: 4 * u32::from(it), size: 4 });
                return Some(part.map_or(image, |part| self.terms().extract(image, part)));
            }
            (BuiltinEffect::Image { is_write }, [_, _, ..]) => {
                return self.image(call, is_write, values);
            }
            _ => return None,
        }
        Some(Term::UNKNOWN)
    }

    /// The arguments from `uniform_from` on must be the same for all work-items.
    pub(super) fn collective(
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
            values.first().map_or(Dependencies::empty(), |&value| self.trace.dependencies(value));
        let own = match (scope, sharing) {
            (_, Sharing::Own) => {
                Dependencies::DIFFERS_IN_SUB_GROUP | Dependencies::LOCAL_IDS.intersection(input)
            }
            (Scope::SubGroup, _) if input.intersects(Dependencies::DIFFERS) => {
                Dependencies::DIFFERS_BY_SUB_GROUP
            }
            (Scope::SubGroup, _) => Dependencies::UNKNOWN,
            (Scope::WorkGroup, _) => Dependencies::empty(),
        };
        let shared = input.intersection(Dependencies::GROUP_IDS) | Dependencies::EXCHANGED;
        self.terms().add(Node::Havoc(own | shared))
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
            if only_reads { Dependencies::empty() } else { Dependencies::DIFFERS_IN_SUB_GROUP };
        let value =
            self.terms().add(Node::Havoc(differs | Dependencies::ATOMIC | Dependencies::UNKNOWN));
        let ty = call.overload.parameters.first()?.pointee()?;
        let (size, range) = (self.size_of(ty)?, self.cx.range(call.expr));
        if self.trace.launch.given.is_some() {
            self.check_bytes(address, size, range);
        }
        let kind = if only_reads { AccessKind::AtomicRead } else { AccessKind::Atomic };
        self.access(Access::new(kind, address, size, value, idiom), ty, range);
        if op == AtomicOp::ComparePointee {
            let (expected, types) = (values.get(1..2)?, call.overload.parameters.get(1..2)?);
            self.note_uses(expected, types, range);
            self.unmodelled(expected, types, Type::VOID);
        }
        Some(value)
    }

    /// The memory that a `vload` or `vstore` touches.
    fn transferred(
        &mut self,
        call: &BuiltinCall<'_>,
        pointer: Term,
        index: Term,
        vector: Type,
        is_aligned: bool,
    ) -> Option<(Lvalue, Type)> {
        let element = call.overload.parameters.last()?.pointee()?;
        let (size, (_, count)) = (self.size_of(element)?, vector.lanes()?);
        let stride = if count == 3 && is_aligned { 4 } else { count };
        let position = self.terms().offset(pointer, index, (size * u64::from(stride)) as i64);
        self.check_bytes(position, size * u64::from(count), self.cx.range(call.expr));
        Some((Lvalue::Memory(position), Type::array_of(element, Length::Known(count.into()))))
    }
}
