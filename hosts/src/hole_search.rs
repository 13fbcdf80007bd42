//! Checks one kernel, and keeps only the findings that no hole or unseen part explains.
//!
//! A hole is read as a name, unless its place shows that it is a statement or an operator. If the
//! syntax breaks next to a name, that hole is read as no text, and then as an operator. If the
//! syntax still breaks there, the kernel is skipped.

use std::collections::BTreeSet;
use std::ops::Range;

use cllint_analyzer::project::{Build, ProjectError, Settings};
use cllint_analyzer::{Finding, FindingKind, Program, Report, Severity};
use cllint_base::rules::{EXTENSION_GATED, UNUSED};
use cllint_host_facts::kernel::{Extent, HOLE_PREFIX, Kernel, touches};
use cllint_host_facts::{limits, recognize, regex};

use crate::coverage;
use crate::macro_effects::MacroEffects;
use crate::names::{self, HostWords};

const MOST_CHECKS: usize = 24;
const LONG: usize = 5_000;

/// What the findings of one check call for.
enum Step {
    Accept,
    AddHeaders(Vec<String>),
    AddNames(Vec<String>),
    /// Read a hole in this range in another way.
    ReadAgain(Range<u32>),
    GiveUp,
}

pub struct HoleSearch {
    pub kernel: Kernel,
    /// The holes that are not read as names, and so may hide any code.
    hidden: Vec<Range<u32>>,
    /// Those of them that are read as operators.
    operators: Vec<Range<u32>>,
    external: Vec<String>,
    /// The includes that the host is taken to supply.
    headers: Vec<String>,
}

impl HoleSearch {
    pub fn new(kernel: Kernel) -> Self {
        let mut external = kernel.options.external.clone();
        external.extend((!kernel.holes.is_empty()).then(|| format!("{HOLE_PREFIX}*")));
        let mut search = Self {
            kernel,
            hidden: Vec::new(),
            operators: Vec::new(),
            external,
            headers: Vec::new(),
        };
        search.hide(statement_holes(&search.kernel));
        search.make_operators(operator_holes(&search.kernel));
        search
    }

    /// The checked builds, unless no reading of the holes parses.
    pub fn run(
        &mut self,
        settings: &Settings,
        words: &HostWords<'_>,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Option<Vec<Build>>, ProjectError> {
        let is_long = self.kernel.source.text().len() > LONG && !self.kernel.is_closed();
        // A huge kernel gets fewer tries.
        let tries = 3 * limits::CHARACTERS / self.kernel.source.text().len().max(1);
        for _ in 0..tries.clamp(1, MOST_CHECKS) {
            let mut builds =
                settings.builds_with(&self.kernel.source, &self.kernel.options.known)?;
            for build in &mut builds {
                build.program.external.extend(self.external.iter().chain(&self.headers).cloned());
                build.program.launches.own.extend_from_slice(&self.kernel.options.launches);
                // The flow analysis of a long text is not worth repeating for each reading.
                build.report = match is_long {
                    true => check(&build.program.for_errors()),
                    false => check(&build.program),
                };
            }
            match self.next_step(&builds, words) {
                Step::Accept => {
                    for build in builds.iter_mut().filter(|_| is_long) {
                        build.report = check(&build.program);
                    }
                    builds.iter_mut().for_each(|build| self.settle(&mut build.report));
                    return Ok(Some(builds));
                }
                Step::AddHeaders(headers) => {
                    self.kernel.extent = Extent::Part;
                    self.headers.extend(headers);
                }
                Step::AddNames(names) => self.external.extend(names),
                Step::ReadAgain(near) if self.read_again(&near) => {}
                Step::ReadAgain(_) | Step::GiveUp => break,
            }
        }
        Ok(None)
    }

    fn next_step(&self, builds: &[Build], words: &HostWords<'_>) -> Step {
        let reports = || builds.iter().map(|build| &build.report);
        let findings = || reports().flat_map(|report| &report.findings);
        let headers = Vec::from_iter(reports().flat_map(|it| self.supplied_headers(it)));
        if !headers.is_empty() {
            return Step::AddHeaders(headers);
        }
        let is_clean = findings().all(|finding| finding.severity == Severity::Info);
        if is_clean && reports().all(|it| it.undeclared.is_empty()) || self.kernel.is_closed() {
            return Step::Accept;
        }
        let effects = MacroEffects::about(&self.kernel, self.hides_statements());
        let supplied = |report| names::supplied_elsewhere(&self.kernel, report, words, &effects);
        let names = BTreeSet::from_iter(reports().flat_map(supplied));
        if self.external.len() + names.len() > limits::SUPPLIED_NAMES {
            Step::GiveUp
        } else if !names.is_empty() {
            Step::AddNames(Vec::from_iter(names))
        } else if let Some(near) = findings().find_map(|finding| effects.around(finding)) {
            Step::ReadAgain(near)
        } else if findings().any(|finding| effects.may_undo(finding)) {
            Step::GiveUp
        } else {
            Step::Accept
        }
    }

    fn hides_statements(&self) -> bool {
        self.hidden.iter().any(|hole| !self.operators.contains(hole))
    }

