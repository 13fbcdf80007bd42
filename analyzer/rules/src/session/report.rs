//! Turns the diagnostics of all phases into the findings of a program.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use cllint_base::diagnostic::{Diagnostic, Place, Safety, Severity};
use cllint_base::finding::{Edit, Finding, Location};
use cllint_base::limits::{ERRORS, FINDINGS};
use cllint_base::rules::LIMIT;
use cllint_base::source::SourceFile;
use cllint_base::symbol::Symbol;
use cllint_base::token::TokenId;
use cllint_front::cpp;
use cllint_front::interface::{self, KernelInterface};
use cllint_front::limit::Limit;
use cllint_front::unit::Unit;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::kernels;
use super::safety::Unseen;
use crate::coverage::KernelCoverage;
use crate::lint::Lints;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Of every rule, before any suppression comment or `[rules]` level applies.
    pub findings: Vec<Finding>,
    /// Every file that the program read, the main one first.
    pub files: Vec<Arc<SourceFile>>,
    /// The names that were used but not declared, each once, in order of first use.
    pub undeclared: Vec<String>,
    /// The `external` names that were used and had no value.
    pub externals_used: Vec<String>,
    /// What each `#include` that failed asked for.
    pub missing_includes: Vec<String>,
    /// The lines that conditionals leave out.
    pub skipped: Vec<Location>,
    /// Its kernels, also those that were not checked.
    pub kernels: Vec<KernelCoverage>,
    /// The program is C++ for OpenCL, which its one finding says.
    #[doc(hidden)]
    pub is_cpp: bool,
    /// What a host must know of the kernels that were parsed.
    #[doc(hidden)]
    pub interfaces: Vec<Arc<KernelInterface>>,
}

impl Report {
    pub(super) fn new(unit: Unit<'_>, lints: &Lints, inactive: &kernels::InHeaders) -> Self {
        let output = unit.preprocessed;
        let end = reliable_until(unit);
        if let Some(error) = cpp::cpp_error(unit, output.reliable_until) {
            let stop = (TokenId(0), output.place_span(error.place));
            return Self {
                findings: vec![output.locate(&error, unit.symbols)],
                files: output.files.clone(),
                kernels: kernels::list(unit, lints, inactive, Some(stop)),
                is_cpp: true,
                ..Self::default()
            };
        }
        let is_reliable = |token: TokenId| end.is_none_or(|end| token < end);
        let judged = unit.items.iter().filter(|item| is_reliable(item.range.first));
        let of_items = judged.flat_map(|item| &item.diagnostics);
        let excess = of_items.clone().filter(|it| it.severity == Severity::Error).nth(ERRORS);
        let of_items = of_items.chain(lints.all());
        let of_items = of_items.filter(|it| match it.place {
            // What is missing there may be in the part that was lost.
            Place::After(token) => is_reliable(token.next()),
            place => place.first_token().is_none_or(is_reliable),
        });
        let unresolved = || unit.items.iter().flat_map(|item| &item.model.unresolved);
        let undeclared =
            unresolved().filter(|(name, is_external)| !is_external && is_reliable(name.token));
        let externals = unresolved().filter(|it| it.1).map(|it| it.0.symbol);
        let mut findings = findings(unit, output.diagnostics.iter().chain(of_items));
        findings.extend(
            excess.map(|it| output.locate(&Limit::Errors.exceeded(it.place), unit.symbols)),
        );
        Self {
            findings,
            files: output.files.clone(),
            undeclared: distinct(unit, undeclared.map(|it| it.0.symbol)),
            externals_used: distinct(
                unit,
                output.tested_externals.iter().copied().chain(externals),
            ),
            missing_includes: output.missing_includes.clone(),
            skipped: Vec::from_iter(output.skipped.iter().map(|span| Location {
                file: output.file(span.file).clone(),
                range: span.start..span.end,
            })),
            kernels: kernels::list(unit, lints, inactive, end.map(|end| (end, output.stop_span()))),
            is_cpp: false,
            interfaces: interface::interfaces(unit),
        }
    }
}

/// A declaration that a missing include or a limit cuts short is not judged either.
fn reliable_until(unit: Unit<'_>) -> Option<TokenId> {
    let end = unit.preprocessed.reliable_until?;
    let last_kept =
        if end.index() == unit.preprocessed.tokens.len() { end.previous() } else { end };
    let cut = unit.items.iter().find(|item| item.range.contains(last_kept));
    Some(cut.map_or(end, |item| item.range.first))
}

