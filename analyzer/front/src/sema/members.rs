//! Subscripts, members and vector components (C99 6.5.2).

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;
use cllint_base::target::Version;
use smallvec::SmallVec;

use super::errors::*;
use super::model::{ExprFacts, Meaning};
use super::operators::Operand;
use super::{Checker, swizzle::select};
use crate::sema::errors::swizzle;
use crate::syntax::ast::{ExprId, ExprKind, Name};
use crate::types::{Field, Kind, Opaque, Space, TagId, Type};

/// The specification hides them, but in clang's header `ndrange_t` is a struct.
const NDRANGE_MEMBERS: [&str; 4] =
    ["workDimension", "globalWorkOffset", "globalWorkSize", "localWorkSize"];

/// The way to a member through anonymous structs and unions, outermost first.
pub(super) type FieldPath = SmallVec<[(TagId, u16, Type); 2]>;

impl Checker<'_> {
    pub(super) fn subscript(&mut self, base: ExprId, index: ExprId) -> ExprFacts {
        let (first, second) = (self.expression(base), self.expression(index));
        let is_swapped = first.pointee().is_none() && second.pointee().is_some();
        let (base, index, ty) =
            if is_swapped { (index, base, second) } else { (base, index, first) };
        let position = self.read(index);
        let element = match ty.kind {
            Kind::Unknown => return ExprFacts::UNKNOWN,
            Kind::Array(array) => {
                ExprFacts::object(array.element.qualified(ty.qualifiers, ty.space))
            }
            Kind::Pointer(pointee) => {
                let is_sized = !self.steppable(Operand { expr: base, ty }).is_unknown();
                ExprFacts::object(if is_sized { *pointee } else { Type::UNKNOWN })
            }
            Kind::Vector(element, _) => {
                let ty = Type { kind: Kind::Scalar(element), ..ty };
                ExprFacts { is_lvalue: self.facts(base).is_lvalue, ..ExprFacts::value(ty) }
            }
            _ if position.is_unknown() && ty.is_integer() => return ExprFacts::UNKNOWN,
            _ => {
                let (text, ty) = (self.quote(base), self.show(ty.unqualified()));
                let message = format!("cannot index `{text}`: `{ty}` is not an array or a pointer");
                return self.reject(
                    self.with_declaration(TYPE_MISMATCH.at(self.range(base), message), base),
                );
            }
        };
        if !position.is_integer() && !position.is_unknown() {
            let (text, ty) = (self.quote(index), self.show(position));
            let message = format!("an index must be an integer, but `{text}` has type `{ty}`");
            self.report(self.with_declaration(TYPE_MISMATCH.at(self.range(index), message), index));
        }
        element
    }

    pub(super) fn member(&mut self, base: ExprId, name: Name, arrow: bool) -> ExprFacts {
        let ty = self.expression(base);
        let (owner, is_lvalue) = match (arrow, ty.pointee()) {
            (true, Some(pointee)) => (pointee, true),
            _ => (ty, self.facts(base).is_lvalue),
        };
        let part = match owner.kind {
            Kind::Unknown => return ExprFacts::UNKNOWN,
            _ if arrow != ty.pointee().is_some() => None,
            Kind::Record(id) => self.field(owner, id, name),
            Kind::Vector(..) => Some(self.swizzle(owner, name)),
            Kind::Opaque(Opaque::NdRange) => {
                NDRANGE_MEMBERS.contains(&self.text(name.symbol)).then_some(ExprFacts::UNKNOWN)
            }
            _ => None,
        };
        match part {
            Some(part) => ExprFacts { is_lvalue, ..part },
            None if ty.involves_unknown() => ExprFacts::UNKNOWN,
            None => self.reject(type_mismatch::member(self, base, name, arrow)),
        }
    }

    fn field(&self, owner: Type, id: TagId, name: Name) -> Option<ExprFacts> {
        let Some(path) = self.find_field(id, name.symbol) else {
            return self.complete_tag(id)?.has_unknown_fields.then_some(ExprFacts::UNKNOWN);
        };
        let &(tag, index, ty) = path.last()?;
        let ty = ty.qualified(owner.qualifiers, owner.space.or(Some(Space::Private)));
        Some(ExprFacts::value(ty).meaning(Meaning::Field(tag, index)))
    }

    pub(super) fn find_field(&self, id: TagId, name: Symbol) -> Option<FieldPath> {
        let tag = self.complete_tag(id)?;
        let &(_, index) = tag.members.get(&name)?;
        let Field { name: own, ty, .. } = *tag.fields.get(usize::from(index))?;
        let mut path = match (own, ty.kind) {
            (None, Kind::Record(inner)) => with_stack(|| self.find_field(inner, name))?,
            _ => FieldPath::new(),
        };
        path.insert(0, (id, index, ty));
        Some(path)
    }

    fn swizzle(&mut self, vector: Type, name: Name) -> ExprFacts {
        let Kind::Vector(element, lanes) = vector.kind else { return ExprFacts::UNKNOWN };
        let selector = self.text(name.symbol);
        let selected = match select(selector, lanes) {
            Ok(selected) => selected,
            Err(fault) => return self.reject(swizzle::invalid(self, name, vector, &fault)),
        };
        if selector.starts_with(['r', 'g', 'b', 'a']) && self.dialect.is_before(Version::V3_0) {
            self.report(swizzle::colour_names(self, name));
        }
        let kind = Type::vector(element, selected.len() as u8).kind;
        let mask = selected.iter().fold(0, |mask, lane| mask | 1 << lane);
        ExprFacts::value(Type { kind, ..vector }).meaning(Meaning::Swizzle(mask))
    }

    /// For `v.x` or `v[0]`, the vector `v`.
    pub(super) fn vector_of_component(&self, expr: ExprId) -> Option<ExprId> {
        let expr = self.ast.without_parens(expr);
        match (self.ast[expr].kind, self.facts(expr).meaning) {
            (ExprKind::Member { base, .. }, Meaning::Swizzle(_)) => Some(base),
            (ExprKind::Index(base, _), _) if self.facts(base).ty.is_vector() => Some(base),
            _ => None,
        }
    }
}
