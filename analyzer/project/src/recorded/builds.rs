//! Checks a file, or a host's strings, with the options and launches of a recorded run.

use std::sync::Arc;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::{Finding, Location};
use cllint_base::launch::Launches;
use cllint_base::options::{BuildOptions, MacroOption};
use cllint_base::paths::{absolute, is_same_file};
use cllint_base::program::Program;
use cllint_base::rules::{OUT_OF_BOUNDS, work_items};
use cllint_base::source::{Loader, SourceFile};
use cllint_base::target::Target;
use cllint_host_facts::kernel::Kernel;
use cllint_host_facts::record::Part;
use cllint_rules::coverage::{Gap, KernelCoverage};
use cllint_rules::session::Report;

use super::assemble::{Assembly, strings_in};
use super::recording::Recording;
use super::signature::interface_of;
use crate::link::{Holder, Reach, has_word};
use crate::{Build, Checked, Project, ProjectError, Settings, context};

/// Of one file. A common prelude may be a part of every program.
const MOST_BUILDS: usize = 64;
/// Of a header, whose findings the checks of its includers give too.
const MOST_HEADER_BUILDS: usize = 4;
/// Options tell builds apart as long as they fit on a line.
const LONGEST_VARIANT: usize = 60;

type Check<'a> = &'a mut dyn FnMut(&Program) -> Report;

/// What a record makes of a host file.
#[derive(Default)]
pub struct RecordedStrings {
    /// A string for each program that it was in, with its holes filled.
    pub checked: Vec<(Kernel, Checked)>,
    /// The parts that `checked` stand for.
    pub parts: Vec<Part>,
    pub outdated: Vec<String>,
}

impl Project {
    /// Checks `file` as the record has it. With no such build, `otherwise` checks it.
    pub(crate) fn check_recorded(
        &self,
        file: &Arc<SourceFile>,
        loader: &dyn Loader,
        check: Check<'_>,
        otherwise: impl FnOnce(Check<'_>) -> Result<Checked, ProjectError>,
    ) -> Result<Checked, ProjectError> {
        let recording = self.recording(file.path())?;
        let uses = recording.as_ref().and_then(|it| Some((it, it.uses_of(file.path())?)));
        let Some((recording, uses)) = uses else { return otherwise(check) };
        let (programs, most) = match uses.source.is_empty() {
            true => (&uses.header, MOST_HEADER_BUILDS),
            false => (&uses.source, MOST_BUILDS),
        };
        let settings = self.settings(file.path())?;
        let is_stored = recording.stored_file(file.path()).is_some();
        let mut launches = settings.launches.of(file.path());
        if !is_stored {
            let holder = Holder::File(absolute(file.path()));
            for join in self.joins_of_kernel(file, Reach::Near, loader)? {
                let programs = join.programs_of(file.path());
                launches.own.extend(join.launches_of(self, &holder, file.text(), programs));
            }
        }
        let checker = Checker { recording, settings: &settings, launches };
        if settings.states_text_of(file.path()) && !is_stored {
            if uses.source.is_empty() {
                return otherwise(check);
            }
            let mut builds = settings.builds(file)?;
            builds.iter_mut().for_each(|build| checker.run(build, programs, check));
            settings.expect_launches_to_fit(file.path(), &builds)?;
            return Ok(Checked { file: file.clone(), settings, builds, context: None });
        }

        let (mut builds, mut outdated, mut context) = (Vec::new(), Vec::new(), None);
        let chosen = &programs[..programs.len().min(most)];
        for (&index, variant) in chosen.iter().zip(variant_names(recording, chosen)) {
            match Assembly::new(recording, index, (file, &[]), loader) {
                Ok(assembly) => {
                    let made = checker.builds(index, &assembly, check)?;
                    builds.extend(
                        made.into_iter().map(|it| Build { variant: variant.clone(), ..it }),
                    );
                    context = context.or(assembly.is_joined.then_some(assembly.main));
                }
                Err(cause) => outdated.push(not_used(&cause)),
            }
        }
        if chosen.len() < uses.source.len() {
            let name = file.path().file_name().unwrap_or_default().display();
            let all = uses.source.len();
            outdated.push(format!("{name} is checked in {most} of its {all} recorded programs"));
        }
        // An edit may have removed the `#include` of a header, or put an error in front of it.
        builds.retain(|it| it.report.files.iter().any(|it| is_same_file(it.path(), file.path())));
        if !builds.is_empty() {
            settings.expect_launches_to_fit(file.path(), &builds)?;
        }
        let mut checked = match (builds.is_empty(), is_stored) {
            (false, _) => Checked { file: file.clone(), settings, builds, context },
            (true, false) => otherwise(check)?,
            (true, true) => skipped(file, settings)?,
        };
        if let Some(build) = checked.builds.first_mut() {
            build.program.provenance.outdated.extend(outdated);
        }
        Ok(checked)
    }

    #[doc(hidden)]
    pub fn check_recorded_strings(
        &self,
        host: &Arc<SourceFile>,
        loader: &dyn Loader,
        check: Check<'_>,
    ) -> Result<RecordedStrings, ProjectError> {
        let mut all = RecordedStrings::default();
        let Some(recording) = self.recording(host.path())? else { return Ok(all) };
        let Some(uses) = recording.uses_of(host.path()).filter(|it| !it.host.is_empty()) else {
            return Ok(all);
        };
        let (settings, strings) = (self.settings(host.path())?, strings_in(host));
        let launches = settings.launches.of(host.path());
        let checker = Checker { recording: &recording, settings: &settings, launches };
        for &index in &uses.host {
            let assembly = match Assembly::new(&recording, index, (host, &strings), loader) {
                Ok(assembly) => assembly,
                Err(cause) => {
                    all.outdated.push(not_used(&cause));
                    continue;
                }
            };
            let mut builds = checker.builds(index, &assembly, check)?;
            let Some(string) = assembly.string else { continue };
            // The other parts have checks of their own.
            for build in &mut builds {
                build.report.findings.retain(context::concerns(host));
            }
            let context = assembly.is_joined.then_some(assembly.main);
            let (file, settings) = (string.source.clone(), settings.clone());
            all.checked.push((string, Checked { file, settings, builds, context }));
            let parts = recording.record.programs[index].parts.iter();
            all.parts.extend(parts.filter(|it| matches!(it, Part::String { .. })).cloned());
        }
        Ok(all)
    }
}

struct Checker<'a> {
    recording: &'a Recording,
    settings: &'a Settings,
    /// Those that the settings state for the file, and those that the host's source shows.
    launches: Launches,
}

