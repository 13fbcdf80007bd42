//! The messages that the protocol lacks. `docs/language-server.md` describes them.

use cllint_analyzer::{Rule, Severity};
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

pub(crate) const BUILD_COMMAND: &str = "cllint.server.build";
/// Its argument is a workspace edit. It stands for a code action in a client that takes no literals.
pub(crate) const APPLY_COMMAND: &str = "cllint.server.apply";

#[derive(Deserialize)]
pub(crate) struct DocumentParams {
    pub uri: Uri,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    pub uri: Uri,
    pub targets: Vec<String>,
    pub settings_file: Option<Uri>,
    pub problem: Option<String>,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "cllint/status";
}

#[derive(Serialize)]
pub(crate) struct RuleSummary {
    name: &'static str,
    severity: Severity,
    summary: String,
}

pub(crate) fn rules() -> Vec<RuleSummary> {
    let summarize = |rule: &Rule| RuleSummary {
        name: rule.name,
        severity: rule.severity,
        summary: rule.summary(),
    };
    Rule::all().map(summarize).collect()
}

#[derive(Deserialize)]
pub(crate) struct ExplainParams {
    pub rule: String,
}

#[derive(Serialize)]
pub(crate) struct Explanation {
    rule: &'static str,
    markdown: String,
}

pub(crate) fn explain(name: &str) -> Result<Explanation> {
    let unknown = || Error::invalid_params(format!("there is no rule named `{name}`"));
    let rule = Rule::named(name).ok_or_else(unknown)?;
    // Editors take the whole word after the fence for the language.
    let text = rule.explanation().replace("```opencl,bad", "```opencl");
    let mut markdown = format!("# {name}\n\n{}", text.replace("```opencl,good", "```opencl"));
    if let Some(url) = rule.specification_url() {
        markdown += &format!("\n[Specification]({url})\n");
    }
    Ok(Explanation { rule: rule.name, markdown })
}

/// The answer to a valid request that cannot be met.
pub(crate) fn refusal(reason: impl ToString) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: reason.to_string().into(),
        data: None,
    }
}