    fn hide(&mut self, holes: Vec<Range<u32>>) {
        if !holes.is_empty() {
            self.kernel.fill(&holes, "");
            self.kernel.extent = Extent::Part;
            self.hidden.extend(holes);
        }
    }

    fn make_operators(&mut self, holes: Vec<Range<u32>>) {
        if !holes.is_empty() {
            self.hide(holes.clone());
            self.kernel.fill(&holes, "+");
            self.operators.extend(holes);
        }
    }

    /// Gives a hole in `near` its next reading, if one has any left.
    fn read_again(&mut self, near: &Range<u32>) -> bool {
        let mut holes = self.kernel.holes.iter().rev().filter(|hole| touches(hole, near));
        let Some(hole) = holes.find(|hole| !self.operators.contains(hole)).cloned() else {
            return false;
        };
        if self.hidden.contains(&hole) {
            self.make_operators(vec![hole]);
        } else {
            self.hide(vec![hole]);
        }
        true
    }

    /// The headers that were not found, but that the host may well supply.
    fn supplied_headers(&self, report: &Report) -> impl Iterator<Item = String> {
        let is_open = self.kernel.is_open();
        // PyOpenCL adds the folder of its own headers.
        let is_supplied = move |name: &&String| {
            is_open || name.starts_with("pyopencl-") || name.contains(HOLE_PREFIX)
        };
        report.missing_includes.iter().filter(is_supplied).cloned()
    }

    fn settle(&self, report: &mut Report) {
        let bodies = self.incomplete_bodies();
        let is_in_doubt = |finding: &Finding| {
            finding.severity < Severity::Error
                && self.kernel.holds(&finding.location)
                && bodies.iter().any(|body| body.contains(&finding.location.range.start))
        };
        report.findings.retain(|finding| !self.is_explained(finding) && !is_in_doubt(finding));
        coverage::add_hidden_holes(&mut report.kernels, &self.hidden, &self.kernel);
        // An external name keeps a driver from being given text that is not the program's.
        report.externals_used.retain(|name| !name.starts_with(HOLE_PREFIX));
        let hole = self.kernel.holes.first().map(|hole| self.kernel.to_host(hole.clone()));
        report.externals_used.extend(hole.map(|hole| hole.text().to_owned()));
        report.externals_used.extend_from_slice(&self.headers);
    }

    /// Whether a hole, an unknown option or another part of the program may undo the finding.
    fn is_explained(&self, finding: &Finding) -> bool {
        let (kernel, rule, place) = (&self.kernel, finding.rule, &finding.location);
        kernel.is_open() && finding.kind == FindingKind::ErrorDirective
            || kernel.holds(place) && kernel.holes.iter().any(|hole| touches(hole, &place.range))
            || *rule == UNUSED && !kernel.holes.is_empty()
            || *rule == EXTENSION_GATED && kernel.extent == Extent::Part
    }

    /// The top-level declarations whose braces hold hidden code.
    fn incomplete_bodies(&self) -> Vec<Range<u32>> {
        let mut bodies = Vec::new();
        let (mut start, mut opening, mut depth) = (0, 0, 0usize);
        for (index, byte) in (0u32..).zip(recognize::code_only(self.kernel.source.text().into())) {
            match byte {
                b'{' if depth == 0 => (opening, depth) = (index, 1),
                b'{' => depth += 1,
                b'}' if depth == 1 => {
                    let is_incomplete = self.hidden.iter().any(|it| touches(it, &(opening..index)));
                    bodies.extend(is_incomplete.then_some(start..index + 1));
                    (start, depth) = (index + 1, 0);
                }
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        bodies
    }
}

/// The holes that clearly stand between two operands.
fn operator_holes(kernel: &Kernel) -> Vec<Range<u32>> {
    const REACH: usize = 200;
    let code = recognize::code_only(kernel.source.text().into());
    let is_operator = |hole: &&Range<u32>| {
        let (start, end) = (hole.start as usize, hole.end as usize);
        code[start] != b' '
            && regex!(r"(\]|=\s*\w+)\s+$").is_match(&code[start.saturating_sub(REACH)..start])
            && regex!(r"^[ \t]+[\w(]").is_match(&code[end..])
    };
    kernel.holes.iter().filter(is_operator).cloned().collect()
}

/// The holes that stand where a statement or declaration would, and are not followed by its rest.
fn statement_holes(kernel: &Kernel) -> Vec<Range<u32>> {
    let mut code = recognize::code_only(kernel.source.text().into());
    let end_of_statement = regex!(r"^[ \t\r]*(\n|;|\}|$|(__)?kernel\b|__attribute__)");
    let mut holes = Vec::new();
    for hole in &kernel.holes {
        let range = hole.start as usize..hole.end as usize;
        let starts_statement = match code[..range.start].trim_ascii_end() {
            [before @ .., b'{'] => !before.trim_ascii_end().ends_with(b"="),
            before => matches!(before, [] | [.., b';' | b'}']),
        };
        let is_code = code[range.start] != b' ';
        if is_code && starts_statement && end_of_statement.is_match(&code[range.end..]) {
            recognize::blank(&mut code[range]);
            holes.push(hole.clone());
        }
    }
    holes
}