impl Checker<'_> {
    fn builds(
        &self,
        index: usize,
        assembly: &Assembly,
        check: Check<'_>,
    ) -> Result<Vec<Build>, ProjectError> {
        let Self { recording, settings, .. } = self;
        let recorded = &recording.record.programs[index];
        let mut own = recorded.build_options();
        let shown = settings.unless_stated(&own).to_words().join(" ");
        own.include_folders.push(".".into());
        own.include_folders.iter_mut().for_each(|folder| *folder = recording.locate(&*folder));
        let device = recorded.device.as_ref().filter(|_| !settings.states_targets());
        let device = device.and_then(|name| {
            Some(Target::for_device(name, recording.record.devices[name].profile.clone()?))
        });
        if settings.states_targets() {
            own.version = None;
        }
        let mut builds = settings.builds_with(&assembly.main, &own)?;
        for build in &mut builds {
            let program = &mut build.program;
            if let Some(device) = &device {
                let version = program.options.version.unwrap_or(device.version);
                program.target = Arc::new(device.with_version(version)).under(&program.options);
            }
            program.stored = assembly.stored.clone();
            let provenance = &mut program.provenance;
            (provenance.is_learnt, provenance.is_joined) = (true, assembly.is_joined);
            (provenance.is_exact, provenance.has_all_options) = (true, true);
            let parts = Vec::from_iter(recorded.parts.iter().map(Part::path)).join(", ");
            provenance.notes.push(format!("text, from the record: {parts}"));
            let shown = if shown.is_empty() { "none" } else { &shown };
            provenance.notes.push(format!("options, from the record: {shown}"));
            self.run(build, &[index], check);
            assembly.hide_in(&mut build.report);
            settle(&mut build.report);
            build.report.findings.retain(|finding| !self.is_foreign(finding));
        }
        Ok(builds)
    }

    /// Checks a build under the launches of these programs. Only a check tells whether a kernel has
    /// changed, so there is a second one if any has.
    fn run(&self, Build { program, report, .. }: &mut Build, programs: &[usize], check: Check<'_>) {
        let fits = |&index: &usize| !self.contradicts(&program.options, index);
        program.provenance.recorded = programs.iter().copied().filter(fits).collect();
        program.launches.clone_from(&self.launches);
        let others = program.launches.own.len();
        let recorded =
            program.provenance.recorded.iter().map(|&it| &self.recording.record.programs[it]);
        let kernels = recorded.flat_map(|it| &it.kernels).filter(|it| it.signature.is_some());
        let kernels = Vec::from_iter(kernels.filter(|it| !it.launches.is_empty()));
        program.launches.own.extend(kernels.iter().flat_map(|kernel| kernel.known_launches()));
        *report = check(program);

        let (same, changed): (Vec<_>, Vec<_>) =
            kernels.into_iter().partition(|kernel| interface_of(kernel, report).is_some());
        if changed.is_empty() {
            return;
        }
        let lost = changed.iter().filter(|old| same.iter().all(|it| it.name != old.name));
        program.provenance.outdated.extend(lost.map(|kernel| {
            let is_there = report.interfaces.iter().any(|it| it.name == kernel.name);
            let cause = if is_there { "its signature has changed" } else { "it is gone" };
            format!(
                "the recorded launches of `{}` are dropped, as {cause}; record again",
                kernel.name
            )
        }));
        program.launches.own.truncate(others);
        program.launches.own.extend(same.iter().flat_map(|kernel| kernel.known_launches()));
        *report = check(program);
    }

    /// Whether it is about a library's header alone, and breaks no build. A race or a bad index there
    /// may be the fault of the caller or the launch.
    fn is_foreign(&self, finding: &Finding) -> bool {
        let path = finding.location.file.path();
        finding.severity < Severity::Error
            && path.starts_with(self.recording.stored_folder())
            && !self.recording.is_source(path)
            && !work_items::RULES.contains(&finding.rule)
            && *finding.rule != OUT_OF_BOUNDS
    }

    /// Whether the user gives a macro another value than the run did. The launches may depend on it,
    /// as a group's size does on that of a tile.
    fn contradicts(&self, options: &BuildOptions, index: usize) -> bool {
        let record = &self.recording.record;
        let program = &record.programs[index];
        let recorded = program.build_options().macros;
        let texts = || {
            program.parts.iter().flat_map(|part| match part {
                Part::Text(id) => &record.texts[id][..],
                _ => &[],
            })
        };
        options.macros.iter().filter(|option| !recorded.contains(option)).any(|option| {
            let (MacroOption::Define(text) | MacroOption::Undefine(text)) = option;
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            let name = name.split('(').next().unwrap_or(name);
            let sets_otherwise = |line: &String| {
                let mut words = line.split_whitespace();
                words.next() == Some("#define") && words.next() == Some(name) && words.ne([value])
            };
            program.options.iter().any(|word| has_word(word, name)) || texts().any(sets_otherwise)
        })
    }
}

