//! What is known of how the host launches a kernel.

mod set;
mod table;

pub use self::set::{LaunchIndex, Launches};
pub use self::table::Table;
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
    /// The bytes of one number in a buffer, as the host fills it. If the kernel reads wider ones,
    /// the type is at fault and not the buffer's size.
    pub number_sizes: Vec<(Parameter, u32)>,
    pub origin: Origin,
}

impl Launch {
    /// The same with positions for the names among these parameters. It drops any others.
    pub fn by_position(mut self, names: &[&str]) -> Self {
        let place = |parameter: &mut Parameter| {
            if let Parameter::Named(name) = parameter {
                let Some(position) = names.iter().position(|it| it == name) else { return false };
                *parameter = Parameter::At(position as u32);
            }
            true
        };
        self.arguments.retain_mut(|it| place(&mut it.0));
        self.buffers.retain_mut(|it| place(&mut it.0));
        self
    }

    /// Takes what it leaves open from another. `None` if the two are not the same launch.
    pub fn completed_by(&self, other: &Self) -> Option<Self> {
        let ranks = [&self.global, &self.local, &other.global, &other.local]
            .into_iter()
            .flatten()
            .map(Vec::len);
        if ranks.clone().min() != ranks.max() {
            return None;
        }
        let sizes =
            |own: &Option<Vec<Option<u64>>>, other: &Option<Vec<Option<u64>>>| match (own, other) {
                (Some(own), Some(other)) => own
                    .iter()
                    .zip(other)
                    .map(|(&a, &b)| either(a, b))
                    .collect::<Option<_>>()
                    .map(Some),
                _ => Some(own.clone().or(other.clone())),
            };
        Some(Self {
            kernels: self.kernels.clone(),
            global: sizes(&self.global, &other.global)?,
            local: sizes(&self.local, &other.local)?,
            offset: sizes(&self.offset, &other.offset)?,
            sub_group: either(self.sub_group, other.sub_group)?,
            lock_step: either(self.lock_step, other.lock_step)?,
            arguments: joined(&self.arguments, &other.arguments)?,
            buffers: joined(&self.buffers, &other.buffers)?,
            number_sizes: joined(&self.number_sizes, &other.number_sizes)?,
            origin: other.origin.clone(),
        })
    }
}

/// `None` if both are known and differ.
fn either<T: Copy + PartialEq>(a: Option<T>, b: Option<T>) -> Option<Option<T>> {
    a.zip(b).is_none_or(|(a, b)| a == b).then_some(a.or(b))
}

/// `None` if a parameter has two values.
fn joined<T: Copy + PartialEq>(
    own: &[(Parameter, T)],
    others: &[(Parameter, T)],
) -> Option<Vec<(Parameter, T)>> {
    let mut all = own.to_vec();
    for (parameter, value) in others {
        match own.iter().find(|it| it.0 == *parameter) {
            Some(known) if known.1 != *value => return None,
            Some(_) => {}
            None => all.push((parameter.clone(), *value)),
        }
    }
    Some(all)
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

/// Where a launch was learnt. For each fact, the first kind that has it wins.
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
