//! What a kernel may take and return (OpenCL C 6.11, items a, k, o and p).

use cllint_base::target::Version;
use rustc_hash::FxHashSet;

use super::Checker;
use super::declarators::Declared;
use super::errors::*;
use super::model::Parameter;
use crate::sema::errors::kernel_signature::Unfit;
use crate::types::{Field, Kind, Opaque, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn check_kernel(&mut self, kernel: &Declared) {
        let result = kernel.ty.signature().map_or(Type::UNKNOWN, |signature| signature.result);
        if !result.is_void() && !result.is_unknown() {
            let message = format!(
                "kernel {} returns `{}`, not `void`",
                self.subject(kernel),
                self.show(result)
            );
            let help = "write the result to a `global` buffer";
            self.report(KERNEL_SIGNATURE.at(kernel.place, message).help(help));
        }
        for parameter in &kernel.parameters {
            self.check_kernel_parameter(parameter);
        }
    }

    fn check_kernel_parameter(&mut self, parameter: &Parameter) {
        if let Some(unfit) = self.unfit_for_kernel(parameter.ty) {
            self.report(kernel_signature::parameter(self, parameter, unfit));
        } else if let Some(field) = self.unfit_field(parameter.ty) {
            self.report(kernel_signature::member(self, parameter, field));
        }
    }

    fn unfit_for_kernel(&self, ty: Type) -> Option<Unfit> {
        match ty.kind {
            _ if ty.involves_unknown() => None,
            Kind::Pointer(pointee) => match pointee.space {
                Some(Space::Private | Space::Generic) => Some(Unfit::PrivatePointer),
                _ if !pointee.is_pointer() => None,
                _ if self.dialect.is_before(Version::V2_0) => Some(Unfit::PointerToPointer),
                _ => self.unfit_for_kernel(*pointee),
            },
            Kind::Opaque(Opaque::Event | Opaque::ReserveId | Opaque::NdRange) => {
                Some(Unfit::DeviceOnly)
            }
            Kind::Scalar(Scalar::Half) if !self.has_half(self.horizon) => Some(Unfit::DeviceOnly),
            Kind::Scalar(Scalar::Bool) => Some(Unfit::UnknownSize),
            _ => ty.alias.map(|_| Unfit::UnknownSize),
        }
    }

    /// A member, at any depth, that keeps a struct from being passed by value.
    fn unfit_field(&self, ty: Type) -> Option<Field> {
        let Kind::Record(outermost) = ty.kind else { return None };
        let (mut pending, mut seen) = (vec![outermost], FxHashSet::default());
        while let Some(id) = pending.pop() {
            for &field in self.complete_tag(id).map_or(&[][..], |tag| &tag.fields) {
                let element = field.ty.innermost_element();
                match element.kind {
                    Kind::Record(inner) => pending.extend(seen.insert(inner).then_some(inner)),
                    Kind::Pointer(_) if self.dialect.is_before(Version::V2_0) => {
                        return Some(field);
                    }
                    _ if self.unfit_for_kernel(element).is_some() => return Some(field),
                    _ => {}
                }
            }
        }
        None
    }
}
