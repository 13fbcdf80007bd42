//! Checks test programs against markers in their own text.
//!
//! `// ^^^ error: rule` marks the text above the carets, and `// expect: warning: rule` the whole
//! line above. `// ^^^ type: int4` gives an expression's type. `// options: ...` sets build options.
//! `// target: NAME` picks a shipped profile, and `// profile: KEY = VALUE` lines make one.
//! `// advice` turns the rules on speed on.
//! Every finding needs a marker, but for infos of rules that no marker names.

use std::collections::BTreeSet;
use std::sync::Arc;

use cllint_base::finding::Finding;
use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::rules::Rule;
use cllint_base::severity::Severity;
pub(crate) use cllint_base::source::NoFiles;
use cllint_base::source::SourceFile;
use cllint_base::target::{Target, Version};
use cllint_front::unit::Unit;

use crate::session::Session;

pub(crate) fn program(source: &str) -> Program {
    let value_of = |key| source.lines().find_map(|line| line.trim().strip_prefix(key));
    let options = BuildOptions::parse(value_of("// options:").unwrap_or("")).unwrap();
    let profile = source.lines().filter_map(|line| line.trim().strip_prefix("// profile:"));
    let profile = Vec::from_iter(profile).join("\n");
    let target = match value_of("// target:") {
        Some(name) => Target::shipped(name.trim()).expect("a shipped profile"),
        None if !profile.is_empty() => {
            Target::from_profile("device", &format!("format = 1\n{profile}")).unwrap()
        }
        None => Target::for_version(Version::V1_2),
    };
    let target = options.version.map_or(target.clone(), |version| target.with_version(version));
    let mut program =
        Program::new(Arc::new(SourceFile::new("test.cl", source)), options, Arc::new(target));
    program.external =
        value_of("// external:").unwrap_or("").split_whitespace().map(Into::into).collect();
    if value_of("// advice").is_some() {
        program.rules_off.clear();
    }
    program
}

pub(crate) fn findings(source: &str) -> Vec<Finding> {
    let mut findings = Session::default().check(&program(source), &NoFiles).findings;
    findings.sort_by_key(|finding| finding.location.range.start);
    findings
}

pub(crate) fn with_unit<T>(source: &str, work: impl FnOnce(Unit<'_>) -> T) -> T {
    let mut session = Session::default();
    session.check(&program(source), &NoFiles);
    work(session.unit().unwrap())
}

/// The source with every fix applied, safe or not.
pub(crate) fn fixed(source: &str) -> String {
    let fixes = findings(source).into_iter().filter_map(|finding| finding.fix);
    let mut edits = Vec::from_iter(fixes.flat_map(|fix| fix.edits));
    edits.sort_by_key(|edit| edit.location.range.start);
    let mut text = source.to_owned();
    for edit in edits.iter().rev() {
        text.replace_range(
            edit.location.range.start as usize..edit.location.range.end as usize,
            &edit.text,
        );
    }
    text
}

struct Marker<'a> {
    line: u32,
    columns: Option<(u32, u32)>,
    text: &'a str,
}

fn markers(source: &str) -> Vec<Marker<'_>> {
    let (mut markers, mut line) = (Vec::new(), 0);
    for (number, whole) in (1..).zip(source.lines()) {
        let comment = whole.trim_start().strip_prefix("//").unwrap_or_default().trim_start();
        if let Some(text) = comment.strip_prefix("expect:") {
            markers.push(Marker { line, columns: None, text: text.trim() });
        } else if comment.starts_with('^') {
            let text = comment.trim_start_matches('^');
            let column = |rest: &str| (whole.len() - rest.len()) as u32 + 1;
            markers.push(Marker {
                line,
                columns: Some((column(comment), column(text))),
                text: text.trim(),
            });
        } else {
            line = number;
        }
    }
    markers
}

#[track_caller]
pub(crate) fn check(source: &str) {
    let is_named = |rule: &Rule| markers(source).iter().any(|it| it.text.ends_with(rule.name));
    compare(source, |finding| finding.severity > Severity::Info || is_named(finding.rule));
}

/// Ignores the warnings and infos of other rules.
#[track_caller]
pub(crate) fn check_rule(rule: &Rule, source: &str) {
    compare(source, |finding| finding.severity == Severity::Error || finding.rule == rule);
}

/// The same for a rule on speed. `source` starts with a line break.
#[track_caller]
pub(crate) fn check_advice(rule: &Rule, source: &str) {
    check_rule(rule, &format!("// advice{source}"));
}

/// The message, label and help of each finding on speed.
pub(crate) fn advice(source: &str) -> String {
    let found =
        findings(&format!("// advice\n{source}")).into_iter().filter(|it| it.gain.is_some());
    let lines = found.flat_map(|it| [Some(it.message), it.label, it.help].into_iter().flatten());
    lines.map(|line| line + "\n").collect()
}

/// Ignores all warnings and infos that no marker names.
#[track_caller]
pub(crate) fn check_errors(source: &str) {
    let is_named = |it: &Finding| source.contains(&format!("{}: {}", it.severity, it.rule.name));
    compare(source, |finding| finding.severity == Severity::Error || is_named(finding));
}

#[track_caller]
fn compare(source: &str, counts: impl Fn(&Finding) -> bool) {
    let (types, mut expected): (Vec<_>, Vec<_>) =
        markers(source).into_iter().partition(|it| it.text.starts_with("type:"));
    let mut problems = Vec::new();
    for finding in findings(source).into_iter().filter(counts) {
        let (start, end) = (finding.location.start(), finding.location.end());
        let text = format!("{}: {}", finding.severity, finding.rule.name);
        // An empty range, or one that goes on to another line, is marked where it starts.
        let has_own_end = end.line == start.line && end.column > start.column;
        let fits = |(first, last)| first == start.column && (last == end.column || !has_own_end);
        match expected
            .iter()
            .position(|it| it.line == start.line && it.text == text && it.columns.is_none_or(fits))
        {
            Some(index) => drop(expected.remove(index)),
            None => problems.push(format!(
                "{}:{}-{}: unexpected {text}: {}",
                start.line, start.column, end.column, finding.message
            )),
        }
    }
    problems.extend(
        expected.iter().map(|it| format!("{}:{:?}: missing {}", it.line, it.columns, it.text)),
    );
    for marker in types {
        let found = with_unit(source, |unit| types_at(unit, &marker));
        if !found.contains(marker.text.trim_start_matches("type:").trim()) {
            problems.push(format!("{}: expected {}, found {found:?}", marker.line, marker.text));
        }
    }
    let numbered: String =
        (1..).zip(source.lines()).map(|(number, line)| format!("{number:3} {line}\n")).collect();
    assert!(problems.is_empty(), "\n{numbered}\n{}\n", problems.join("\n"));
}

fn types_at(unit: Unit<'_>, marker: &Marker<'_>) -> BTreeSet<String> {
    let is_marked = |range| {
        let location = unit.preprocessed.location(unit.preprocessed.span(range));
        let (start, end) = (location.start(), location.end());
        start.line == marker.line && Some((start.column, end.column)) == marker.columns
    };
    let of_item = |cx: cllint_front::unit::Context<'_>| {
        let marked = cx.ast.all_exprs().filter(|(_, expr)| is_marked(expr.range));
        Vec::from_iter(marked.map(|(id, _)| cx.show(cx.type_of(id))))
    };
    unit.contexts().flat_map(of_item).collect()
}
