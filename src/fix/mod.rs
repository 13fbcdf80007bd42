//! `--fix` and `--diff`.
//!
//! Fixes are applied in memory, a file's at a time, and every program that reads the file is
//! checked again. If that shows a new error, they are halved until the culprit is found and
//! dropped. Files are written only when no fix is left.

mod edits;
mod store;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cllint_analyzer::project::identity;
use cllint_analyzer::{Finding, Safety, Severity};

use crate::check::{Batch, Origin, Outcome, Overlay, Stdin};
use crate::output::{Fingerprint, PathStyle};
use crate::terminal;
use crate::workers::Sessions;
use store::Original;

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
    anyhow::ensure!(
        (0..MOST_ROUNDS).any(|_| !fixer.round()),
        "the fixes did not settle after {MOST_ROUNDS} rounds, so no file was changed"
    );
    if batch.args.diff {
        terminal::print(|out| fixer.changed().try_for_each(|file| write_diff(out, file, paths)))?;
        return Ok((fixer.count, unfixed));
    }
    let failures = fixer.save(stdin);
    let mut outcomes =
        if batch.builder.is_some() { batch.check_all(fixer.overlay) } else { fixer.outcomes };
    outcomes.extend(failures.iter().map(Outcome::failed));
    Ok((fixer.count, outcomes))
}

struct Fixer<'a> {
    batch: &'a Batch<'a>,
    overlay: &'a mut Overlay,
    sessions: Sessions,
    /// One for each input, of the text as it is now.
    outcomes: Vec<Outcome>,
    /// By [`identity`]. `None` for a file that must be left alone.
    files: BTreeMap<PathBuf, Option<File>>,
    /// Findings whose fix adds an error.
    rejected: HashSet<(Fingerprint, String)>,
    count: usize,
}

struct File {
    original: Original,
    text: String,
}

impl File {
    fn new(path: &Path, original: Result<Original>) -> Option<Self> {
        let refuse =
            |error: &_| terminal::note(format_args!("{}: not fixed: {error:#}", path.display()));
        let original = original.inspect_err(refuse).ok()?;
        Some(Self { text: original.text().to_owned(), original })
    }
}

impl<'a> Fixer<'a> {
    fn new(batch: &'a Batch<'a>, overlay: &'a mut Overlay, outcomes: Vec<Outcome>) -> Self {
        let (sessions, files, rejected) = Default::default();
        Self { batch, overlay, sessions, outcomes, files, rejected, count: 0 }
    }

    fn changed(&self) -> impl Iterator<Item = &File> {
        self.files.values().flatten().filter(|file| file.text != file.original.text())
    }

    /// Writes the changed files, or else the answer to standard input. Returns what failed.
    fn save(&self, stdin: Option<&Stdin>) -> Vec<anyhow::Error> {
        let Some(stdin) = stdin else {
            return self.changed().filter_map(|it| it.original.replace(&it.text).err()).collect();
        };
        let fixed = self.files[&identity(&stdin.path)].as_ref();
        let bytes = fixed.map_or(stdin.bytes.clone(), |file| file.original.encode(&file.text));
        Vec::from_iter(terminal::print(|out| out.write_all(&bytes)).err())
    }

    /// Whether anything changed.
    fn round(&mut self) -> bool {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for finding in self.outcomes.iter().flat_map(|outcome| &outcome.findings) {
            let is_wanted = |safety| safety == Safety::Safe || self.batch.args.unsafe_fixes;
            if finding.fix.as_ref().is_some_and(|fix| is_wanted(fix.safety)) {
                by_file
                    .entry(identity(finding.location.file.path()))
                    .or_default()
                    .push(finding.clone());
            }
        }
        let before = self.count;
        for mut findings in by_file.into_values() {
            findings.retain(|finding| self.can_apply(finding));
            if findings.iter().any(mends_syntax) {
                findings.retain(mends_syntax);
            }
            self.apply_harmless(&edits::compatible(findings));
        }
        self.count > before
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
        let Batch { args, inputs, .. } = self.batch;
        let may_open = args.diff || inputs.iter().all(|it| it.origin != Origin::Stdin);
        let open = || may_open.then(|| File::new(path, Original::read(path))).flatten();
        self.files.entry(identity(path)).or_insert_with(open).as_mut()
    }

    /// Applies all of the fixes or, if that adds an error, some. Whether it applied any.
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
        let names = HashSet::<_>::from_iter(changes.iter().map(|it| it.before.path().file_name()));
        let is_changed =
            |path: &PathBuf| names.contains(&path.file_name()) && changed.contains(&identity(path));
        let mut fresh = Vec::new();
        for (index, old) in
            self.outcomes.iter().enumerate().filter(|it| it.1.files.iter().any(is_changed))
        {
            let new = self.batch.check(&self.batch.inputs[index], self.overlay, &mut self.sessions);
            let may_uncover = findings.iter().all(mends_syntax) && !old.errors.is_empty();
            if new.failure.is_some() || !may_uncover && adds_error(old, &new) {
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
        self.count += findings.len();
        true
    }
}

fn key(finding: &Finding) -> (Fingerprint, String) {
    let file = finding.location.file.path().display().to_string();
    (Fingerprint::new(file, finding), finding.message.clone())
}

/// Code with a syntax error is checked only in part, so errors that show once it is mended are old.
fn mends_syntax(finding: &Finding) -> bool {
    let is_safe = finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe);
    is_safe && finding.rule.name == "syntax" && finding.severity == Severity::Error
}

fn adds_error(old: &Outcome, new: &Outcome) -> bool {
    let mut balance = HashMap::<_, isize>::new();
    old.errors.iter().for_each(|error| *balance.entry(error).or_default() += 1);
    new.errors.iter().for_each(|error| *balance.entry(error).or_default() -= 1);
    balance.values().any(|&left| left < 0)
}

fn write_diff(out: &mut impl Write, file: &File, paths: &PathStyle) -> io::Result<()> {
    let name = paths.show(file.original.path());
    let name = terminal::printable(&name);
    let [old, new] = [file.original.text(), &file.text].map(|text| file.original.with_mark(text));
    let diff =
        similar::TextDiff::from_lines(&old, &new).unified_diff().header(&name, &name).to_string();
    // In a pipe it must stay a patch that applies.
    if io::stdout().is_terminal() {
        diff.lines().try_for_each(|line| writeln!(out, "{}", terminal::printable(line)))
    } else {
        out.write_all(diff.as_bytes())
    }
}
