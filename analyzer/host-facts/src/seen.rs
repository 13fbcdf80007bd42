//! What the reader saw a host do with OpenCL, before it is put together as facts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::facts::{self, Sizes};
use crate::ir::{Name, Span};
use crate::values::rope::Rope;
use crate::values::value::{Id, Settings};

/// The handles that a value may be. It is empty if the value may be one that is out of sight.
pub type Handles = Vec<Id>;

/// From one entry point. A loop's later, wider round replaces what an earlier one saw.
#[derive(Default)]
pub struct Seen {
    pub programs: BTreeMap<Id, Program>,
    pub builds: BTreeMap<Id, Build>,
    pub kernels: BTreeMap<Id, Kernel>,
    pub arguments: BTreeMap<Id, Argument>,
    pub lists: BTreeMap<Id, (Handles, facts::ArgumentList)>,
    pub launches: BTreeMap<Id, Launch>,
    /// The kernels whose arguments code out of sight may set.
    pub escaped: BTreeSet<Id>,
    /// The files that set an argument of a kernel that is not known.
    pub blind: BTreeSet<u32>,
    /// The names of the kernels that are told to take plain numbers. `None` may be any.
    pub typed: BTreeSet<Option<String>>,
    /// The names that the host tests a program for.
    pub probed: BTreeSet<String>,
}

pub struct Program {
    pub text: Rope,
    pub span: Span,
}

pub struct Build {
    pub programs: Vec<Id>,
    pub options: Rope,
    pub is_compile_only: bool,
    pub span: Span,
}

pub struct Kernel {
    pub programs: Handles,
    pub names: Vec<String>,
    pub is_optional: bool,
    /// The undecided tests around its making.
    pub conditions: Vec<usize>,
    pub span: Span,
}

pub struct Argument {
    /// The kernels that it may be set on, and whether there is no other.
    pub kernels: (Vec<Id>, bool),
    pub fact: facts::Argument,
}

pub struct Launch {
    pub kernels: Handles,
    pub global: Sizes,
    pub local: Sizes,
    pub offset: Sizes,
    /// What this path is known to have set.
    pub settings: Option<Rc<Settings>>,
    pub span: Span,
}

/// A string that may hold a kernel, whether or not it is built in sight.
pub struct Loose {
    pub text: Rope,
    /// The variable that gets it.
    pub variable: Option<Name>,
}

/// All that was seen.
#[derive(Default)]
pub struct Reading {
    pub entries: Vec<Seen>,
    pub loose: Vec<Loose>,
    pub structs: Vec<facts::Struct>,
    /// By module: why some of its calls were not read.
    pub unread: BTreeMap<usize, String>,
}
