//! How unset bytes pass through operators.

use cllint_base::limits::with_stack;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Space, Type, TypeEnvironment};

use super::memory::{State, Unset};
use super::places::{Extent, gather};
use super::walker::{Value, Walker};
use super::witness::is_tested_again;
use crate::queries::{Queries, operands};

impl Walker<'_> {
    /// Evaluates an expression in a place where a pointer is not followed.
    pub fn number(&mut self, expr: ExprId) -> Unset {
        let value = self.value(expr);
        self.shared.escape(value.pointer);
        value.unset
    }

    pub fn value(&mut self, expr: ExprId) -> Value {
        let facts = self.cx.facts(expr);
        if self.shared.state.is_none()
            || facts.constant.is_some() && !matches!(self.cx.ast[expr].kind, ExprKind::Comma(..))
        {
            return Value::default();
        }
        with_stack(|| match self.cx.ast[expr].kind {
            ExprKind::Paren(inner) => self.value(inner),
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Deref, _)
                if self.is_place(expr) =>
            {
                self.read(expr)
            }
            _ => self.compute(expr),
        })
    }

    /// Unlike an lvalue, this includes `v.xx`.
    fn is_place(&self, mut expr: ExprId) -> bool {
        while let ExprKind::Member { base, arrow: false, .. } = self.cx.shape(expr) {
            expr = base;
        }
        self.cx.facts(expr).is_lvalue
            && !matches!(self.cx.shape(expr), ExprKind::CompoundLiteral(..))
    }

    fn read(&mut self, expr: ExprId) -> Value {
        let (Some(place), ty) = (self.place(expr), self.cx.type_of(expr)) else {
            return Value::default();
        };
        if ty.is_array() {
            return Value { pointer: Some(place.pointer()), ..Value::default() };
        }
        let pointer =
            if ty.is_pointer() { self.shared.pointers.get(&place.object).copied() } else { None };
        Value { unset: self.load(&place, expr), pointer }
    }

    fn compute(&mut self, expr: ExprId) -> Value {
        let (cx, ty) = (self.cx, self.cx.type_of(expr));
        match cx.ast[expr].kind {
            ExprKind::Unary(UnaryOp::AddressOf, object) => {
                Value { pointer: self.place(object).map(|it| it.pointer()), ..Value::default() }
            }
            ExprKind::Unary(operator, target) if operator.is_step() => {
                self.assign(target, None, true).into()
            }
            ExprKind::Assign(operator, target, value) => {
                self.assign(target, Some(value), operator.is_some()).into()
            }
            ExprKind::Cast(_, operand) => {
                let value = self.value(operand);
                self.converted(value, cx.type_of(operand), ty)
            }
            ExprKind::Comma(first, second) => {
                self.number(first);
                self.value(second)
            }
            ExprKind::Binary(operator, left, right) if operator.is_logical() && !ty.is_vector() => {
                let arms = if operator == BinaryOp::And {
                    [Some(right), None]
                } else {
                    [None, Some(right)]
                };
                self.choose(left, arms, ty).into()
            }
            ExprKind::Conditional { condition, then, otherwise }
                if !cx.type_of(condition).is_vector() =>
            {
                self.choose(
                    condition,
                    [Some(then).filter(|&it| it != condition), Some(otherwise)],
                    ty,
                )
                .into()
            }
            ExprKind::Binary(operator @ (BinaryOp::Add | BinaryOp::Subtract), base, index)
                if ty.is_pointer() && cx.type_of(index).is_integer() =>
            {
                let (start, distance) = (self.value(base), self.number(index));
                let elements = cx
                    .integer(index)
                    .map(|it| if operator == BinaryOp::Add { it } else { it.wrapping_neg() });
                let size = self.size(ty.pointee().unwrap_or(Type::UNKNOWN));
                Value {
                    unset: Unset::whole(self.size(ty), start.unset.any().or(distance.any())),
                    pointer: start.pointer.map(|it| self.moved(it, elements, size)),
                }
            }
            ExprKind::Binary(operator, left, right) => {
                let result = self.lane_by_lane(&[left, right], ty);
                // These give 0, whatever the bits are.
                let has_zero = matches!(operator, BinaryOp::Multiply | BinaryOp::BitAnd)
                    && [left, right].iter().any(|&it| cx.integer(it) == Some(0));
                let cancels = matches!(operator, BinaryOp::BitXor) && cx.are_alike(left, right);
                if result.is_empty() || has_zero || cancels {
                    Value::default()
                } else {
                    result.into()
                }
            }
            ExprKind::Unary(_, operand) => self.lane_by_lane(&[operand], ty).into(),
            ExprKind::VectorLiteral(_, list) if list.len == 1 => {
                self.lane_by_lane(&cx.ast[list], ty).into()
            }
            ExprKind::VectorLiteral(_, list) => self.concatenate(&cx.ast[list], ty).into(),
            ExprKind::Member { base, .. } => {
                let whole = self.number(base);
                match (self.swizzle(expr), self.field_offset(expr, cx.type_of(base))) {
                    (Some((lanes, size)), _) => gather(&whole, &lanes, size).into(),
                    (_, Some(offset)) if !ty.is_array() => {
                        whole.slice(&(offset..offset + self.size(ty))).into()
                    }
                    _ => Value::default(),
                }
            }
            ExprKind::Call(..) => self.call(expr).into(),
            ExprKind::Statements(body) => {
                self.statement(body);
                Value::default()
            }
            ExprKind::Block(..) | ExprKind::Generic(..) => {
                self.shared.set_everything();
                Value::default()
            }
            ExprKind::Query(..) => Value::default(),
            ExprKind::InitList(list) => {
                cx.ast[list].iter().for_each(|&it| self.lose_track(it));
                Value::default()
            }
            _ => {
                operands(cx.ast, expr).into_iter().for_each(|it| drop(self.number(it)));
                Value::default()
            }
        }
    }

    /// Evaluates what goes where it is not followed. It counts as used if it is unset beyond doubt.
    pub fn lose_track(&mut self, expr: ExprId) {
        let value = self.number(expr);
        self.use_if_certain(value, expr);
    }

    pub fn use_if_certain(&mut self, mut value: Unset, expr: ExprId) {
        value.retain(|it| it.gap.is_empty() && it.read.is_some() && !it.is_read_late);
        if self.is_whole(&value, self.cx.type_of(expr)) {
            self.use_value(&value, expr);
        }
    }

    pub fn converted(&mut self, value: Value, from: Type, to: Type) -> Value {
        let pointer = value.pointer.filter(|_| to.is_pointer());
        if pointer.is_none() {
            self.shared.escape(value.pointer);
        }
        Value { unset: self.by_lanes(&value.unset, from, to), pointer }
    }

    /// Each lane of the result is unset if the same lane of the value is, or a scalar at all.
    pub fn by_lanes(&self, value: &Unset, from: Type, to: Type) -> Unset {
        match (from.kind, to.kind) {
            _ if value.is_empty() => Unset::default(),
            (Kind::Record(_), Kind::Record(_)) => value.clone(),
            (Kind::Vector(old, lanes), Kind::Vector(new, count)) if lanes == count => {
                let (old, new) = (u64::from(old.size()), u64::from(new.size()));
                let lanes = (0..u64::from(lanes)).filter_map(|it| {
                    Some((
                        it * new..(it + 1) * new,
                        value.slice(&(it * old..(it + 1) * old)).any()?,
                    ))
                });
                Unset(lanes.collect())
            }
            (_, Kind::Vector(element, lanes)) => {
                Unset::whole(u64::from(element.size()) * u64::from(lanes), value.any())
            }
            _ => Unset::whole(self.size(to), value.any()),
        }
    }

    pub fn lane_by_lane(&mut self, operands: &[ExprId], ty: Type) -> Unset {
        let mut result = Unset::default();
        for &operand in operands {
            let value = self.number(operand);
            result = either(result, self.by_lanes(&value, self.cx.type_of(operand), ty));
        }
        result
    }

    fn concatenate(&mut self, parts: &[ExprId], ty: Type) -> Unset {
        let (mut result, mut start) = (Unset::default(), 0);
        for &part in parts {
            let (value, own) = (self.number(part), self.cx.type_of(part));
            let (Some((element, _)), Some((_, lanes))) = (ty.lanes(), own.lanes()) else {
                continue;
            };
            let end = start + u64::from(element.size()) * u64::from(lanes);
            result.write(&(start..end), &self.by_lanes(&value, own, Type::vector(element, lanes)));
            start = end;
        }
        result
    }

    /// `?:`, `&&` and `||`.
    fn choose(&mut self, test: ExprId, arms: [Option<ExprId>; 2], ty: Type) -> Unset {
        let (mut ends, mut values) = (Vec::new(), Vec::new());
        for (start, arm) in self.split(test, true).into_iter().zip(arms) {
            self.shared.state = start;
            let value = arm.map(|it| (self.number(it), self.cx.type_of(it)));
            if let Some(end) = self.shared.state.take() {
                ends.push(end);
                values.push(
                    value.map(|(value, own)| self.by_lanes(&value, own, ty)).unwrap_or_default(),
                );
            }
        }
        let shared = State::shared_length(&ends);
        let value = Unset::join(&Vec::from_iter(
            values.iter().zip(ends.iter().map(|it| &it.path[shared..])),
        ));
        self.shared.state = State::join(ends);
        value
    }

    /// With no `source`, it is `++` or `--`.
    fn assign(&mut self, target: ExprId, source: Option<ExprId>, reads: bool) -> Unset {
        let ty = self.cx.type_of(target);
        let mut value = source.map(|it| self.lane_by_lane(&[it], ty)).unwrap_or_default();
        let Some(place) = self.place(target) else {
            self.output(&value, source.unwrap_or(target), ty);
            return value;
        };
        // `window[k] = window[k + 1]` only moves it.
        if place.extent != Extent::Exact && value.any().is_some_and(|it| it.origin != place.object)
        {
            self.use_if_certain(value.clone(), source.unwrap_or(target));
        }
        if reads {
            let old = self.load(&place, target);
            if place.extent != Extent::Exact {
                // It is not known which element keeps the garbage, so the read is the use.
                self.use_value(&old, target);
                return old;
            }
            value = either(old, value).map(|it| it.is_accumulated = true);
        }
        self.store(&place, &value);
        value
    }

    /// A store to memory that is not one of the variables, as a value of this type.
    pub fn output(&mut self, value: &Unset, source: ExprId, ty: Type) {
        let Some(taint) = value.any() else { return };
        let root = self.caller.map_or((self.values, source), |it| (it.values, it.call));
        match ty.space {
            // `if (i < n) v = in[i]; tile[l] = v;` is harmless if the readers test `n` again.
            Some(Space::Local) if is_tested_again(root.0, &taint, root.1) => {}
            _ if self.is_whole(value, ty) => self.use_value(value, source),
            Some(Space::Global) => self.use_value(&self.meant_parts(value, ty), source),
            _ => {}
        }
    }

    /// Of a value that is partly set, the members that are wholly unset and no mere filling.
    fn meant_parts(&self, value: &Unset, ty: Type) -> Unset {
        let cx = self.cx;
        match ty.kind {
            Kind::Vector(..) => value.clone(),
            Kind::Record(id) => {
                let fields =
                    cx.tag(id).filter(|it| !it.is_union()).into_iter().flat_map(|it| &it.fields);
                let mut parts = fields.filter_map(|field| {
                    let name = cx.text(field.name?.symbol).to_lowercase();
                    let is_filling = ["pad", "unused", "reserved", "dummy", "spare"]
                        .iter()
                        .any(|it| name.contains(it));
                    let part = value.slice(&(field.offset..field.offset + self.size(field.ty)));
                    (!is_filling && field.ty.lanes().is_some() && self.is_whole(&part, field.ty))
                        .then_some(part)
                });
                // Several unset members belong to another kind of that struct, as those of a hit do to a miss.
                let only = parts.next().filter(|_| parts.next().is_none());
                only.filter(|it| it.any().is_some_and(|it| it.gap.is_empty())).unwrap_or_default()
            }
            _ => Unset::default(),
        }
    }
}

/// The bytes that are unset in either.
fn either(first: Unset, mut second: Unset) -> Unset {
    if second.is_empty() {
        return first;
    }
    for (range, taint) in first.0 {
        second.write(&range, &Unset::whole(range.end - range.start, Some(taint)));
    }
    second
}
