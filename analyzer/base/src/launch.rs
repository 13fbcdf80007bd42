//! What is known of how the host launches a kernel.

use crate::finding::Location;

/// One way to launch the kernels that it names. Whatever is `None` or not listed may be anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    /// Names, in which `*` stands for any run of characters.
    pub kernels: Vec<String>,
    /// A size for each dimension of the launch.
    pub global: Option<Vec<Option<u64>>>,
    pub local: Option<Vec<Option<u64>>>,
    pub offset: Option<Vec<Option<u64>>>,
    /// The size of a sub-group.
    pub sub_group: Option<u32>,
    /// So many consecutive work-items are promised to run in step.
    pub lock_step: Option<u32>,
    /// The values of scalar arguments.
    pub arguments: Vec<(Parameter, Number)>,
    /// The bytes behind `global`, `constant` and `local` pointers.
    pub buffers: Vec<(Parameter, u64)>,
    pub origin: Origin,
}

/// Users name a parameter, and hosts count them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    Named(String),
    At(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A `ulong` keeps its bit pattern.
    Integer(i64),
    Float(f64),
    /// Bytes from a recorded run, of which only the parameter's type tells the meaning.
    Bits(u64),
}

/// Where a launch was learnt. A kernel is checked under those of the first kind that it has.
#[derive(Clone, Debug, Default)]
pub enum Origin {
    /// The settings or a comment.
    #[default]
    Stated,
    Recorded,
    /// This call in the host's source.
    Host(Location),
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Host(a), Self::Host(b)) => a.range == b.range && a.file.path() == b.file.path(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
