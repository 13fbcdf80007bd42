//! Runs the command, writes its record, and explains what the driver refused.
//!
//! Standard output is the command's alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cllint_analyzer::project::recorded::{RECORD_FILE, Record, RecordChoice, Recording};
use cllint_analyzer::project::{Project, absolute};
use cllint_analyzer::{Finding, Severity};
use cllint_base::rules::hosts;
use cllint_device::record::{Observation, Recorder, Sight, end_like};
use cllint_host_facts::record::status_name;

use super::RecordArgs;
use crate::output::PathStyle;
use crate::terminal::{self, count, note};
use crate::{Status, atomic, check};

const MOST_EXPLAINED: usize = 20;
const MOST_NAMED: usize = 5;

pub fn run(args: &RecordArgs) -> Result<Status> {
    let project = Project::default();
    let path = match &args.output {
        Some(path) => absolute(path),
        None => match &project.settings_in(Path::new("."))?.file {
            Some(settings) => settings.with_file_name(RECORD_FILE),
            None => absolute(Path::new(RECORD_FILE)),
        },
    };
    // A run may be long, so what can fail is tried first.
    let shown = PathStyle::for_arguments(&[]).show(&path);
    earlier_record(&path, args.append).with_context(|| format!("cannot write {shown}"))?;
    let recorder = Recorder::new().context("cannot set up the recorder in the temporary folder")?;
    let (program, arguments) = args.command.split_first().context("no command is given")?;
    let status = recorder.run(program, arguments);
    let status = status.with_context(|| format!("cannot run `{}`", program.display()))?;

    let output = Output { project, path, shown, is_appending: args.append };
    let seen = recorder.finish().context("cannot read the recorder's journal");
    if let Err(error) = seen.and_then(|seen| output.write(seen, !status.success())) {
        if status.success() {
            return Err(error);
        }
        terminal::failure(format_args!("{error:#}"));
    }
    end_like(status)
}

/// What the file holds. Only a record is ever replaced, though it may be a damaged one.
fn earlier_record(path: &Path, is_appending: bool) -> Result<Record> {
    tempfile::tempfile_in(path.parent().unwrap_or(path))?;
    if !path.exists() {
        return Ok(Record::default());
    }
    let is_empty = atomic::ensure_replaceable(path)?.len() == 0;
    match Recording::read(path) {
        Ok(record) => Ok(record),
        Err(error) => {
            ensure!(is_empty || !is_appending, error.message);
            let is_record = path.ends_with(RECORD_FILE)
                || std::fs::read_to_string(path).is_ok_and(|it| it.contains("\"cllint-record\":"));
            ensure!(
                is_empty || is_record,
                "the file is no record; name another, or remove it first"
            );
            Ok(Record::default())
        }
    }
}

struct Output {
    project: Project,
    path: PathBuf,
    shown: String,
    is_appending: bool,
}

impl Output {
    fn write(&self, mut seen: Observation, has_failed: bool) -> Result<()> {
        if seen.has_overflow {
            note("The recorder ran out of room, so some calls are missing. Record a shorter run.");
        }
        if seen.run.builds.is_empty() {
            note(format_args!("Recorded nothing: {}", why_nothing(&seen)));
            return Ok(());
        }
        if !seen.from_binaries.is_empty() {
            note(format_args!("Some kernels are missing: {}", about_binaries(&seen)));
        }
        let mut left_out = seen.run.thin();
        let cannot_write = || format!("cannot write {}", self.shown);
        for name in
            seen.add_profiles(&earlier_record(&self.path, false).with_context(cannot_write)?)
        {
            note(format_args!("{name} could not be asked what it has, so checks will not use it."));
        }
        let base = self.project.base_for(&self.path);
        let (mut new, remarks) = self.project.make_record(seen.run, &base, has_failed);
        remarks.iter().for_each(note);
        left_out += new.tidy();
        if new.programs.is_empty() {
            return Ok(());
        }
        left_out += self.save(new.clone()).with_context(cannot_write)?;

        let kernels = || new.programs.iter().flat_map(|program| &program.kernels);
        let launches = kernels().map(|kernel| kernel.launches.len()).sum::<usize>();
        note(format_args!(
            "Recorded {}, {} and {launches} {} in {}.",
            count(new.programs.len(), "program"),
            count(BTreeSet::from_iter(kernels().map(|kernel| &kernel.name)).len(), "kernel"),
            if launches == 1 { "launch" } else { "launches" },
            self.shown
        ));
        if left_out > 0 {
            note(format_args!(
                "Left out {}, to keep the record small.",
                count(left_out, "similar build")
            ));
        }
        let files = new.programs.iter().flat_map(|program| program.files());
        if files.into_iter().any(|file| file.starts_with("../")) && self.path.ends_with(RECORD_FILE)
        {
            note(
                "Some of its files lie outside its folder. Their checks need `--record` to find it.",
            );
        }
        self.explain(Recording::new(new, base));
        Ok(())
    }

