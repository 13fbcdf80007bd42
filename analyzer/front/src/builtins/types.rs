//! The types that builtin names stand for, and the capabilities that they take.

use super::requirement::Requirement;
use crate::types::{
    Access, BuiltinEnum, Image, Interned, Kind, Opaque, Scalar, SizeAlias, Space, Type,
};

pub(super) fn element_named(name: &str) -> Option<Scalar> {
    Scalar::ELEMENTS.into_iter().find(|element| element.name() == name)
}

pub(super) fn atomic(value: Type) -> Type {
    Type::of(Kind::Atomic(Interned::new(Type::of(value.kind))))
}

/// The type that a name from the data spells, whether or not the target has it.
pub(super) fn spelled(name: &str, address_bits: u64) -> Option<Type> {
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
    if let Some(element) = element_named(stem) {
        return Some(Type::vector(element, name[stem.len()..].parse().unwrap_or(1)));
    }
    match name {
        "void" => Some(Type::VOID),
        "bool" => Some(Type::scalar(Scalar::Bool)),
        "cl_mem_fence_flags" => Some(Type::scalar(Scalar::UInt)),
        "kernel_enqueue_flags_t" | "clk_profiling_info" => Some(Type::INT),
        "atomic_flag" => Some(atomic(Type::INT)),
        _ => {
            match (name.strip_prefix("atomic_"), SizeAlias::ALL.iter().find(|it| it.name() == name))
            {
                (Some(value), _) => spelled(value, address_bits).map(atomic),
                (_, Some(&alias)) => Some(Type::address_sized(alias, address_bits)),
                _ => opaque(name).map(Type::of),
            }
        }
    }
}

fn opaque(name: &str) -> Option<Kind> {
    let image = Image::ALL.iter().find(|image| image.name() == name);
    let image = image.map(|&image| Kind::Image(image, Access::ReadOnly));
    let other = || Opaque::ALL.iter().copied().find(|it| it.name() == name).map(Kind::Opaque);
    let enumeration = || BuiltinEnum::ALL.iter().copied().find(|it| it.name() == name);
    image.or_else(other).or_else(|| enumeration().map(Kind::BuiltinEnum))
}

/// What it takes to compute with a number, a vector or an atomic of this type.
pub(super) fn arithmetic_requirement(ty: Type) -> Requirement {
    if let Kind::Atomic(value) = ty.kind {
        let is_wide = value.arithmetic().is_some_and(|scalar| scalar.bits() == 64);
        let own = if is_wide { "cl_khr_int64_base_atomics" } else { "" };
        return arithmetic_requirement(*value).and(Requirement::new(own));
    }
    Requirement::new(match ty.lanes() {
        Some((Scalar::Long | Scalar::ULong, _)) if ty.alias.is_none() => "__opencl_c_int64",
        Some((Scalar::Double, _)) => "cl_khr_fp64",
        Some((Scalar::Half, _)) => "cl_khr_fp16",
        _ => "",
    })
}

/// What it takes for a builtin function to have this type in its signature.
pub(super) fn signature_requirement(ty: Type) -> Requirement {
    match ty.kind {
        Kind::Pointer(pointee) => {
            let is_generic = pointee.space == Some(Space::Generic);
            let space = if is_generic { "2.0 __opencl_c_generic_address_space" } else { "" };
            match pointee.kind {
                Kind::Scalar(Scalar::Half) => Requirement::new(space),
                _ => Requirement::new(space).and(arithmetic_requirement(*pointee)),
            }
        }
        Kind::Image(image, access) => {
            let is_both = access == Access::ReadWrite;
            let access = if is_both { "2.0 __opencl_c_read_write_images" } else { "" };
            Requirement::new(image_requirement(image)).and(Requirement::new(access))
        }
        _ => arithmetic_requirement(ty),
    }
}

fn image_requirement(image: Image) -> &'static str {
    match image {
        Image::D2Depth | Image::D2ArrayDepth => "__opencl_c_images cl_khr_depth_images|2.0",
        Image::D2Msaa | Image::D2ArrayMsaa | Image::D2MsaaDepth | Image::D2ArrayMsaaDepth => {
            "__opencl_c_images cl_khr_gl_msaa_sharing"
        }
        _ => "__opencl_c_images",
    }
}
