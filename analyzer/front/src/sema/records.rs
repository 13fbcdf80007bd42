//! Structs and unions, and the tags that they share with enums (C99 6.7.2.1, 6.7.2.3).

use cllint_base::limits::{MEMBERS, with_stack};
use cllint_base::token::TokenId;

use super::Checker;
use super::attributes::Attributes;
use super::declarators::{Declared, is_handle};
use super::errors::*;
use super::model::{Entity, Role};
use crate::syntax::ast::{
    Declaration, Declarator, Name, RecordSpecifier, Specifier, SpecifierKind, StmtId, StmtKind,
};
use crate::types::{
    Field, Kind, Layout, Length, Opaque, Tag, TagId, TagKind, Type, TypeEnvironment,
};

/// A struct or union whose members are being added.
struct Builder {
    id: TagId,
    tag: Tag,
    is_packed: bool,
    flexible: Option<Name>,
}

impl Builder {
    fn next_index(&self) -> u16 {
        self.tag.fields.len().try_into().unwrap_or(u16::MAX)
    }

    fn add(&mut self, name: Option<Name>, ty: Type, layout: Option<Layout>) {
        let mut offset = 0;
        self.tag.layout = self.tag.layout.zip(layout).and_then(|(whole, part)| {
            if !self.tag.is_union() {
                offset = whole.size.checked_next_multiple_of(part.align)?;
            }
            Some(Layout {
                size: whole.size.max(offset.checked_add(part.size)?),
                align: whole.align.max(part.align),
            })
        });
        self.tag.fields.push(Field { name, ty, offset });
    }
}

