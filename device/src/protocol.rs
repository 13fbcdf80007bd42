//! What passes between cllint and a worker: one order in, events out, each a line of JSON.

use std::fmt;
use std::path::PathBuf;

use cllint_analyzer::DeviceLimits;
use cllint_base::target::Hardware;
use serde::{Deserialize, Serialize};

/// The argument that makes the executable a worker.
pub(crate) const WORKER_ARGUMENT: &str = "--internal-device-worker";

/// The size of the buffer that a probe's kernel writes to.
pub(crate) const PROBE_BYTES: usize = 16 * 1024;

/// The folder within a job's stage that is the working folder. It stays empty, since drivers search
/// it for includes ahead of the `-I` folders.
pub(crate) const WORKING_FOLDER: &str = "empty";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    pub request: Request,
    /// What the worker removes if cllint is ended before it can do so itself.
    pub temporary_folders: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered by a [`LoaderInfo`].
    Loader,
    /// Answered by a list of [`PlatformInfo`]. If there is none, `library` is opened to learn why.
    Platforms { library: Option<String> },
    /// Creates a context and a command queue.
    Queue(Address),
    /// Answered by a [`Compilation`].
    Build(Address, Job),
    /// Answered by [`Capabilities`].
    Capabilities(Address),
    /// Builds the source, and runs its kernel `probe`. Answered by the text that this writes.
    Probe(Address, String),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    /// The worker enters this step, so a crash or hang from now on is blamed on it.
    Begin(Step),
    Answer(serde_json::Value),
    Refusal(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Step {
    Load,
    Enumerate,
    Context,
    Queue,
    Build,
    Run,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Load => "loading",
            Self::Enumerate => "listing its platforms and devices",
            Self::Context => "creating a context",
            Self::Queue => "creating a command queue",
            Self::Build => "building",
            Self::Run => "running a kernel",
        })
    }
}

/// A failure that the worker lived to tell of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// Holds the dynamic linker's message, as does `NoLibrary`.
    NoLoader(String),
    NoLibrary(String),
    NoPlatform,
    DeviceGone,
    Call {
        function: String,
        code: i32,
    },
}

/// A device among those that one worker sees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Address {
    pub platform: usize,
    pub device: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub source: String,
    pub options: String,
    /// The temporary folder with the files of this build.
    pub stage: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Compilation {
    /// What `clBuildProgram` returned.
    pub code: i32,
    pub log: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LoaderInfo {
    pub path: String,
    /// Each entry point that the loader lacks, after the version of OpenCL that added it.
    pub missing: Vec<(String, String)>,
    /// Why each earlier choice of `OPENCL_DYLIB_PATH` did not load.
    pub passed_over: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlatformInfo {
    /// The driver's file with links resolved, where that can be told.
    pub library: Option<String>,
    pub name: String,
    pub version: String,
    pub devices: Result<Vec<DeviceInfo>, Refusal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeviceInfo {
    pub name: String,
    pub kind: DeviceKind,
    pub version: String,
    pub language_version: String,
    pub driver_version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
    Accelerator,
    Custom,
}

impl DeviceKind {
    pub(crate) const ALL: [Self; 4] = [Self::Gpu, Self::Cpu, Self::Accelerator, Self::Custom];
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Accelerator => "accelerator",
            Self::Custom => "custom",
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Capabilities {
    /// Such as `1.2`. Only devices of OpenCL 3.0 and later list them.
    pub language_versions: Vec<String>,
    pub features: Vec<String>,
    pub extensions: Vec<String>,
    pub embedded: bool,
    pub images: bool,
    pub little_endian: bool,
    pub limits: DeviceLimits,
    pub hardware: Hardware,
}
