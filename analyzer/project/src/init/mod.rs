//! Guesses the settings of a project from its files.
//!
//! A file that [`hosts`] show how to build needs none. For the others, a rough [`skim`] of every file
//! suggests what the host might add to a program. [`search`] keeps
//! a suggestion only if checking the program with it leaves fewer errors. [`share`] then moves what
//! many files need into common settings, and [`render`] writes them down.

mod hosts;
mod names;
mod plan;
mod render;
mod search;
mod share;
mod skim;
mod spelled;
mod suggest;
mod tree;
mod trial;
mod variants;

use std::path::Path;

use cllint_base::options::MacroOption;
use cllint_base::program::Program;
use cllint_rules::session::Report;

use search::Search;
use tree::Tree;

pub struct Proposal {
    /// The text of a `cllint.toml` for the folder.
    pub text: String,
    /// What was guessed, a line each.
    pub guesses: Vec<String>,
}

/// `check` is usually [`cllint_rules::session::Session::check`]. `progress` gets the steps done, and their total.
pub fn propose(
    folder: &Path,
    check: &mut dyn FnMut(&Program) -> Report,
    progress: &dyn Fn(usize, usize),
) -> Proposal {
    let tree = Tree::read(folder);
    let builds = hosts::builds(&tree, check);
    let mut search = Search::new(&tree, check);
    let mut programs = tree.programs();
    programs.retain(|file| !builds.settled.contains(file));
    let mut solutions = Vec::new();
    for (done, &file) in programs.iter().enumerate() {
        progress(done, 2 * programs.len());
        solutions.extend(search.solve(file));
    }
    let mut common = share::simplify(&mut search, &mut solutions);
    for (done, solution) in (programs.len()..).zip(&mut solutions) {
        progress(done, 2 * programs.len());
        variants::add(&mut search, solution);
        // A selector is its variants' to set.
        common = common.without(&common.without(&solution.plan));
    }
    solutions.sort_by_key(|solution| (tree.files[solution.file].folder(), solution.file));
    render::render(&tree, Some(&common).filter(|_| !builds.are_read), &solutions, &builds)
}

/// What the settings of `folder` might add to one program: build options, and `external` names.
#[doc(hidden)]
pub fn additions_for(
    folder: &Path,
    program: &Program,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Option<(String, Vec<String>)> {
    let tree = Tree::read_with(folder, Some(&program.main));
    let mut solution = Search::new(&tree, check).solve(tree.index_of(&program.main)?)?;
    let (plan, known) = (&mut solution.plan, &program.options);
    plan.version.take_if(|version| *version <= program.target.version);
    plan.defines.retain(|new| {
        let is_same = |old: &str| plan::macro_name(old) == plan::macro_name(new);
        !known.macros.iter().any(|it| matches!(it, MacroOption::Define(old) if is_same(old)))
    });
    plan.folders.retain(|folder| !known.include_folders.contains(folder));
    plan.prepended.retain(|&file| !known.prepended.contains(&tree.files[file].path));
    solution.external.retain(|name| !program.external.contains(name));
    Some((render::option_string(&tree, plan), Vec::from_iter(solution.external)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use cllint_base::source::DiskLoader;
    use cllint_rules::session::Session;

    #[test]
    fn a_file_that_is_like_many_others_takes_one_check() {
        let checks_for = |count: usize| {
            let folder = tempfile::tempdir().unwrap();
            let text = "#ifndef TILED\n#error no tiles\n#endif\nkernel void k(void) {}\n";
            for index in 0..count {
                fs::write(folder.path().join(format!("{index}.cl")), text).unwrap();
            }
            let mut checks = 0;
            let mut check = |program: &Program| {
                checks += 1;
                Session::default().check(program, &DiskLoader::default())
            };
            let proposal = propose(folder.path(), &mut check, &|_, _| {});
            assert!(proposal.text.contains("\noptions = \"-D TILED\""), "{}", proposal.text);
            checks
        };
        assert_eq!(checks_for(20) - checks_for(10), 10);
    }
}
