//! The layouts of the structs that kernels take.

use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::limits::with_stack;
use rustc_hash::FxHashMap;

use super::{Data, locate};
use crate::sema::model::DeclKind;
use crate::types::{Kind, TagId, Type, TypeEnvironment};
use crate::unit::Context;

/// A struct or union, laid out for the target's address width.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its tag and its `typedef` names.
    pub names: Vec<String>,
    pub size: u64,
    /// Those with names.
    pub members: Vec<Member>,
    pub location: Location,
}

impl Record {
    /// A member's own struct keeps its places: a finding about it is shown at the member.
    pub(super) fn relocate(&mut self, moved: &dyn Fn(&Location) -> Location) {
        self.location = moved(&self.location);
        for member in &mut self.members {
            member.location = moved(&member.location);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub type_name: String,
    /// For an array, its element.
    pub data: Option<Data>,
    pub offset: u64,
    pub size: u64,
    pub location: Location,
}

#[derive(Default)]
pub(super) struct Records {
    known: FxHashMap<TagId, Option<Arc<Record>>>,
    /// Listed when the first struct is met.
    typedefs: Option<FxHashMap<TagId, Vec<String>>>,
}

impl Records {
    pub fn data(&mut self, cx: &Context<'_>, ty: Type) -> Option<Data> {
        let Kind::Record(id) = ty.kind else {
            return ty.lanes().map(|(scalar, lanes)| Data::Number(scalar, lanes));
        };
        if !self.known.contains_key(&id) {
            let record = with_stack(|| self.record(cx, id)).map(Arc::new);
            self.known.insert(id, record);
        }
        self.known[&id].clone().map(Data::Record)
    }

    fn record(&mut self, cx: &Context<'_>, id: TagId) -> Option<Record> {
        let tag = cx.tag(id).filter(|tag| !tag.has_unknown_fields)?;
        let (size, name) = (tag.layout?.size, tag.name?);
        let mut members = Vec::new();
        for field in &tag.fields {
            let Some(name) = field.name else { continue };
            members.push(Member {
                name: cx.text(name.symbol).to_owned(),
                type_name: cx.show(field.ty),
                data: self.data(cx, field.ty.innermost_element()),
                offset: field.offset,
                size: cx.layout(field.ty)?.size,
                location: locate(cx, name.token.into()),
            });
        }
        let typedefs = self.typedefs.get_or_insert_with(|| typedefs(cx));
        let mut names = typedefs.get(&id).cloned().unwrap_or_default();
        names.push(cx.text(name.symbol).to_owned());
        Some(Record { names, size, members, location: locate(cx, name.token.into()) })
    }
}

fn typedefs(cx: &Context<'_>) -> FxHashMap<TagId, Vec<String>> {
    let mut names = FxHashMap::<_, Vec<_>>::default();
    for decl in &cx.globals.decls {
        if let (DeclKind::Typedef, Kind::Record(id)) = (&decl.kind, decl.ty.kind) {
            names.entry(id).or_default().push(cx.text(decl.name.symbol).to_owned());
        }
    }
    names
}
