//! A macro that the host is expected to define.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::MISSING_DEFINE;

use crate::syntax::ast::Name;

pub(super) fn at(name: Name, text: &str, similar: Option<&str>) -> Diagnostic {
    let help = format!(
        "if the host defines it, pass `-D {text}=...`, or list it under `external` in cllint.toml"
    );
    let error =
        MISSING_DEFINE.at(name.token, format!("`{text}` is not defined")).help(help).once_per(text);
    match similar {
        Some(similar) => error.note(format!("`{similar}` is a similar name")),
        None => error,
    }
}
