//! Runs a command, and notes its OpenCL calls.
//!
//! The library in `recorder/` is loaded into each of its processes, and writes to one journal file.

mod journal;
mod signals;

use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use cllint_host_facts::record;
use tempfile::TempDir;

use crate::drivers::Driver;
use crate::export;
use crate::inventory::Inventory;
use crate::protocol::{PlatformInfo, Request};
use crate::supervisor::{Control, ask};
pub use journal::{Observation, Sight};
pub use signals::end_like;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recorder.so"));

/// The library and its journal, in a temporary folder.
pub struct Recorder {
    folder: TempDir,
}

impl Recorder {
    pub fn new() -> io::Result<Self> {
        let parent = std::path::absolute(env::temp_dir())?;
        // `LD_PRELOAD` has no way to quote these.
        let is_plain = !parent.to_string_lossy().contains([' ', ':']);
        let parent = if is_plain { parent } else { "/tmp".into() };
        let recorder =
            Self { folder: tempfile::Builder::new().prefix("cllint-").tempdir_in(&parent)? };
        if !allows_programs(&parent)? {
            let cause = format!("{} is mounted `noexec`; set TMPDIR to another", parent.display());
            return Err(io::Error::other(cause));
        }
        fs::write(recorder.library(), LIBRARY)?;
        journal::create(&recorder.journal())?;
        Ok(recorder)
    }

    /// Returns when the command has ended. Signals that are sent to this process go to it.
    pub fn run(&self, program: &OsStr, arguments: &[OsString]) -> io::Result<ExitStatus> {
        let library = self.library().into_os_string();
        let mut command = Command::new(program);
        command.args(arguments).env("CLLINT_JOURNAL", self.journal());
        command.env("LD_PRELOAD", appended("LD_PRELOAD", &library));
        command.env("OPENCL_LAYERS", appended("OPENCL_LAYERS", &library));
        // AddressSanitizer ends a program in which another library is loaded before its own.
        command.env("ASAN_OPTIONS", appended("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref()));
        // With its cache, PyOpenCL gives some drivers a binary and no source.
        command.env("PYOPENCL_NO_CACHE", "1");
        signals::run(&mut command)
    }

    pub fn finish(self) -> io::Result<Observation> {
        journal::read(File::open(self.journal())?)
    }

    fn library(&self) -> PathBuf {
        self.folder.path().join("libcllint-recorder.so")
    }

    fn journal(&self) -> PathBuf {
        self.folder.path().join("journal")
    }
}

impl Observation {
    /// Adds each device's profile, from an `earlier` record if that has the same driver. Gives the
    /// names of the devices that could not be asked.
    pub fn add_profiles(&mut self, earlier: &record::Record) -> Vec<String> {
        let (control, mut failed) = (Control::default(), Vec::new());
        for (name, library) in &self.libraries {
            let Some(device) = self.run.devices.get_mut(name) else { continue };
            let known = earlier.devices.get(name);
            let known =
                known.filter(|it| (&it.platform, &it.driver) == (&device.platform, &device.driver));
            device.profile = known.and_then(|it| it.profile.clone()).or_else(|| {
                let inventory = inventory_of(library, &control);
                let device = inventory.devices().find(|it| it.name == *name)?;
                let (profile, problem) = export::describe(device, &control).ok()?;
                problem.is_none().then_some(profile)
            });
            if device.profile.is_none() {
                failed.push(name.clone());
            }
        }
        failed
    }
}

/// The host may have had another environment, so its driver need not be registered for this process.
fn inventory_of(library: &str, control: &Control) -> Inventory {
    let driver = Driver::Registered { origin: "the run".to_owned(), library: library.to_owned() };
    match ask::<Vec<PlatformInfo>>(&driver, Request::Platforms { library: None }, control) {
        Ok(platforms) if !platforms.is_empty() => {
            let mut inventory = Inventory::default();
            inventory.add(&driver, platforms.into_iter().enumerate().collect());
            inventory
        }
        _ => Inventory::take(control),
    }
}

/// A variable's list, with one more entry.
fn appended(variable: &str, entry: &OsStr) -> OsString {
    match env::var_os(variable).filter(|list| !list.is_empty()) {
        Some(list) => [&list, entry].join(OsStr::new(":")),
        None => entry.to_owned(),
    }
}

fn allows_programs(folder: &Path) -> io::Result<bool> {
    let path = CString::new(folder.as_os_str().as_bytes())?;
    // SAFETY: the struct holds only integers, and the path ends with a null character.
    unsafe {
        let mut status: libc::statvfs = std::mem::zeroed();
        if libc::statvfs(path.as_ptr(), &mut status) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(status.f_flag & libc::ST_NOEXEC == 0)
    }
}
