//! The type of every expression: the dispatch, and the kinds that need no file of their own.

use cllint_base::limits::with_stack;

use super::Checker;
use super::errors::*;
use super::model::{ExprFacts, Meaning};
use crate::syntax::ast::{ExprId, ExprKind, ExprList, Name, StmtId, StmtKind};
use crate::types::{Kind, Length, Scalar, Type};

impl Checker<'_> {
    /// Checks an expression, and returns its type before any conversion.
    pub(super) fn expression(&mut self, id: ExprId) -> Type {
        let first = self.range(id).first;
        let facts = match self.ast[id].kind {
            _ if self.errors_left == 0 => ExprFacts::UNKNOWN,
            ExprKind::Name(symbol) => self.name(Name { symbol, token: first }),
            ExprKind::Number(symbol) => self.number(symbol, first),
            _ => with_stack(|| self.compound_expression(id)),
        };
        self.set_facts(id, facts)
    }

    pub(super) fn set_facts(&mut self, id: ExprId, facts: ExprFacts) -> Type {
        self.model.exprs.set(id, facts, &mut self.recent_rows);
        facts.ty
    }

    /// Checks an expression whose value is read.
    pub(super) fn value(&mut self, id: ExprId) -> Type {
        let ty = self.expression(id);
        if matches!(ty.kind, Kind::Record(_)) && self.facts(id).is_lvalue && !self.is_complete(ty) {
            let (text, ty) = (self.quote(id), self.show(ty.unqualified()));
            let message = format!("cannot read `{text}`, which has incomplete type `{ty}`");
            return self.reject_type(TYPE_MISMATCH.at(self.range(id), message));
        }
        self.read(id)
    }

    /// The value of a checked expression (C99 6.3.2.1).
    pub(super) fn read(&mut self, id: ExprId) -> Type {
        let &ExprFacts { ty, is_lvalue, .. } = self.facts(id);
        match ty.kind {
            Kind::Scalar(Scalar::Half) if is_lvalue && !self.has_half(self.range(id).first) => {
                self.reject_type(extension_gated::half_access(self, id, "read", "vload_half"))
            }
            Kind::Atomic(inner) => *inner,
            _ => ty.decayed(),
        }
    }

    fn compound_expression(&mut self, id: ExprId) -> ExprFacts {
        let range = self.range(id);
        match self.ast[id].kind {
            ExprKind::Char(symbol) => self.character(symbol, range.first),
            ExprKind::String => self.string(range),
            ExprKind::Paren(inner) => {
                self.expression(inner);
                ExprFacts { meaning: Meaning::None, ..*self.facts(inner) }
            }
            ExprKind::Unary(operator, operand) => self.unary(id, operator, operand),
            ExprKind::Binary(operator, left, right) => self.binary(operator, left, right),
            ExprKind::Assign(operator, left, right) => self.assignment(operator, left, right),
            ExprKind::Comma(left, right) => self.comma(left, right),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise)
            }
            ExprKind::Call(callee, arguments) => self.call(id, callee, &self.ast[arguments]),
            ExprKind::Index(base, index) => self.subscript(base, index),
            ExprKind::Member { base, name, arrow } => {
                self.member(base, Name { symbol: name, token: range.last }, arrow)
            }
            ExprKind::Cast(ty, operand) => {
                let ty = self.type_of_name(ty);
                self.cast(id, ty, operand)
            }
            ExprKind::VectorLiteral(ty, operands) => self.vector_literal(id, ty, operands),
            ExprKind::CompoundLiteral(ty, list) => self.compound_literal(ty, list),
            ExprKind::InitList(elements) => {
                self.expressions(&self.ast[elements]);
                ExprFacts::UNKNOWN
            }
            ExprKind::Designated(_, value) => {
                self.expression(value);
                ExprFacts::UNKNOWN
            }
            ExprKind::Query(query, operand) => self.query(id, query, operand),
            ExprKind::Type(ty) => ExprFacts::value(self.type_of_name(ty)),
            ExprKind::Generic(control, associations) => self.generic(control, associations),
            ExprKind::LabelAddress(symbol) => {
                self.label_address(Name { symbol, token: range.last })
            }
            ExprKind::Statements(block) => self.statement_expression(id, block),
            ExprKind::Block(header, body) => self.block_literal(id, header, body),
            _ => ExprFacts::UNKNOWN,
        }
    }

    pub(super) fn expressions(&mut self, all: &[ExprId]) {
        for &expr in all {
            self.expression(expr);
        }
    }

    fn comma(&mut self, left: ExprId, right: ExprId) -> ExprFacts {
        self.expression(left);
        self.expression(right);
        if self.rejects_opaque_operands(left, right) {
            return ExprFacts::UNKNOWN;
        }
        self.read(left);
        ExprFacts::value(self.read(right))
    }

    /// Whether an object can have this type. An unknown type may.
    pub(super) fn is_complete(&self, ty: Type) -> bool {
        match ty.kind {
            Kind::Void | Kind::Function(_) => false,
            Kind::Record(id) | Kind::Enum(_, id) => self.complete_tag(id).is_some(),
            Kind::Array(array) => array.length != Length::Incomplete,
            _ => true,
        }
    }

    fn generic(&mut self, control: ExprId, associations: ExprList) -> ExprFacts {
        let ty = self.value(control);
        let associations = &self.ast[associations];
        self.expressions(associations);
        let is_default = |pair: &&[ExprId]| matches!(self.ast[pair[0]].kind, ExprKind::Default);
        let fits = |pair: &&[ExprId]| !is_default(pair) && self.facts(pair[0]).ty.is_compatible(ty);
        let pairs = || associations.chunks_exact(2);
        match pairs().find(fits).or_else(|| pairs().find(is_default)) {
            _ if ty.involves_unknown() => ExprFacts::UNKNOWN,
            Some(pair) => self.facts(pair[1]).meaning(Meaning::Selected(pair[1])),
            None => {
                let message = format!("`_Generic` has no choice for `{}`", self.show(ty));
                self.reject(TYPE_MISMATCH.at(self.range(control), message))
            }
        }
    }

    fn statement_expression(&mut self, id: ExprId, block: StmtId) -> ExprFacts {
        if self.at_program_scope() {
            let message = "a statement expression must be inside a function";
            return self.reject(SYNTAX.at(self.range(id), message));
        }
        self.statement(block);
        let StmtKind::Compound(statements) = self.ast[block].kind else {
            return ExprFacts::UNKNOWN;
        };
        let mut last = self.ast[statements].last().map(|&statement| self.ast[statement].kind);
        while let Some(StmtKind::Labeled(_, inner)) = last {
            last = Some(self.ast[inner].kind);
        }
        match last {
            Some(StmtKind::Expr(result)) => ExprFacts::value(self.value_type(result)),
            Some(StmtKind::Error) => ExprFacts::UNKNOWN,
            _ => ExprFacts::value(Type::VOID),
        }
    }
}
