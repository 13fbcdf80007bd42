//! The text files in `data/`, and an index of the names in them.
//!
//! The first look-up notes where each entry starts. The rest of an entry is read only when it is
//! asked for. A line is one of:
//!
//! - `section ANCHOR [REQUIREMENT]`: holds for the entries below it. An anchor with a `/` is the
//!   path of a vendor's extension.
//! - `function NAMES: TEXT`, or `special NAMES: TEXT` if the type checker knows its signatures.
//!   The next indented lines are its [families](super::family). A run of entries shares them.
//! - `type NAMES: TEXT`
//! - `about TEXT`: describes the constants and macros below it.
//! - `constant NAME VALUE [REQUIREMENT]`
//! - `macro NAME REPLACEMENT [REQUIREMENT]`, with no replacement if that depends on the build.
//!
//! `NAMES` are [patterns](super::pattern), apart by spaces.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pattern::{self, Bindings};
use super::requirement::Requirement;
use crate::rules::specification_url;

const FILES: [&str; 10] = [
    include_str!("data/types.txt"),
    include_str!("data/macros.txt"),
    include_str!("data/work_items.txt"),
    include_str!("data/math.txt"),
    include_str!("data/memory.txt"),
    include_str!("data/atomics.txt"),
    include_str!("data/images.txt"),
    include_str!("data/queues.txt"),
    include_str!("data/vendors.txt"),
    include_str!("data/motion_estimation.txt"),
];

const VENDOR_EXTENSIONS: &str = "https://registry.khronos.org/OpenCL/extensions";

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::read);

/// Every pattern starts with at least this many plain characters.
type Prefix = [u8; 3];

#[derive(Default)]
struct Catalog {
    entries: Vec<Entry>,
    by_prefix: FxHashMap<Prefix, SmallVec<[EntryId; 8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryKind {
    Function,
    Special,
    Type,
    Constant,
    Macro,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryId(u16);

pub(super) struct Entry {
    pub kind: EntryKind,
    pub description: &'static str,
    names: &'static str,
    section: &'static str,
    /// A function's file from the next line on, or what follows a constant's or macro's name.
    rest: &'static str,
}

impl Catalog {
    fn read() -> Self {
        let mut catalog = Self::default();
        for file in FILES {
            catalog.read_file(file);
        }
        catalog
    }

    fn read_file(&mut self, file: &'static str) {
        let (mut section, mut about, mut start) = ("", "", 0);
        for end in memchr::memchr_iter(b'\n', file.as_bytes()) {
            let line = &file[std::mem::replace(&mut start, end + 1)..end];
            let (keyword, text) = split_before(line.trim_ascii_end(), |byte| byte == b' ');
            let text = text.trim_ascii_start();
            let kind = match keyword {
                "function" => EntryKind::Function,
                "special" => EntryKind::Special,
                "type" => EntryKind::Type,
                "constant" => EntryKind::Constant,
                "macro" => EntryKind::Macro,
                "section" => {
                    section = text;
                    continue;
                }
                "about" => {
                    about = text;
                    continue;
                }
                _ => continue,
            };
            let (names, description, rest) = match kind {
                EntryKind::Constant | EntryKind::Macro => {
                    let (name, rest) = split_before(text, |byte| matches!(byte, b' ' | b'('));
                    (name, about, rest)
                }
                _ => {
                    let (names, description) = split_before(text, |byte| byte == b':');
                    (names, &description[": ".len()..], &file[start..])
                }
            };
            self.add(Entry { kind, description, names, section, rest });
        }
    }

    fn add(&mut self, entry: Entry) {
        let id = EntryId(self.entries.len() as u16);
        for prefix in entry.patterns().filter_map(prefix) {
            let ids = self.by_prefix.entry(prefix).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
        self.entries.push(entry);
    }
}

fn split_before(text: &str, is_end: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(is_end).unwrap_or(text.len()))
}

fn prefix(name: &str) -> Option<Prefix> {
    name.as_bytes().first_chunk().copied()
}

/// The entries for `name`. A function may have several.
pub(super) fn find(name: &str) -> impl Iterator<Item = EntryId> {
    let ids = prefix(name).and_then(|prefix| CATALOG.by_prefix.get(&prefix));
    ids.into_iter().flatten().copied().filter(move |id| id.get().bind(name).is_some())
}

pub(super) fn find_kind(name: &str, kind: EntryKind) -> Option<&'static Entry> {
    find(name).map(EntryId::get).find(|entry| entry.kind == kind)
}

pub(super) fn all() -> impl Iterator<Item = EntryId> {
    (0..CATALOG.entries.len() as u16).map(EntryId)
}

impl EntryId {
    pub fn get(self) -> &'static Entry {
        &CATALOG.entries[usize::from(self.0)]
    }
}

impl Entry {
    fn patterns(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub fn bind(&self, name: &str) -> Option<Bindings> {
        pattern::bind(self.names, name)
    }

    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        self.patterns().flat_map(pattern::expand)
    }

    pub fn link(&self) -> String {
        let (anchor, _) = Requirement::split_off(self.section);
        if anchor.contains('/') {
            format!("{VENDOR_EXTENSIONS}/{anchor}")
        } else {
            specification_url(anchor)
        }
    }

    /// What the section asks for, and a constant's or macro's own line.
    pub fn requirement(&self) -> Requirement {
        let (_, shared) = Requirement::split_off(self.section);
        match self.kind {
            EntryKind::Constant | EntryKind::Macro => {
                shared.and(Requirement::split_off(self.rest).1)
            }
            _ => shared,
        }
    }

    /// What follows the name of a constant or macro. A parameter list has no space before it.
    pub fn definition(&self) -> &'static str {
        Requirement::split_off(self.rest).0
    }

    /// A function's signatures, a line each.
    pub fn forms(&self) -> impl Iterator<Item = &'static str> + use<> {
        let is_form = |line: &&str| line.starts_with(' ');
        self.rest.lines().skip_while(move |line| !is_form(line)).take_while(is_form).map(str::trim)
    }
}
