//! Makes and reads the file that `recorder/journal.c` writes. `recorder.h` lists its entries.
//!
//! The host may have crashed in a write, or written over the file's memory. So an entry counts only
//! if its checksum is right, and no id in it is trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use cllint_analyzer::SourceFile;
use cllint_host_facts::record::{
    Argument, Build, Device, Kernel, Launch, Refusal, RefusedArgument, Run,
};

const BYTES: usize = 128 << 20;
const MAGIC: u64 = 0x31_746e_696c_6c63;
/// The words of the header: four, and the hash table.
const FIRST_ENTRY: usize = 4 + (1 << 16);

const TEXT: u64 = 1;
const DEVICE: u64 = 2;
const BUILD: u64 = 3;
const LINK: u64 = 4;
const FAILED_BUILD: u64 = 5;
const BINARY: u64 = 6;
const KERNEL: u64 = 7;
const REFUSED_KERNEL: u64 = 8;
const REFUSED_ARG: u64 = 9;
const LAUNCH: u64 = 10;

/// How far the library got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    NotLoaded,
    NoCalls,
    Calls,
}

/// What came of a run.
pub struct Observation {
    pub run: Run,
    pub sight: Sight,
    /// The kernels of the programs that were loaded as binaries, with no source in the run.
    pub from_binaries: BTreeSet<String>,
    /// Whether the journal or one of the library's tables was full.
    pub has_overflow: bool,
    /// By the name of each device: its driver's library.
    pub(super) libraries: BTreeMap<String, String>,
}

pub(super) fn create(path: &Path) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(&MAGIC.to_ne_bytes())?;
    // SAFETY: it takes no pointer, and the file is open.
    match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, BYTES as libc::off_t) } {
        // The library sets the time when it is loaded.
        0 => file.set_modified(UNIX_EPOCH),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}

pub(super) fn read(file: File) -> io::Result<Observation> {
    let is_loaded = file.metadata()?.modified()? != UNIX_EPOCH;
    let mut reader = BufReader::new(file);
    let header = words(&mut reader, FIRST_ENTRY)?;
    let (mut entries, mut id) = (BTreeMap::new(), FIRST_ENTRY);
    while let Ok(&[head @ 1..=u64::MAX, sum]) = words(&mut reader, 2).as_deref() {
        let count = head as u32 as usize;
        if count > BYTES / 8 {
            break;
        }
        let Ok(words) = words(&mut reader, count) else { break };
        if checksum(head, &words) == sum {
            entries.insert(id as u64, (head >> 32, words));
        }
        id += 2 + count;
    }
    let sight = match (header[1], is_loaded) {
        (1.., _) => Sight::Calls,
        (0, true) => Sight::NoCalls,
        (0, false) => Sight::NotLoaded,
    };
    Ok(Journal(entries).observation(sight, header[2] != 0))
}

fn words(reader: &mut impl Read, count: usize) -> io::Result<Vec<u64>> {
    let mut bytes = vec![0; 8 * count];
    reader.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
}

