//! What a host does with OpenCL, as plain data. Its source and a recorded run both give this.
//!
//! A fact is true of the host or it is unknown: nothing here is a guess.

use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::launch::Number;
use cllint_base::source::SourceFile;

use crate::HostStrings;
use crate::options::HostOptions;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Fact<T> {
    Known(T),
    /// Two or more, and no other. Some of them may never occur.
    OneOf(Vec<T>),
    #[default]
    Unknown,
}

impl<T> Fact<T> {
    pub fn known(&self) -> Option<&T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// Every value that is possible. None is listed if the fact is unknown.
    pub fn candidates(&self) -> &[T] {
        match self {
            Self::Known(value) => std::slice::from_ref(value),
            Self::OneOf(values) => values,
            Self::Unknown => &[],
        }
    }
}

impl<T> From<Option<T>> for Fact<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unknown, Self::Known)
    }
}

impl<T: PartialEq> FromIterator<T> for Fact<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut distinct = Vec::new();
        for value in values {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        if distinct.len() > 1 { Self::OneOf(distinct) } else { distinct.pop().into() }
    }
}

/// Where a fact was learnt.
#[derive(Clone, Debug, Default)]
pub enum Place {
    Source(Location),
    #[default]
    Recorded,
}

impl Place {
    pub fn location(&self) -> Option<&Location> {
        if let Self::Source(location) = self { Some(location) } else { None }
    }
}

/// An index into [`HostFacts::programs`].
pub type ProgramId = usize;
/// An index into [`HostFacts::kernels`].
pub type KernelId = usize;
/// An index into [`HostFacts::arguments`].
pub type ArgumentId = usize;

/// A call in a wrapper gives a fact for each use of the wrapper, so places may repeat.
#[derive(Debug, Default)]
pub struct HostFacts {
    pub programs: Vec<Program>,
    pub kernels: Vec<Kernel>,
    pub arguments: Vec<Argument>,
    pub argument_lists: Vec<ArgumentList>,
    pub launches: Vec<Launch>,
    pub structs: Vec<Struct>,
    /// The files that have kernels in strings, with what is known of how those are built.
    pub strings: Vec<HostStrings>,
    pub unread: Vec<Unread>,
}

/// A host file that gives no facts, or not all of them.
#[derive(Clone, Debug)]
pub struct Unread {
    pub file: Arc<SourceFile>,
    /// Completes "not read, as ...".
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// What is joined, in order. With no `Unknown` among them, they are the whole text.
    pub parts: Vec<Part>,
    /// One for each set of options that it may be built with. None, if no build is in sight.
    pub builds: Vec<Build>,
    /// The kernel strings that hold its text, as indices into [`HostFacts::strings`] and into the
    /// `kernels` there.
    pub strings: Vec<(usize, usize)>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Part {
    File(FileName),
    Text { text: String, place: Place },
    Unknown,
}

/// A file as the host names it. A relative path starts from a folder that is not known.
#[derive(Clone, Debug)]
pub struct FileName {
    /// Of `folder + "/gpu/k.cl"` with an unknown `folder`, this is `gpu/k.cl`.
    pub path: String,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    pub options: HostOptions,
    /// Whether it is only compiled, so that a later link may supply functions.
    pub is_compile_only: bool,
    pub place: Place,
}

/// One kernel object.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub program: Fact<ProgramId>,
    pub name: Fact<String>,
    /// Where the name is spelled, or else the call that makes the object.
    pub place: Place,
    /// Whether the host may go on without this kernel, as after `hasattr(program, "name")`.
    pub is_optional: bool,
}

/// The setting of one argument.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub kernel: Fact<KernelId>,
    pub index: Fact<u32>,
    /// The bytes that the driver is told of. For `local` memory, those that it is to reserve.
    pub size: Fact<u64>,
    /// Whether it may be several numbers of that size, as `numpy.int32(shape)` is.
    pub may_repeat: bool,
    pub kind: Fact<ArgumentKind>,
    /// The bytes of the variable whose address is passed.
    pub variable_size: Fact<u64>,
    /// The variable's type as the host spells it, for messages.
    pub type_name: Option<String>,
    pub value: Fact<Number>,
    /// The bytes of a buffer.
    pub buffer_size: Fact<u64>,
    /// The elements of the NumPy array that fills a buffer.
    pub element: Fact<Element>,
    /// Whether a test that could not be decided lies between the kernel's making and this call.
    /// The test may match an `#ifdef` in the parameter list.
    pub is_conditional: bool,
    pub place: Place,
    /// Where the index stands, if `place` is a call that gives one.
    pub index_offset: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Buffer,
    Image,
    /// A `cl_mem` that may be a buffer, an image or a pipe.
    Memory,
    Sampler,
    /// A null pointer as the value: `local` memory of that size, or a null buffer.
    Null,
    /// `local` memory, in an API that says so.
    Local,
    /// A pointer to shared virtual memory.
    Shared,
    /// An integer, or a vector of them.
    Integer,
    /// A floating-point number, or a vector of them.
    Float,
    Struct,
    /// A Python number that has no size, which PyOpenCL refuses.
    Unsized,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// Such as `float32`.
    pub name: String,
    pub is_float: bool,
    /// The bytes of one number. A `complex64` is two numbers of 4.
    pub size: u32,
    pub lanes: u32,
}

/// A call that gives all of a kernel's arguments. Each is in [`HostFacts::arguments`] too.
#[derive(Clone, Debug, Default)]
pub struct ArgumentList {
    pub kernel: Fact<KernelId>,
    pub count: Fact<u32>,
    /// Whether the API takes fewer than the kernel has, and leaves the rest as they were.
    pub may_be_short: bool,
    pub is_conditional: bool,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub kernel: Fact<KernelId>,
    pub global: Sizes,
    pub local: Sizes,
    pub offset: Sizes,
    /// The settings that may be in effect. An index may have several, of which any may hold.
    pub arguments: Vec<ArgumentId>,
    /// Whether no other setting can be in effect, so that an index that `arguments` lacks was never
    /// set. Each of their indices is then known, or one of several.
    pub is_closed: bool,
    pub place: Place,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sizes {
    /// One for each dimension.
    Given(Vec<Fact<u64>>),
    /// The host passes none.
    Null,
    #[default]
    Unknown,
}

/// A struct of the host's whose layout is the same for every 64-bit compiler.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Its tag and its `typedef` names.
    pub names: Vec<String>,
    pub size: u64,
    pub members: Vec<Member>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub type_name: String,
    /// `Integer`, `Float` or `Struct`; for an array, that of its elements.
    pub kind: ArgumentKind,
    pub offset: u64,
    pub size: u64,
    pub place: Place,
}
