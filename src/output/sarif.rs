//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};
use std::path::Path;

use cllint_analyzer::{Finding, Fix, Location, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::paths::PathStyle;
use super::{full_text, write_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn write(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    let rules =
        Vec::from_iter(Rule::all().filter(|&rule| findings.iter().any(|it| it.rule == rule)));
    let driver = json!({
        "name": "cllint",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.iter().map(|rule| descriptor(rule))),
    });
    let results = Value::from_iter(findings.iter().map(|finding| result(finding, &rules, &paths)));
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    write_json(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn descriptor(rule: &Rule) -> Value {
    let page = crate::rules::page(rule);
    let mut descriptor = json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary()},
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
    let physical =
        |it: &Location| json!({"artifactLocation": artifact(it, paths), "region": region(it)});
    let related = finding.related.iter().map(|it| (&it.location, &*it.message));
    let includes = finding.included_from.iter().map(|location| (location, "included from here"));
    let related = related.chain(includes).enumerate().map(|(id, (location, text))| {
        json!({"id": id, "physicalLocation": physical(location), "message": message(text)})
    });
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rules.iter().position(|&rule| rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&full_text(finding)),
        "locations": [{"physicalLocation": physical(&finding.location)}],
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

/// Braces would start a placeholder (section 3.11.5), and `[text](target)` a link (3.11.6).
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn artifact(location: &Location, paths: &PathStyle) -> Value {
    let path = paths.show(location.file.path());
    let encoded = utf8_percent_encode(&path, RESERVED_IN_PATH).to_string();
    let uri = match (Path::new(&path).is_absolute(), path.starts_with('/')) {
        (false, _) => encoded,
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
