//! SARIF 2.1.0, for code scanning.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use cllint_analyzer::{Finding, Fix, Location, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::paths::PathStyle;
use super::{Execution, full_text, line_hash, write_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn write(out: &mut impl Write, findings: &[Finding], run: &Execution<'_>) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    let rules =
        Vec::from_iter(Rule::all().filter(|&rule| findings.iter().any(|it| it.rule == rule)));
    let driver = json!({
        "name": "cllint",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.iter().map(|rule| descriptor(rule))),
    });
    let mut hashes = HashMap::new();
    let results = Value::from_iter(findings.iter().map(|finding| {
        let (file, line) = (&finding.location.file, finding.location.start().line as usize);
        let hashes = hashes.entry(file.path()).or_insert_with(|| line_hash::of_lines(file.text()));
        let mut result = result(finding, &rules, &paths);
        if let Some(hash) = hashes.get(line - 1) {
            result["partialFingerprints"] = json!({"primaryLocationLineHash": hash});
        }
        result
    }));
    let mut log = json!({
        "tool": {"driver": driver},
        "invocations": [invocation(run, &paths)],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
    });
    // An empty list would say that the analysis ran and found nothing (section 3.14.23).
    if run.has_begun || run.failures.is_empty() {
        log["results"] = results;
    }
    write_json(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [log]}))
}

fn invocation(run: &Execution<'_>, paths: &PathStyle) -> Value {
    let failures =
        run.failures.iter().map(|it| json!({"level": "error", "message": message(&it.message)}));
    let unchecked = run.kernels.iter().filter_map(|kernel| {
        let name = kernel.name.as_ref().map_or("code".to_owned(), |name| format!("`{name}`"));
        let text = format!("{name} was not checked in full: {}", kernel.gaps.first()?);
        let place = json!({"physicalLocation": physical(&kernel.location, paths)});
        Some(json!({"level": "warning", "message": message(&text), "locations": [place]}))
    });
    json!({
        "executionSuccessful": run.failures.is_empty(),
        "toolExecutionNotifications": Value::from_iter(failures.chain(unchecked)),
    })
}

fn physical(location: &Location, paths: &PathStyle) -> Value {
    json!({"artifactLocation": artifact(location, paths), "region": region(location)})
}

fn descriptor(rule: &Rule) -> Value {
    let page = doubled_braces(&crate::rules::page(rule));
    let mut descriptor = json!({
        "id": rule.name,
        "shortDescription": {"text": doubled_braces(&rule.summary())},
        "fullDescription": {"text": page.split("\n\n").next()},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    });
    if let Some(url) = rule.specification_url() {
        descriptor["helpUri"] = url.into();
    }
    descriptor
}

fn result(finding: &Finding, rules: &[&Rule], paths: &PathStyle) -> Value {
    let related = finding.related.iter().map(|it| (&it.location, &*it.message));
    let includes = finding.included_from.iter().map(|location| (location, "included from here"));
    let related = related.chain(includes).enumerate().map(|(id, (location, text))| {
        json!({"id": id, "physicalLocation": physical(location, paths), "message": message(text)})
    });
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rules.iter().position(|&rule| rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&full_text(finding)),
        "locations": [{"physicalLocation": physical(&finding.location, paths)}],
        "relatedLocations": Value::from_iter(related),
        "fixes": Value::from_iter(finding.fix.iter().map(|it| fix(it, paths))),
    })
}

fn fix(fix: &Fix, paths: &PathStyle) -> Value {
    let files = fix.edits.chunk_by(|a, b| a.location.file.path() == b.location.file.path());
    let changes = files.map(|edits| {
        let replacements = edits.iter().map(|edit| {
            json!({"deletedRegion": region(&edit.location), "insertedContent": {"text": edit.text}})
        });
        json!({
            "artifactLocation": artifact(&edits[0].location, paths),
            "replacements": Value::from_iter(replacements),
        })
    });
    json!({
        "description": message(&fix.title),
        "artifactChanges": Value::from_iter(changes),
        "properties": {"safety": fix.safety},
    })
}

/// A brace would start a placeholder (section 3.11.5).
fn doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// `[text](target)` would be a link (section 3.11.6).
fn message(text: &str) -> Value {
    json!({"text": doubled_braces(text).replace("](", "\\](")})
}

fn artifact(location: &Location, paths: &PathStyle) -> Value {
    let path = paths.show(location.file.path());
    let encoded = utf8_percent_encode(&path, RESERVED_IN_PATH).to_string();
    let uri = match (Path::new(&path).is_absolute(), path.starts_with('/')) {
        (false, _) => encoded,
        // The server of a share is the URI's host.
        (true, true) if path.starts_with("//") => format!("file:{encoded}"),
        (true, true) => format!("file://{encoded}"),
        (true, false) => format!("file:///{}", encoded.replacen("%3A", ":", 1)),
    };
    json!({"uri": uri})
}

fn region(location: &Location) -> Value {
    let (start, end) = (location.start(), location.end());
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
