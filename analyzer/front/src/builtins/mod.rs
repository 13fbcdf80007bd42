//! The functions, types, constants and macros that OpenCL C provides.
//!
//! They are text files in `data/`, which the crate's `build.rs` describes and indexes. Nothing is
//! prepared at start-up. A function's overloads are made when they are asked for, so callers keep them.
//!
//! A bare version has what `clang -target spir64` declares, and the Intel functions of its
//! `opencl-c.h`, whose extensions it announces. A test holds the data to that.

#[cfg(all(test, feature = "external-tools"))]
mod against_clang;
mod catalog;
mod family;
mod hash;
mod macros;
mod requirement;
mod template;
#[cfg(test)]
mod tests;
mod types;

use cllint_base::options::BuildOptions;
use cllint_base::target::{Target, Version};
use smallvec::SmallVec;

use crate::types::{Access, Scalar, Space, Type};
use catalog::{EntryKind, Name};
pub use family::FamilyId;
pub use macros::predefined_macro;
pub use requirement::{Missing, Requirement};

/// One concrete signature of a builtin function.
#[derive(Clone, Debug)]
pub struct Overload {
    pub result: Type,
    pub parameters: SmallVec<[Type; 4]>,
    pub family: FamilyId,
}

/// A builtin function that has no fixed signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    AsType(Type),
    Printf,
    ToSpace(Space),
    ReadPipe,
    WritePipe,
    ReservePipe(Access),
    CommitPipe(Access),
    PipeQuery,
    EnqueueKernel,
    KernelQuery,
    KernelNdRangeQuery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Function,
    Type,
    Constant,
    Macro,
}

/// What an editor says about a builtin name.
pub struct Documentation {
    pub kind: NameKind,
    /// A sentence or two, in Markdown.
    pub description: &'static str,
    pub requirement: Requirement,
    pub link: String,
}

/// The overloads of a function on this target. Empty for a [`Special`] one.
pub fn overloads(name: &str, target: &Target) -> Vec<Overload> {
    let mut overloads = Vec::new();
    for found in catalog::find(name).filter(|it| it.entry().kind == EntryKind::Function) {
        family::add_overloads(found, target, &mut overloads);
    }
    overloads
}

/// The overloads that a device with every capability has and this target lacks, with the reason.
pub(crate) fn missing_overloads(name: &str, target: &Target) -> Vec<(Overload, Missing)> {
    let everything = overloads(name, &Target::for_version(target.version.max(Version::V2_0)));
    let explained = everything.into_iter().filter_map(|overload| {
        let of_types =
            || overload.type_requirement().missing(target).filter(|_| !is_generic(&overload));
        let missing = overload.family.requirement().missing(target).or_else(of_types)?;
        Some((overload, missing))
    });
    explained.collect()
}

/// Where there is no generic address space, such an overload has named ones in its place.
fn is_generic(overload: &Overload) -> bool {
    let mut pointees = overload.parameters.iter().filter_map(|ty| ty.pointee());
    pointees.any(|pointee| pointee.space == Some(Space::Generic))
}

/// The families of a function on this target, [`Special`] or not.
pub fn families(name: &str, target: &Target) -> Vec<FamilyId> {
    let of_entry = |found: &'static Name| {
        let ways = family::families(found).zip(ways_to_have(found, target.address_bits()));
        ways.filter(|(_, requirement)| requirement.is_met(target)).map(|(family, _)| family)
    };
    catalog::find(name).flat_map(of_entry).collect()
}

pub fn special(name: &str, target: &Target) -> Option<(Special, FamilyId)> {
    let family = family::families(available(name, EntryKind::Special, target)?).next()?;
    Some((Special::named(name, target.address_bits())?, family))
}

impl Special {
    fn named(name: &str, address_bits: u64) -> Option<Self> {
        if let Some(type_name) = name.strip_prefix("as_") {
            return types::spelled(type_name, address_bits).map(Self::AsType);
        }
        Some(match name.trim_start_matches("work_group_").trim_start_matches("sub_group_") {
            "printf" => Self::Printf,
            "to_global" => Self::ToSpace(Space::Global),
            "to_local" => Self::ToSpace(Space::Local),
            "to_private" => Self::ToSpace(Space::Private),
            "read_pipe" => Self::ReadPipe,
            "write_pipe" => Self::WritePipe,
            "reserve_read_pipe" => Self::ReservePipe(Access::ReadOnly),
            "reserve_write_pipe" => Self::ReservePipe(Access::WriteOnly),
            "commit_read_pipe" => Self::CommitPipe(Access::ReadOnly),
            "commit_write_pipe" => Self::CommitPipe(Access::WriteOnly),
            "get_pipe_num_packets" | "get_pipe_max_packets" => Self::PipeQuery,
            "enqueue_kernel" => Self::EnqueueKernel,
            query if query.ends_with("_for_ndrange") => Self::KernelNdRangeQuery,
            query if query.starts_with("get_kernel_") => Self::KernelQuery,
            _ => return None,
        })
    }
}

