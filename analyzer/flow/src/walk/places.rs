//! Lvalues: where they are, and what reading and writing them does.

use cllint_base::limits::with_stack;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::{DeclId, GlobalId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Scalar, Space, Type};

use super::Walker;
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::layout::member_offset;
use crate::summary::{checked_length, has_halt, is_shared};
use crate::term::{Node, Part, Term};
use crate::trace::{Access, AccessKind, Action, Extent, Idiom, Subscript, Unfollowed};

#[derive(Clone, Copy)]
pub(super) enum Lvalue {
    Variable(usize),
    /// A part of a private variable, at an offset in bytes.
    Inside(usize, Term),
    Memory(Term),
    /// Several components of a vector in memory, with a bit for each.
    Components(Term, u16),
    /// A part of a value that is not stored anywhere.
    Temporary(Term, Term),
}

impl Walker<'_> {
    pub(super) fn place(&mut self, expr: ExprId) -> Lvalue {
        let cx = self.cx;
        match cx.ast[expr].kind {
            ExprKind::Name(_) => self.named_place(expr),
            ExprKind::Paren(inner) => with_stack(|| self.place(inner)),
            ExprKind::Unary(UnaryOp::Deref, pointer) => self.pointee(expr, pointer),
            ExprKind::Index(left, right) => with_stack(|| match self.type_of(left).is_integer() {
                true => self.element(expr, right, left),
                false => self.element(expr, left, right),
            }),
            ExprKind::Member { base, arrow, .. } => {
                let whole = match arrow {
                    true => Lvalue::Memory(self.value(base)),
                    false => with_stack(|| self.place(base)),
                };
                let offset = member_offset(&cx, expr);
                let is_nested =
                    matches!(cx.facts(cx.ast.without_parens(base)).meaning, Meaning::Swizzle(_));
                if let (Lvalue::Memory(vector), Meaning::Swizzle(mask), None) =
                    (whole, cx.facts(expr).meaning, offset)
                    && is_shared(cx.type_of(base))
                    && !is_nested
                {
                    return Lvalue::Components(vector, mask);
                }
                let offset = offset.map_or(Term::UNKNOWN, |it| self.terms().constant(it as i64));
                self.displaced(whole, offset, Some(1))
            }
            _ => Lvalue::Temporary(self.value(expr), Term::ZERO),
        }
    }

    fn named_place(&mut self, name: ExprId) -> Lvalue {
        match self.cx.facts(name).meaning {
            Meaning::Decl(DeclId::Local(variable)) => {
                let slot = self.slot_of(variable);
                match self.slots[slot].object.filter(|&it| self.trace[it].slot.is_none()) {
                    Some(object) => Lvalue::Memory(self.terms().add(Node::Address(object, 0))),
                    None => {
                        self.watch(slot, self.cx.range(name).first);
                        Lvalue::Variable(slot)
                    }
                }
            }
            Meaning::Decl(DeclId::Global(id)) => Lvalue::Memory(self.global_address(id)),
            _ => Lvalue::Temporary(Term::UNKNOWN, Term::ZERO),
        }
    }

    fn global_address(&mut self, id: GlobalId) -> Term {
        let object = self.globals.get(&id).copied().unwrap_or_else(|| {
            let decl = self.cx.global(id);
            let space = decl.ty.space.unwrap_or(Space::Constant);
            let object = self.new_object(decl, space, self.size_of(decl.ty));
            self.globals.insert(id, object);
            object
        });
        self.terms().add(Node::Address(object, 0))
    }

    fn pointee(&mut self, expr: ExprId, pointer: ExprId) -> Lvalue {
        let (address, ty) = (self.value(pointer), self.cx.type_of(expr));
        // A struct or an array is seldom used whole, and a 3-vector's padding need not exist.
        let is_whole = ty.lanes().is_some_and(|(_, count)| count != 3);
        if let Some(size) = self.size_of(ty).filter(|_| is_whole && self.addressed != Some(expr)) {
            self.check_bytes(address, size, self.cx.range(expr));
        }
        Lvalue::Memory(address)
    }

    fn element(&mut self, expr: ExprId, base: ExprId, index: ExprId) -> Lvalue {
        let cx = self.cx;
        let whole = match cx.type_of(base).is_pointer() {
            true => Lvalue::Memory(self.value(base)),
            false => self.place(base),
        };
        let position = self.value(index);
        let size = self.stride_of(cx.type_of(expr));
        let inside = self.kept_inside(base, whole, size, position);
        let element = self.displaced(whole, inside, size);
        let is_unsigned = cx.type_of(index).arithmetic().is_some_and(Scalar::is_unsigned);
        let subscript = match (checked_length(&cx, base), element, size) {
            _ if self.addressed == Some(expr) => None,
            (Some(length), ..) if cx.integer(index).is_some_and(|it| (it as u64) < length) => None,
            (Some(length), ..) => Some((position, Extent::Elements(length))),
            (None, Lvalue::Memory(address), Some(size)) => Some((address, Extent::Bytes(size))),
            _ => None,
        };
        if let Some((position, extent)) = subscript {
            // The walk goes on past a call that never returns, since an abort is no divergence. So
            // it cannot say that a compiler would see this.
            let is_constant = cx.integer(index).is_some()
                && matches!(extent, Extent::Elements(_))
                && !has_halt(&cx, self.summaries);
            let is_local = cx.type_of(expr).space == Some(Space::Local);
            let subscript = Subscript { position, extent, is_unsigned, is_constant, is_local };
            self.check_bounds(subscript, cx.range(expr));
        }
        element
    }

    /// In `keys[i].words[k]`, a `k` that the inputs decide is taken not to reach the next key.
    fn kept_inside(
        &mut self,
        array: ExprId,
        start: Lvalue,
        size: Option<u64>,
        index: Term,
    ) -> Term {
        let length = self.length_of_member(array).or_else(|| {
            let Lvalue::Memory(pointer) = start else { return None };
            self.member_arrays.get(&(pointer, size?)).copied()
        });
        match length {
            Some(length) if self.is_up_to_inputs(index) => {
                self.terms().add(Node::Within(index, length))
            }
            _ => index,
        }
    }

    fn length_of_member(&self, array: ExprId) -> Option<u32> {
        let is_member = matches!(self.cx.ast[array].kind, ExprKind::Member { .. });
        checked_length(&self.cx, array).filter(|_| is_member)?.try_into().ok()
    }

    /// The pointer that an array becomes. A helper that gets `keys[i].words` stays inside it too.
    pub(super) fn decayed(&mut self, array: ExprId, start: Term) -> Term {
        let size = self.cx.type_of(array).decayed().pointee().and_then(|it| self.size_of(it));
        let is_own = self.trace.dependencies(start).intersects(Dependencies::IDS);
        let Some((length, size)) = self.length_of_member(array).zip(size).filter(|_| is_own) else {
            return start;
        };
        // A first member would share its term with the struct.
        let pointer = self.terms().add(Node::Binary(Op::Add, Scalar::Long, start, Term::ZERO));
        self.member_arrays.insert((pointer, size), length);
        pointer
    }

    fn is_up_to_inputs(&self, index: Term) -> bool {
        let (own, guard) =
            (self.trace.dependencies(index), self.trace.dependencies(self.reached()));
        own.intersects(Dependencies::INPUT)
            || own.intersects(Dependencies::LOOPS)
                && guard.intersects(Dependencies::INPUT)
                && !own.intersects(Dependencies::IDS)
    }

    /// Notes that `size` bytes at an address must lie in its object.
    pub(super) fn check_bytes(&mut self, position: Term, size: u64, range: TokenRange) {
        let (extent, is_local) =
            (Extent::Bytes(size), self.trace.space_of(position) == Some(Space::Local));
        let subscript =
            Subscript { position, extent, is_unsigned: false, is_constant: false, is_local };
        self.check_bounds(subscript, range);
    }

    fn check_bounds(&mut self, subscript: Subscript, range: TokenRange) {
        let Subscript { position, extent, .. } = subscript;
        let is_provably_inside = match (self.trace.terms[position], extent) {
            (Node::Address(object, offset), Extent::Bytes(size)) => u64::try_from(offset)
                .is_ok_and(|it| self.trace[object].size.is_none_or(|end| it + size <= end)),
            _ => false,
        };
        let hidden = match extent {
            Extent::Elements(_) => Dependencies::HIDDEN,
            Extent::Bytes(_) => Dependencies::HIDDEN | Dependencies::DATA,
        };
        if !is_provably_inside && !self.trace.dependencies(position).intersects(hidden) {
            self.emit(Action::Subscript(subscript), range);
        }
    }

    fn displaced(&mut self, place: Lvalue, index: Term, size: Option<u64>) -> Lvalue {
        let (index, size) = size.map_or((Term::UNKNOWN, 1), |size| (index, size as i64));
        let terms = self.terms();
        match place {
            Lvalue::Variable(slot) => Lvalue::Inside(slot, terms.offset(Term::ZERO, index, size)),
            Lvalue::Inside(slot, offset) => Lvalue::Inside(slot, terms.offset(offset, index, size)),
            Lvalue::Memory(address) => Lvalue::Memory(terms.offset(address, index, size)),
            Lvalue::Components(vector, _) => Lvalue::Memory(terms.offset(vector, Term::UNKNOWN, 1)),
            Lvalue::Temporary(value, offset) => {
                Lvalue::Temporary(value, terms.offset(offset, index, size))
            }
        }
    }

    pub(super) fn address_of(&mut self, place: Lvalue) -> Term {
        let (slot, offset) = match place {
            Lvalue::Variable(slot) => (slot, Term::ZERO),
            Lvalue::Inside(slot, offset) => (slot, offset),
            Lvalue::Memory(address) | Lvalue::Components(address, _) => return address,
            Lvalue::Temporary(..) => return Term::UNKNOWN,
        };
        let Some(object) = self.slots[slot].object else { return Term::UNKNOWN };
        let start = self.terms().add(Node::Address(object, 0));
        self.terms().offset(start, offset, 1)
    }

    /// Restates an access through a pointer to a private variable as one to that variable.
    fn resolved(&mut self, place: Lvalue, ty: Type) -> Lvalue {
        let Lvalue::Memory(address) = place else { return place };
        let Some(object) = self.trace.terms.object(address) else { return place };
        let Some(slot) = self.trace[object].slot else { return place };
        match self.trace.terms[address] {
            Node::Address(_, 0) if self.trace[object].size == self.size_of(ty) => {
                Lvalue::Variable(slot)
            }
            Node::Address(_, offset) => Lvalue::Inside(slot, self.terms().constant(offset)),
            _ => Lvalue::Inside(slot, self.terms().maybe_opaque(address, address)),
        }
    }

    fn part(&self, offset: Term, ty: Type) -> Option<Part> {
        let offset = self.trace.terms.as_constant(offset)?.try_into().ok()?;
        Some(Part { offset, size: self.size_of(ty)?.try_into().ok()? })
    }

    pub(super) fn load(&mut self, place: Lvalue, expr: ExprId) -> Term {
        self.load_as(place, self.cx.type_of(expr), self.cx.range(expr), Idiom::Plain)
    }

    pub(super) fn load_as(
        &mut self,
        place: Lvalue,
        ty: Type,
        at: TokenRange,
        idiom: Idiom,
    ) -> Term {
        let value = match self.resolved(place, ty) {
            Lvalue::Variable(slot) if !self.slots[slot].has_pointer => return self.read(slot),
            Lvalue::Variable(slot) => self.read(slot),
            Lvalue::Inside(slot, offset) => {
                let whole = self.read(slot);
                self.piece(whole, offset, ty)
            }
            Lvalue::Temporary(whole, offset) => self.piece(whole, offset, ty),
            Lvalue::Memory(address) => {
                let value = self.loaded_from(address);
                let size = self.size_of(ty).unwrap_or(0);
                self.access(Access::new(AccessKind::Read, address, size, value, idiom), ty, at);
                value
            }
            Lvalue::Components(vector, mask) => {
                let whole = self.loaded_from(vector);
                let value = self.terms().opaque(whole, whole);
                self.access_components(
                    Access::new(AccessKind::Read, vector, 0, value, idiom),
                    mask,
                    ty,
                    at,
                );
                value
            }
        };
        // Through a union or a cast, a `uint` can be read as an `int`.
        self.typed(value, ty);
        match ty.arithmetic().filter(|it| it.is_integer()) {
            Some(read_as)
                if self.trace.terms.type_of(value) != Some(read_as) && value != Term::UNKNOWN =>
            {
                self.terms().convert(read_as, value)
            }
            _ => value,
        }
    }

    fn piece(&mut self, whole: Term, offset: Term, ty: Type) -> Term {
        match self.part(offset, ty) {
            Some(part) => self.terms().extract(whole, part),
            None if offset == Term::UNKNOWN && ty.is_vector() => self.combine(whole, whole, ty),
            None if matches!(self.trace.terms[whole], Node::Load(..) | Node::Opaque(..)) => {
                self.terms().opaque(whole, offset)
            }
            None => self.terms().maybe_opaque(whole, offset),
        }
    }

    fn loaded_from(&mut self, address: Term) -> Term {
        let object = self.trace.terms.object(address).map(|object| &self.trace[object]);
        let Some(object) = object else { return self.terms().maybe_opaque(address, address) };
        let stored = object.contents;
        self.terms().add(Node::Load(address, stored))
    }

    pub(super) fn store(&mut self, place: Lvalue, expr: ExprId, value: Term) {
        self.store_as(place, self.cx.type_of(expr), value, self.cx.range(expr), Idiom::Plain);
    }

    pub(super) fn store_as(
        &mut self,
        place: Lvalue,
        ty: Type,
        value: Term,
        at: TokenRange,
        idiom: Idiom,
    ) {
        if let Lvalue::Memory(address) = place {
            self.note_blind_store(address, ty);
        }
        let place = self.resolved(place, ty);
        if !matches!(place, Lvalue::Variable(_)) {
            self.lose_track_of(value);
        }
        match place {
            Lvalue::Variable(slot) => {
                self.write(slot, value);
                self.name(value, at.first);
            }
            Lvalue::Inside(slot, offset) => {
                let whole = self.read(slot);
                let changed = match self.part(offset, ty) {
                    Some(part) => self.terms().add(Node::Insert(whole, part, value)),
                    None => self.terms().maybe_opaque(whole, value),
                };
                self.write(slot, changed);
            }
            Lvalue::Memory(address) => {
                let size = self.size_of(ty).unwrap_or(0);
                self.access(Access::new(AccessKind::Write, address, size, value, idiom), ty, at);
            }
            Lvalue::Components(vector, mask) => {
                let value = self.terms().opaque(value, value);
                self.access_components(
                    Access::new(AccessKind::Write, vector, 0, value, idiom),
                    mask,
                    ty,
                    at,
                );
            }
            Lvalue::Temporary(..) => {}
        }
    }

    /// Notes that a pointer goes where the walk may not find it again.
    pub(super) fn lose_track_of(&mut self, pointer: Term) {
        if let Some(object) = self.object_of(pointer) {
            object.has_escaped = true;
        }
    }

    /// Notes a store through a pointer, if that may lead to more than one private variable.
    pub(super) fn note_blind_store(&mut self, pointer: Term, pointee: Type) {
        let mut base = pointer;
        while let Node::Binary(_, _, inner, _) = self.trace.terms[base] {
            base = inner;
        }
        let may_be_private = !matches!(pointee.space, Some(Space::Global | Space::Local));
        if may_be_private && !matches!(self.trace.terms[base], Node::Address(..)) {
            self.clobber();
        }
    }

    /// `v.xyw` is two accesses, to `v.xy` and to `v.w`.
    fn access_components(&mut self, whole: Access, mask: u16, ty: Type, range: TokenRange) {
        let size = ty.lanes().map_or(0, |(element, _)| element.size());
        let mut rest = u32::from(mask);
        while rest != 0 {
            let start = rest.trailing_zeros();
            let count = (rest >> start).trailing_ones();
            let offset = self.terms().constant((start * size).into());
            let address = self.terms().offset(whole.address, offset, 1);
            self.access(
                Access { address, size: (count * size).into(), ..whole },
                ty.in_space(Space::Generic),
                range,
            );
            rest = rest >> (start + count) << (start + count);
        }
    }

    /// `ty` is that of the memory, with its address space.
    pub(super) fn access(&mut self, access: Access, ty: Type, range: TokenRange) {
        if !self.is_live() {
            return;
        }
        let is_atomic = (self.trace.dependencies(access.value)
            | self.trace.dependencies(self.reached()))
        .intersects(Dependencies::ATOMIC);
        match self.object_of(access.address) {
            Some(object) if matches!(object.space, Space::Local | Space::Global) => {
                if access.kind.writes() && is_atomic {
                    object.contents |= Dependencies::ATOMIC | Dependencies::EXCHANGED;
                }
                self.emit(Action::Access(access), range);
            }
            None if is_shared(ty) && access.kind.writes() => self.miss(Unfollowed::Pointer, range),
            None if is_shared(ty) => {
                self.read_anywhere = self.read_anywhere.or(Some(self.site(range)))
            }
            _ => {}
        }
    }
}
