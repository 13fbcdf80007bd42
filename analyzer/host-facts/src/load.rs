//! Reads the given files, and those that they include or import.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::paths::{absolute, normalize};
use cllint_base::recognize::has_kernel_as_code;
use cllint_base::source::{Loader, SourceFile};
use rustc_hash::FxHashMap;

use crate::ir::{Module, Span};
use crate::languages::{Family, Language};
use crate::limits::{CHARACTERS, HEADER_BYTES, INCLUDES, OTHER_FILES, TOKENS};
use crate::lower::lower;
use crate::preprocess::tokens::{self, Line};
use crate::preprocess::{self, Sources};
use crate::recognize::is_api_header;

/// The folders above a file in which its headers and packages are sought.
const MOST_ABOVE: usize = 5;

/// Imports of imports seldom lead to a kernel's options.
const MOST_IMPORTS: usize = 3;

struct Load<'a> {
    loader: &'a dyn Loader,
    modules: Vec<Module>,
    /// For each module, the imports that lead to it.
    depths: Vec<usize>,
    lines: Vec<Vec<Line>>,
    headers: FxHashMap<Span, usize>,
    by_path: FxHashMap<PathBuf, Option<usize>>,
    given: usize,
}

/// The given files come first, in their order.
pub fn modules(files: &[(Arc<SourceFile>, Family)], loader: &dyn Loader) -> Vec<Module> {
    let (modules, depths, lines, headers, by_path) = Default::default();
    let mut load = Load { loader, modules, depths, lines, headers, by_path, given: files.len() };
    for (file, family) in files {
        load.add(file.clone(), *family, 0);
    }
    let mut index = 0;
    while let Some(module) = load.modules.get_mut(index) {
        if module.file.text().len() > CHARACTERS {
            module.unparsed = Some(format!("the file exceeds the limit of {CHARACTERS} bytes"));
        } else if module.family.is_c() {
            load.follow_includes(index);
        } else {
            lower(module, index, None);
            load.follow_imports(index);
        }
        index += 1;
    }
    for index in 0..load.modules.len() {
        load.lower_c(index);
    }
    load.modules
}

impl Load<'_> {
    fn add(&mut self, file: Arc<SourceFile>, mut family: Family, depth: usize) -> usize {
        // C compilers take raw strings too, and some projects name their C++ files `.c`.
        if family == Family::C && regex!(r"\bstd::|\bcl::").is_match(file.text().as_bytes()) {
            family = Family::Cpp;
        }
        let index = self.modules.len();
        self.by_path.insert(absolute(file.path()), Some(index));
        self.modules.push(Module::new(file, family, index < self.given));
        self.depths.push(depth);
        self.lines.push(Vec::new());
        index
    }

    fn open(&mut self, path: PathBuf, family: Family, depth: usize) -> Option<usize> {
        let path = normalize(&path);
        if let Some(&known) = self.by_path.get(&path) {
            return known;
        }
        let has_room = self.modules.len() < self.given + OTHER_FILES;
        let file = has_room.then(|| self.loader.load(&path).ok()).flatten();
        let file = file
            .filter(|it| !family.is_c() || !has_kernel_as_code(it.text()) && !is_api_header(it));
        self.by_path.insert(path, None);
        Some(self.add(file?, family, depth))
    }

    fn follow_includes(&mut self, index: usize) {
        let file = self.modules[index].file.clone();
        let Some(lines) = tokens::lines(file.text(), index as u32, TOKENS) else {
            return self.modules[index].give_up();
        };
        let own = absolute(file.path());
        let includes = lines.iter().filter_map(|line| match line {
            Line::Directive(it, _) => Some((it, preprocess::header_name(line, file.text())?)),
            _ => None,
        });
        for (directive, (name, is_quoted)) in includes.take(INCLUDES) {
            let is_library = regex!(r"(^|/)(CL|OpenCL|boost|sys)/").is_match(name.as_bytes());
            let is_standard = regex!(r"^(std\w+|string|math|time|assert|unistd|limits|float)\.h$");
            if Language::of(Path::new(&name)).is_none_or(|it| !it.family.is_c())
                || is_library && !is_quoted
                || !is_quoted && is_standard.is_match(name.as_bytes())
            {
                continue;
            }
            let header = self.find_header(&own, &name);
            self.headers.extend(header.map(|header| (directive.span, header)));
        }
        self.lines[index] = lines;
    }

    /// The host's include path is not known, so this tries the usual places.
    fn find_header(&mut self, includer: &Path, name: &str) -> Option<usize> {
        let folders = includer.ancestors().skip(1).take(MOST_ABOVE);
        let mut tried = folders.flat_map(|it| ["", "include", "common"].map(|sub| it.join(sub)));
        tried.find_map(|folder| self.open(folder.join(name), Family::Cpp, 0)).or_else(|| {
            let given = self.modules.iter().take(self.given).enumerate();
            let mut namesakes = given.filter(|(_, it)| it.file.path().ends_with(name));
            namesakes.next().filter(|_| namesakes.next().is_none()).map(|it| it.0)
        })
    }

    fn lower_c(&mut self, index: usize) {
        let module = &self.modules[index];
        let is_too_large = !module.is_given && module.file.text().len() > HEADER_BYTES;
        if !module.family.is_c() || module.unparsed.is_some() || is_too_large {
            return;
        }
        let sources =
            Sources { modules: &self.modules, lines: &self.lines, headers: &self.headers };
        match preprocess::expand(&sources, index, module.family == Family::Cpp) {
            Some(expanded) => lower(&mut self.modules[index], index, Some(expanded)),
            None => self.modules[index].give_up(),
        }
    }

    fn follow_imports(&mut self, index: usize) {
        let (own, depth) = (absolute(self.modules[index].file.path()), self.depths[index] + 1);
        if depth > MOST_IMPORTS {
            return;
        }
        let mut imports = std::mem::take(&mut self.modules[index].imports);
        for import in imports.iter_mut().take(INCLUDES) {
            if self.modules[index].family == Family::Rust {
                let (name, folders) =
                    (&import.path, [own.with_file_name(""), own.with_extension("")]);
                let paths = folders.map(|it| {
                    [format!("{name}.rs"), format!("{name}/mod.rs")].map(|name| it.join(name))
                });
                import.module =
                    paths.into_iter().flatten().find_map(|it| self.open(it, Family::Rust, depth));
            } else if let Some(module) = import.member.as_ref().and_then(|member| {
                let dot = if import.path.ends_with('.') { "" } else { "." };
                self.find_package(&own, &format!("{}{dot}{member}", import.path), depth)
            }) {
                (import.module, import.member) = (Some(module), None);
            } else {
                import.module = self.find_package(&own, &import.path, depth);
            }
            self.modules[index].included.extend(import.module);
        }
        self.modules[index].imports = imports;
    }

    fn find_package(&mut self, importer: &Path, dotted: &str, depth: usize) -> Option<usize> {
        if regex!(r"^(pyopencl|numpy|os|sys|math|re|string)\b").is_match(dotted.as_bytes()) {
            return None;
        }
        let relative = dotted.trim_start_matches('.');
        let (first, count) = match dotted.len() - relative.len() {
            0 => (1, MOST_ABOVE),
            dots => (dots, 1),
        };
        importer.ancestors().skip(first).take(count).find_map(|folder| {
            let path = folder.join(relative.replace('.', "/"));
            let file = Some(path.with_extension("py")).filter(|_| !relative.is_empty());
            let mut paths = file.into_iter().chain([path.join("__init__.py")]);
            paths.find_map(|it| self.open(it, Family::Python, depth))
        })
    }
}
