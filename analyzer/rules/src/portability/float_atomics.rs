//! The features of `cl_ext_float_atomics`: one for each type, address space and kind of operation.

use cllint_base::target::Target;
use cllint_front::types::{Kind, Space};
use cllint_front::unit::{BuiltinCall, Context};

const PREFIX: &str = "__opencl_c_ext_fp";

/// The features that `call` needs, if it belongs to the extension. A generic pointer needs two.
pub(super) fn features(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Vec<String>> {
    let operation = match call.name.strip_prefix("atomic_")?.trim_end_matches("_explicit") {
        _ if !call.overload.requirement().names("cl_ext_float_atomics") => return None,
        "fetch_add" | "fetch_sub" => "add",
        "fetch_min" | "fetch_max" => "min_max",
        _ => "load_store",
    };
    let object = cx.type_of(*call.arguments.first()?).pointee()?;
    let Kind::Atomic(value) = object.kind else { return None };
    let bits = value.arithmetic()?.bits();
    let spaces = match object.space? {
        space @ (Space::Global | Space::Local) => vec![space],
        _ => vec![Space::Global, Space::Local],
    };
    let feature = |space: Space| format!("{PREFIX}{bits}_{}_atomic_{operation}", space.name());
    Some(spaces.into_iter().map(feature).collect())
}

/// Whether the target says which of these features it has.
pub(super) fn are_listed(target: &Target) -> bool {
    target.profile().is_none_or(|it| it.features.iter().any(|name| name.starts_with(PREFIX)))
}
