//! The messages that the protocol lacks. `docs/language-server.md` describes them.

use cllint_analyzer::{Rule, Severity, Target, Version, coverage};
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{Location, Uri};

pub(crate) const BUILD_COMMAND: &str = "cllint.server.build";
pub(crate) const INIT_COMMAND: &str = "cllint.server.init";
/// Its argument is the text of a message. It stands behind a code lens.
pub(crate) const SHOW_COMMAND: &str = "cllint.server.show";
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "cllint/status";
}

/// Without a document, it is about the first workspace folder.
#[derive(Deserialize)]
pub(crate) struct ProjectParams {
    pub uri: Option<Uri>,
}

#[derive(Serialize)]
pub(crate) struct Initialized {
    pub uri: Uri,
    pub guesses: Vec<String>,
}

pub(crate) const VERSIONS: [Version; 6] =
    [Version::V1_0, Version::V1_1, Version::V1_2, Version::V2_0, Version::V3_0, Version::V3_1];

pub(crate) fn targets() -> Vec<String> {
    let versions = VERSIONS.into_iter().map(|version| format!("CL{version}"));
    versions.chain(Target::shipped_names().map(str::to_owned)).collect()
}

#[derive(Deserialize)]
pub(crate) struct TargetParams {
    pub uri: Option<Uri>,
    pub target: String,
}

#[derive(Deserialize)]
pub(crate) struct VariantParams {
    pub uri: Uri,
    pub show: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Variants {
    pub variants: Vec<String>,
    pub shown: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct CoverageRow {
    pub name: Option<String>,
    pub location: Location,
    pub status: coverage::Status,
    pub races: String,
    pub reasons: Vec<String>,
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
