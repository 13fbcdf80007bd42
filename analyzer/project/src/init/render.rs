//! Writes plans as a commented `cllint.toml`, and in words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use cllint_base::paths::portable;
use cllint_base::target::Version;

use super::plan::Plan;
use super::tree::{FileIndex, Tree, has_kernel_extension};
use super::trial::Solution;
use super::{Proposal, names};

const WIDTH: usize = 100;

pub(super) fn render(tree: &Tree, common: &Plan, solutions: &[Solution]) -> Proposal {
    let version = String::from(common.version.unwrap_or(Version::V1_2));
    let mut text =
        "# Settings for cllint. `cllint init` guessed them: compare them with the host code.\n"
            .to_owned();
    let mut guesses = vec![format!("language version: {version}")];
    text += "\n# Language versions, or profiles from `cllint devices --export`.\n";
    text += &list("targets", &[version]);

    let options = option_string(tree, &Plan { version: None, ..common.clone() });
    text += "\n# Build options for every file, as the host passes them to clBuildProgram.\n";
    if options.is_empty() {
        text += "# options = \"-D TILE=16 -I include\"\n";
    } else {
        text += &format!("options = {}\n", quoted(&options));
        guesses.push(format!("options for every file: {options}"));
    }

    let external: BTreeSet<_> =
        solutions.iter().flat_map(|it| it.external.iter().cloned()).collect();
    let external = names::patterns(&external);
    if !external.is_empty() {
        text += "\n# The host supplies these. Code that uses them is checked only in part:\n";
        text += "# for a full check, give one a typical value with -D and remove it here.\n";
        text += &list("external", &external);
        guesses.push(format!("supplied by the host: {}", external.join(", ")));
    }

    for (plan, files) in groups(tree, common, solutions) {
        let (globs, options) = (globs(tree, &files), option_string(tree, &plan));
        let (why, guess) = match (options.is_empty(), plan.prepended.is_empty()) {
            (true, _) => ("OpenCL C under another extension.", "OpenCL C"),
            (false, true) => ("These need options of their own.", &*options),
            (false, false) => {
                ("These use names from files that the host puts in front.", &*options)
            }
        };
        text += &format!("\n# {why}\n[[programs]]\n{}", list("files", &globs));
        if !options.is_empty() {
            text += &format!("options = {}\n", quoted(&options));
        }
        let others =
            if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        guesses.push(format!("{}{others}: {guess}", portable(&tree.files[files[0]].path)));
    }
    Proposal { text, guesses }
}

/// The files that need a `[[programs]]` entry, by what they need beyond `common`.
fn groups(tree: &Tree, common: &Plan, solutions: &[Solution]) -> BTreeMap<Plan, Vec<FileIndex>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for solution in solutions {
        let own = solution.plan.without(common);
        if !own.is_empty() || !has_kernel_extension(&tree.files[solution.file].path) {
            groups.entry(own).or_default().push(solution.file);
        }
    }
    groups
}

/// For each folder, a list of files or a glob with exceptions, whichever is shorter.
fn globs(tree: &Tree, files: &[FileIndex]) -> Vec<String> {
    let kind = |file: FileIndex| (tree.files[file].folder(), tree.files[file].path.extension());
    let literal = |path: &Path| globset::escape(&portable(path));
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    files.iter().for_each(|&file| by_kind.entry(kind(file)).or_default().push(file));
    let (mut globs, mut exceptions) = (Vec::new(), Vec::new());
    for ((folder, extension), listed) in by_kind {
        let others = (0..tree.files.len())
            .filter(|it| kind(*it) == (folder, extension) && !listed.contains(it));
        let others = Vec::from_iter(others);
        if others.len() + 1 < listed.len() {
            let separator = if folder.as_os_str().is_empty() { "" } else { "/" };
            globs.push(format!(
                "{}{separator}*.{}",
                literal(folder),
                extension.unwrap_or_default().display()
            ));
            exceptions
                .extend(others.iter().map(|&it| format!("!{}", literal(&tree.files[it].path))));
        } else {
            globs.extend(listed.iter().map(|&file| literal(&tree.files[file].path)));
        }
    }
    [globs, exceptions].concat()
}

pub(super) fn option_string(tree: &Tree, plan: &Plan) -> String {
    let version = plan.version.map(|version| format!("-cl-std=CL{version}"));
    let defines = plan.defines.iter().map(|define| ("-D", define.clone()));
    let folders = plan.folders.iter().map(|folder| ("-I", portable(folder)));
    let files = plan.prepended.iter().map(|&file| ("-include", portable(&tree.files[file].path)));
    let words = defines.chain(folders).chain(files).map(|(option, value)| {
        let is_plain = value.chars().all(|it| it.is_alphanumeric() || "_-./=".contains(it));
        format!(
            "{option} {}",
            if is_plain { value } else { format!("'{}'", value.replace('\'', r"'\''")) }
        )
    });
    Vec::from_iter(version.into_iter().chain(words)).join(" ")
}

fn list(key: &str, items: &[String]) -> String {
    let items = Vec::from_iter(items.iter().map(|item| quoted(item)));
    let one_line = format!("{key} = [{}]\n", items.join(", "));
    if one_line.len() <= WIDTH {
        return one_line;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() + 2 <= WIDTH) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!("  {item},")),
        }
    }
    format!("{key} = [\n{}\n]\n", lines.join("\n"))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
