//! Conditions, and the `?:` operator (C99 6.5.15, OpenCL C 6.5.9).

use cllint_base::diagnostic::Diagnostic;

use super::Checker;
use super::conversions::{space_fits, spaces_overlap};
use super::errors::*;
use super::model::ExprFacts;
use super::operators::Operand;
use crate::syntax::ast::ExprId;
use crate::types::{Kind, Scalar, Space, Type};

impl Checker<'_> {
    /// Checks the condition of an `if` or a loop.
    pub(super) fn condition(&mut self, condition: ExprId) {
        let ty = self.value(condition);
        if !ty.is_scalar() && !ty.is_unknown() {
            self.report(type_mismatch::condition(self, condition));
        }
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    ) -> ExprFacts {
        let test = self.value(condition);
        let first = if then == condition { test } else { self.value(then) };
        let then = Operand { expr: then, ty: first };
        let otherwise = Operand { expr: otherwise, ty: self.value(otherwise) };
        if test.is_floating() || !(test.is_scalar() || test.is_vector() || test.is_unknown()) {
            return self.reject(type_mismatch::condition(self, condition));
        }
        if [test, then.ty, otherwise.ty].iter().any(|ty| ty.is_unknown()) {
            return ExprFacts::UNKNOWN;
        }
        let ty = match test.kind {
            Kind::Vector(mask, lanes) => self.selection(condition, (mask, lanes), then, otherwise),
            _ => self.either(then, otherwise),
        };
        let Some(ty) = ty else {
            return self.reject(self.branch_mismatch(condition, then, otherwise));
        };
        let value = self.facts(condition).constant.and_then(|test| {
            let chosen = if test.is_zero() { otherwise } else { then };
            self.constant_as(chosen.expr, ty.arithmetic()?)
        });
        ExprFacts::folded(ty, value)
    }

    fn branch_mismatch(&self, condition: ExprId, then: Operand, otherwise: Operand) -> Diagnostic {
        let (a, b) = (self.show(then.ty), self.show(otherwise.ty));
        let message =
            format!("the branches of `?:` have types `{a}` and `{b}`, which do not combine");
        TYPE_MISMATCH
            .at(self.operator_after(condition), message)
            .related(self.range(then.expr), format!("`{a}`"))
            .related(self.range(otherwise.expr), format!("`{b}`"))
    }

    /// With a vector as its condition, `?:` chooses lane by lane.
    fn selection(
        &mut self,
        condition: ExprId,
        (mask, lanes): (Scalar, u8),
        then: Operand,
        otherwise: Operand,
    ) -> Option<Type> {
        let ty = match (then.ty.arithmetic(), otherwise.ty.arithmetic()) {
            // Scalars are not promoted first.
            (Some(a), Some(b)) => Type::vector(a.max(b), lanes),
            _ if then.ty.is_vector() || otherwise.ty.is_vector() => {
                self.common_vector(then, otherwise)?
            }
            _ => return None,
        };
        let Some((element, width)) = ty.lanes() else { return Some(ty) };
        if (element.size(), width) == (mask.size(), lanes) {
            return Some(ty);
        }
        let wanted = Type::vector(element.mask(), width);
        let (given, ty, wanted) =
            (self.a_or_an(self.value_type(condition)), self.show(ty), self.a_or_an(wanted));
        let message = format!("{given} condition cannot choose between `{ty}` values");
        let help = format!("the lanes must match in number and size: use {wanted} condition");
        Some(self.reject_type(TYPE_MISMATCH.at(self.operator_after(condition), message).help(help)))
    }

    fn either(&mut self, then: Operand, otherwise: Operand) -> Option<Type> {
        let (a, b) = (then.ty, otherwise.ty);
        if let (Some(a), Some(b)) = (a.arithmetic(), b.arithmetic()) {
            return Some(Type::scalar(a.common(b)));
        }
        match (a.kind, b.kind) {
            (Kind::Block(_), _) | (_, Kind::Block(_)) => None,
            (Kind::Vector(..), _) | (_, Kind::Vector(..)) => self.common_vector(then, otherwise),
            (Kind::Void, _) | (_, Kind::Void) => Some(Type::VOID),
            (Kind::Pointer(_), _) if self.is_null_pointer(otherwise.expr) => Some(a),
            (_, Kind::Pointer(_)) if self.is_null_pointer(then.expr) => Some(b),
            (Kind::Pointer(_), Kind::Pointer(_)) => self.either_pointer(then, otherwise),
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) if a.is_integer() || b.is_integer() => {
                self.report(self.branch_mismatch(then.expr, then, otherwise).compiler_warning());
                Some(if a.is_pointer() { a } else { b })
            }
            _ => a.matches(b).then_some(a),
        }
    }

    fn either_pointer(&mut self, then: Operand, otherwise: Operand) -> Option<Type> {
        let (a, b) = (then.ty.pointee()?, otherwise.ty.pointee()?);
        let qualifiers = a.qualifiers.union(b.qualifiers);
        if (a.is_void() || b.is_void()) && a.space != b.space {
            if a.involves_unknown() || b.involves_unknown() {
                return Some(Type::UNKNOWN);
            } else if !spaces_overlap(a, b) {
                self.report(address_space::disjoint(self, then.expr, otherwise.expr).warning());
            }
            return Some(Type::pointer_to(
                Type::VOID.qualified(qualifiers, merged(a.space?, b.space?)),
            ));
        }
        if a.involves_unknown() || b.involves_unknown() || !self.require_overlap(then, otherwise) {
            return Some(Type::UNKNOWN);
        }
        let pointee = if a.matches(b) { a } else { Type::VOID };
        if pointee.is_void() && !a.is_void() && !b.is_void() {
            self.report(self.branch_mismatch(then.expr, then, otherwise).compiler_warning());
        }
        let space = if space_fits(a, b) { b.space } else { a.space };
        Some(Type::pointer_to(pointee.qualified(qualifiers, space)))
    }
}

/// If one branch is a `void` pointer, clang does not compare the address spaces. It joins their
/// numbers bit by bit, and the two past `generic` are kinds of `global`.
fn merged(a: Space, b: Space) -> Option<Space> {
    use Space::*;
    const FROM_ONE: [Space; 7] = [Global, Local, Constant, Private, Generic, Global, Global];
    let number = |space| FROM_ONE.iter().position(|&it| it == space).map(|index| index + 1);
    Some(FROM_ONE[(number(a)? | number(b)?) - 1])
}
