//! Finds the registered drivers the way loaders do, so that each can get a worker of its own.

use std::env;
use std::ffi::OsString;
use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fault::Fault;

const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";

#[derive(Clone, Debug)]
pub(crate) enum Driver {
    /// One library, and the `.icd` file or variable that names it.
    Registered { origin: String, library: String },
    /// Whatever the loader finds by itself, as it does for any other program.
    LoadersChoice,
}

impl Driver {
    /// Every registered driver, or the fault in its registration. There are none on Windows and
    /// macOS, whose loaders cannot be limited to one.
    pub fn registered() -> Vec<Result<Self, Fault>> {
        let mut drivers = Vec::new();
        if cfg!(not(any(windows, target_os = "macos"))) {
            for driver in named_directly().map(Ok).chain(named_by_vendors()) {
                let library = driver.as_ref().ok().and_then(Self::library);
                let mut earlier = drivers.iter().flatten().map(Self::library);
                if library.is_none() || !earlier.any(|other| other == library) {
                    drivers.push(driver);
                }
            }
        }
        drivers
    }

    pub fn library(&self) -> Option<&str> {
        match self {
            Self::Registered { library, .. } => Some(library),
            Self::LoadersChoice => None,
        }
    }

    /// Hides every other driver from `command`. A folder with one `.icd` file suits all loaders.
    pub fn isolate(&self, command: &mut Command, empty_folder: &Path) -> io::Result<()> {
        if let Some(library) = self.library() {
            fs::write(empty_folder.join("driver.icd"), format!("{library}\n"))?;
            // The CUDA toolkit's loader appends a file's name as it is, so the `/` must be there.
            command.env(VENDORS, empty_folder.join("")).env_remove(FILENAMES);
        }
        Ok(())
    }

    fn from_variable(variable: &str, library: &Path) -> Self {
        Self::Registered { origin: variable.to_owned(), library: library.display().to_string() }
    }

    fn from_file(path: &Path) -> Result<Self, Fault> {
        let origin = path.display().to_string();
        let text = fs::read_to_string(path).map_err(|error| Fault::registration(&origin, error))?;
        match text.lines().next().map(str::trim) {
            None | Some("") => Err(Fault::registration(&origin, "it names no library")),
            Some(library) => Ok(Self::Registered { origin, library: library.to_owned() }),
        }
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registered { origin, library } => write!(f, "{library} (from {origin})"),
            Self::LoadersChoice => f.write_str("found by the loader"),
        }
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn named_directly() -> impl Iterator<Item = Driver> {
    let libraries: Vec<_> = variable(FILENAMES).iter().flat_map(env::split_paths).collect();
    let named = libraries.into_iter().filter(|library| !library.as_os_str().is_empty());
    named.map(|library| Driver::from_variable(FILENAMES, &library))
}

/// `OCL_ICD_VENDORS` holds a folder, an `.icd` file or a library.
fn named_by_vendors() -> Vec<Result<Driver, Fault>> {
    let usual =
        PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or("/etc/OpenCL/vendors".into()));
    match variable(VENDORS).map(PathBuf::from) {
        None => in_folder(&usual),
        Some(folder) if folder.is_dir() => in_folder(&folder),
        Some(file) if is_icd(&file) && file.exists() => vec![Driver::from_file(&file)],
        Some(file) if is_icd(&file) => vec![Driver::from_file(&usual.join(file))],
        Some(library) => vec![Ok(Driver::from_variable(VENDORS, &library))],
    }
}

fn in_folder(folder: &Path) -> Vec<Result<Driver, Fault>> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(|it| is_icd(it)).collect();
    files.sort();
    files.iter().map(|file| Driver::from_file(file)).collect()
}

fn is_icd(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}
