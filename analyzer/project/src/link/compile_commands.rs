//! Reads the entries for kernel files in a compilation database, as facts about their builds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::paths::{absolute, normalize, portable};
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_host_facts::facts::{Build, FileName, HostFacts, Part, Place, Program};
use cllint_host_facts::options::HostOptions;
use cllint_host_facts::regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Join;
use super::cache::slot;
use crate::{Project, ProjectError, Settings, compile_flags};

/// Where clangd looks, in each folder from a file's own upward.
const PLACES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    file: PathBuf,
    #[serde(default)]
    command: String,
    arguments: Option<Vec<String>>,
}

impl Project {
    pub(super) fn compile_commands(&self, file: &Path) -> Result<Option<Arc<Join>>, ProjectError> {
        let (file, root) = (absolute(file), self.root_of(file));
        let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&root));
        let mut paths = folders.flat_map(|folder| PLACES.map(|place| folder.join(place)));
        let Some(path) = paths.find(|path| self.consult(path)) else { return Ok(None) };
        let read = || {
            // A database that is too large to read is a C++ project's, and was not written for us.
            let source = DiskLoader::read(&path).unwrap_or_else(|_| SourceFile::new(&path, ""));
            Ok(Arc::new(Join::new(facts(&Arc::new(source))?, root.clone(), self)))
        };
        slot(&self.hosts.commands, path.clone()).get_or_init(read).clone().map(Some)
    }
}

fn facts(source: &Arc<SourceFile>) -> Result<HostFacts, ProjectError> {
    let (text, mut facts) = (source.text(), HostFacts::default());
    let sign = regex!(r#"\.(?i:cl|clh|ocl|opencl)"|-x[\s",]*cl\b"#);
    if !sign.is_match(text.as_bytes()) {
        return Ok(facts);
    }
    let fault = |line, cause: &dyn ToString| {
        ProjectError::new(source.path(), Some(line), cause.to_string())
    };
    let entries: Vec<&RawValue> =
        serde_json::from_str(text).map_err(|error| fault(error.line() as u32, &error))?;
    for raw in entries.into_iter().filter(|raw| sign.is_match(raw.get().as_bytes())) {
        let start = (raw.get().as_ptr().addr() - text.as_ptr().addr()) as u32;
        let line = source.line(start);
        let entry: Entry = serde_json::from_str(raw.get()).map_err(|error| fault(line, &error))?;
        let words = entry.arguments.or_else(|| shlex::split(&entry.command));
        let words = words.ok_or_else(|| fault(line, &"a quote in `command` is never closed"))?;
        let is_opencl = words.join(" ").replace("-x ", "-x").split(' ').any(|word| word == "-xcl");
        if !is_opencl && !Settings::default().is_kernel(&entry.file) {
            continue;
        }
        // C++ for OpenCL gets its own message from the check.
        let Ok(mut known) = compile_flags::options(words.iter().map(|word| (line, &**word))) else {
            continue;
        };
        let folder = source.path().parent().unwrap_or(source.path()).join(entry.directory);
        for path in known.include_folders.iter_mut().chain(&mut known.prepended) {
            *path = normalize(&folder.join(&*path));
        }
        let place = Place::Source(Location { file: source.clone(), range: start..start });
        let options = HostOptions { known, ..HostOptions::default() };
        let path = portable(&normalize(&folder.join(entry.file)));
        facts.programs.push(Program {
            parts: vec![Part::File(FileName { path, place: place.clone() })],
            builds: vec![Build { options, place: place.clone(), ..Build::default() }],
            place,
            ..Program::default()
        });
    }
    Ok(facts)
}