    /// Gives the number of programs for which there was no room.
    fn save(&self, new: Record) -> Result<usize> {
        // Runs that append at the same time take turns.
        let folder = std::fs::File::open(self.path.parent().unwrap_or(&self.path))?;
        _ = folder.lock();
        let mut record = match self.is_appending {
            true => earlier_record(&self.path, true)?,
            false => Record::default(),
        };
        record.append(new);
        let left_out = record.tidy();
        let write = if self.path.exists() { atomic::replace } else { atomic::create };
        write(&self.path, record.to_json().as_bytes())?;
        Ok(left_out)
    }

    /// Shows the findings that tell why the driver refused a call in this run.
    fn explain(&self, recording: Recording) {
        let programs = recording.record.programs.iter().enumerate();
        let refused = Vec::from_iter(programs.filter(|(_, program)| program.has_refusal()));
        let files = refused.iter().take(MOST_EXPLAINED).flat_map(|it| recording.files_of(it.0));
        let files = Vec::from_iter(BTreeSet::from_iter(files).into_iter().map(Path::to_owned));
        let mut statuses = BTreeSet::new();
        refused.iter().for_each(|(_, program)| statuses.extend(program.refusals()));
        if statuses.is_empty() {
            return;
        }
        let statuses = Vec::from_iter(statuses.into_iter().map(status_name)).join(", ");
        note(format_args!("The driver refused calls with {statuses}."));
        let project = Project::default().with_record(RecordChoice::Made(recording.into()));
        let tells =
            |it: &Finding| it.severity == Severity::Error || hosts::RULES.contains(&it.rule);
        let findings =
            Vec::from_iter(check::findings_in(files, &project).into_iter().filter(tells));
        let paths = PathStyle::for_arguments(&[]);
        for Finding { location, severity, rule, message, notes, .. } in
            findings.iter().take(MOST_EXPLAINED)
        {
            note(format_args!("{}: {severity}[{}]: {message}", paths.place(location), rule.name));
            notes.iter().for_each(|text| note(format_args!("  {text}")));
        }
        if findings.len() > MOST_EXPLAINED {
            note("Run `cllint` to see them all.");
        }
    }
}

fn why_nothing(seen: &Observation) -> String {
    match seen.sight {
        Sight::NotLoaded => "the recorder was never loaded. The command may be linked statically, \
            be set-user-id, or be for another processor. Record a dynamically linked build."
            .to_owned(),
        Sight::NoCalls => {
            "the command made no OpenCL program. Check that this run uses OpenCL, and \
            that it finds a device (`cllint doctor`). If it starts the host in a container, under \
            `sudo` or with a cleared environment, run `cllint record` in there."
                .to_owned()
        }
        Sight::Calls if seen.from_binaries.is_empty() => {
            "the command used OpenCL, but built no program from source. Record a run that gets as \
            far as `clBuildProgram`, with the host's cache of binaries cleared."
                .to_owned()
        }
        Sight::Calls => about_binaries(seen),
    }
}

fn about_binaries(seen: &Observation) -> String {
    let names = Vec::from_iter(seen.from_binaries.iter().take(MOST_NAMED).map(String::as_str));
    let more = if seen.from_binaries.len() > MOST_NAMED { " and more" } else { "" };
    format!(
        "the host loaded `{}`{more} from binaries or SPIR-V, which have no source. If it keeps a \
        cache of binaries, clear that or turn it off, and record again.",
        names.join("`, `")
    )
}
