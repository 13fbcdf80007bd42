//! Names that may be a vendor's builtins. Some, such as Qualcomm's, are in no public registry.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::target::Target;

const VENDORS: [&str; 5] = ["amd", "arm", "img", "intel", "qcom"];

/// Suggests `external` for such a name. On that vendor's device, `error` becomes a warning.
pub(super) fn adjust(target: &Target, name: &str, error: Diagnostic) -> Diagnostic {
    let Some((vendor, _)) = name.split_once('_').filter(|(it, _)| VENDORS.contains(it)) else {
        return error;
    };
    let error = error.help(format!(
        "if the driver supplies it, add `external = [\"{vendor}_*\"]` to `cllint.toml`"
    ));
    let prefix = format!("cl_{vendor}_");
    if target.is_profile && target.capabilities().any(|it| it.starts_with(&prefix)) {
        let note = format!("`{}` has `{prefix}*` extensions, which may declare it", target.name);
        return error.warning().note(note);
    }
    error
}
