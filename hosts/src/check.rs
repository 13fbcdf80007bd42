//! Checks a host file's kernels, and keeps only the findings that no hole or unseen part explains.

use std::ops::Range;
use std::sync::Arc;

use cllint_analyzer::project::{Build, Checked, Project, ProjectError, Settings};
use cllint_analyzer::{Finding, Program, Report, Severity, SourceFile};

use crate::kernel::{Extent, HOLE_PREFIX, Kernel};
use crate::{Host, Skipped, names, recognize};

#[derive(Debug)]
pub struct CheckedHost {
    pub file: Arc<SourceFile>,
    pub kernels: Vec<CheckedKernel>,
    pub skipped: Vec<Skipped>,
    settings: Arc<Settings>,
}

#[derive(Debug)]
pub struct CheckedKernel {
    pub kernel: Kernel,
    /// In terms of `kernel.source`. A caller may add to its reports, as for any file.
    pub checked: Checked,
}

type Check<'a> = &'a mut dyn FnMut(&Program) -> Report;

/// How often a hole that breaks the syntax as a name is tried again as no text.
const MOST_RETRIES: usize = 8;

impl Host {
    /// Checks every build of each kernel with `check`, as [`Project::check`] does for a file.
    pub fn check(self, project: &Project, check: Check<'_>) -> Result<CheckedHost, ProjectError> {
        let Self { file, kernels, skipped } = self;
        let settings = project.settings(file.path())?;
        let mut host = CheckedHost { file, kernels: Vec::new(), skipped, settings };
        for kernel in kernels {
            let mut trial = Trial::new(kernel);
            match trial.run(&host.settings, check)? {
                Some(builds) => {
                    let (file, settings) = (trial.kernel.source.clone(), host.settings.clone());
                    let checked = Checked { file, settings, builds, context: None };
                    host.kernels.push(CheckedKernel { kernel: trial.kernel, checked });
                }
                None => {
                    let reason = "holes or macros from elsewhere hide its structure".to_owned();
                    host.skipped.push(Skipped { location: trial.kernel.location(), reason });
                }
            }
        }
        host.skipped.sort_by_key(|skipped| skipped.location.range.start);
        Ok(host)
    }
}

impl CheckedHost {
    /// The builds of all kernels, with their findings in the host file.
    pub fn combined(&self) -> Checked {
        let mut builds = Vec::new();
        for CheckedKernel { kernel, checked } in &self.kernels {
            for Build { program, variant, report: own } in &checked.builds {
                let mut report = Report::default();
                report
                    .findings
                    .extend(own.findings.iter().map(|it| kernel.finding_in_host(it.clone())));
                report.files.push(self.file.clone());
                report.files.extend(own.files.iter().skip(1).cloned());
                report.missing_includes.clone_from(&own.missing_includes);
                builds.push(Build { program: program.clone(), variant: variant.clone(), report });
            }
        }
        Checked { file: self.file.clone(), settings: self.settings.clone(), builds, context: None }
    }

    /// The kernel under a cursor in the host file, and the offset in its source.
    pub fn kernel_at(&self, host_offset: u32) -> Option<(&CheckedKernel, u32)> {
        self.kernels.iter().find_map(|it| Some((it, it.kernel.to_kernel(host_offset)?)))
    }
}

/// The search for a reading of one kernel's holes under which it parses.
struct Trial {
    kernel: Kernel,
    /// The holes that stand for declarations or statements.
    hidden: Vec<Range<u32>>,
    external: Vec<String>,
}

impl Trial {
    fn new(kernel: Kernel) -> Self {
        let mut external = kernel.options.external.clone();
        external.extend((!kernel.holes.is_empty()).then(|| format!("{HOLE_PREFIX}*")));
        let mut trial = Self { kernel, hidden: Vec::new(), external };
        trial.hide(statement_holes(&trial.kernel));
        trial
    }

    fn hide(&mut self, holes: Vec<Range<u32>>) {
        if !holes.is_empty() {
            self.kernel.blank(&holes);
            self.kernel.extent = Extent::Part;
            self.hidden.extend(holes);
        }
    }

    fn run(
        &mut self,
        settings: &Settings,
        check: Check<'_>,
    ) -> Result<Option<Vec<Build>>, ProjectError> {
        for _ in 0..MOST_RETRIES {
            let mut builds =
                settings.builds_with(&self.kernel.source, &self.kernel.options.known)?;
            for build in &mut builds {
                build.program.external.extend_from_slice(&self.external);
                build.report = check(&build.program);
            }
            let reports = || builds.iter().map(|build| &build.report);
            let supplied = Vec::from_iter(
                reports().flat_map(|it| names::supplied_elsewhere(&self.kernel, it)),
            );
            let findings = reports().flat_map(|report| &report.findings);
            let mut broken =
                findings.filter(|it| it.rule.name == "syntax" && self.kernel.holds(&it.location));
            if !supplied.is_empty() {
                self.external.extend(supplied);
            } else if let Some(near) = broken.find_map(|it| self.unknown_near(&it.location.range)) {
                let holes = self.kernel.holes.iter().filter(|it| touches(it, &near));
                let Some(hole) = holes.rev().find(|it| !self.hidden.contains(it)) else { break };
                self.hide(vec![hole.clone()]);
            } else {
                builds.iter_mut().for_each(|build| self.settle(&mut build.report));
                return Ok(Some(builds));
            }
        }
        Ok(None)
    }

