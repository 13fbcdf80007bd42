//! The tables that `build.rs` makes of the text files in `data/`.

use std::ops::Range;

use cllint_base::rules::specification_url;

use super::hash::hash;
use super::requirement::Requirement;
use crate::types::Scalar;

include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

const VENDOR_EXTENSIONS: &str = "https://registry.khronos.org/OpenCL/extensions";

/// A part of `TEXT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Text(u32, u32);

/// One of an entry's names. A function's name may belong to several entries.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub text: Text,
    pub bindings: Bindings,
    entry: u16,
}

/// What a name says about its signature: `convert_int4` has the width 4 and the element `int`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bindings {
    pub width: Option<u8>,
    pub element: Option<Scalar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryKind {
    Function,
    Special,
    Type,
    Constant,
    Macro,
}

pub(super) struct Entry {
    pub kind: EntryKind,
    pub description: Text,
    /// What follows the name of a constant or macro. A parameter list has no space before it.
    pub definition: Text,
    anchor: Text,
    requirement: Text,
    forms: Range<u16>,
}

/// One line of a function's signatures.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub result: Text,
    pub parameters: Text,
    /// The types and widths of `gentype`.
    pub domain: Text,
    /// How many ways there are to choose at each `|`.
    pub variants: u8,
    requirement: Text,
}

/// Most names are the program's own, and are ruled out without a look at any text.
pub(super) fn find(name: &str) -> impl Iterator<Item = &'static Name> {
    let (bucket, tag) = hash(name);
    let indices = usize::from(STARTS[bucket])..usize::from(STARTS[bucket + 1]);
    let alike = indices.filter(move |&index| TAGS[index] == tag).map(|index| &NAMES[index]);
    alike.filter(move |it| it.text.get() == name)
}

/// Equal names are neighbours.
pub(super) fn all() -> &'static [Name] {
    &NAMES
}

impl Text {
    pub fn get(self) -> &'static str {
        &TEXT[self.0 as usize..self.1 as usize]
    }
}

impl Name {
    pub fn entry(&self) -> &'static Entry {
        &ENTRIES[usize::from(self.entry)]
    }
}

impl Entry {
    pub fn link(&self) -> String {
        match self.anchor.get() {
            path if path.contains('/') => format!("{VENDOR_EXTENSIONS}/{path}"),
            anchor => specification_url(anchor),
        }
    }

    pub fn requirement(&self) -> Requirement {
        Requirement::new(self.requirement.get())
    }

    pub fn forms(&self) -> &'static [Form] {
        &FORMS[self.forms.start.into()..self.forms.end.into()]
    }
}

impl Form {
    /// It includes that of its entry.
    pub fn requirement(&self) -> Requirement {
        Requirement::new(self.requirement.get())
    }
}