impl Checker<'_> {
    /// The tag that a specifier refers to, declares or defines.
    pub(super) fn resolve_tag(
        &mut self,
        kind: TagKind,
        name: Option<Name>,
        keyword: TokenId,
        role: Role,
    ) -> Option<TagId> {
        let visible = name.and_then(|name| self.lookup_tag(name.symbol));
        let known = visible.filter(|&(_, is_in_scope)| is_in_scope || role == Role::Use);
        let id = known.map_or(TagId(keyword.0), |(id, _)| id);
        let Some(name) = name else {
            self.store_tag(id, Tag::incomplete(kind, None));
            return Some(id);
        };
        self.mention(name.token, Entity::Tag(id), role);
        let Some(old) = known.and_then(|_| self.tag(id)) else {
            self.store_tag(id, Tag::incomplete(kind, Some(name)));
            self.bind_tag(name.symbol, id);
            return Some(id);
        };
        if old.kind == kind && (role != Role::Definition || old.completed_at.is_none()) {
            return Some(id);
        }
        self.report(redefinition::tag(self, kind, name, old));
        None
    }

    pub(super) fn record(&mut self, specifier: &RecordSpecifier, stands_alone: bool) -> Type {
        let kind = if specifier.is_union { TagKind::Union } else { TagKind::Struct };
        let role = match specifier.members {
            Some(_) => Role::Definition,
            None if stands_alone => Role::Declaration,
            None => Role::Use,
        };
        let Some(id) = self.resolve_tag(kind, specifier.name, specifier.range.first, role) else {
            return Type::UNKNOWN;
        };
        let ty = Type::of(Kind::Record(id));
        let Some(members) = specifier.members else { return ty };
        let attributes = self.attributes(Attributes::default(), &specifier.attributes);
        let empty = Layout { size: 0, align: attributes.alignment.unwrap_or(1) };
        let tag = Tag { layout: Some(empty), ..Tag::incomplete(kind, specifier.name) };
        let builder = Builder { id, tag, is_packed: attributes.is_packed, flexible: None };
        with_stack(|| self.define_record(builder, &self.ast[members], specifier.range.last));
        attributes.apply_to(ty)
    }

    fn define_record(&mut self, mut builder: Builder, members: &[StmtId], end: TokenId) {
        for &member in members {
            if builder.tag.fields.len() >= MEMBERS {
                let message = format!("this type exceeds the limit of {MEMBERS} members");
                self.report(LIMIT.at(self.ast[member].range.first, message));
                (builder.tag.has_unknown_fields, builder.tag.layout) = (true, None);
                break;
            }
            match self.ast[member].kind {
                StmtKind::Declaration(declaration) => {
                    self.member_declaration(&mut builder, &self.ast[declaration])
                }
                StmtKind::Error => {
                    (builder.tag.has_unknown_fields, builder.tag.layout) = (true, None)
                }
                _ => self.statement(member),
            }
        }
        let mut tag = builder.tag;
        tag.layout = tag.layout.and_then(|it| {
            Some(Layout { size: it.size.checked_next_multiple_of(it.align)?, ..it })
        });
        tag.completed_at = Some(end);
        self.store_tag(builder.id, tag);
    }

    fn member_declaration(&mut self, builder: &mut Builder, declaration: &Declaration) {
        let specified = self.specifiers(declaration);
        if let Some((_, token)) = specified.storage {
            self.report(
                SYNTAX.at(token, format!("a member cannot be `{}`", self.token_text(token))),
            );
        }
        for declarator in &declaration.declarators {
            let declared = self.declarator(specified, declarator);
            self.add_field(builder, &declared, declarator);
        }
        // In `MORE_FIELDS float x;`, the macro may be members as well as a qualifier.
        let is_type = |it: &&Specifier| {
            matches!(
                it.kind,
                SpecifierKind::Name(_) | SpecifierKind::Word(_) | SpecifierKind::Record(_)
            )
        };
        if specified.ty.is_unknown() && declaration.specifiers.iter().filter(is_type).count() > 1 {
            builder.tag.has_unknown_fields = true;
        }
        if !declaration.declarators.is_empty() {
            return;
        }
        let is_anonymous =
            |kind: &SpecifierKind| matches!(kind, SpecifierKind::Record(it) if it.name.is_none());
        if specified.ty.is_unknown() {
            // An `external` macro may stand for any members.
            (builder.tag.has_unknown_fields, builder.tag.layout) = (true, None);
        } else if declaration.specifiers.iter().any(|it| is_anonymous(&it.kind)) {
            self.claim_inner_names(builder, specified.ty);
            builder.add(None, specified.ty, specified.ty.layout(self));
        }
    }

    fn claim_inner_names(&mut self, builder: &mut Builder, anonymous: Type) {
        let Kind::Record(id) = anonymous.kind else { return };
        let Some(inner) = self.tag(id).cloned() else { return };
        builder.tag.has_unknown_fields |= inner.has_unknown_fields;
        builder.tag.has_const_member |= inner.has_const_member;
        for field in inner.fields {
            match field.name {
                Some(name) => self.claim_name(builder, name),
                None => with_stack(|| self.claim_inner_names(builder, field.ty)),
            }
        }
    }

    fn claim_name(&mut self, builder: &mut Builder, name: Name) {
        let place = (name.token, builder.next_index());
        if let Some((earlier, _)) = builder.tag.members.insert(name.symbol, place) {
            let what = format!("member `{}`", self.text(name.symbol));
            self.report(redefinition::repeated(&what, name.token, earlier));
        }
    }

    fn add_field(&mut self, builder: &mut Builder, declared: &Declared, declarator: &Declarator) {
        if let Some(name) = builder.flexible.take() {
            let message = format!(
                "member `{}` needs a length, as it is not the last",
                self.text(name.symbol)
            );
            self.report(TYPE_MISMATCH.at(name.token, message));
        }
        let ty = self.field_type(declared, declarator);
        let Some(name) = declared.name else { return };
        self.claim_name(builder, name);
        let index = builder.next_index();
        self.mention(name.token, Entity::Field(builder.id, index), Role::Definition);
        let mut layout = ty.layout(self);
        if let Kind::Array(array) = ty.kind
            && array.length == Length::Incomplete
        {
            let message = format!(
                "`{}` is a flexible array member, which OpenCL C does not have",
                self.text(name.symbol)
            );
            self.report(UNSUPPORTED_C.at(name.token, message).warning());
            builder.flexible = Some(name).filter(|_| !builder.tag.is_union());
            layout = array.element.layout(self).map(|element| Layout { size: 0, ..element });
        }
        let is_packed = builder.is_packed || declared.attributes.is_packed;
        let of_typedef =
            declared.specified.alignment.filter(|_| !ty.innermost_element().is_pointer());
        let layout = layout.map(|it| {
            let natural = if is_packed { 1 } else { of_typedef.unwrap_or(it.align) };
            let wanted = natural.max(declared.attributes.alignment.unwrap_or(1));
            Layout {
                align: wanted.min(self.preprocessed.packing(name.token).unwrap_or(wanted)),
                ..it
            }
        });
        builder.tag.has_const_member |=
            ty.is_const() || self.has_const_member(ty.innermost_element());
        builder.add(Some(name), ty, layout);
    }

    fn field_type(&mut self, declared: &Declared, declarator: &Declarator) -> Type {
        self.reject_function_specifiers(declared);
        let (ty, place) = (declared.ty, declared.place);
        let say = |fault: &str| format!("member {} {fault}", self.subject(declared));
        let error = match (ty.kind, ty.space) {
            _ if declarator.bit_width.is_some() => {
                if self.preprocessed.is_enabled("__cl_clang_bitfields", place.first) {
                    return Type::UNKNOWN;
                }
                UNSUPPORTED_C
                    .at(place, "OpenCL C has no bit-fields")
                    .help("use an integer, with masks and shifts")
            }
            _ if ty.innermost_element().is_unknown() => return ty,
            _ if is_handle(ty) || ty.kind == Kind::Opaque(Opaque::Event) => {
                UNSUPPORTED_C.at(place, say(&format!("cannot be {}", self.a_or_an(ty))))
            }
            (_, Some(space)) => ADDRESS_SPACE.at(
                place,
                say(&format!("cannot be `{}`: it lives where its struct does", space.name())),
            ),
            _ if !ty.is_array() && !self.is_complete(ty) => {
                TYPE_MISMATCH.at(place, say(&format!("has incomplete type `{}`", self.show(ty))))
            }
            _ => return ty,
        };
        self.reject_type(error)
    }
}
