//! Predefined macros: those of the data, of the target's capabilities, and of its profile.

use std::borrow::Cow;

use cllint_base::options::BuildOptions;
use cllint_base::target::Target;

use super::available;
use super::catalog::EntryKind;

/// The parameter list of a function-like macro, without its parentheses, and the replacement text
/// of a macro that the target predefines. The preprocessor asks the first time that it meets a
/// name, so start-up defines nothing.
pub fn predefined_macro(
    name: &str,
    target: &Target,
    options: &BuildOptions,
) -> Option<(Option<&'static str>, Cow<'static, str>)> {
    if let Some(text) = target.profile().and_then(|profile| profile.macros.get(name)) {
        return Some((None, text.clone().into()));
    }
    if (name.starts_with("cl") || name.starts_with("__") || target.is_profile)
        && target.defines(name)
    {
        return Some((None, "1".into()));
    }
    let definition = available(name, EntryKind::Macro, target)?.entry().definition.get();
    match definition.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((parameters, text)) => Some((Some(parameters), text.trim_start().into())),
        None if definition.is_empty() => Some((None, computed(name, target, options)?.into())),
        None => Some((None, definition.trim_start().into())),
    }
}

fn computed(name: &str, target: &Target, options: &BuildOptions) -> Option<String> {
    let value = match name {
        "__OPENCL_C_VERSION__" => Some(target.version.number()),
        "__OPENCL_VERSION__" => Some(target.newest_version().number()),
        "__EMBEDDED_PROFILE__" => target.profile()?.embedded.then_some(1),
        "__FAST_RELAXED_MATH__" => options.fast_relaxed_math.then_some(1),
        "__FINITE_MATH_ONLY__" => {
            Some((options.finite_math_only || options.fast_relaxed_math).into())
        }
        _ => None,
    };
    value.map(|value| value.to_string())
}