fn distinct(unit: Unit<'_>, names: impl Iterator<Item = Symbol>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    names.filter(|&name| seen.insert(name)).map(|name| unit.text(name).to_owned()).collect()
}

/// A diagnostic that will be shown.
struct Shown<'a> {
    diagnostic: &'a Diagnostic,
    severity: Severity,
    repeats: Vec<&'a Diagnostic>,
}

fn findings<'a>(unit: Unit<'_>, diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Vec<Finding> {
    let mut shown = without_repeats(unit, diagnostics);
    let mut overflow = None;
    if shown.len() > FINDINGS {
        shown.sort_by_key(|it| Reverse(it.severity));
        let (first, count) = (&shown[FINDINGS], shown.len() - FINDINGS);
        let message =
            format!("{count} more findings are past the limit of {FINDINGS} for one program");
        overflow = Some(LIMIT.at(first.diagnostic.place, message).severity(first.severity));
        shown.truncate(FINDINGS);
    }
    let locate = |diagnostic| unit.preprocessed.locate(diagnostic, unit.symbols);
    let unseen = LazyCell::new(|| Unseen::of(unit));
    let located = shown.into_iter().map(|Shown { diagnostic, severity, repeats }| {
        let mut finding = locate(diagnostic);
        finding.severity = severity;
        if !repeats.is_empty() {
            let places = more_places(repeats.len());
            finding.notes.push(format!("the same holds in {places} in this file"));
            add_edits_of_repeats(unit, &mut finding, &repeats);
        }
        if let (Some(fix), Some(suggestion)) = (&mut finding.fix, &diagnostic.fix)
            && fix.safety == Safety::Safe
            && unseen.may_affect(fix, suggestion.is_lexical)
        {
            fix.safety = Safety::Unsafe;
        }
        finding
    });
    let mut findings = Vec::from_iter(located);
    findings.extend(overflow.iter().map(|it| unit.preprocessed.locate(it, unit.symbols)));
    findings
}

fn more_places(count: usize) -> String {
    format!("{count} more place{}", if count == 1 { "" } else { "s" })
}

fn add_edits_of_repeats(unit: Unit<'_>, finding: &mut Finding, repeats: &[&Diagnostic]) {
    let Some(fix) = &mut finding.fix else { return };
    let start = |edit: &Edit| edit.location.range.start;
    let mut edited: FxHashSet<_> = fix.edits.iter().map(start).collect();
    let suggestions = repeats.iter().filter_map(|it| it.fix.as_ref().filter(|it| it.mends_repeats));
    let mut count = 0;
    for more in suggestions.filter_map(|it| unit.preprocessed.fix(it)) {
        if more.safety == fix.safety && more.edits.iter().all(|it| edited.insert(start(it))) {
            fix.edits.extend(more.edits);
            count += 1;
        }
    }
    if count > 0 {
        fix.title += &format!(", and likewise in {}", more_places(count));
    }
}

/// Applies `-w` and `-Werror`, counts what shares a repeat key, and drops what a macro says twice.
fn without_repeats<'a>(
    unit: Unit<'_>,
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
) -> Vec<Shown<'a>> {
    // Warnings here do not carry clang's names, so any of them may be the one that is exempt.
    let are_warnings_errors = unit.options.warnings_as_errors
        && !unit.options.exempts_a_warning()
        && unit.preprocessed.muting_pragmas.is_empty();
    // Sized at once, since a set that grows reads every message again.
    let diagnostics = Vec::from_iter(diagnostics);
    let mut seen = FxHashSet::with_capacity_and_hasher(diagnostics.len(), FxBuildHasher);
    let mut shown: Vec<Shown<'a>> = Vec::with_capacity(diagnostics.len());
    let mut first_of_key = FxHashMap::default();
    for diagnostic in diagnostics {
        let severity = match diagnostic.compiler_warning {
            true if unit.options.no_warnings => continue,
            true if are_warnings_errors => Severity::Error,
            _ => diagnostic.severity,
        };
        let (rule, span) = (diagnostic.rule.name, unit.preprocessed.place_span(diagnostic.place));
        if !seen.insert((rule, span, &diagnostic.message)) {
            continue;
        }
        if let Some(key) = &diagnostic.repeat_key {
            match first_of_key.entry((rule, span.file, key)) {
                Entry::Vacant(entry) => drop(entry.insert(shown.len())),
                Entry::Occupied(first) => {
                    shown[*first.get()].repeats.push(diagnostic);
                    continue;
                }
            }
        }
        shown.push(Shown { diagnostic, severity, repeats: Vec::new() });
    }
    shown
}
