//! Short vectors of integers, which hold positions and sizes. They are followed component by component.

use cllint_front::syntax::ast::BinaryOp;
use cllint_front::types::{Kind, Scalar, Type};
use smallvec::SmallVec;

use super::Walker;
use super::expressions::Operand;
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::{Node, Part, Term};

/// The element and the length of a vector type that may hold coordinates.
fn shape(ty: Type) -> Option<(Scalar, u8)> {
    match ty.kind {
        Kind::Vector(element @ (Scalar::Int | Scalar::UInt), length @ ..=4) => {
            Some((element, length))
        }
        _ => None,
    }
}

fn part(element: Scalar, index: u8) -> Part {
    Part { offset: u32::from(index) * element.size(), size: element.size() }
}

impl Walker<'_> {
    /// The vector of type `ty` that `compute` makes from each component of the operands. A scalar
    /// operand counts for every component. `None` if these are no coordinates.
    pub(super) fn componentwise(
        &mut self,
        ty: Type,
        operands: &[Operand],
        compute: impl Fn(&mut Self, Scalar, &[Term]) -> Option<Term>,
    ) -> Option<Term> {
        let (element, length) = shape(ty)?;
        // Loaded vectors are mostly the state of hashes, which would only swell the trace.
        let is_followed = |&(value, ty): &Operand| {
            (ty.is_integer() || shape(ty).is_some())
                && !self.trace.dependencies(value).intersects(Dependencies::ITEM_DATA)
        };
        if !operands.iter().all(is_followed) {
            return None;
        }
        (0..length).try_fold(Term::ZERO, |whole, index| {
            let part = part(element, index);
            let own = operands.iter().map(|&(value, ty)| match ty.is_vector() {
                true => {
                    let component = self.terms().extract(value, part);
                    self.typed(component, Type::scalar(shape(ty).map_or(element, |it| it.0)))
                }
                false => value,
            });
            let own: SmallVec<[Term; 3]> = own.collect();
            let component = compute(self, element, &own)?;
            Some(self.terms().add(Node::Insert(whole, part, component)))
        })
    }

    /// The components of a position, which may be a scalar.
    pub(super) fn components(&mut self, (value, ty): Operand) -> Option<SmallVec<[Term; 4]>> {
        if ty.is_integer() {
            return Some(SmallVec::from_slice(&[value]));
        }
        let (element, length) = shape(ty)?;
        let component = |index| {
            let component = self.terms().extract(value, part(element, index));
            self.typed(component, Type::scalar(element))
        };
        Some((0..length).map(component).collect())
    }

    /// A scalar in every component.
    pub(super) fn splat(&mut self, scalar: Operand, ty: Type) -> Option<Term> {
        // A `bool` becomes -1 in a vector.
        scalar.1.arithmetic().filter(|&it| it != Scalar::Bool)?;
        self.componentwise(ty, &[scalar], |walker, element, own| {
            Some(walker.terms().convert(element, own[0]))
        })
    }

    pub(super) fn operate_on_coordinates(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Option<Term> {
        let ty = if left.1.is_vector() { left.1 } else { right.1 };
        self.componentwise(ty, &[left, right], |walker, element, own| {
            let result = match op {
                BinaryOp::And => walker.terms().and(own[0], own[1]),
                BinaryOp::Or => walker.terms().or(own[0], own[1]),
                _ => walker.arithmetic(op, element, own[0], own[1]),
            };
            // True is -1 in a vector.
            Some(match op.is_comparison() || op.is_logical() {
                true => walker.terms().binary(Op::Subtract, Scalar::Int, Term::ZERO, result),
                false => result,
            })
        })
    }

    /// Whether the top bit is set in any component, or else in all.
    pub(super) fn top_bits(&mut self, (mask, ty): Operand, needs_all: bool) -> Option<Term> {
        let (element, length) = shape(ty)?;
        let terms = self.terms();
        // Any other vector, such as the mask from a comparison of floats, is known only as a whole.
        if !matches!(terms[mask], Node::Insert(..)) {
            return None;
        }
        Some((0..length).fold(terms.constant(needs_all.into()), |so_far, index| {
            let component = terms.extract(mask, part(element, index));
            let is_set = terms.binary(Op::Less, element, component, Term::ZERO);
            if needs_all { terms.and(so_far, is_set) } else { terms.or(so_far, is_set) }
        }))
    }
}
