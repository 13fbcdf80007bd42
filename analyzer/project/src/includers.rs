//! Which files might include which, by the file names on their `#include` lines.
//!
//! The lines are not preprocessed, so a computed include that spells out its file counts too.
//! Checking a candidate tells whether it really reads the file.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use cllint_base::paths::folded;
use cllint_base::source::DiskLoader;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;

const HEADER_EXTENSIONS: [&str; 6] = ["h", "hpp", "clh", "inc", "inl", "cli"];

/// Where includers or hosts are sought.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Area {
    pub folder: PathBuf,
    pub depth: Option<usize>,
}

impl Area {
    /// The folder of the absolute `file`, the one above and those beside it, as far as `root` has them.
    pub fn around(file: &Path, root: &Path) -> Self {
        let above = file.ancestors().nth(2).filter(|it| it.starts_with(root));
        Self { folder: above.unwrap_or(root).to_owned(), depth: Some(2) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Includers {
    /// By the name of the included file.
    by_name: FxHashMap<PathBuf, Vec<Includer>>,
    /// The kernel files, by the name of each file that an `-include` puts in front of them.
    by_prepended: FxHashMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Debug)]
struct Includer {
    path: PathBuf,
    is_kernel: bool,
}

impl Includers {
    pub fn search(project: &Project, area: &Area) -> Self {
        let is_kernel = |path: &Path| project.settings(path).is_ok_and(|it| it.is_kernel(path));
        let is_wanted = |path: &Path| is_header(path) || is_kernel(path);
        let mut paths =
            Vec::from_iter(project.walk_where(&area.folder, area.depth, is_wanted).flatten());
        paths.sort();
        let (kernels, mut headers): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|it| is_kernel(it));
        let mut index = Self::default();
        for path in &kernels {
            index.add(path, true);
            for prepended in project.settings(path).iter().flat_map(|it| it.prepended_to(path)) {
                let name = name_of(prepended).into_owned();
                index.by_prepended.entry(name).or_default().push(path.clone());
            }
        }
        // Most headers of a project are the host's: read only those that kernels reach.
        loop {
            let reached = headers.extract_if(.., |header| {
                let name = &*name_of(header);
                index.by_name.contains_key(name) || index.by_prepended.contains_key(name)
            });
            let reached: Vec<_> = reached.collect();
            if reached.is_empty() {
                return index;
            }
            reached.iter().for_each(|path| index.add(path, false));
        }
    }

    /// The kernel files that might include `file`, directly or not. The likeliest come first:
    /// those that nothing includes in turn, and of those the nearest.
    pub fn of(&self, file: &Path) -> Vec<&Path> {
        let kernels = self.reaching(file).into_iter().filter(|includer| includer.is_kernel);
        let mut found = Vec::from_iter(kernels.map(|includer| &*includer.path));
        found.sort_by_cached_key(|path| {
            let shared = path.iter().zip(file).take_while(|(a, b)| a == b).count();
            (self.by_name.contains_key(&*name_of(path)), std::cmp::Reverse(shared))
        });
        found
    }

    /// Like [`Self::of`], with the kernel files that get `file` through an `-include` too.
    pub fn of_any_kind(&self, file: &Path) -> BTreeSet<&Path> {
        let mut found = BTreeSet::from_iter(self.of(file));
        let includers = self.reaching(file).into_iter().map(|includer| &*includer.path);
        for path in includers.chain([file]) {
            let kernels = self.by_prepended.get(&*name_of(path)).into_iter().flatten();
            found.extend(kernels.map(PathBuf::as_path));
        }
        found
    }

    fn reaching(&self, file: &Path) -> Vec<&Includer> {
        let mut seen = FxHashSet::from_iter([file]);
        let mut queue = VecDeque::from([file]);
        let mut found = Vec::new();
        while let Some(included) = queue.pop_front() {
            for includer in self.by_name.get(&*name_of(included)).into_iter().flatten() {
                if seen.insert(&includer.path) {
                    queue.push_back(&includer.path);
                    found.push(includer);
                }
            }
        }
        found
    }

    fn add(&mut self, path: &Path, is_kernel: bool) {
        let Ok(file) = DiskLoader::read(path) else { return };
        for name in included_paths(file.text()).filter_map(|it| it.rsplit(['/', '\\']).next()) {
            let includer = Includer { path: path.to_owned(), is_kernel };
            self.by_name.entry(folded(name.as_ref()).into()).or_default().push(includer);
        }
    }
}

/// What each `#include` line asks for: `a/b.h` for `"a/b.h"`, `<a/b.h>` and `PATH(a/b.h)`.
fn included_paths(text: &str) -> impl Iterator<Item = &str> {
    operands(text, "include").filter_map(path_in).chain(defined_paths(text))
}

/// The file in `#define NAME PATH(a/b.h)`, if the text has `#include NAME` too.
fn defined_paths(text: &str) -> impl Iterator<Item = &str> {
    let computed = operands(text, "include").map(str::trim);
    let names = Vec::from_iter(computed.filter(|it| !it.contains(['"', '<', '('])));
    let defines = (!names.is_empty()).then(|| operands(text, "define")).into_iter().flatten();
    defines.filter_map(move |it| {
        let (name, body) = it.trim_start().split_once([' ', '\t'])?;
        names.contains(&name).then(|| path_in(body))?
    })
}

/// The rest of each line that holds this directive.
fn operands<'a>(text: &'a str, directive: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(text.as_bytes(), directive).filter_map(|at| {
        text[..at].trim_end_matches([' ', '\t']).strip_suffix('#')?;
        text[at + directive.len()..].split(['\r', '\n']).next()
    })
}

fn path_in(operand: &str) -> Option<&str> {
    let (_, path) = operand.split_once(['"', '<']).or_else(|| operand.rsplit_once('('))?;
    path.split(['"', '>', ')']).next()
}

/// Whether the extension is one that kernels' headers have. The host's may have it too.
pub fn is_header(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| HEADER_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

fn name_of(path: &Path) -> Cow<'_, Path> {
    folded(path.file_name().unwrap_or_default().as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_plain_and_computed_includes() {
        let text =
            "#include \"a b.h\" // (x)\r\n # include <d/e.h>\n#include S(P/f.cl)\n// include \"g\"";
        assert_eq!(Vec::from_iter(included_paths(text)), ["a b.h", "d/e.h", "P/f.cl"]);
        let text = "#define A S(P/a.cl)\n#define B \"b.cl\"\n#include A\n";
        assert_eq!(Vec::from_iter(included_paths(text)), ["P/a.cl"]);
    }
}