/// A type name that needs no declaration on this target: `uint`, `float4`, `size_t`, `image2d_t`.
/// Images come as `read_only`.
pub fn type_named(name: &str, target: &Target) -> Option<Type> {
    available(name, EntryKind::Type, target)
        .and_then(|_| types::spelled(name, target.address_bits()))
}

/// `true` and `false` are `bool`. The others are `int`, like every enumerator in C.
pub fn constant_named(name: &str, target: &Target) -> Option<(Type, i64)> {
    let value = available(name, EntryKind::Constant, target)?.entry().definition.get();
    let ty = if matches!(name, "true" | "false") { Type::scalar(Scalar::Bool) } else { Type::INT };
    Some((ty, value.trim().parse().ok()?))
}

/// Whether `name` is a builtin function or constant on any target.
pub fn is_value(name: &str) -> bool {
    catalog::find(name).any(|it| !matches!(it.entry().kind, EntryKind::Type | EntryKind::Macro))
}

/// Why a builtin that other targets have does not exist on this one.
pub fn why_missing(name: &str, target: &Target) -> Option<Missing> {
    let first = catalog::find(name).next()?;
    let exists = catalog::find(name).any(|found| is_met(found, target));
    if exists { None } else { ways_to_have(first, target.address_bits()).next()?.missing(target) }
}

/// Every name that the target predefines, sorted.
pub fn names(target: &Target) -> Vec<(String, NameKind)> {
    let options = BuildOptions::default();
    let existing = catalog::all().iter().filter(|name| match name.entry().kind {
        EntryKind::Macro => predefined_macro(name.text.get(), target, &options).is_some(),
        _ => is_met(name, target),
    });
    let mut names =
        Vec::from_iter(existing.map(|it| (it.text.get().to_owned(), it.entry().kind.into())));
    let own_macros = target.profile().into_iter().flat_map(|profile| profile.macros.keys());
    let macros = target.capabilities().chain(own_macros.map(String::as_str));
    names.extend(macros.map(|name| (name.to_owned(), NameKind::Macro)));
    names.sort();
    names.dedup();
    names
}

/// Describes a builtin name of any target. For a function, a [`FamilyId`] is more exact.
pub fn documentation(name: &str) -> Option<Documentation> {
    let found = catalog::find(name).next()?;
    let (entry, requirement) = (found.entry(), ways_to_have(found, 64).next()?);
    let (kind, description) = (entry.kind.into(), entry.description.get());
    Some(Documentation { kind, description, requirement, link: entry.link() })
}

impl From<EntryKind> for NameKind {
    fn from(kind: EntryKind) -> Self {
        match kind {
            EntryKind::Function | EntryKind::Special => Self::Function,
            EntryKind::Type => Self::Type,
            EntryKind::Constant => Self::Constant,
            EntryKind::Macro => Self::Macro,
        }
    }
}

fn available(name: &str, kind: EntryKind, target: &Target) -> Option<&'static Name> {
    catalog::find(name).find(|found| found.entry().kind == kind && is_met(found, target))
}

fn is_met(name: &'static Name, target: &Target) -> bool {
    ways_to_have(name, target.address_bits()).any(|requirement| requirement.is_met(target))
}

/// A target has the name if it meets any of these: one for each family of a function, with the
/// most usual first.
fn ways_to_have(name: &'static Name, address_bits: u64) -> impl Iterator<Item = Requirement> {
    let (entry, text) = (name.entry(), name.text.get());
    // Every device can point to a `half`.
    let own_type = match entry.kind {
        EntryKind::Type if text != "half" => types::spelled(text, address_bits),
        EntryKind::Special => {
            text.strip_prefix("as_").and_then(|it| types::spelled(it, address_bits))
        }
        _ => None,
    };
    let of_type = move || own_type.map(types::arithmetic_requirement).unwrap_or_default();
    let of_families = family::families(name).map(move |family| match entry.kind {
        EntryKind::Special => family.requirement().and(of_type()),
        _ => family.least_requirement(address_bits),
    });
    let of_entry = entry.forms().is_empty().then(|| entry.requirement().and(of_type()));
    of_families.chain(of_entry)
}
