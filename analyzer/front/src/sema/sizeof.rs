//! `sizeof`, `_Alignof`, `vec_step` and `__builtin_offsetof` (C99 6.5.3.4, OpenCL C 6.15.12).

use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;

use super::Checker;
use super::errors::*;
use super::model::{Constant, ExprFacts};
use crate::syntax::ast::{ExprId, ExprKind, Query, SpecifierKind};
use crate::types::{Kind, SizeAlias, Type};

impl Checker<'_> {
    fn size(&self, value: Option<u64>) -> ExprFacts {
        let size_t = Type::address_sized(SizeAlias::Size, self.target.address_bits());
        ExprFacts::folded(size_t, value.map(|value| Constant::Int(value.cast_signed())))
    }

    pub(super) fn query(&mut self, id: ExprId, query: Query, operand: ExprId) -> ExprFacts {
        let ty = self.expression(operand);
        let measured = if query == Query::Alignof { ty.innermost_element() } else { ty };
        let fault = match query {
            Query::VecStep if ty.lanes().is_some() || ty.is_unknown() || ty.is_void() => {
                return self.size(ty.lanes().map(|(_, lanes)| lanes.next_power_of_two().into()));
            }
            Query::VecStep => "needs a scalar or vector, not",
            _ if !self.is_complete(measured) => "cannot measure incomplete type",
            Query::Sizeof => return self.size(ty.layout(self).map(|it| it.size)),
            Query::Alignof => return self.size(self.alignment_of(operand, measured)),
        };
        let keyword = self.token_text(self.range(id).first);
        let message = format!("`{keyword}` {fault} `{}`", self.show(ty));
        self.reject(TYPE_MISMATCH.at(self.range(id), message))
    }

    /// That of an object is not worked out, as its declaration may change it.
    fn alignment_of(&self, operand: ExprId, ty: Type) -> Option<u64> {
        let ExprKind::Type(name) = self.ast[operand].kind else { return None };
        let of_typedef = self.ast[name].specifiers.iter().find_map(|it| match it.kind {
            SpecifierKind::Name(typedef) => self.decl(self.lookup(typedef)?).alignment,
            _ => None,
        });
        of_typedef.filter(|_| !ty.is_pointer()).or(ty.layout(self).map(|it| it.align))
    }

    pub(super) fn offset_of(&mut self, record: ExprId, member: ExprId) -> ExprFacts {
        let record = self.expression(record);
        let offset = self.part_of(record, member).map(|(_, offset)| offset);
        offset.map_or(ExprFacts::UNKNOWN, |offset| self.size(Some(offset)))
    }

    /// The type and the offset of a part such as `a.b[2]`.
    fn part_of(&mut self, record: Type, part: ExprId) -> Option<(Type, u64)> {
        let kind = self.ast[part].kind;
        let mut outer = |base| with_stack(|| self.part_of(record, base));
        let (start, (ty, offset)) = match kind {
            ExprKind::Name(name) => (0, self.field_of(record, name)?),
            ExprKind::Member { base, name, arrow: false } => {
                let (owner, start) = outer(base)?;
                (start, self.field_of(owner, name)?)
            }
            ExprKind::Index(base, index) => {
                let (array, start) = outer(base)?;
                self.value(index);
                let (element, index) = (array.pointee()?, self.integer(index)?.cast_unsigned());
                (start, (element, element.layout(self)?.size.checked_mul(index)?))
            }
            _ => return None,
        };
        Some((ty, start.checked_add(offset)?))
    }

    fn field_of(&self, record: Type, name: Symbol) -> Option<(Type, u64)> {
        let Kind::Record(id) = record.kind else { return None };
        record.layout(self)?;
        self.find_field(id, name)?.into_iter().try_fold(
            (record, 0),
            |(_, start), (tag, index, ty)| {
                Some((ty, start + self.complete_tag(tag)?.fields[usize::from(index)].offset))
            },
        )
    }
}
