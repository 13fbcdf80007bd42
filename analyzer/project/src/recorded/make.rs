//! Makes a record of what the recorder saw.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::options::MacroOption;
use cllint_base::paths::{normalize, portable};
use cllint_base::source::DiskLoader;
use cllint_base::spelling::nearest;
use cllint_front::interface::{Data, KernelInterface, ParameterKind};
use cllint_host_facts::record::matching::Catalog;
use cllint_host_facts::record::{Argument, Build, Kernel, Program, Record, Run};
use cllint_host_facts::{is_host_path, recognize};

use super::assemble::strings_in;
use super::folders::{Tree, respell};
use super::probe::{Probe, Role};
use super::signature::signature;
use crate::{Project, is_header};

/// Beside those of kernels, headers and hosts.
const OTHER_EXTENSIONS: [&str; 7] = ["", "cu", "cuh", "in", "kernel", "src", "txt"];
const LARGEST_FILE: u64 = 16 << 20;

impl Project {
    /// The record's paths start at `base`. Also gives a sentence for each build that is left out.
    #[doc(hidden)]
    pub fn make_record(&self, run: Run, base: &Path, has_failed: bool) -> (Record, Vec<String>) {
        let tree = Tree::new(&self.working_root(), base);
        let catalog = self.catalog(&tree, &run);
        let record = Record { devices: run.devices, ..Record::default() };
        let (mut maker, mut remarks) = (Maker { tree, catalog, record, has_failed }, Vec::new());
        for build in run.builds {
            let name = build.kernels.first().map(|it| format!(" with `{}`", it.name));
            if let Err(cause) = maker.add(build) {
                remarks
                    .push(format!("A program{} is left out: {cause}.", name.unwrap_or_default()));
            }
        }
        remarks.dedup();
        (maker.record, remarks)
    }

    fn catalog(&self, tree: &Tree, run: &Run) -> Catalog {
        let mut catalog = Catalog::new(run.builds.iter().map(|build| &*build.text));
        let is_kernel = |path: &Path| self.settings(path).unwrap_or_default().is_kernel(path);
        let is_other = |path: &Path| {
            let extension = path.extension().unwrap_or_default();
            is_header(path)
                || is_host_path(path)
                || OTHER_EXTENSIONS.iter().any(|it| extension == *it)
        };
        let (mut kernels, others): (Vec<_>, Vec<_>) =
            tree.files.iter().partition(|it| is_kernel(it));
        // Of equal files the first wins, and a copy tends to lie in a folder such as `build`.
        let is_copy = |path: &str| path.split('/').any(|step| step.starts_with("build"));
        kernels.sort_by_cached_key(|path| {
            let relative = tree.relative(path);
            (is_copy(&relative), relative.matches("../").count())
        });
        for path in kernels.into_iter().chain(others.into_iter().filter(|it| is_other(it))) {
            let name = tree.relative(path);
            let is_usable = path.metadata().is_ok_and(|it| it.len() <= LARGEST_FILE)
                && path.to_str().is_some_and(Program::can_name);
            let Some(Ok(file)) = is_usable.then(|| DiskLoader::read(path)) else { continue };
            catalog.add_file(&name, &file);
            if is_host_path(path) && recognize::may_hold_kernel(file.text()) {
                catalog.add_strings(&name, &strings_in(&Arc::new(file)));
            }
        }
        catalog
    }
}

struct Maker {
    tree: Tree,
    catalog: Catalog,
    record: Record,
    has_failed: bool,
}

impl Maker {
    fn add(&mut self, build: Build) -> Result<(), String> {
        let device = build.device.as_ref().and_then(|name| self.record.devices.get(name));
        let profile = device.and_then(|device| device.profile.as_ref());
        let has_profile = profile.is_some();
        let Probe { mut options, has_device, report, folders } =
            Probe::best(&build, profile).map_err(|error| error.to_string())?;
        if let (Some(name), None) = (report.missing_includes.first(), build.refused) {
            return Err(format!("its header `{name}` was gone after the run"));
        }
        let names = self.tree.names(&folders);
        let respellings = self.tree.respellings(&folders, &names);
        let respelled = |text: &str| respell(text, &respellings);

        let mut program = Program {
            parts: self.catalog.split(&build.text, &mut self.record, &respelled),
            device: build.device.filter(|_| has_device || !has_profile),
            refused: build.refused,
            refused_kernels: build.refused_kernels,
            ..Program::default()
        };
        let mut paths = BTreeMap::new();
        options.include_folders.clear();
        for (folder, name) in folders.iter().zip(&names) {
            let Some(name) = name else { continue };
            let is_needed = match folder.role {
                Role::Option => true,
                Role::Given | Role::Working => !folder.headers.is_empty() && name != ".",
                Role::Spelled => false,
            };
            if is_needed {
                options.include_folders.push(name.into());
            }
            for (inner, file) in &folder.headers {
                let path = portable(&normalize(&Path::new(name).join(inner)));
                if !Program::can_name(&path) {
                    return Err(format!(
                        "the path of its header `{path}` has a quote or a line break"
                    ));
                } else if self.tree.has(&path) {
                    program.includes.push(path.clone());
                } else {
                    program
                        .headers
                        .insert(path.clone(), self.record.store(&respelled(file.text())));
                }
                paths.insert(file.path(), path);
            }
        }
        program.includes.sort();
        program.includes.dedup();
        for option in &mut options.macros {
            let (MacroOption::Define(text) | MacroOption::Undefine(text)) = option;
            *text = respelled(text);
        }
        for path in &mut options.prepended {
            *path = PathBuf::from(respelled(&path.to_string_lossy()));
        }
        // Such as the source's name for a debugger. They change nothing that is checked.
        options.passed_on.iter_mut().for_each(|word| *word = respelled(word));
        program.options = options.to_words();

        for mut kernel in build.kernels {
            let interface = report.interfaces.iter().find(|it| it.name == kernel.name);
            kernel.signature = interface.map(|it| signature(it));
            kernel.header = interface.and_then(|it| paths.get(it.location.file.path())).cloned();
            interpret(&mut kernel, interface.map(|it| &**it));
            if interface.is_some() || !build.is_linked {
                program.kernels.push(kernel);
            }
        }
        // A host that gets on without a kernel only tried for it, unless the name is a slip.
        program.refused_kernels.retain(|name, _| {
            let others = report.interfaces.iter().map(|it| &it.name);
            !build.is_linked
                && (self.has_failed && !name.starts_with('_')
                    || nearest(name, others, |_| 2).is_some())
        });
        program.expect_to_fit().map_err(|error| error.to_string())?;
        self.record.programs.push(program);
        Ok(())
    }
}

/// Only a parameter's type tells `local` memory from a null buffer, and a number from an address.
fn interpret(kernel: &mut Kernel, interface: Option<&KernelInterface>) {
    let parameters = interface.map_or(&[][..], |it| &it.parameters);
    let launched = kernel.launches.iter_mut().flat_map(|it| it.arguments.iter_mut().enumerate());
    let refused = kernel.refused_arguments.iter_mut().map(|it| (usize::MAX, &mut it.argument));
    for (index, argument) in launched.chain(refused) {
        match (&mut *argument, parameters.get(index).map(|it| (it.kind, &it.data))) {
            (Argument::Null(size), Some((ParameterKind::Local, _))) => {
                *argument = Argument::Local(*size)
            }
            (
                Argument::Value { size, .. },
                Some((ParameterKind::Value, Some(data @ Data::Number(_, 1)))),
            ) if data.size() == *size => {}
            (Argument::Value { bits, .. }, _) => *bits = None,
            _ => {}
        }
    }
}
