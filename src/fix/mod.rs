//! `--fix` and `--diff`.
//!
//! Fixes are applied in memory, a file's at a time, and every program that reads the file is
//! checked again. If that shows harm, they are halved until the culprit is found and dropped.
//! Files are written only when no fix is left.

mod diff;
mod edits;
mod store;
mod verdict;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cllint_analyzer::project::{has_kernel_as_code, identity, normalize, portable};
use cllint_analyzer::{Finding, Safety};
use cllint_hosts::Host;

use crate::check::{Batch, Origin, Outcome, Overlay, Stdin};
use crate::output::{Fingerprint, PathStyle};
use crate::terminal;
use crate::workers::Sessions;
use store::Original;
use verdict::{is_harmless, is_syntax_error};

/// Far more than fixes that uncover one another need.
const MOST_ROUNDS: usize = 200;

/// Returns the number of fixes, and an outcome for each input as it is afterwards.
pub fn run(
    batch: &Batch<'_>,
    overlay: &mut Overlay,
    stdin: Option<&Stdin>,
    paths: &PathStyle,
) -> Result<(usize, Vec<Outcome>)> {
    // A driver is too slow to ask after each step.
    let without_driver = &Batch { builder: None, ..*batch };
    let unfixed = without_driver.check_all(overlay);
    let mut fixer = Fixer::new(without_driver, overlay, unfixed.clone());
    if let Some(stdin) = stdin {
        let original = Original::new(&stdin.path, stdin.bytes.clone());
        fixer.files.insert(identity(&stdin.path), File::new(&stdin.path, original));
    }
    ensure!(
        (0..MOST_ROUNDS).any(|_| !fixer.round()),
        "the fixes did not settle after {MOST_ROUNDS} rounds, so no file was changed"
    );
    if batch.args.diff {
        terminal::print(|out| {
            fixer.changed().try_for_each(|File { original, text, .. }| {
                let [old, new] = [original.text(), text].map(|text| original.with_mark(text));
                diff::write(out, &portable(paths.show(original.path()).as_ref()), &old, &new)
            })
        })?;
        return Ok((fixer.count(), unfixed));
    }
    let failures = match stdin {
        Some(stdin) => Vec::from_iter(fixer.answer(stdin).err()),
        None => fixer.save(paths),
    };
    let count = fixer.count();
    let is_outdated = batch.builder.is_some() || !failures.is_empty();
    let mut outcomes = if is_outdated { batch.check_all(fixer.overlay) } else { fixer.outcomes };
    outcomes.extend(failures.iter().map(Outcome::failed));
    Ok((count, outcomes))
}

struct Fixer<'a> {
    batch: &'a Batch<'a>,
    overlay: &'a mut Overlay,
    sessions: Sessions,
    /// One for each input, of the text as it is now.
    outcomes: Vec<Outcome>,
    /// By [`identity`]. `None` for a file that must be left alone.
    files: BTreeMap<PathBuf, Option<File>>,
    /// The [`identity`] of each path that a program read, which costs system calls to find.
    identities: HashMap<PathBuf, PathBuf>,
    /// By input, whether its findings are about OpenCL C. Known once one of them has a fix.
    is_opencl: HashMap<usize, bool>,
    /// Findings whose fix does harm.
    rejected: HashSet<(Fingerprint, String)>,
}

struct File {
    original: Original,
    text: String,
    fixes: usize,
}

impl File {
    fn new(path: &Path, original: Result<Original>) -> Option<Self> {
        let original = original.inspect_err(|error| refuse(path, &format!("{error:#}"))).ok()?;
        Some(Self { text: original.text().to_owned(), original, fixes: 0 })
    }

    fn is_changed(&self) -> bool {
        self.text != self.original.text()
    }
}

impl<'a> Fixer<'a> {
    fn new(batch: &'a Batch<'a>, overlay: &'a mut Overlay, outcomes: Vec<Outcome>) -> Self {
        let (files, identities, is_opencl, rejected) = Default::default();
        let sessions = Sessions::shared();
        Self { batch, overlay, sessions, outcomes, files, identities, is_opencl, rejected }
    }

    fn changed(&self) -> impl Iterator<Item = &File> {
        self.files.values().flatten().filter(|file| file.is_changed())
    }

    fn count(&self) -> usize {
        self.files.values().flatten().map(|file| file.fixes).sum()
    }

    /// Writes and names the changed files. Returns the failures, whose fixes are undone.
    fn save(&mut self, paths: &PathStyle) -> Vec<anyhow::Error> {
        let mut failures = Vec::new();
        for file in self.files.values_mut().flatten().filter(|file| file.is_changed()) {
            let path = file.original.path();
            match file.original.replace(&file.text) {
                Ok(()) => terminal::note(format_args!("Changed {}.", paths.show(path))),
                Err(error) => {
                    self.overlay.replace(path, file.original.text().to_owned());
                    file.fixes = 0;
                    failures.push(error);
                }
            }
        }
        failures
    }

    /// Prints the fixed text of standard input.
    fn answer(&self, stdin: &Stdin) -> Result<()> {
        let fixed = self.files[&identity(&stdin.path)].as_ref();
        let bytes = fixed.map_or(stdin.bytes.clone(), |file| file.original.encode(&file.text));
        terminal::print(|out| out.write_all(&bytes))
    }

