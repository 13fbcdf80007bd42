//! Where the members of a host's struct lie.

use super::Machine;
use crate::facts::{ArgumentKind, Member, Struct};
use crate::index::{ClassEntry, ClassId};
use crate::ir::Type;
use crate::languages::Family;
use crate::values::types::Ty;

/// Structs within structs.
const DEEPEST: usize = 6;

impl Machine<'_> {
    /// The struct and its alignment, if every 64-bit compiler lays it out alike.
    pub(super) fn layout(&mut self, id: ClassId, depth: usize) -> Option<(Struct, u64)> {
        let ClassEntry { module, class, .. } = self.index.classes[id];
        let class = class.filter(|it| !it.fields.is_empty() && depth < DEEPEST)?;
        let packing = class.packing?;
        let guesses = &self.index.modules[module].guesses;
        if guesses.iter().any(|it| it.overlaps(class.span)) || self.run.is_spent() {
            return None;
        }
        let (mut members, mut end, mut widest) = (Vec::new(), 0u64, packing.alignment.unwrap_or(1));
        for field in &class.fields {
            self.run.steps += 1;
            let ty = self.apart(module, Some(id), |this| this.type_of_variable(field));
            let (size, natural, kind) = self.measure(&ty, self.index.family(module), depth)?;
            let alignment =
                natural.min(packing.limit.unwrap_or(natural)).max(field.alignment.unwrap_or(1));
            let offset = end.checked_next_multiple_of(alignment)?;
            (end, widest) = (offset.checked_add(size)?, widest.max(alignment));
            let (name, place) = (field.name.to_string(), self.place_in_source(field.span));
            let type_name = spelled(field.ty.as_ref()?, &ty);
            members.push(Member { name, type_name, kind, offset, size, place });
        }
        // The name that the reader gives to a struct with none has a blank.
        let names =
            class.names.iter().filter(|it| !it.contains(' ')).map(|it| it.to_string()).collect();
        let (size, place) =
            (end.checked_next_multiple_of(widest)?, self.place_in_source(class.span));
        Some((Struct { names, size, members, place }, widest))
    }

    /// The size, the alignment and the kind.
    fn measure(
        &mut self,
        ty: &Ty,
        family: Family,
        depth: usize,
    ) -> Option<(u64, u64, ArgumentKind)> {
        match ty {
            // Rust's bindings align a vector as its element, or as the whole.
            Ty::Number(scalar) if scalar.lanes > 1 && family == Family::Rust => None,
            Ty::Number(scalar) => {
                let kind =
                    if scalar.is_float { ArgumentKind::Float } else { ArgumentKind::Integer };
                Some((scalar.size?, scalar.size?, kind))
            }
            Ty::Array(element, length) => {
                let (size, alignment, kind) = self.measure(element, family, depth)?;
                Some((size.checked_mul((*length)?)?, alignment, kind))
            }
            Ty::Class(class) => {
                let (inner, alignment) = self.layout(*class, depth + 1)?;
                Some((inner.size, alignment, ArgumentKind::Struct))
            }
            _ => None,
        }
    }
}

fn spelled(written: &Type, ty: &Ty) -> String {
    match (written, ty) {
        (Type::Array(element, _), Ty::Array(inner, Some(length))) => {
            format!("{}[{length}]", spelled(element, inner))
        }
        (Type::Named(name, _), _) if !name.starts_with(|it: char| it.is_ascii_digit()) => {
            name.to_string()
        }
        _ => "struct".to_owned(),
    }
}
