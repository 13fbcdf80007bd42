//! A macro that the host is expected to define.

use crate::diagnostic::Diagnostic;
use crate::syntax::ast::Name;

declare_rule! {
    /// Finds an undeclared name that looks like a macro from the host's build options. It is
    /// reported once, at its first use, and nothing that depends on it is reported.
    /// ```opencl,bad
    /// float weigh(float x) { return x * WEIGHT; }
    /// ```
    /// Give cllint the option that the host gives the driver:
    /// ```opencl,good
    /// // options: -D WEIGHT=0.5f
    /// float weigh(float x) { return x * WEIGHT; }
    /// ```
    /// If the value is computed at run time, list the name under `external` in `cllint.toml`. It
    /// is then accepted as a type, value, call or array length. `cllint init` writes that list.
    name: "missing-define", severity: Error, spec: "preprocessor-directives-and-macros"
}

/// Written in capitals, but for the prefix that the language's own constants have.
pub(crate) fn looks_like_a_macro(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_uppercase())
        && !name.bytes().any(|byte| byte.is_ascii_lowercase())
        && !name.starts_with("CLK_")
}

pub(super) fn at(name: Name, text: &str, similar: Option<&str>) -> Diagnostic {
    let help = format!(
        "if the host defines it, pass `-D {text}=...`, or list it under `external` in cllint.toml"
    );
    let error = RULE.at(name.token, format!("`{text}` is not defined")).help(help).once_per(text);
    match similar {
        Some(similar) => error.note(format!("`{similar}` is a similar name")),
        None => error,
    }
}
