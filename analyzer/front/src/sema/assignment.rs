//! Assignment, and what may be assigned to (C99 6.5.16, 6.3.2.1).

use cllint_base::diagnostic::Diagnostic;
use cllint_base::limits::with_stack;

use super::errors::*;
use super::model::{ExprFacts, Meaning};
use super::operators::Operand;
use super::{Checker, Conversion, Destination};
use crate::sema::errors::swizzle;
use crate::syntax::ast::{BinaryOp, ExprId};
use crate::types::{Kind, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOp>,
        left: ExprId,
        right: ExprId,
    ) -> ExprFacts {
        let ty = self.expression(left);
        self.expression(right);
        if self.rejects_opaque_operands(left, right) || !self.require_modifiable(left) {
            return ExprFacts::UNKNOWN;
        }
        if ty.kind == Kind::Scalar(Scalar::Half) && !self.has_half(self.range(left).first) {
            return self.reject(extension_gated::half_access(self, left, "write", "vstore_half"));
        }
        let (ty, destination) = (ty.unqualified(), Destination::Assignment(left));
        let Some(operator) = operator else {
            self.convert(right, ty, destination);
            return ExprFacts::value(ty);
        };
        let operand = self.operand(right);
        let result = self.operation(operator, Operand { expr: left, ty }, operand);
        if result.ty.kind != ty.kind
            && let Some(mismatch) = self.mismatch(right, result.ty, ty)
        {
            let conversion = Conversion { value: right, from: result.ty, to: ty, destination };
            return self.reject(type_mismatch::conversion(self, conversion, mismatch));
        }
        ExprFacts::value(ty).meaning(result.meaning)
    }

    /// Whether a checked expression may be written to. If not, that is reported.
    pub(super) fn require_modifiable(&mut self, target: ExprId) -> bool {
        let Some(error) = self.why_unmodifiable(target) else { return true };
        self.report(error);
        false
    }

    fn why_unmodifiable(&self, target: ExprId) -> Option<Diagnostic> {
        let &ExprFacts { ty, is_lvalue, .. } = self.facts(target);
        let cannot = |reason: &str| {
            let message = format!("cannot assign to `{}`, which {reason}", self.quote(target));
            Some(TYPE_MISMATCH.at(self.range(target), message))
        };
        match ty.kind {
            Kind::Unknown => None,
            _ if !is_lvalue => cannot("is a value and not an object"),
            Kind::Array(_) => Some(cannot("is an array")?.help("assign to its elements")),
            _ if ty.space == Some(Space::Constant) => {
                Some(address_space::constant_write(self, target))
            }
            _ if ty.is_const() => Some(type_mismatch::const_write(self, target)),
            _ if !self.is_complete(ty) => {
                cannot(&format!("has incomplete type `{}`", self.show(ty)))
            }
            Kind::Record(_) if self.has_const_member(ty) => cannot("has a `const` member"),
            _ if self.is_captured(target) => cannot("a block can only read"),
            _ => Some(swizzle::repeated_target(self, self.repeated_swizzle(target)?)),
        }
    }

    pub(super) fn has_const_member(&self, ty: Type) -> bool {
        self.record_of(ty).is_some_and(|tag| tag.has_const_member)
    }

    fn repeated_swizzle(&self, target: ExprId) -> Option<ExprId> {
        let target = self.ast.without_parens(target);
        let vector = self.vector_of_component(target)?;
        let facts = self.facts(target);
        match (facts.meaning, facts.ty.lanes()) {
            (Meaning::Swizzle(mask), Some((_, lanes))) if mask.count_ones() < lanes.into() => {
                Some(target)
            }
            _ => with_stack(|| self.repeated_swizzle(vector)),
        }
    }
}
