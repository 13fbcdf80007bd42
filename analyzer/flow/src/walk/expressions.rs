//! The values of expressions. Integers and pointers are modelled; the rest only keeps its dependencies.

use cllint_base::limits::with_stack;
use cllint_front::sema::fold;
use cllint_front::sema::model::{Constant, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar, Type};

use super::Walker;
use crate::arithmetic::Op;
use crate::term::{Node, Part, Term};
use crate::trace::{Idiom, Unfollowed};

/// A value with its type.
pub(super) type Operand = (Term, Type);

impl Walker<'_> {
    pub(super) fn value(&mut self, expr: ExprId) -> Term {
        let value = match (self.cx.facts(expr).constant, self.cx.ast[expr].kind) {
            (Some(Constant::Int(value)), _) => self.terms().constant(value),
            (Some(Constant::Float(value)), _) => self.float(value),
            (None, ExprKind::Name(name)) if self.is_external_number(expr) => {
                self.terms().add(Node::External(name))
            }
            (None, ExprKind::Name(_)) => self.stored_value(expr),
            (None, _) => with_stack(|| self.computed_value(expr)),
        };
        self.typed(value, self.type_of(expr))
    }

    fn float(&mut self, value: f64) -> Term {
        self.terms().add(Node::Float(value.to_bits()))
    }

    fn stored_value(&mut self, expr: ExprId) -> Term {
        if self.type_of(expr).is_array() {
            let start = self.address(expr);
            return self.decayed(expr, start);
        }
        let place = self.place(expr);
        self.load(place, expr)
    }

    /// Nothing is read there, so it may lie just past an array's end.
    fn address(&mut self, object: ExprId) -> Term {
        let outer = self.addressed.replace(self.cx.ast.without_parens(object));
        let place = self.place(object);
        self.addressed = outer;
        self.address_of(place)
    }

    fn computed_value(&mut self, expr: ExprId) -> Term {
        let (ast, ty) = (self.cx.ast, self.type_of(expr));
        match ast[expr].kind {
            ExprKind::Index(..) | ExprKind::Member { .. } | ExprKind::Unary(UnaryOp::Deref, _) => {
                self.stored_value(expr)
            }
            ExprKind::Paren(inner) | ExprKind::Designated(_, inner) => self.value(inner),
            ExprKind::Unary(op, operand) => self.unary(op, operand, ty),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if !ty.is_vector() =>
            {
                self.short_circuit(op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.operate(op, left, right)
            }
            ExprKind::Assign(None, target, source) => {
                let value = self.converted(source, ty);
                let place = self.place(target);
                self.store(place, target, value);
                value
            }
            ExprKind::Assign(Some(op), target, source) => {
                let amount = self.operand(source);
                self.update(op, target, amount).1
            }
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, [then, otherwise], ty)
            }
            ExprKind::Call(_, arguments) => self.call(expr, &ast[arguments]),
            ExprKind::Cast(_, inner) | ExprKind::CompoundLiteral(_, inner) => {
                self.converted(inner, ty)
            }
            ExprKind::VectorLiteral(_, parts) | ExprKind::InitList(parts) => {
                self.aggregate(&ast[parts], ty)
            }
            ExprKind::Generic(..) => match self.cx.facts(expr).meaning {
                Meaning::Selected(chosen) => self.value(chosen),
                _ => Term::UNKNOWN,
            },
            ExprKind::Statements(body) => {
                let jumps = self.jumps.len();
                self.statement(body);
                if self.jumps.len() != jumps {
                    self.miss(Unfollowed::Jump, ast[expr].range);
                }
                Term::UNKNOWN
            }
            ExprKind::Block(..) => {
                // What a block does with the variables that it captures is not followed.
                for object in &mut self.trace.objects {
                    object.has_escaped = true;
                }
                self.miss(Unfollowed::Block, ast[expr].range);
                Term::UNKNOWN
            }
            _ => Term::UNKNOWN,
        }
    }

    pub(super) fn operand(&mut self, expr: ExprId) -> Operand {
        (self.value(expr), self.type_of(expr))
    }

    /// A term that is zero where the condition fails.
    pub(super) fn truth(&mut self, condition: ExprId) -> Term {
        let (value, ty) = self.operand(condition);
        self.as_truth(value, ty)
    }

    fn as_truth(&mut self, value: Term, ty: Type) -> Term {
        if ty.is_pointer() {
            return self.or_null(value);
        }
        let is_zero = match ty.arithmetic() {
            Some(scalar) if scalar.is_float() => {
                let zero = self.float(0.0);
                self.compare_floats(BinaryOp::Equal, scalar, value, zero)
            }
            // `x` is read as `x != 0` is.
            Some(scalar) if !self.trace.terms.is_boolean(value) => {
                self.terms().binary(Op::Equal, scalar.promoted(), value, Term::ZERO)
            }
            _ => return value,
        };
        self.terms().not(is_zero)
    }

    fn compare_floats(&mut self, op: BinaryOp, ty: Scalar, a: Term, b: Term) -> Term {
        if let (Node::Float(a), Node::Float(b)) = (self.trace.terms[a], self.trace.terms[b])
            && let [Some(a), Some(b)] =
                [a, b].map(|it| Constant::Float(f64::from_bits(it)).convert(ty, ty))
            && let Some(Constant::Int(holds)) = fold::binary(op, a, b, ty)
        {
            return self.terms().constant(holds);
        }
        self.arithmetic(op, ty, a, b)
    }

    pub(super) fn converted(&mut self, expr: ExprId, to: Type) -> Term {
        let operand = self.operand(expr);
        self.convert(operand, to)
    }

    pub(super) fn convert(&mut self, (value, from): Operand, to: Type) -> Term {
        match (from.arithmetic(), to.arithmetic()) {
            (Some(from), Some(to)) if from == to || (from.is_float() && to.is_float()) => value,
            (Some(_), Some(Scalar::Bool)) => self.as_truth(value, from),
            (Some(from), Some(to)) if from.is_integer() && to.is_integer() => {
                self.terms().convert(to, value)
            }
            (Some(from), Some(_)) => match self.trace.terms.as_constant(value) {
                Some(constant) if from.is_integer() => self.float(from.widen(constant) as f64),
                _ => self.terms().opaque(value, value),
            },
            (Some(_), None) if to.is_vector() => {
                self.splat((value, from), to).unwrap_or_else(|| self.terms().opaque(value, value))
            }
            (None, Some(Scalar::Bool)) if from.is_pointer() => {
                let is_set = self.or_null(value);
                self.terms().convert(Scalar::Bool, is_set)
            }
            (None, Some(_)) => {
                self.lose_track_of(value);
                self.terms().maybe_opaque(value, value)
            }
            _ => value,
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId, ty: Type) -> Term {
        let one = (Term::ONE, Type::INT);
        match op {
            UnaryOp::PreIncrement => self.update(BinaryOp::Add, operand, one).1,
            UnaryOp::PreDecrement => self.update(BinaryOp::Subtract, operand, one).1,
            UnaryOp::PostIncrement => self.update(BinaryOp::Add, operand, one).0,
            UnaryOp::PostDecrement => self.update(BinaryOp::Subtract, operand, one).0,
            UnaryOp::AddressOf => self.address(operand),
            UnaryOp::Not if !ty.is_vector() => {
                let holds = self.truth(operand);
                self.terms().not(holds)
            }
            UnaryOp::Not => {
                let operand = self.operand(operand);
                self.operate(BinaryOp::Equal, operand, (Term::ZERO, Type::INT))
            }
            UnaryOp::Minus | UnaryOp::Complement => {
                let from = self.terms().constant(if op == UnaryOp::Minus { 0 } else { -1 });
                let operand = self.operand(operand);
                self.operate(BinaryOp::Subtract, (from, Type::INT), operand)
            }
            UnaryOp::Plus | UnaryOp::Deref => self.value(operand),
        }
    }

    /// `target op= amount`. Yields the old value and the new.
    fn update(&mut self, op: BinaryOp, target: ExprId, amount: Operand) -> (Term, Term) {
        let (ty, range) = (self.type_of(target), self.cx.range(target));
        let place = self.place(target);
        let accumulates = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
        let idiom = if accumulates { Idiom::Accumulate } else { Idiom::Plain };
        let old = self.load_as(place, ty, range, idiom);
        let mut new = self.operate(op, (old, ty), amount);
        if let (Some(own), Some(other)) = (ty.arithmetic(), amount.1.arithmetic()) {
            new = self.convert((new, Type::scalar(own.common(other))), ty);
        }
        self.store_as(place, ty, new, range, idiom);
        (old, new)
    }

    fn operate(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Term {
        let ty = match (left.1.arithmetic(), right.1.arithmetic()) {
            (Some(left), Some(_)) if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => {
                left.promoted()
            }
            (Some(left), Some(right)) => left.common(right),
            _ => return self.operate_on_others(op, left, right),
        };
        if ty.is_integer() {
            self.arithmetic(op, ty, left.0, right.0)
        } else if op.is_comparison() {
            let [left, right] = [left, right].map(|it| self.convert(it, Type::scalar(ty)));
            self.compare_floats(op, ty, left, right)
        } else {
            self.terms().opaque(left.0, right.0)
        }
    }

    fn operate_on_others(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Term {
        let [left, right] = [left, right].map(|(value, ty)| (value, ty.decayed()));
        let (pointer, index, element) = match (left.1.pointee(), right.1.pointee()) {
            (None, None) => {
                let exact = self.operate_on_coordinates(op, left, right);
                return exact.unwrap_or_else(|| self.combine(left.0, right.0, left.1));
            }
            _ if op.is_comparison() => return self.compare_pointers(op, left.0, right.0),
            (Some(element), None) => (left.0, right.0, element),
            (None, Some(element)) => (right.0, left.0, element),
            (Some(_), Some(_)) => return self.terms().maybe_opaque(left.0, right.0),
        };
        match (self.size_of(element), op) {
            (Some(size), BinaryOp::Add) => self.terms().offset(pointer, index, size as i64),
            (Some(size), _) => {
                let back = self.terms().binary(Op::Subtract, Scalar::Long, Term::ZERO, index);
                self.terms().offset(pointer, back, size as i64)
            }
            (None, _) => self.terms().offset(pointer, Term::UNKNOWN, 1),
        }
    }

    fn compare_pointers(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        let [a, b] = match (a, b) {
            (Term::ZERO, _) | (_, Term::ZERO) => [a, b].map(|it| self.or_null(it)),
            _ => [a, b],
        };
        self.arithmetic(op, Scalar::Long, a, b)
    }

    /// A term that is zero where a pointer is null. The host may pass null for a buffer.
    fn or_null(&mut self, pointer: Term) -> Term {
        let Some(object) = self.trace.terms.object(pointer) else { return pointer };
        let Some(parameter) = self.trace[object].parameter else { return pointer };
        match self.trace.terms[pointer] {
            _ if self.trace[object].size.is_some() => pointer,
            Node::Address(..) => {
                let is_given = self.terms().add(Node::Argument { parameter, offset: 0 });
                self.typed(is_given, Type::scalar(Scalar::Bool))
            }
            _ => self.terms().maybe_opaque(pointer, pointer),
        }
    }

    /// An unmodelled result of type `ty`. The components of an integer vector often hold unrelated
    /// things, such as an id and a size, so the whole says nothing certain about one of them.
    pub(super) fn combine(&mut self, a: Term, b: Term, ty: Type) -> Term {
        match ty.kind {
            Kind::Scalar(_) => self.terms().opaque(a, b),
            Kind::Vector(element, _) if element.is_float() => self.terms().opaque(a, b),
            _ => self.terms().maybe_opaque(a, b),
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, ty: Scalar, a: Term, b: Term) -> Term {
        let (op, a, b, is_negated) = match op {
            BinaryOp::Add => (Op::Add, a, b, false),
            BinaryOp::Subtract => (Op::Subtract, a, b, false),
            BinaryOp::Multiply => (Op::Multiply, a, b, false),
            BinaryOp::Divide => (Op::Divide, a, b, false),
            BinaryOp::Remainder => (Op::Remainder, a, b, false),
            BinaryOp::ShiftLeft => (Op::ShiftLeft, a, b, false),
            BinaryOp::ShiftRight => (Op::ShiftRight, a, b, false),
            BinaryOp::BitAnd | BinaryOp::And => (Op::BitAnd, a, b, false),
            BinaryOp::BitOr | BinaryOp::Or => (Op::BitOr, a, b, false),
            BinaryOp::BitXor => (Op::BitXor, a, b, false),
            BinaryOp::Less => (Op::Less, a, b, false),
            BinaryOp::Greater => (Op::Less, b, a, false),
            BinaryOp::LessEqual => (Op::Less, b, a, true),
            BinaryOp::GreaterEqual => (Op::Less, a, b, true),
            BinaryOp::Equal => (Op::Equal, a, b, false),
            BinaryOp::NotEqual => (Op::Equal, a, b, true),
        };
        let result = self.terms().binary(op, ty, a, b);
        if is_negated { self.terms().not(result) } else { result }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Term {
        let first = self.truth(left);
        let entry = self.guard;
        let goes_on = if op == BinaryOp::And { first } else { self.terms().not(first) };
        self.narrow(entry, goes_on, Some(self.cx.range(left)));
        let second = if self.is_live() { self.truth(right) } else { Term::UNKNOWN };
        self.set_guard(entry);
        match op {
            BinaryOp::And => self.terms().and(first, second),
            _ => self.terms().or(first, second),
        }
    }

    fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: Type) -> Term {
        let holds = self.truth(condition);
        if self.type_of(condition).is_vector() {
            let [then, otherwise] = arms.map(|arm| self.value(arm));
            let either = self.combine(then, otherwise, ty);
            return self.combine(holds, either, ty);
        }
        let (entry, fails) = (self.guard, self.terms().not(holds));
        let [then, otherwise] = [(arms[0], holds), (arms[1], fails)].map(|(arm, taken)| {
            self.narrow(entry, taken, Some(self.cx.range(condition)));
            match self.is_live() {
                true if arm == condition => holds,
                true => self.converted(arm, ty),
                false => Term::UNKNOWN,
            }
        });
        self.set_guard(entry);
        self.select(holds, then, otherwise)
    }

    fn aggregate(&mut self, parts: &[ExprId], ty: Type) -> Term {
        if let (&[only], Some((element, 2..))) = (parts, ty.lanes())
            && element.is_integer()
            && self.type_of(only).is_integer()
        {
            return self.converted(only, ty);
        }
        let element = match ty.kind {
            Kind::Vector(element, lanes)
                if parts.len() == usize::from(lanes) && element.is_integer() =>
            {
                Some(Type::scalar(element))
            }
            Kind::Array(array) if array.element.arithmetic().is_some() => Some(array.element),
            _ => None,
        };
        let is_plain = |&part: &ExprId| !matches!(self.cx.ast[part].kind, ExprKind::Designated(..));
        let element = element.filter(|_| parts.iter().all(is_plain));
        let layout = element.and_then(|it| Some((it, u32::try_from(self.size_of(it)?).ok()?)));
        let mut whole = Term::ZERO;
        for (index, &part) in (0u32..).zip(parts) {
            let operand = self.operand(part);
            self.lose_track_of(operand.0);
            whole = match layout {
                Some((element, size)) => {
                    let value = self.convert(operand, element);
                    let part = Part { offset: index.saturating_mul(size), size };
                    self.terms().add(Node::Insert(whole, part, value))
                }
                None => self.combine(whole, operand.0, ty),
            };
        }
        whole
    }
}
