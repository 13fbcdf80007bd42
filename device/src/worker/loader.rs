//! Which loader is in use, and what it lacks.

use dlopen2::raw::{AddressInfoObtainer, Library};

use crate::protocol::{LoaderInfo, Refusal};

/// The library that opencl3 opens when `OPENCL_DYLIB_PATH` names none that loads.
const SYSTEM_LOADER: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// Each line holds a version of OpenCL and entry points that it added.
const ENTRY_POINTS: &str = include_str!("entry-points.txt");

pub(super) fn inspect() -> Result<LoaderInfo, Refusal> {
    let chosen = std::env::var("OPENCL_DYLIB_PATH").unwrap_or_default();
    let mut passed_over = Vec::new();
    for name in chosen.split(';').filter(|name| !name.is_empty()).chain([SYSTEM_LOADER]) {
        match open(name) {
            Ok(library) => {
                let path = path_of(library).unwrap_or_else(|| name.to_owned());
                return Ok(LoaderInfo { path, missing: missing_from(library), passed_over });
            }
            Err(why) => passed_over.push(why),
        }
    }
    Err(Refusal::NoLoader(passed_over.join("; ")))
}

/// Loads a library for good, or gives the dynamic linker's reason.
pub(super) fn open(name: &str) -> Result<&'static Library, String> {
    match Library::open(name) {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(dlopen2::Error::OpeningLibraryError(why)) if why.to_string().contains(name) => {
            Err(why.to_string())
        }
        Err(why) => Err(format!("{name}: {why}")),
    }
}

fn address(library: &Library, name: &str) -> Option<*const ()> {
    // SAFETY: the symbol is taken as a bare address, and never called or read.
    unsafe { library.symbol(name) }.ok()
}

fn entry_points() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = ENTRY_POINTS.lines().filter_map(|line| line.split_once(' '));
    lines.flat_map(|(version, names)| names.split(' ').map(move |name| (version, name)))
}

fn path_of(library: &Library) -> Option<String> {
    file_at(entry_points().find_map(|(_, name)| address(library, name))?)
}

/// The library that holds `address`, if any does.
pub(super) fn file_at(address: *const ()) -> Option<String> {
    // SAFETY: the address is not read, and no library is ever unloaded.
    Some(unsafe { AddressInfoObtainer::new().obtain(address) }.ok()?.dll_path)
}

fn missing_from(library: &Library) -> Vec<(String, String)> {
    // Apple's framework ends at 1.2, and is not broken for that.
    let expected =
        entry_points().filter(|&(version, _)| !cfg!(target_os = "macos") || version < "2");
    let missing = expected.filter(|(_, name)| address(library, name).is_none());
    missing.map(|(version, name)| (version.to_owned(), name.to_owned())).collect()
}