    /// Whether any fix was applied or rejected.
    fn round(&mut self) -> bool {
        let is_wanted = |finding: &&Finding| {
            let safety = finding.fix.as_ref().map(|fix| fix.safety);
            safety.is_some_and(|it| it == Safety::Safe || self.batch.args.unsafe_fixes)
        };
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for (index, outcome) in self.outcomes.iter().enumerate() {
            for finding in outcome.findings.iter().filter(is_wanted) {
                let judge = || is_opencl(self.batch, index, outcome, self.overlay);
                if *self.is_opencl.entry(index).or_insert_with(judge) {
                    let file = identity(finding.location.file.path());
                    by_file.entry(file).or_default().push(finding.clone());
                }
            }
        }
        let before = (self.count(), self.rejected.len());
        for mut findings in by_file.into_values() {
            findings.retain(|finding| self.can_apply(finding));
            if findings.iter().any(is_syntax_error) {
                findings.retain(is_syntax_error);
            }
            self.apply_harmless(&edits::compatible(findings));
        }
        (self.count(), self.rejected.len()) != before
    }

    /// A fix waits for the next round if its text has changed in this one.
    fn can_apply(&mut self, finding: &Finding) -> bool {
        !self.rejected.contains(&key(finding))
            && edits::of(finding).iter().all(|edit| {
                let (path, text) = (edit.location.file.path(), edit.location.file.text());
                self.open(path).is_some_and(|file| file.text == text)
            })
    }

    fn open(&mut self, path: &Path) -> Option<&mut File> {
        // The answer to standard input has no room for a header.
        let Batch { args, inputs, project, .. } = self.batch;
        let may_open = args.diff || inputs.iter().all(|it| it.origin != Origin::Stdin);
        let read = || {
            // A finding's own settings are heeded already, but those of a nested project are not.
            ensure!(!project.is_excluded(path)?, "it is excluded");
            Original::read(path)
        };
        let open = || if may_open { File::new(path, read()) } else { None };
        self.files.entry(identity(path)).or_insert_with(open).as_mut()
    }

    /// Applies all of the fixes or, if that does harm, some. Whether it applied any.
    fn apply_harmless(&mut self, findings: &[Finding]) -> bool {
        match findings {
            [] => false,
            _ if self.apply(findings) => true,
            [culprit] => {
                self.rejected.insert(key(culprit));
                false
            }
            _ => {
                let (first, second) = findings.split_at(findings.len() / 2);
                self.apply_harmless(first) || self.apply_harmless(second)
            }
        }
    }

    fn apply(&mut self, findings: &[Finding]) -> bool {
        let changes = edits::apply(findings);
        if changes.iter().all(|change| change.text == change.before.text()) {
            return false;
        }
        changes.iter().for_each(|it| self.overlay.replace(it.before.path(), it.text.clone()));
        let changed = HashSet::<_>::from_iter(changes.iter().map(|it| identity(it.before.path())));
        let mut is_changed = |path: &PathBuf| {
            changed.contains(self.identities.entry(path.clone()).or_insert_with(|| identity(path)))
        };
        let mut fresh = Vec::new();
        for (index, old) in
            self.outcomes.iter().enumerate().filter(|it| it.1.files.iter().any(&mut is_changed))
        {
            let new = self.batch.check(&self.batch.inputs[index], self.overlay, &mut self.sessions);
            if !is_harmless(findings, old, &new) {
                changes
                    .iter()
                    .for_each(|it| self.overlay.replace(it.before.path(), it.before.text().into()));
                return false;
            }
            fresh.push((index, new));
        }
        fresh.into_iter().for_each(|(index, outcome)| self.outcomes[index] = outcome);
        for change in changes {
            self.open(change.before.path())
                .into_iter()
                .for_each(|file| file.text.clone_from(&change.text));
        }
        for edit in findings.iter().filter_map(|finding| edits::of(finding).first()) {
            if let Some(file) = self.open(edit.location.file.path()) {
                file.fixes += 1;
            }
        }
        true
    }
}

fn key(finding: &Finding) -> (Fingerprint, String) {
    let file = finding.location.file.path().display().to_string();
    (Fingerprint::new(file, finding), finding.message.clone())
}

/// A named file is checked as OpenCL C for want of anything else, but `cllint --fix *.c` must not
/// make a host's `sqrtf` a `sqrt`.
fn is_opencl(batch: &Batch<'_>, index: usize, outcome: &Outcome, overlay: &Overlay) -> bool {
    let input = &batch.inputs[index];
    let is_kernel =
        |path: &PathBuf| batch.project.settings(path).is_ok_and(|it| it.is_kernel(path));
    let has_kernel =
        |path: &PathBuf| overlay.load_once(path).is_ok_and(|it| has_kernel_as_code(it.text()));
    let is_opencl = input.origin == Origin::Stdin && batch.args.stdin_filename.is_none()
        || outcome.files.iter().any(is_kernel)
        || overlay.load_once(&input.path).is_ok_and(|file| Host::read(&file).is_some())
        || outcome.files.iter().any(has_kernel);
    if !is_opencl {
        refuse(&input.path, "it may be host code; if it is not, list it under `[[programs]]`");
    }
    is_opencl
}

fn refuse(path: &Path, reason: &str) {
    terminal::note(format_args!("{}: not fixed: {reason}", normalize(path).display()));
}
