//! `--format json`: one array of findings.

use std::io::{self, Write};

use cllint_analyzer::{Finding, Fix, Location};
use serde_json::{Value, json};

use super::paths::PathStyle;
use crate::terminal::is_control;

pub fn write(out: &mut impl Write, findings: &[Finding], paths: &PathStyle) -> io::Result<()> {
    write_json(out, &findings.iter().map(|finding| to_json(finding, paths)).collect())
}

/// serde_json escapes only the controls that JSON forbids; the others steer terminals too.
pub fn write_json(out: &mut impl Write, value: &Value) -> io::Result<()> {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if is_control(character) && character != '\n' {
            text += &format!("\\u{:04x}", character as u32);
        } else {
            text.push(character);
        }
    }
    out.write_all(text.as_bytes())
}

fn to_json(finding: &Finding, paths: &PathStyle) -> Value {
    let related = finding
        .related
        .iter()
        .map(|it| placed(&it.location, paths, json!({"message": it.message})));
    let included_from = finding.included_from.iter().map(|it| placed(it, paths, json!({})));
    let fields = json!({
        "rule": finding.rule.name,
        "severity": finding.severity,
        "message": finding.message,
        "label": finding.label,
        "related": Value::from_iter(related),
        "included_from": Value::from_iter(included_from),
        "notes": finding.notes,
        "help": finding.help,
        "fix": finding.fix.as_ref().map(|fix| fix_to_json(fix, paths)),
        "targets": finding.targets,
        "variants": finding.variants,
    });
    placed(&finding.location, paths, fields)
}

fn fix_to_json(fix: &Fix, paths: &PathStyle) -> Value {
    let edits =
        fix.edits.iter().map(|edit| placed(&edit.location, paths, json!({"text": edit.text})));
    json!({"title": fix.title, "safety": fix.safety, "edits": Value::from_iter(edits)})
}

fn placed(location: &Location, paths: &PathStyle, mut object: Value) -> Value {
    let (start, end) = (location.start(), location.end());
    object["file"] = paths.show(location.file.path()).into();
    object["line"] = start.line.into();
    object["column"] = start.column.into();
    object["end_line"] = end.line.into();
    object["end_column"] = end.column.into();
    object
}
