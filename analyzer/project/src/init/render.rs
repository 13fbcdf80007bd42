//! Writes plans as a commented `cllint.toml`, and in words.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use cllint_base::paths::portable;
use cllint_base::target::Version;

use super::hosts::Builds;
use super::plan::Plan;
use super::tree::{FileIndex, Tree, has_kernel_extension};
use super::trial::Solution;
use super::{Proposal, names};

const WIDTH: usize = 100;

/// What a `[[programs]]` entry says: options, and the defines of each variant.
type Entry = (Plan, Vec<Vec<String>>);

/// With no `common` plan, nothing is set for every file, so that what the hosts say still counts.
pub(super) fn render(
    tree: &Tree,
    common: Option<&Plan>,
    solutions: &[Solution],
    builds: &Builds,
) -> Proposal {
    let text =
        "# Settings for cllint. `cllint init` guessed them: compare them with the host code.\n";
    let mut proposal = Proposal { text: text.to_owned(), guesses: Vec::new() };
    match common {
        Some(common) => for_every_file(&mut proposal, tree, common, solutions),
        None => {
            proposal.text += "\n# A file that no entry lists is checked as its host builds it.\n";
            let files = match builds.settled.len() {
                0 => "kernel strings".to_owned(),
                1 => "1 kernel file".to_owned(),
                count => format!("{count} kernel files"),
            };
            proposal
                .guesses
                .push(format!("no settings for {files}: the host code shows the build"));
        }
    }
    let kinds = by_kind(tree, 0..tree.files.len());
    let mut entries = BTreeMap::<Entry, Vec<&Solution>>::new();
    for solution in solutions {
        let own = solution.plan.without(common.unwrap_or(&Plan::default()));
        if !own.is_empty()
            || !solution.variants.is_empty()
            || common.is_none() && !solution.external.is_empty()
            || !has_kernel_extension(&tree.files[solution.file].path)
        {
            entries.entry((own, solution.variants.clone())).or_default().push(solution);
        }
    }
    for (entry, solutions) in entries {
        let external = external(tree, solutions.iter().copied().filter(|_| common.is_none()));
        let files = Vec::from_iter(solutions.iter().map(|it| it.file));
        let globs = globs(tree, &kinds, &files);
        for_some_files(&mut proposal, tree, &entry, (&files, &globs), &external);
    }
    proposal
}

fn for_every_file(proposal: &mut Proposal, tree: &Tree, common: &Plan, solutions: &[Solution]) {
    let Proposal { text, guesses } = proposal;
    let version = String::from(common.version.unwrap_or(Version::V1_2));
    guesses.push(format!("language version: {version}"));
    *text += "\n# Language versions, or profiles from `cllint devices --export`.\n";
    *text += &list("targets", &[version]);

    let options = option_string(tree, &Plan { version: None, ..common.clone() });
    *text += "\n# Build options for every file, as the host passes them to clBuildProgram.\n";
    if options.is_empty() {
        *text += "# options = \"-D TILE=16 -I include\"\n";
    } else {
        *text += &format!("options = {}\n", quoted(&options));
        guesses.push(format!("options for every file: {options}"));
    }

    let external = external(tree, solutions.iter());
    if !external.is_empty() {
        *text += "\n# The host supplies these. Code that uses them is checked only in part:\n";
        *text += "# for a full check, give one a typical value with -D and remove it here.\n";
        *text += &list("external", &external);
        guesses.push(format!("supplied by the host: {}", external.join(", ")));
    }
}

fn for_some_files(
    Proposal { text, guesses }: &mut Proposal,
    tree: &Tree,
    (plan, variants): &Entry,
    (files, globs): (&[FileIndex], &[String]),
    external: &[String],
) {
    let options = option_string(tree, plan);
    let variants = variants.iter().map(|it| option_string(tree, &Plan::defining(it.clone())));
    let variants = Vec::from_iter(variants);
    let mut guess = Vec::from_iter((!options.is_empty()).then(|| options.clone()));
    let mut keys = list("files", globs);
    if !options.is_empty() {
        keys += &format!("options = {}\n", quoted(&options));
    }
    if !external.is_empty() {
        keys += &list("external", external);
        guess.push(format!("supplied by the host: {}", external.join(", ")));
    }
    if !variants.is_empty() {
        keys += &list("variants", &variants);
        guess.push(format!("{} variants", variants.len()));
    }
    let why = match (guess.is_empty(), plan.prepended.is_empty()) {
        (true, _) => "OpenCL C under another extension.",
        (false, true) => "These need options of their own.",
        (false, false) => "These use names from files that the host puts in front.",
    };
    *text += &format!("\n# {why}\n[[programs]]\n{keys}");
    let others =
        if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    let guess = if guess.is_empty() { "OpenCL C".to_owned() } else { guess.join("; ") };
    guesses.push(format!("{}{others}: {guess}", portable(&tree.files[files[0]].path)));
}

fn external<'a>(tree: &Tree, solutions: impl Iterator<Item = &'a Solution>) -> Vec<String> {
    let names = BTreeSet::from_iter(solutions.flat_map(|it| it.external.iter().cloned()));
    names::patterns(&names, tree.defined_names())
}

/// Files by their folder and extension.
type Kinds<'a> = BTreeMap<(&'a Path, Option<&'a OsStr>), Vec<FileIndex>>;

fn by_kind(tree: &Tree, files: impl Iterator<Item = FileIndex>) -> Kinds<'_> {
    let mut kinds = Kinds::new();
    for file in files {
        let kind = (tree.files[file].folder(), tree.files[file].path.extension());
        kinds.entry(kind).or_default().push(file);
    }
    kinds
}

/// For each folder, a list of files or a glob with exceptions, whichever is shorter.
fn globs(tree: &Tree, all: &Kinds<'_>, files: &[FileIndex]) -> Vec<String> {
    let literal = |path: &Path| globset::escape(&portable(path));
    let (mut globs, mut exceptions) = (Vec::new(), Vec::new());
    for ((folder, extension), listed) in by_kind(tree, files.iter().copied()) {
        let alike = &all[&(folder, extension)];
        if alike.len() - listed.len() + 1 < listed.len() {
            let others = alike.iter().filter(|it| listed.binary_search(it).is_err());
            let separator = if folder.as_os_str().is_empty() { "" } else { "/" };
            globs.push(format!(
                "{}{separator}*.{}",
                literal(folder),
                extension.unwrap_or_default().display()
            ));
            exceptions.extend(others.map(|&it| format!("!{}", literal(&tree.files[it].path))));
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