/// What follows from knowing all of the host's options.
fn settle(report: &mut Report) {
    // The run shows that no option sets the switch.
    for kernel in &mut report.kernels {
        kernel.gaps.retain(|gap| !matches!(gap, Gap::SwitchedOff { .. }));
    }
    if !report.undeclared.is_empty() || !report.missing_includes.is_empty() {
        let first = report.findings.iter_mut().find(|it| it.severity == Severity::Error);
        let note = "it is built as in the recorded run; if the host has changed, record again";
        first.into_iter().for_each(|finding| finding.notes.push(note.to_owned()));
    }
}

fn not_used(cause: &str) -> String {
    format!("a recorded program is not used, as {cause}; record again")
}

/// Stored text makes no sense without the rest of its program.
fn skipped(file: &Arc<SourceFile>, settings: Arc<Settings>) -> Result<Checked, ProjectError> {
    let mut builds = settings.builds(file)?;
    builds.truncate(1);
    for head in cllint_host_facts::heads::as_code(file.text()) {
        let name = Location { file: file.clone(), range: head.name };
        builds[0].report.kernels.push(KernelCoverage::skipped(name, "its record is out of date"));
    }
    Ok(Checked { file: file.clone(), settings, builds, context: None })
}

/// What tells each program from the others: its own options, or else its number.
fn variant_names(recording: &Recording, programs: &[usize]) -> Vec<Option<String>> {
    let options = |&index: &usize| &recording.record.programs[index].options;
    let name = |index: &usize| {
        let is_special = |word: &&String| !programs.iter().all(|it| options(it).contains(word));
        let special = Vec::from_iter(options(index).iter().filter(is_special).cloned()).join(" ");
        let is_telling = (1..=LONGEST_VARIANT).contains(&special.len());
        if is_telling { special } else { format!("recorded program {}", index + 1) }
    };
    programs.iter().map(|index| (programs.len() > 1).then(|| name(index))).collect()
}
