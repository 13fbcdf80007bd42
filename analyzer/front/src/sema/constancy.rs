//! Which checked expressions are constant expressions (C99 6.6).

use cllint_base::limits::with_stack;

use super::Checker;
use super::errors::*;
use super::model::Constancy::{self, Folded, Integer, Runtime};
use super::model::{Constant, DeclId, Meaning};
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, Storage, UnaryOp};
use crate::types::{Kind, Qualifiers, Scalar, Space};

impl Checker<'_> {
    pub fn integer(&self, expr: ExprId) -> Option<i64> {
        match self.facts(expr).constant? {
            Constant::Int(value) => Some(value),
            Constant::Float(_) => None,
        }
    }

    /// An expression's constant value as type `to`.
    pub(super) fn constant_as(&self, expr: ExprId, to: Scalar) -> Option<Constant> {
        let facts = self.facts(expr);
        facts.constant?.convert(facts.ty.arithmetic().unwrap_or(Scalar::UInt), to)
    }

    /// Checks an expression that must be a constant integer, and returns its value if known.
    pub(super) fn require_integer(&mut self, expr: ExprId, what: &str) -> Option<i64> {
        let noted = self.model.changed_constants.len();
        let ty = self.value(expr);
        // clang only folds such an expression, and gives no warnings for it.
        self.model.changed_constants.truncate(noted);
        let fault = if !ty.is_integer() && !ty.is_unknown() {
            format!("has type `{}`", self.show(ty))
        } else if self.constancy(expr) == Runtime {
            "is known only at run time".to_owned()
        } else {
            return self.integer(expr);
        };
        let message =
            format!("{what} must be a constant integer, but `{}` {fault}", self.quote(expr));
        self.report(TYPE_MISMATCH.at(self.range(expr), message));
        None
    }

    /// `0` or `(void *)0` (C99 6.3.2.3).
    pub(super) fn is_null_pointer(&self, expr: ExprId) -> bool {
        let expr = self.ast.without_parens(expr);
        match (self.ast[expr].kind, self.facts(expr).ty.kind) {
            (ExprKind::Cast(_, operand), Kind::Pointer(pointee)) => {
                pointee.is_void()
                    && pointee.qualifiers == Qualifiers::empty()
                    && pointee.space == Some(self.dialect.default_space)
                    && self.is_zero(operand)
            }
            _ => self.is_zero(expr),
        }
    }

    /// An integer constant expression that is, or with an unknown name in it may be, zero.
    pub(super) fn is_zero(&self, expr: ExprId) -> bool {
        self.facts(expr).ty.is_integer()
            && self.integer(expr).unwrap_or(0) == 0
            && self.constancy(expr) == Integer
    }

    pub(super) fn constancy(&self, expr: ExprId) -> Constancy {
        let facts = self.facts(expr);
        let of_parts = with_stack(|| self.constancy_of_parts(expr));
        if facts.constant.is_some() && of_parts == Runtime {
            Folded
        } else if facts.ty.is_integer() || facts.ty.is_unknown() {
            of_parts
        } else {
            of_parts.max(Folded)
        }
    }

    fn worst(&self, all: &[ExprId]) -> Constancy {
        all.iter().map(|&expr| self.constancy(expr)).max().unwrap_or(Integer)
    }

    fn constancy_of_parts(&self, expr: ExprId) -> Constancy {
        let facts = self.facts(expr);
        match (self.ast[expr].kind, facts.meaning) {
            (ExprKind::InitList(all) | ExprKind::VectorLiteral(_, all), _) => {
                self.worst(&self.ast[all])
            }
            (ExprKind::Designated(_, inner) | ExprKind::Paren(inner), _) => self.constancy(inner),
            _ if facts.ty.is_unknown() => Integer,
            _ if facts.ty.is_array() => self.address_constancy(expr),
            (ExprKind::Name(_), Meaning::Decl(id)) => self.decl(id).constancy,
            (ExprKind::Cast(_, operand), _) => {
                let literal = self.ast[self.ast.without_parens(operand)].kind;
                if matches!(literal, ExprKind::Number(_)) {
                    Integer
                } else {
                    self.constancy(operand)
                }
            }
            (ExprKind::Unary(UnaryOp::AddressOf, object), _) => self.address_constancy(object),
            (ExprKind::Unary(operator, _), _) if operator.is_step() => Runtime,
            (ExprKind::Unary(_, operand), _) => self.constancy(operand),
            (ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor), _)
                if facts.ty.is_integer() && self.integer(divisor) == Some(0) =>
            {
                Runtime
            }
            (ExprKind::Binary(operator, left, right), _) if operator.is_logical() => {
                // `0 && x` and `1 || x` were folded earlier, so they do not get here.
                let skipped = if self.facts(left).constant.is_some() { Runtime } else { Folded };
                self.constancy(left).max(self.constancy_if_skipped(right).min(skipped))
            }
            (ExprKind::Binary(_, left, right), _) => self.worst(&[left, right]),
            (ExprKind::Comma(left, right), _) => self.worst(&[left, right]).max(Folded),
            (ExprKind::Conditional { condition, then, otherwise }, _) => {
                self.choice_constancy(condition, then, otherwise)
            }
            (ExprKind::Index(base, index), _) => {
                self.content_constancy(base).max(self.constancy(index)).max(Folded)
            }
            (ExprKind::Member { base, .. }, _) => self.content_constancy(base).max(Folded),
            (ExprKind::CompoundLiteral(_, list), _) => self.constancy(list).max(Folded),
            (ExprKind::Generic(..), Meaning::Selected(chosen)) => self.constancy(chosen),
            (ExprKind::Call(callee, arguments), Meaning::None) if self.is_intrinsic(callee) => {
                if facts.constant.is_some() {
                    Integer
                } else {
                    self.worst(&self.ast[arguments])
                }
            }
            (ExprKind::Call(..) | ExprKind::Assign(..) | ExprKind::Statements(_), _) => Runtime,
            _ => Integer,
        }
    }

    /// A compiler can fold `?:` if it can fold the branch that is taken. The value of a table's
    /// entry is not worked out here, so after one of those either branch may be taken.
    fn choice_constancy(&self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Constancy {
        let test = self.constancy(condition);
        let first = if then == condition { test } else { self.constancy_if_skipped(then) };
        let second = self.constancy_if_skipped(otherwise);
        let taken = match self.facts(condition).constant {
            Some(value) if value.is_zero() => second,
            Some(_) => first,
            None => first.min(second),
        };
        test.max(taken).max(first.max(second).min(Folded))
    }

    /// An operand that is not evaluated may divide by zero.
    fn constancy_if_skipped(&self, expr: ExprId) -> Constancy {
        let of = |operand| with_stack(|| self.constancy_if_skipped(operand));
        let facts = self.facts(expr);
        match self.ast[expr].kind {
            _ if !facts.ty.is_integer() || facts.constant.is_some() => self.constancy(expr),
            ExprKind::Binary(operator, left, right) if !operator.is_logical() => {
                of(left).max(of(right))
            }
            ExprKind::Paren(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Unary(
                UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not | UnaryOp::Complement,
                inner,
            ) => of(inner),
            _ => self.constancy(expr),
        }
    }

    /// Of what an array, struct or vector holds, or a pointer points to.
    fn content_constancy(&self, expr: ExprId) -> Constancy {
        let expr = self.ast.without_parens(expr);
        match (self.ast[expr].kind, self.facts(expr).meaning) {
            (ExprKind::Name(_), Meaning::Decl(id)) => self.decl(id).constancy,
            _ => self.constancy(expr),
        }
    }

    fn address_constancy(&self, object: ExprId) -> Constancy {
        let is_static = |id: DeclId| {
            let decl = self.decl(id);
            matches!(id, DeclId::Global(_))
                || matches!(decl.storage, Some(Storage::Static | Storage::Extern))
                || matches!(decl.ty.space, Some(Space::Constant | Space::Local))
        };
        let of_parts = match (self.ast[object].kind, self.facts(object).meaning) {
            (ExprKind::Name(_), Meaning::Decl(id)) if !is_static(id) => Runtime,
            (ExprKind::Paren(base) | ExprKind::Member { base, arrow: false, .. }, _) => {
                with_stack(|| self.address_constancy(base))
            }
            (ExprKind::Member { base, .. } | ExprKind::Unary(_, base), _) => self.constancy(base),
            (ExprKind::Index(base, index), _) => self.worst(&[base, index]),
            _ => Folded,
        };
        of_parts.max(Folded)
    }

    /// The first part of an initializer that is known only at run time.
    pub(super) fn runtime_part(&self, initializer: ExprId) -> Option<ExprId> {
        match self.ast[initializer].kind {
            ExprKind::InitList(all) => {
                self.ast[all].iter().find_map(|&one| with_stack(|| self.runtime_part(one)))
            }
            ExprKind::Number(_) => None,
            _ => (self.constancy(initializer) == Runtime).then_some(initializer),
        }
    }
}
