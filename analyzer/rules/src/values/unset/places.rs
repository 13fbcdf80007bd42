//! The bytes that an lvalue names, and what reading and writing them does.

use std::ops::Range;

use cllint_base::limits::with_stack;
use cllint_front::sema::model::{DeclId, LocalId, Meaning};
use cllint_front::sema::swizzle;
use cllint_front::syntax::ast::{ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Space, Type, TypeEnvironment};
use smallvec::SmallVec;

use super::memory::{Object, Unset, data_bytes};
use super::walker::{Pointer, Value, Walker};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Exact,
    /// One element of the range in each round of a loop, and all of them in the end.
    Each,
    /// Some part of the range.
    Some,
}

#[derive(Clone)]
pub(super) struct Place {
    pub object: Object,
    pub object_size: u64,
    pub bytes: Range<u64>,
    pub extent: Extent,
    /// For several components of a vector: which ones, and the size of each.
    lanes: Option<(SmallVec<[u8; 16]>, u64)>,
}

impl Place {
    fn part(self, offset: u64, size: u64) -> Self {
        let start = self.bytes.start.saturating_add(offset);
        match (self.extent, &self.lanes) {
            (Extent::Exact, None) => Self { bytes: start..start.saturating_add(size), ..self },
            _ => self.blurred(),
        }
    }

    /// This element and those after it.
    pub fn times(self, count: u64) -> Self {
        let size = self.bytes.end - self.bytes.start;
        self.part(0, size.saturating_mul(count))
    }

    fn blurred(self) -> Self {
        Self { extent: Extent::Some, lanes: None, ..self }
    }

    pub fn pointer(&self) -> Pointer {
        let offset = Some(self.bytes.start).filter(|_| self.extent == Extent::Exact);
        Pointer { object: self.object, offset, object_size: self.object_size }
    }
}

/// The chosen components of a vector, as a vector of their own.
pub(super) fn gather(vector: &Unset, lanes: &[u8], size: u64) -> Unset {
    let mut result = Unset::default();
    for (to, &from) in (0..).zip(lanes) {
        let from = u64::from(from) * size;
        result.write(&(to * size..(to + 1) * size), &vector.slice(&(from..from + size)));
    }
    result
}

