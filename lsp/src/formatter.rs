//! Runs `clang-format`, and turns its output into edits that change nothing but the layout.

use std::env;
use std::io::{self, Read, Seek, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cllint_analyzer::SourceFile;
use cllint_analyzer::editor::first_changed_token;
use similar::{DiffTag, TextDiff};
use tower_lsp_server::ls_types::TextEdit;

use crate::positions::Encoding;

const NAME: &str = "clang-format";
/// Those that Debian and its kin put after the name. `InheritParentConfig` came with 13.
const VERSIONS: RangeInclusive<u32> = 13..=40;
/// The project's style, less two defaults of clang-format's that change tokens.
const STYLE: &str =
    "--style={BasedOnStyle: InheritParentConfig, SortIncludes: Never, BreakStringLiterals: false}";
const PATIENCE: Duration = Duration::from_secs(30);
const LOOK_INTERVAL: Duration = Duration::from_millis(5);
/// After this, the rest of the differences become one edit.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

/// `configured` is a name, or a path from `folder`. If empty, the usual names are tried.
pub(crate) fn find(configured: &str, folder: &Path) -> Result<PathBuf, String> {
    // A relative entry of `PATH` would let the workspace supply the program.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|it| it.is_absolute())).ok();
    let find =
        |name: &str| which::which_in(name, path.as_ref().filter(|it| !it.is_empty()), folder);
    if !configured.is_empty() {
        return find(configured).map_err(|_| {
            format!("the setting `cllint.clangFormat` is \"{configured}\", which is no program")
        });
    }
    let versioned = VERSIONS.rev().map(|version| format!("{NAME}-{version}"));
    [NAME.to_owned()].into_iter().chain(versioned).find_map(|name| find(&name).ok()).ok_or(format!(
        "formatting needs {NAME}, which is not on PATH. Install it, as with `pip install {NAME}` \
         or `apt install {NAME}`, or give its place in the setting `cllint.clangFormat`"
    ))
}

/// `lines` count from 1.
pub(crate) fn format(
    program: &Path,
    file: &SourceFile,
    lines: Option<RangeInclusive<u32>>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<String, String> {
    let mut command = Command::new(program);
    // The name leads to `.clang-format`, and an unknown extension is taken for C++.
    command.arg(STYLE).arg(format!("--assume-filename={}", file.path().display()));
    command.args(lines.map(|lines| format!("--lines={}:{}", lines.start(), lines.end())));
    let new = run(command, file.text(), is_cancelled)
        .map_err(|error| format!("{} failed: {error}", program.display()))?;
    match first_changed_token(file.text(), &new) {
        None => Ok(new),
        Some(offset) => Err(format!(
            "not formatted, as {NAME} would change the code at line {}, and not only its layout",
            file.line(offset)
        )),
    }
}

/// Files stand in for pipes, which a program could leave full.
fn run(mut command: Command, text: &str, is_cancelled: &dyn Fn() -> bool) -> io::Result<String> {
    let (mut input, output, errors) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(text.as_bytes())?;
    input.rewind()?;
    let mut child =
        command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let deadline = Instant::now() + PATIENCE;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if is_cancelled() || Instant::now() > deadline {
            child.kill().and_then(|()| child.wait())?;
            return Err(io::Error::other(format!("no answer in {} s", PATIENCE.as_secs())));
        }
        std::thread::sleep(LOOK_INTERVAL);
    };
    let (mut source, mut written) = (if status.success() { output } else { errors }, String::new());
    source.rewind()?;
    source.read_to_string(&mut written)?;
    if status.success() {
        return Ok(written);
    }
    Err(io::Error::other(written.lines().next().map_or(status.to_string(), str::to_owned)))
}

/// An edit for each run of changed lines, so that marks and the cursor stay where they are.
pub(crate) fn edits(old: &SourceFile, new: &str, encoding: Encoding) -> Vec<TextEdit> {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old.text(), new);
    let start = |line: usize| old.line_starts().get(line).map_or(old.text().len() as u32, |it| *it);
    let changes = diff.ops().iter().filter(|change| change.tag() != DiffTag::Equal);
    let edits = changes.map(|change| {
        let lines = change.old_range();
        let range = encoding.range(old, &(start(lines.start)..start(lines.end)));
        TextEdit::new(range, diff.new_slices()[change.new_range()].concat())
    });
    edits.collect()
}
