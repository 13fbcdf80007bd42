//! Puts a failure of the installation into words: what happened, the likely cause, the next step.

use std::fmt;

use opencl3::error_codes::{
    CL_COMPILER_NOT_AVAILABLE, CL_DEVICE_NOT_AVAILABLE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
    DLOPEN_FUNCTION_NOT_AVAILABLE, error_text,
};
use serde::Serialize;

use crate::protocol::{Compilation, Refusal};
use crate::supervisor::{Death, Failure, Manner};

/// Something wrong with the OpenCL installation. It displays as `what`.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub what: String,
    /// What the driver printed or logged, if anything. It may span lines.
    pub output: String,
    pub cause: &'static str,
    pub next_step: &'static str,
}

/// A likely cause, and the next step.
pub(crate) type Advice = (&'static str, &'static str);

pub(crate) const OLD_LOADER: Advice = (
    "the loader is older than the drivers; a program that links to what it lacks does not start",
    "install a current loader, and remove the old one from the library search path",
);
pub(crate) const BAD_LOADER_PATH: Advice = (
    "the path is wrong, or the library is for another architecture",
    "correct or unset OPENCL_DYLIB_PATH",
);
pub(crate) const NO_DEVICE: Advice = (
    "no working driver is installed for this machine's hardware",
    "install your GPU vendor's OpenCL driver, or PoCL to build on the CPU",
);
pub(crate) const CONFLICT: Advice = (
    "two drivers cannot share a process, as when each loads its own version of LLVM",
    "update them, or give each program only the driver that it needs, with OCL_ICD_VENDORS",
);
const NO_LOADER: Advice = (
    "no OpenCL loader is installed",
    "install one (`ocl-icd-libopencl1` on Debian), or name it in OPENCL_DYLIB_PATH",
);
const STALE_REGISTRATION: Advice = (
    "the driver was removed or moved, lacks a library of its own, or is for another architecture",
    "reinstall the driver, or delete the entry that registers it",
);
const NO_PLATFORM: Advice = (
    "the hardware or its kernel module is absent, or this user may not use it",
    "check that the kernel module is loaded, and that you may open the device files under /dev",
);
const CRASH: Advice = (
    "the driver is faulty, or does not match its kernel module or the libraries that it loads",
    "update the driver or remove its `.icd` file: it takes down any program that loads it",
);
const HANG: Advice = (
    "the device is stuck or the machine is very busy",
    "try again with a larger `--build-timeout`; if it still hangs, restart or update the driver",
);
const MISMATCH: Advice = (
    "the driver does not match its kernel module, or the device is out of memory",
    "restart after a driver update, close other programs that use the device, or reinstall the driver",
);
const BUSY: Advice = (
    "another process holds the device, or it was switched off",
    "close other programs that use the device, and try again",
);
const NO_COMPILER: Advice = (
    "this driver only loads programs that were built offline",
    "choose another device with `--device`",
);
const BROKEN_COMPILER: Advice = (
    "the driver's compiler or linker is missing or of another version, or cannot write its temporary files",
    "reinstall the driver with its compiler, and check that the temporary and cache folders are writable",
);
const REFUSAL: Advice = ("the driver is faulty or only partly installed", "update or reinstall it");
const NO_WORKER: Advice = (
    "the temporary folder is not writable, or cllint's executable was replaced while it ran",
    "check the temporary folder, and start cllint again",
);

impl Fault {
    pub(crate) fn new(what: impl Into<String>, (cause, next_step): Advice) -> Self {
        Self { what: what.into(), output: String::new(), cause, next_step }
    }

    pub(crate) fn registration(file: &str, why: impl fmt::Display) -> Self {
        Self::new(format!("cannot use {file}: {why}"), STALE_REGISTRATION)
    }

    pub(crate) fn trivial_build(compilation: &Compilation) -> Self {
        let what = format!("a trivial kernel fails with {}", error_name(compilation.code));
        let advice = advice_on(compilation.code).unwrap_or(BROKEN_COMPILER);
        Self { output: compilation.log.trim().to_owned(), ..Self::new(what, advice) }
    }

    /// Says whose fault it is, where it is shown apart from that driver or platform.
    pub(crate) fn of(self, owner: impl fmt::Display) -> Self {
        Self { what: format!("{owner}: {}", self.what), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)
    }
}

impl std::error::Error for Fault {}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Died(Death { step, manner, output }) => {
                let advice = if matches!(manner, Manner::Hung(_)) { HANG } else { CRASH };
                Self { output, ..Self::new(format!("the driver {manner} while {step}"), advice) }
            }
            Failure::Cancelled => Self::new("the request was cancelled", HANG),
            Failure::Io(error) => Self::new(format!("cannot run a worker: {error}"), NO_WORKER),
        }
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoLoader(why) => Self::new(format!("no OpenCL loader: {why}"), NO_LOADER),
            Refusal::NoLibrary(why) => {
                Self::new(format!("the library does not load: {why}"), STALE_REGISTRATION)
            }
            Refusal::NoPlatform => {
                Self::new("no platform is offered: CL_PLATFORM_NOT_FOUND_KHR (-1001)", NO_PLATFORM)
            }
            Refusal::DeviceGone => Self::new("the driver no longer lists the device", BUSY),
            Refusal::Call { function, code: DLOPEN_FUNCTION_NOT_AVAILABLE } => {
                Self::new(format!("the loader lacks `{function}`"), OLD_LOADER)
            }
            Refusal::Call { function, code } => Self::new(
                format!("`{function}` fails with {}", error_name(code)),
                advice_on(code).unwrap_or(REFUSAL),
            ),
        }
    }
}

fn advice_on(code: i32) -> Option<Advice> {
    match code {
        CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES => Some(MISMATCH),
        CL_DEVICE_NOT_AVAILABLE => Some(BUSY),
        CL_COMPILER_NOT_AVAILABLE => Some(NO_COMPILER),
        _ => None,
    }
}

/// Such as `CL_INVALID_VALUE (-30)`.
pub(crate) fn error_name(code: i32) -> String {
    format!("{} ({code})", error_text(code))
}