impl Walker<'_> {
    pub fn size(&self, ty: Type) -> u64 {
        self.cx.layout(ty).map_or(0, |it| it.size)
    }

    /// Whether no part of a value of this type is set.
    pub fn is_whole(&self, value: &Unset, ty: Type) -> bool {
        !value.is_empty()
            && value.bytes() >= data_bytes(self.cx, ty).iter().map(|it| it.end - it.start).sum()
    }

    /// The components that a member of a vector picks, and the size of each.
    pub fn swizzle(&self, member: ExprId) -> Option<(SmallVec<[u8; 16]>, u64)> {
        let ExprKind::Member { base, name, .. } = self.cx.ast[member].kind else { return None };
        let Kind::Vector(element, lanes) = self.cx.type_of(base).kind else { return None };
        Some((swizzle::select(self.cx.text(name), lanes).ok()?, element.size().into()))
    }

    pub fn field_offset(&self, member: ExprId, record: Type) -> Option<u64> {
        match (self.cx.facts(member).meaning, record.kind) {
            (Meaning::Field(tag, index), Kind::Record(own)) if tag == own => {
                Some(self.cx.tag(tag)?.fields.get(usize::from(index))?.offset)
            }
            _ => None,
        }
    }

    /// Evaluates an lvalue's operands. `None` if it is not within a private variable.
    pub fn place(&mut self, expr: ExprId) -> Option<Place> {
        let (cx, ty) = (self.cx, self.cx.type_of(expr));
        with_stack(|| match cx.ast[expr].kind {
            ExprKind::Paren(inner) => self.place(inner),
            ExprKind::Name(_) => match cx.named(expr)? {
                DeclId::Local(variable) if ty.space == Some(Space::Private) => {
                    Some(self.variable(variable))
                }
                _ => None,
            },
            ExprKind::Unary(UnaryOp::Deref, pointer) => self.pointee(pointer, Some(0)),
            ExprKind::Member { base, arrow, .. } => {
                let whole = if arrow { self.pointee(base, Some(0))? } else { self.place(base)? };
                let record = if arrow { cx.type_of(base).pointee()? } else { cx.type_of(base) };
                Some(match (self.swizzle(expr), self.field_offset(expr, record)) {
                    (Some((lanes, size)), _) if lanes.len() == 1 => {
                        whole.part(u64::from(lanes[0]) * size, size)
                    }
                    (Some(lanes), _) if whole.extent == Extent::Exact && whole.lanes.is_none() => {
                        Place { lanes: Some(lanes), ..whole }
                    }
                    (None, Some(offset)) => whole.part(offset, self.size(ty)),
                    _ => whole.blurred(),
                })
            }
            ExprKind::Index(base, index) => self.element(base, index, self.size(ty)),
            _ => {
                self.number(expr);
                None
            }
        })
    }

    fn variable(&self, variable: LocalId) -> Place {
        let size = self.size(self.cx.model.locals[variable].ty);
        Place {
            object: self.object(variable),
            object_size: size,
            bytes: 0..size,
            extent: Extent::Exact,
            lanes: None,
        }
    }

    pub fn pointee(&mut self, pointer: ExprId, index: Option<i64>) -> Option<Place> {
        let value = self.value(pointer);
        self.use_value(&value.unset, pointer);
        let size = self.size(self.cx.type_of(pointer).pointee().unwrap_or(Type::UNKNOWN));
        let Pointer { object, offset, object_size } = self.moved(value.pointer?, index, size);
        let whole = Place {
            object,
            object_size,
            bytes: 0..object_size,
            extent: Extent::Exact,
            lanes: None,
        };
        Some(match offset.filter(|_| size > 0) {
            Some(offset) => whole.part(offset, size),
            None => whole.blurred(),
        })
    }

    pub fn moved(&self, pointer: Pointer, elements: Option<i64>, size: u64) -> Pointer {
        let offset =
            || pointer.offset?.checked_add_signed(elements?.checked_mul(size.try_into().ok()?)?);
        Pointer { offset: offset(), ..pointer }
    }

    fn element(&mut self, base: ExprId, index: ExprId, size: u64) -> Option<Place> {
        let position = self.number(index);
        self.use_value(&position, index);
        let constant = self.cx.integer(index);
        if self.cx.type_of(base).is_pointer() {
            return self.pointee(base, constant);
        }
        let array = self.place(base)?;
        if let Some(offset) = constant.and_then(|it| u64::try_from(it).ok()?.checked_mul(size)) {
            return Some(array.part(offset, size));
        }
        let is_followed =
            array.extent == Extent::Exact && self.shared.unset(array.object).is_some();
        let Some((first, count, extent)) = is_followed.then(|| self.counted(index)).flatten()
        else {
            return Some(array.blurred());
        };
        Some(Place { extent, ..array.part(first.saturating_mul(size), count.saturating_mul(size)) })
    }

    /// For `i + 2` in a loop that steps `i` by 1 between constants, its first value, how many it
    /// takes, and whether a branch may skip some.
    fn counted(&self, index: ExprId) -> Option<(u64, u64, Extent)> {
        let index = self.values.polynomial(index);
        let counter = index
            .terms()
            .last()
            .filter(|it| it.coefficient == 1 && index.atoms().count() == 1)?
            .factors[0];
        let stepped = self.values.stepped(counter.expr)?;
        let step = stepped.constant_step(self.cx)?;
        let mut words = self.cx.ast[stepped.body].range.iter().map(|it| self.cx.token_text(it));
        let extent = if words.any(|it| ["if", "?", "switch", "&&", "||"].contains(&it)) {
            Extent::Some
        } else {
            Extent::Each
        };
        let (low, high) =
            self.values.loop_range(counter.expr).filter(|_| step.unsigned_abs() == 1)?;
        Some((
            low.checked_add(index.offset())?.try_into().ok()?,
            high.abs_diff(low).checked_add(1)?,
            extent,
        ))
    }

    pub fn load(&self, place: &Place, expr: ExprId) -> Unset {
        let Some(all) = self.shared.unset(place.object) else { return Unset::default() };
        let (ty, found) = (self.cx.type_of(expr), all.slice(&place.bytes));
        let is_all = found.bytes() == place.bytes.end - place.bytes.start;
        let value = match (place.extent, &place.lanes) {
            (Extent::Exact, None) => found,
            (Extent::Exact, Some((lanes, size))) => gather(&found, lanes, *size),
            _ if is_all => Unset::whole(self.size(ty), found.any()),
            (Extent::Each, _) if ty.arithmetic().is_some() => {
                Unset::whole(self.size(ty), found.any()).map(|it| it.is_read_late = true)
            }
            _ => return Unset::default(),
        };
        let is_blank =
            self.caller.is_some() && place.object.frame == 0 && all.bytes() == place.object_size;
        let value = if is_blank { value.map(|it| it.is_blank |= it.read.is_none()) } else { value };
        self.mark_read(value, expr)
    }

    /// Notes where a value of which nothing is set is first read.
    pub fn mark_read(&self, mut value: Unset, expr: ExprId) -> Unset {
        if !self.is_whole(&value, self.cx.type_of(expr)) {
            return value;
        }
        if self.caller.is_some() {
            value.retain(|it| it.origin.frame != self.frame);
        }
        value.map(|taint| {
            if taint.read.is_none() {
                taint.read = Some(self.caller.map_or(expr, |it| it.call));
                taint.in_helper = self.caller.map(|_| self.cx.range(expr));
            }
        })
    }

    pub fn store(&mut self, place: &Place, value: &Unset) {
        let (shared, nothing) = (&mut *self.shared, Unset::default());
        let Some(state) = &mut shared.state else { return };
        if !value.any().is_some_and(|it| it.origin == place.object && it.read.is_some())
            || place.extent != Extent::Exact
        {
            shared.writes.push(place.object);
        }
        let value = if shared.escaped.contains(&place.object) || place.extent != Extent::Exact {
            &nothing
        } else {
            value
        };
        if value.is_empty() && !state.unset.contains_key(&place.object) {
            return;
        }
        let unset = state.unset.entry(place.object).or_default();
        match &place.lanes {
            None => unset.write(&place.bytes, value),
            Some((lanes, size)) => {
                for (from, &to) in (0..).zip(lanes) {
                    let to = place.bytes.start + u64::from(to) * size;
                    unset.write(&(to..to + size), &value.slice(&(from * size..(from + 1) * size)));
                }
            }
        }
        if unset.is_empty() {
            state.unset.remove(&place.object);
        }
    }

    /// Gives a variable or a parameter its first value.
    pub fn initialize(&mut self, variable: LocalId, value: Value) {
        let place = self.variable(variable);
        self.store(&place, &value.unset);
        match value.pointer {
            Some(pointer) if self.values.changes(DeclId::Local(variable)).is_empty() => {
                self.shared.pointers.insert(place.object, pointer);
            }
            pointer => self.shared.escape(pointer),
        }
    }

    /// Code that is not followed may write the operand, or through it.
    pub fn lend(&mut self, expr: ExprId) {
        let place = if self.cx.facts(expr).is_lvalue {
            self.place(expr)
        } else {
            self.number(expr);
            None
        };
        let target = place.as_ref().and_then(|it| self.shared.pointers.get(&it.object).copied());
        self.shared.escape(target);
        self.shared.escape(place.map(|it| it.pointer()));
    }
}
