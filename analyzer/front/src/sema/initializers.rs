//! Initializers, with designators and left-out braces (C99 6.7.8).

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;

use super::errors::*;
use super::model::{ExprFacts, Meaning};
use super::{Checker, Destination};
use crate::syntax::ast::{DeclarationId, ExprId, ExprKind};
use crate::types::{Kind, Length, Opaque, Scalar, Space, Tag, Type};

/// A place within an array, struct or union.
#[derive(Clone, Copy)]
struct Cursor {
    aggregate: Type,
    index: u64,
}

impl Cursor {
    fn at_start(aggregate: Type) -> Self {
        Self { aggregate, index: 0 }
    }
}

impl Checker<'_> {
    pub(super) fn compound_literal(&mut self, ty: DeclarationId, list: ExprId) -> ExprFacts {
        let ty = self.type_of_name(ty);
        if !ty.is_array() && !self.is_complete(ty) {
            let message = format!("a compound literal has incomplete type `{}`", self.show(ty));
            return self.reject(TYPE_MISMATCH.at(self.range(list), message));
        }
        let ty = self.initialize(ty, list, Destination::Element);
        ExprFacts::object(ty.in_space(ty.space.unwrap_or(Space::Private)))
    }

    /// Checks the initializer of an object, and returns its type with an array's length filled in.
    pub(super) fn initialize(&mut self, ty: Type, value: ExprId, destination: Destination) -> Type {
        let ExprKind::InitList(elements) = self.ast[value].kind else {
            self.expression(value);
            return self.initialize_from_value(ty, value, destination);
        };
        let ty = with_stack(|| self.initialize_from_list(ty, value, &self.ast[elements]));
        self.set_facts(value, ExprFacts::value(ty))
    }

    /// `value` has been checked.
    fn initialize_from_value(&mut self, ty: Type, value: ExprId, destination: Destination) -> Type {
        let given = self.facts(value).ty;
        match (ty.kind, given.kind) {
            (Kind::Array(array), Kind::Array(text)) if self.is_string_for(ty, value) => {
                // The terminating zero may be left out.
                if let (Length::Known(room), Length::Known(needed)) = (array.length, text.length)
                    && needed - 1 > room
                {
                    self.excess_element(ty, value);
                }
                with_length(ty, text.length)
            }
            (Kind::Array(_), _) => {
                if !given.is_unknown() && !ty.involves_unknown() {
                    let message = format!("{} needs an initializer in braces", self.a_or_an(ty));
                    self.report(TYPE_MISMATCH.at(self.range(value), message));
                }
                with_length(ty, Length::Unknown)
            }
            _ => {
                self.convert(value, ty, destination);
                ty
            }
        }
    }

    fn is_string_for(&self, ty: Type, value: ExprId) -> bool {
        let rank = |array: Type| array.pointee()?.arithmetic().map(Scalar::rank);
        ty.is_array()
            && matches!(self.ast[self.ast.without_parens(value)].kind, ExprKind::String)
            && rank(ty) == rank(self.facts(value).ty)
    }

    fn initialize_from_list(&mut self, ty: Type, list: ExprId, elements: &[ExprId]) -> Type {
        let is_designated = |&id: &ExprId| matches!(self.ast[id].kind, ExprKind::Designated(..));
        match (ty.kind, elements) {
            (Kind::Unknown | Kind::Opaque(Opaque::NdRange), _) => self.expressions(elements),
            (Kind::Array(_) | Kind::Record(_), _) => {
                return self.initialize_aggregate(ty, elements);
            }
            _ if elements.iter().any(is_designated) => {
                let message =
                    format!("{} has no members for a designator to name", self.a_or_an(ty));
                self.report(TYPE_MISMATCH.at(self.range(list), message));
            }
            (_, []) => {}
            (Kind::Vector(..), _) => {
                self.expressions(elements);
                self.vector_components(list, ty, elements);
            }
            (_, [first, excess @ ..]) => {
                self.initialize(ty, *first, Destination::Element);
                self.expressions(excess);
                excess.iter().take(1).for_each(|&extra| self.excess_element(ty, extra));
            }
        }
        ty
    }

    fn excess_element(&mut self, ty: Type, element: ExprId) {
        let message = format!("the initializer has more elements than {} holds", self.a_or_an(ty));
        self.report(TYPE_MISMATCH.at(self.range(element), message).compiler_warning());
    }

    fn initialize_aggregate(&mut self, ty: Type, elements: &[ExprId]) -> Type {
        let mut path = vec![Cursor::at_start(ty)];
        let mut length = 0;
        for (position, &element) in elements.iter().enumerate() {
            let (designators, value) = match self.ast[element].kind {
                ExprKind::Designated(designators, value) => (&self.ast[designators], value),
                _ => (&[][..], element),
            };
            let is_list = matches!(self.ast[value].kind, ExprKind::InitList(_));
            if !is_list {
                self.expression(value);
                if position == 0 && designators.is_empty() && self.is_string_for(ty, value) {
                    self.expressions(&elements[1..]);
                    elements.iter().skip(1).take(1).for_each(|&it| self.excess_element(ty, it));
                    return self.initialize_from_value(ty, value, Destination::Element);
                }
            }
            let is_placed = self.designate(&mut path, designators).is_some();
            let Some(part) = is_placed.then(|| self.next_part(&mut path, value, is_list)).flatten()
            else {
                // From here on, nothing says which part an element is for.
                self.expressions(&elements[position + usize::from(!is_list)..]);
                return with_length(ty, Length::Unknown);
            };
            if is_list {
                self.initialize(part, value, Destination::Element);
            } else {
                self.initialize_from_value(part, value, Destination::Element);
            }
            length = length.max(path[0].index.saturating_add(1));
            self.advance(&mut path);
        }
        with_length(ty, Length::Known(length))
    }

    /// The type at a cursor, or `None` past the end.
    fn part_at(&self, cursor: Cursor) -> Option<Type> {
        match cursor.aggregate.kind {
            Kind::Array(array) => match array.length {
                Length::Known(length) if cursor.index >= length => None,
                _ => Some(array.element),
            },
            Kind::Record(id) => {
                let tag = self.complete_tag(id).filter(|tag| !tag.has_unknown_fields);
                tag.map_or(Some(Type::UNKNOWN), |tag| {
                    Some(tag.fields.get(cursor.index as usize)?.ty)
                })
            }
            _ => None,
        }
    }

    fn advance(&self, path: &mut Vec<Cursor>) {
        while let Some(cursor) = path.last_mut() {
            let is_union = self.record_of(cursor.aggregate).is_some_and(Tag::is_union);
            cursor.index = if is_union { u64::MAX } else { cursor.index.saturating_add(1) };
            if self.part_at(*cursor).is_some() || path.len() == 1 {
                return;
            }
            path.pop();
        }
    }

    /// The part that `value` initializes, inside the aggregates whose braces are left out.
    fn next_part(&mut self, path: &mut Vec<Cursor>, value: ExprId, is_list: bool) -> Option<Type> {
        loop {
            let cursor = *path.last()?;
            let Some(part) = self.part_at(cursor) else {
                self.excess_element(cursor.aggregate, value);
                return None;
            };
            let given = self.facts(value).ty;
            match part.kind {
                _ if is_list => return Some(part),
                Kind::Unknown => return None,
                // It is a struct, but each compiler has its own members.
                Kind::Opaque(Opaque::NdRange) if part.kind != given.kind => return None,
                Kind::Array(_) | Kind::Record(_) if given.is_unknown() => return None,
                Kind::Array(array) if array.length == Length::Unknown => return None,
                Kind::Array(_) if !self.is_string_for(part, value) => {
                    path.push(Cursor::at_start(part))
                }
                Kind::Record(_) if part.kind != given.kind => path.push(Cursor::at_start(part)),
                _ => return Some(part),
            }
        }
    }

    /// Moves `path` to the part that the designators name.
    fn designate(&mut self, path: &mut Vec<Cursor>, designators: &[ExprId]) -> Option<()> {
        if designators.is_empty() {
            return Some(());
        }
        let mut aggregate = path[0].aggregate;
        path.clear();
        for &designator in designators {
            match (self.ast[designator].kind, aggregate.kind) {
                (ExprKind::FieldDesignator(name), Kind::Record(_)) => {
                    self.designate_field(path, aggregate, designator, name)?;
                }
                (ExprKind::IndexDesignator(low, high), Kind::Array(_)) => {
                    path.push(self.designate_index(aggregate, low, high)?);
                }
                (ExprKind::Error, _) | (_, Kind::Unknown) => return None,
                _ => return self.bad_designator(aggregate, designator),
            }
            aggregate = self.part_at(*path.last()?)?;
        }
        Some(())
    }

    fn designate_field(
        &mut self,
        path: &mut Vec<Cursor>,
        record: Type,
        designator: ExprId,
        name: Symbol,
    ) -> Option<()> {
        let Kind::Record(id) = record.kind else { return None };
        let Some(steps) = self.find_field(id, name) else {
            self.complete_tag(id).filter(|tag| !tag.has_unknown_fields)?;
            return self.bad_designator(record, designator);
        };
        for (tag, index, ty) in steps {
            path.push(Cursor { aggregate: Type::of(Kind::Record(tag)), index: index.into() });
            self.set_facts(designator, ExprFacts::value(ty).meaning(Meaning::Field(tag, index)));
        }
        Some(())
    }

    fn designate_index(&mut self, aggregate: Type, low: ExprId, high: ExprId) -> Option<Cursor> {
        let first = self.require_integer(low, "a designator's index")?;
        let last =
            if high == low { first } else { self.require_integer(high, "a designator's index")? };
        let cursor = Cursor { aggregate, index: last as u64 };
        if first < 0 || last < first || self.part_at(cursor).is_none() {
            return self.bad_designator(aggregate, high);
        }
        Some(cursor)
    }

    fn bad_designator<T>(&mut self, aggregate: Type, designator: ExprId) -> Option<T> {
        let (text, ty) = (self.quote(designator), self.a_or_an(aggregate));
        let message = format!("the designator `{text}` names no part of {ty}");
        self.report(TYPE_MISMATCH.at(self.range(designator), message));
        None
    }
}

/// Completes an array that was declared with `[]`.
fn with_length(ty: Type, length: Length) -> Type {
    match ty.kind {
        Kind::Array(array) if array.length == Length::Incomplete => {
            Type::array_of(array.element, length)
        }
        _ => ty,
    }
}