    /// The few tokens around a syntax error, if a hole or an unknown macro is among them.
    fn unknown_near(&self, error: &Range<u32>) -> Option<Range<u32>> {
        const REACH: usize = 200;
        let source = self.kernel.source.text().as_bytes();
        let (start, end) = (error.start as usize, error.end as usize);
        let before = regex!(r"[;{}]?\s*((\w+|[^\w\s;{}])\s*){0,2}$")
            .find(&source[start.saturating_sub(REACH)..start]);
        let after = regex!(r"^\s*\w*").find(&source[end..]);
        let near = start - before.map_or(0, |it| it.len())..end + after.map_or(0, |it| it.len());
        let mut words = regex!(r"\w+").find_iter(&source[near.clone()]);
        let is_unknown_macro = |word: regex::bytes::Match<'_>| {
            let word = String::from_utf8_lossy(word.as_bytes());
            names::is_macro_like(&word)
                && !self.kernel.is_closed()
                && !word.starts_with("CLK_")
                && !word.starts_with(|it: char| it.is_ascii_digit())
                && !self.kernel.source.text().contains(&format!("define {word}"))
        };
        let near_range = near.start as u32..near.end as u32;
        let has_hole = self.kernel.holes.iter().any(|hole| touches(hole, &near_range));
        (has_hole || words.any(is_unknown_macro)).then_some(near_range)
    }

    fn settle(&self, report: &mut Report) {
        report.findings.retain(|finding| !self.is_doubtful(finding));
        // These keep a driver from being given text that is not the program's.
        report.externals_used.retain(|name| !name.starts_with(HOLE_PREFIX));
        let holes = self.kernel.holes.iter().take(1).map(|it| self.kernel.to_host(it.clone()));
        report.externals_used.extend(holes.map(|it| it.text().to_owned()));
    }

    fn is_doubtful(&self, finding: &Finding) -> bool {
        let (kernel, rule) = (&self.kernel, finding.rule.name);
        let is_include = finding.message.starts_with("cannot find the include");
        // PyOpenCL adds the folder of its own headers.
        if is_include && finding.location.text().contains("pyopencl-") {
            return true;
        } else if kernel.is_closed() || !kernel.holds(&finding.location) {
            return false;
        }
        let range = &finding.location.range;
        let is_open = kernel.options.is_open || kernel.extent != Extent::Whole;
        let function = declaration_around(kernel.source.text(), range.start as usize);
        let is_incomplete = self.hidden.iter().any(|it| function.contains(&(it.start as usize)));
        kernel.holes.iter().any(|hole| touches(hole, range) && !range.is_empty())
            || is_open && (is_include || finding.message.starts_with("#error"))
            || is_incomplete && finding.severity < Severity::Error
            || rule == "unused" && !kernel.holes.is_empty()
            // Another part may hold the pragma.
            || rule == "extension-gated" && kernel.extent == Extent::Part
    }
}

fn touches(hole: &Range<u32>, range: &Range<u32>) -> bool {
    hole.start < range.end && range.start < hole.end
}

/// The holes that stand where a statement or declaration would, and are not followed by its rest.
fn statement_holes(kernel: &Kernel) -> Vec<Range<u32>> {
    let mut code = recognize::code_only(kernel.source.text().into());
    let mut holes = Vec::new();
    for hole in &kernel.holes {
        let range = hole.start as usize..hole.end as usize;
        let starts_statement =
            code[..range.start].trim_ascii_end().last().is_none_or(|it| b";{}".contains(it));
        let is_initializer = code[..range.start]
            .trim_ascii_end()
            .strip_suffix(b"{")
            .is_some_and(|it| it.trim_ascii_end().ends_with(b"="));
        let stands_alone = regex!(r"^[ \t\r]*(\n|;|\}|$|(__)?kernel\b|__attribute__)")
            .is_match(&code[range.end..]);
        if starts_statement && stands_alone && !is_initializer && code[range.start] != b' ' {
            recognize::blank(&mut code[range]);
            holes.push(hole.clone());
        }
    }
    holes
}

/// From the end of the previous function to the end of the one that holds `offset`.
fn declaration_around(source: &str, offset: usize) -> Range<usize> {
    let (mut start, mut depth) = (0, 0usize);
    let mut opening = None;
    for (index, byte) in recognize::code_only(source.into()).into_iter().enumerate() {
        match byte {
            b'{' => {
                opening = opening.or(Some(index));
                depth += 1;
            }
            b'}' if depth <= 1 && index >= offset => return opening.unwrap_or(start)..index,
            b'}' if depth <= 1 => (start, depth, opening) = (index, 0, None),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    start..source.len()
}
