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
use cllint_analyzer::{Finding, Safety};

use crate::check::{Batch, Outcome, Overlay, Stdin};
use crate::output::{Fingerprint, PathStyle};
use crate::terminal;
use crate::workers::Sessions;
use store::Original;

/// Far more than fixes that uncover one another need.
const MOST_ROUNDS: usize = 200;

/// Returns the number of fixes. Unless it only shows a diff, it brings `outcomes` up to date.
pub fn run(
    batch: &Batch<'_>,
    overlay: Overlay,
    stdin: Option<&Stdin>,
    outcomes: &mut Vec<Outcome>,
    paths: &PathStyle,
) -> Result<usize> {
    let mut fixer = Fixer {
        batch,
        overlay,
        sessions: Sessions::default(),
        outcomes: outcomes.clone(),
        files: BTreeMap::new(),
        rejected: HashSet::new(),
        count: 0,
    };
    if let Some(stdin) = stdin {
        let original = Original::new(&stdin.path, stdin.bytes.clone());
        fixer.files.insert(identity(&stdin.path), File::new(&stdin.path, original));
    }
    anyhow::ensure!(
        (0..MOST_ROUNDS).any(|_| !fixer.round()),
        "the fixes did not settle after {MOST_ROUNDS} rounds, so no file was changed"
    );

    let changed = || fixer.files.values().flatten().filter(|it| it.text != it.original.text());
    if batch.args.diff {
        terminal::print(|out| changed().try_for_each(|file| write_diff(out, file, paths)))?;
        return Ok(fixer.count);
    }
    if let Some(stdin) = stdin {
        let fixed = fixer.files[&identity(&stdin.path)].as_ref();
        let bytes = fixed.map_or(stdin.bytes.clone(), |file| file.original.encode(&file.text));
        terminal::print(|out| out.write_all(&bytes))?;
    } else {
        let failures = changed().filter_map(|file| file.original.replace(&file.text).err());
        let failures =
            failures.map(|it| Outcome { failure: Some(format!("{it:#}")), ..Outcome::default() });
        fixer.outcomes.extend(failures);
    }
    *outcomes = fixer.outcomes;
    Ok(fixer.count)
}

struct Fixer<'a> {
    batch: &'a Batch<'a>,
    overlay: Overlay,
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

impl Fixer<'_> {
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
        let may_open = self.batch.args.diff || self.batch.args.paths.iter().all(|it| it != "-");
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
            let new =
                self.batch.check(&self.batch.inputs[index], &self.overlay, &mut self.sessions);
            if adds_error(old, &new) {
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

fn adds_error(old: &Outcome, new: &Outcome) -> bool {
    let mut balance = HashMap::<_, isize>::new();
    old.errors.iter().for_each(|error| *balance.entry(error).or_default() += 1);
    new.errors.iter().for_each(|error| *balance.entry(error).or_default() -= 1);
    new.failure.is_some() || balance.values().any(|&left| left < 0)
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
