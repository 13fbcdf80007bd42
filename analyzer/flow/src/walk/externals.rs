//! `external` names as unknown numbers, as in `local float part[GROUP]` and `gap = GROUP / 2`.
//!
//! The type checker gives such a name, and all that is computed from it, the unknown type. Here it
//! counts as an `int`.

use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Length, Scalar, Type};
use smallvec::SmallVec;

use super::Walker;
use crate::arithmetic::Op;
use crate::builtin_effects::BuiltinEffect;
use crate::term::Term;

impl Walker<'_> {
    pub(super) fn is_external_number(&self, expr: ExprId) -> bool {
        let (ExprKind::Name(name), facts) = (self.cx.ast[expr].kind, self.cx.facts(expr)) else {
            return false;
        };
        self.has_external_numbers
            && facts.meaning == Meaning::None
            && facts.ty.is_unknown()
            && self.cx.preprocessed.is_external(self.cx.text(name))
    }

    pub(super) fn type_of(&self, expr: ExprId) -> Type {
        const DEEPEST: usize = 8;
        self.presumed_type(expr, DEEPEST).unwrap_or(Type::UNKNOWN)
    }

    fn presumed_type(&self, expr: ExprId, depth: usize) -> Option<Type> {
        let ty = self.cx.type_of(expr);
        if !ty.is_unknown() {
            return Some(ty);
        }
        let of = |inner| self.presumed_type(inner, depth.checked_sub(1)?).map(Type::decayed);
        let common = |a: Type, b: Type| Some(Type::scalar(a.arithmetic()?.common(b.arithmetic()?)));
        match self.cx.ast[expr].kind {
            ExprKind::Name(_) if self.is_external_number(expr) => Some(Type::INT),
            ExprKind::Paren(inner) | ExprKind::Assign(_, inner, _) => of(inner),
            ExprKind::Unary(UnaryOp::Minus | UnaryOp::Complement | UnaryOp::Not, inner) => {
                of(inner)
            }
            ExprKind::Binary(op, a, b) => match (of(a)?, of(b)?) {
                (a, b) if op.is_comparison() || op.is_logical() => common(a, b).map(|_| Type::INT),
                (a, b) if a.is_pointer() && b.is_integer() => Some(a),
                (a, b) => common(a, b),
            },
            ExprKind::Conditional { then, otherwise, .. } => common(of(then)?, of(otherwise)?),
            ExprKind::Call(_, arguments) => {
                match (self.untyped_builtin(expr)?, &self.cx.ast[arguments]) {
                    (BuiltinEffect::Arithmetic(_), &[a, b]) => common(of(a)?, of(b)?),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The size of an element. A row of `external` length counts as long enough for any index.
    pub(super) fn stride_of(&self, ty: Type) -> Option<u64> {
        const LONG: u64 = 4_096;
        match ty.kind {
            Kind::Array(row) if row.length == Length::Unknown => {
                self.size_of(row.element)?.checked_mul(LONG)
            }
            _ => self.size_of(ty),
        }
    }

    /// The builtin that a call names, if an unknown argument kept it from being resolved.
    fn untyped_builtin(&self, call: ExprId) -> Option<BuiltinEffect> {
        let ExprKind::Call(callee, _) = self.cx.ast[call].kind else { return None };
        let ExprKind::Name(name) = self.cx.ast[callee].kind else { return None };
        let is_builtin = self.cx.facts(callee).meaning == Meaning::None
            && !self.cx.model.unresolved.is_empty()
            && !self.cx.is_unresolved_call(call);
        is_builtin.then(|| BuiltinEffect::of(self.cx.text(name)))
    }

    /// `min(i, SIZE)` or `sqrt(x * SCALE)`, which at least is no barrier.
    pub(super) fn builtin_on_externals(
        &mut self,
        call: ExprId,
        arguments: &[ExprId],
    ) -> Option<Term> {
        let effect = self.untyped_builtin(call).filter(|it| !it.is_collective())?;
        let (values, types): (SmallVec<[Term; 4]>, SmallVec<[Type; 4]>) =
            arguments.iter().map(|&it| self.operand(it)).map(|(it, ty)| (it, ty.decayed())).unzip();
        Some(match (effect, &values[..], self.type_of(call).arithmetic()) {
            (
                BuiltinEffect::Arithmetic(op @ (Op::Min | Op::Max)),
                &[a, b],
                Some(ty @ (Scalar::Int | Scalar::UInt)),
            ) => self.terms().binary(op, ty, a, b),
            _ => {
                self.note_uses(&values, &types, self.cx.range(call));
                let result = self.unmodelled(&values, &types, Type::UNKNOWN);
                self.terms().maybe_opaque(result, result)
            }
        })
    }
}