fn checksum(head: u64, words: &[u64]) -> u64 {
    let mix = |hash: u64, next: &u64| {
        let hash = (hash ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hash ^ hash >> 32
    };
    words.iter().fold(mix(0, &head), mix) | 1
}

/// By id: each entry's kind and words.
struct Journal(BTreeMap<u64, (u64, Vec<u64>)>);

impl Journal {
    fn observation(&self, sight: Sight, has_overflow: bool) -> Observation {
        let (mut devices, mut libraries) = (BTreeMap::new(), BTreeMap::new());
        for (_, words) in self.all(DEVICE) {
            let &[name, platform, driver, library] = words else { continue };
            let device =
                Device { platform: self.name(platform), driver: self.name(driver), profile: None };
            devices.insert(self.name(name), device);
            libraries.insert(self.name(name), self.name(library));
        }
        let mut builds =
            BTreeMap::from_iter(self.all(BUILD).filter_map(|(id, it)| Some((id, self.build(it)?))));
        for (_, words) in self.all(FAILED_BUILD) {
            if let &[id, status] = words {
                builds.get_mut(&id).into_iter().for_each(|it| it.refused = Some(status as i32));
            }
        }
        for (_, words) in self.all(REFUSED_KERNEL) {
            let &[program, name, status] = words else { continue };
            if let Some(build) = builds.get_mut(&program).filter(|it| it.refused.is_none()) {
                build.refused_kernels.insert(self.name(name), status as i32);
            }
        }
        let mut from_binaries = BTreeSet::new();
        for (program, kernel) in self.kernels() {
            let mut seen = BTreeSet::new();
            self.follow(program, &mut seen);
            let is_linked = seen.iter().any(|&id| self.get(id, LINK).is_some());
            seen.retain(|id| builds.contains_key(id));
            if seen.is_empty() {
                from_binaries.insert(kernel.name.clone());
            }
            for id in seen {
                builds.entry(id).and_modify(|build| {
                    build.is_linked |= is_linked;
                    build.kernels.push(kernel.clone());
                });
            }
        }
        builds.values_mut().for_each(|build| build.kernels.sort());
        let run = Run { builds: builds.into_values().collect(), devices };
        Observation { run, sight, from_binaries, has_overflow, libraries }
    }

    /// `None` if it was made from a binary.
    fn build(&self, words: &[u64]) -> Option<Build> {
        let &[source, _, options, folder, device, ref headers @ ..] = words else { return None };
        let header = |&[name, text]: &[u64; 2]| Some((self.name(name), self.source(text)?));
        Some(Build {
            text: self.source(source)?,
            options: self.name(options),
            folder: OsStr::from_bytes(&self.bytes(folder)?).into(),
            device: self.get(device, DEVICE).and_then(|words| Some(self.name(*words.first()?))),
            headers: headers.as_chunks().0.iter().filter_map(header).collect(),
            ..Build::default()
        })
    }

    /// Each with the id of its program.
    fn kernels(&self) -> impl Iterator<Item = (u64, Kernel)> {
        let mut kernels = BTreeMap::new();
        for (id, words) in self.all(KERNEL) {
            if let &[program, name, _] = words {
                kernels
                    .insert(id, (program, Kernel { name: self.name(name), ..Kernel::default() }));
            }
        }
        for (_, words) in self.all(LAUNCH) {
            if let Some((_, kernel)) = words.first().and_then(|id| kernels.get_mut(id)) {
                kernel.launches.extend(launch(words));
            }
        }
        for (_, words) in self.all(REFUSED_ARG) {
            if let &[id, status, index, kind, size, _] = words
                && let Some((_, kernel)) = kernels.get_mut(&id)
            {
                let (index, status, argument) =
                    (index as u32, status as i32, argument(&[kind, size, 0]));
                kernel.refused_arguments.push(RefusedArgument { index, argument, status });
            }
        }
        kernels.into_values()
    }

    /// Adds the program, those that were linked into it, and those whose binary it was made from.
    fn follow(&self, program: u64, seen: &mut BTreeSet<u64>) {
        let mut pending = vec![program];
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            pending.extend(self.get(id, LINK).unwrap_or_default());
            if let Some(&[0, hash, ..]) = self.get(id, BUILD) {
                let makers = self.all(BINARY).filter(|(_, words)| words.get(1) == Some(&hash));
                pending.extend(makers.map(|(_, words)| words[0]));
            }
        }
    }

    fn all(&self, kind: u64) -> impl Iterator<Item = (u64, &[u64])> {
        self.0.iter().filter(move |(_, entry)| entry.0 == kind).map(|(&id, entry)| (id, &*entry.1))
    }

    fn get(&self, id: u64, kind: u64) -> Option<&[u64]> {
        self.0.get(&id).filter(|entry| entry.0 == kind).map(|entry| &*entry.1)
    }

    fn bytes(&self, id: u64) -> Option<Vec<u8>> {
        let (&length, words) = self.get(id, TEXT)?.split_first()?;
        let mut bytes =
            Vec::from_iter(words.iter().map(|word| word.to_ne_bytes())).into_flattened();
        bytes.truncate(length as usize);
        Some(bytes)
    }

    fn name(&self, id: u64) -> String {
        String::from_utf8_lossy(&self.bytes(id).unwrap_or_default()).trim().to_owned()
    }

    fn source(&self, id: u64) -> Option<Arc<str>> {
        Some(SourceFile::decode("", &self.bytes(id)?).text().into())
    }
}

fn launch(words: &[u64]) -> Option<Launch> {
    let &[_, status, limit, dimensions, given, ref rest @ ..] = words else { return None };
    let ([global, local, offset, arguments @ ..], []) = rest.as_chunks::<3>() else { return None };
    let sizes = |sizes: &[u64; 3], bit: u64| {
        let is_given = given & bit != 0 && (1..=3).contains(&dimensions);
        is_given.then(|| sizes[..dimensions as usize].to_vec())
    };
    let refusal = Refusal { status: status as i32, group_limit: (limit > 0).then_some(limit) };
    Some(Launch {
        global: sizes(global, 1),
        local: sizes(local, 2),
        offset: sizes(offset, 4).filter(|offset| offset.iter().any(|&it| it > 0)),
        arguments: arguments.iter().map(argument).collect(),
        refused: (status != 0).then_some(refusal),
    })
}

fn argument(&[kind, size, value]: &[u64; 3]) -> Argument {
    match kind {
        1 => Argument::Value { size, bits: matches!(size, 1 | 2 | 4 | 8).then_some(value) },
        2 => Argument::Null(size),
        3 => Argument::Buffer((value > 0).then_some(value)),
        4 => Argument::Image,
        5 => Argument::Sampler,
        6 => Argument::Pipe,
        7 => Argument::Shared,
        _ => Argument::Unset,
    }
}
