//! Implicit conversion, as if by assignment (C99 6.5.16.1, OpenCL C 6.4.1 and 6.7.9).

use cllint_base::token::TokenRange;

use super::Checker;
use super::errors::*;
use crate::syntax::ast::{ExprId, Name};
use crate::types::{Kind, Opaque, Scalar, Type};

/// What receives a converted value.
#[derive(Clone, Copy)]
pub enum Destination {
    /// With the left side.
    Assignment(ExprId),
    Variable(Name),
    /// A part of an array, struct or vector.
    Element,
    /// With the callee, the position, and the parameter if the program declares it.
    Argument(ExprId, usize, Option<TokenRange>),
    Return,
}

#[derive(Clone, Copy)]
pub struct Conversion {
    pub value: ExprId,
    pub from: Type,
    pub to: Type,
    pub destination: Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// Only a warning.
    DropsQualifiers,
    /// Only a warning.
    PointerSign,
    Pointee,
    AddressSpace,
    IntegerToPointer,
    PointerToInteger,
    Incompatible,
}

impl Checker<'_> {
    /// Converts a checked expression, and reports it if that is not allowed.
    pub(super) fn convert(&mut self, value: ExprId, to: Type, destination: Destination) {
        let from = self.read(value);
        if from.kind == to.kind && !matches!(to.kind, Kind::Void) {
            return;
        }
        if let Kind::Scalar(element) | Kind::Vector(element, _) = to.kind {
            self.note_change(value, element);
        }
        let is_initialization = !matches!(destination, Destination::Assignment(_));
        if is_initialization && takes_zero(to) && self.is_zero(value) {
            return;
        }
        let Some(mismatch) = self.mismatch(value, from, to) else { return };
        let conversion = Conversion { value, from, to: to.unqualified(), destination };
        self.report(match (mismatch, from.kind, to.kind) {
            (Mismatch::AddressSpace, ..) => address_space::conversion(self, conversion),
            (_, Kind::Image(given, _), Kind::Image(wanted, _)) if given == wanted => {
                image_access::passed_to_helper(self, conversion)
            }
            _ => type_mismatch::conversion(self, conversion, mismatch),
        });
    }

    /// Records it if `value` is a constant that a `to` cannot hold.
    pub(super) fn note_change(&mut self, value: ExprId, to: Scalar) {
        let facts = self.facts(value);
        if let Some(constant) = facts.constant
            && facts.ty.arithmetic().is_some_and(|from| !constant.survives(from, to))
        {
            self.model.changed_constants.push((value, to));
        }
    }

    pub(super) fn mismatch(&self, value: ExprId, from: Type, to: Type) -> Option<Mismatch> {
        let (is_number, wants_number) = (from.arithmetic().is_some(), to.arithmetic().is_some());
        match (from.kind, to.kind) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => None,
            _ if is_number && (wants_number || to.is_vector()) => None,
            (_, Kind::Atomic(inner)) => self.mismatch(value, from, *inner),
            (_, Kind::Pointer(_) | Kind::Block(_) | Kind::Opaque(Opaque::Queue))
                if self.is_null_pointer(value) =>
            {
                None
            }
            (Kind::Pointer(given), Kind::Pointer(wanted)) => pointee_mismatch(*given, *wanted),
            (Kind::Block(_), Kind::Pointer(wanted)) if wanted.is_void() => None,
            (_, Kind::Pointer(_)) if from.is_integer() => Some(Mismatch::IntegerToPointer),
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => None,
            (Kind::Pointer(_), _) if to.is_integer() => Some(Mismatch::PointerToInteger),
            (_, Kind::Opaque(Opaque::Sampler)) if from.is_integer() => None,
            _ if from.matches(to) && !from.is_void() => None,
            _ => Some(Mismatch::Incompatible),
        }
    }
}

/// The opaque types that `0` can initialize.
pub(super) fn takes_zero(ty: Type) -> bool {
    use Opaque::*;
    let Kind::Opaque(opaque) = ty.kind else { return false };
    !matches!(opaque, Sampler | ClkEvent | ReserveId | NdRange | AvcMcePayload | AvcMceResult)
}

/// Whether a pointer to `given` may become a pointer to `wanted`, as far as address spaces go.
pub(crate) fn space_fits(given: Type, wanted: Type) -> bool {
    wanted.space.zip(given.space).is_none_or(|(wanted, given)| wanted.contains(given))
}

pub(super) fn spaces_overlap(a: Type, b: Type) -> bool {
    space_fits(a, b) || space_fits(b, a)
}

fn pointee_mismatch(given: Type, wanted: Type) -> Option<Mismatch> {
    if given.involves_unknown() || wanted.involves_unknown() {
        return None;
    }
    if !space_fits(given, wanted) {
        return Some(Mismatch::AddressSpace);
    }
    let dropped =
        (!wanted.qualifiers.contains(given.qualifiers)).then_some(Mismatch::DropsQualifiers);
    if given.is_void() || wanted.is_void() || given.matches(wanted) {
        return dropped;
    }
    if let (Kind::Scalar(a), Kind::Scalar(b)) = (given.kind, wanted.kind)
        && a.rank() == b.rank()
    {
        return dropped.or(Some(Mismatch::PointerSign));
    }
    let (mut given, mut wanted) = (given, wanted);
    let is_nested = given.is_pointer() && wanted.is_pointer();
    while let (Kind::Pointer(a), Kind::Pointer(b)) = (given.kind, wanted.kind) {
        (given, wanted) = (*a, *b);
        if given.space != wanted.space {
            return Some(Mismatch::AddressSpace);
        }
    }
    let differs_in_qualifiers = is_nested && given.kind == wanted.kind;
    Some(if differs_in_qualifiers { Mismatch::DropsQualifiers } else { Mismatch::Pointee })
}
