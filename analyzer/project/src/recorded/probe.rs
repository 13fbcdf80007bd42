//! Checks a build as the host made it, to learn what it includes and what its kernels take.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cllint_base::diagnostic::Severity;
use cllint_base::options::{BuildOptions, OptionError, split_words};
use cllint_base::paths::normalize;
use cllint_base::program::Program;
use cllint_base::rules::Rule;
use cllint_base::source::{DiskLoader, Loader, SourceFile};
use cllint_base::target::{Profile, Target, Version};
use cllint_host_facts::record::Build;
use cllint_rules::session::{Report, Session};

use crate::lock;

/// The preprocessor gets `STAND_IN/2` for the third folder, so a path shows which folder led to it.
const STAND_IN: &str = "/cllint-folder";

pub(super) struct Probe {
    pub options: BuildOptions,
    /// Whether it was checked for the device, and not for a plain version.
    pub has_device: bool,
    pub report: Report,
    pub folders: Vec<Folder>,
}

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub role: Role,
    /// The headers that were read from it, each with its relative path.
    pub headers: Vec<(PathBuf, Arc<SourceFile>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It holds the headers that were given to `clCompileProgram`, and is on no disk.
    Given,
    Option,
    Working,
    /// An `#include` names it in full.
    Spelled,
}

impl Probe {
    /// Drivers differ on quotes in options, and build more than their devices report. So of a build
    /// that succeeded, the reading with the fewest errors counts.
    pub fn best(build: &Build, device: Option<&Profile>) -> Result<Self, OptionError> {
        let plain = Vec::from_iter(build.options.split_whitespace().map(str::to_owned));
        let mut readings =
            vec![split_words(&build.options).unwrap_or_else(|_| plain.clone()), plain];
        readings.dedup();
        let mut best: Option<Self> = None;
        for device in device.map(Some).into_iter().chain([None]) {
            for words in &readings {
                let probe = Self::new(build, known_options(words.clone())?, device);
                if probe.errors() == 0 || build.refused.is_some() {
                    return Ok(probe);
                }
                best = best.filter(|best| best.errors() <= probe.errors()).or(Some(probe));
            }
        }
        Ok(best.expect("there is always a reading"))
    }

    fn new(build: &Build, options: BuildOptions, device: Option<&Profile>) -> Self {
        let folder =
            |path: &Path, role| Folder { path: path.to_owned(), role, headers: Vec::new() };
        let mut folders = vec![folder(Path::new("headers"), Role::Given)];
        let given = options.include_folders.iter().map(|it| normalize(&build.folder.join(it)));
        folders.extend(given.map(|path| folder(&path, Role::Option)));
        folders.push(folder(&build.folder, Role::Working));

        let target = match device {
            Some(profile) => Target::for_device("device", profile.clone()),
            None => Target::for_version(Version::V1_2),
        };
        let target = target.with_version(options.version.unwrap_or(target.version));
        let main = SourceFile::new(Path::new(STAND_IN).join("main"), &*build.text);
        let mut program = Program::new(Arc::new(main), options.clone(), Arc::new(target));
        program.options.include_folders = (0..folders.len() - 1).map(stand_in).collect();
        program.working_folder = stand_in(folders.len() - 1);
        program.rules_off = Rule::all().collect();
        let loader = Watcher { build, folders: Mutex::new(folders) };
        let report = Session::default().check(&program, &loader);
        let folders = std::mem::take(&mut *lock(&loader.folders));
        Self { options, has_device: device.is_some(), report, folders }
    }

    fn errors(&self) -> usize {
        self.report.findings.iter().filter(|it| it.severity == Severity::Error).count()
    }
}

/// Options that cllint does not know are the driver's own business.
fn known_options(mut words: Vec<String>) -> Result<BuildOptions, OptionError> {
    loop {
        let error = match BuildOptions::take(words.clone()) {
            Ok((options, _)) => return Ok(options),
            Err(error) => error,
        };
        let (OptionError::Unknown { word, .. } | OptionError::MissingValue(word)) = &error else {
            return Err(error);
        };
        let first = word.split(' ').next();
        let Some(at) = words.iter().rposition(|it| Some(&**it) == first) else { return Err(error) };
        words.remove(at);
    }
}

fn stand_in(index: usize) -> PathBuf {
    Path::new(STAND_IN).join(index.to_string())
}

/// Notes each header that is read under its folder.
struct Watcher<'a> {
    build: &'a Build,
    folders: Mutex<Vec<Folder>>,
}

impl Watcher<'_> {
    /// The index of the folder that leads to `path`, and the way from there.
    fn split<'p>(&self, path: &'p Path, folders: &mut Vec<Folder>) -> Option<(usize, &'p Path)> {
        if let Ok(inner) = path.strip_prefix(STAND_IN) {
            let mut steps = inner.iter();
            let index = steps.next()?.to_str()?.parse().ok().filter(|&it| it < folders.len())?;
            return Some((index, steps.as_path()));
        }
        let is_spelled = |folder: &&Path| {
            let spelling = folder.to_string_lossy();
            self.build.options.contains(&*spelling) || self.build.text.contains(&*spelling)
        };
        let mut above = path.ancestors().skip(1).filter(|folder| folder.parent().is_some());
        let folder = above.find(is_spelled).or(path.parent())?;
        let known = folders.iter().position(|it| it.role == Role::Spelled && it.path == folder);
        let index = known.unwrap_or_else(|| {
            folders.push(Folder {
                path: folder.to_owned(),
                role: Role::Spelled,
                headers: Vec::new(),
            });
            folders.len() - 1
        });
        Some((index, path.strip_prefix(folder).ok()?))
    }
}

impl Loader for Watcher<'_> {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let mut folders = lock(&self.folders);
        let (index, name) = self.split(path, &mut folders).ok_or(io::ErrorKind::NotFound)?;
        let folder = &mut folders[index];
        if let Some((_, known)) = folder.headers.iter().find(|(other, _)| other == name) {
            return Ok(known.clone());
        }
        let file = if folder.role == Role::Given {
            let is_it = |given: &&(String, _)| normalize(Path::new(&given.0)) == normalize(name);
            let (_, text) = self.build.headers.iter().find(is_it).ok_or(io::ErrorKind::NotFound)?;
            SourceFile::new(path, &**text)
        } else {
            SourceFile::new(path, DiskLoader::read(&folder.path.join(name))?.text())
        };
        let file = Arc::new(file);
        folder.headers.push((name.to_owned(), file.clone()));
        Ok(file)
    }
}
