//! Gives a recorded kernel's calls the forms that the host rules and the flow analysis take.

use cllint_base::launch::{self, Number, Origin, Parameter};

use super::format::{Argument, Kernel, Launch};
use super::sample;
use super::status::INVALID_KERNEL_ARGS;
use crate::facts::{self, ArgumentKind, Fact, HostFacts, Sizes};

/// The size of a handle on a 64-bit host.
const HANDLE_BYTES: u64 = 8;

impl Kernel {
    /// The launches in which the kernel ran. The flow analysis has time only for the first few.
    pub fn known_launches(&self) -> impl Iterator<Item = launch::Launch> {
        let has_run = |launch: &&Launch| launch.global.as_ref().is_some_and(|it| !it.contains(&0));
        let run = Vec::from_iter(self.accepted().filter(has_run).cloned());
        sample::ranked(&run).map(move |index| run[index].known(&self.name))
    }
}

impl Launch {
    fn known(&self, kernel: &str) -> launch::Launch {
        let sizes = |sizes: &Vec<u64>| sizes.iter().copied().map(Some).collect();
        let no_offset = || self.global.as_ref().map(|global| vec![Some(0); global.len()]);
        let mut known = launch::Launch {
            kernels: vec![kernel.to_owned()],
            global: self.global.as_ref().map(sizes),
            // Some drivers take zeros for "choose a size".
            local: self.local.as_ref().filter(|local| !local.contains(&0)).map(sizes),
            offset: self.offset.as_ref().map(sizes).or_else(no_offset),
            origin: Origin::Recorded,
            ..launch::Launch::default()
        };
        for (index, argument) in (0..).zip(&self.arguments) {
            match *argument {
                Argument::Value { bits: Some(bits), .. } => {
                    known.arguments.push((Parameter::At(index), Number::Bits(bits)));
                }
                Argument::Buffer(Some(bytes)) | Argument::Local(bytes) => {
                    known.buffers.push((Parameter::At(index), bytes));
                }
                _ => {}
            }
        }
        known
    }
}

impl HostFacts {
    /// One kernel object, with all that the host did with it.
    pub fn of_recorded(kernel: &Kernel) -> Self {
        let name = Fact::Known(kernel.name.clone());
        let kernels = vec![facts::Kernel { name, ..facts::Kernel::default() }];
        let mut all = Self { kernels, ..Self::default() };
        // They count as settings of each launch, so that their parameters are not "never set" too.
        let refused = kernel.refused_arguments.iter();
        all.arguments.extend(refused.filter_map(|it| it.argument.fact(it.index)));
        let refused = 0..all.arguments.len();
        for launch in &kernel.launches {
            let first = all.arguments.len();
            let settings = (0..).zip(&launch.arguments);
            all.arguments.extend(settings.filter_map(|(index, argument)| argument.fact(index)));
            let sizes = |sizes: &Option<Vec<u64>>| match sizes {
                Some(sizes) => Sizes::Given(sizes.iter().copied().map(Fact::Known).collect()),
                None => Sizes::Null,
            };
            all.launches.push(facts::Launch {
                kernel: Fact::Known(0),
                global: sizes(&launch.global),
                local: sizes(&launch.local),
                offset: sizes(&launch.offset),
                arguments: refused.clone().chain(first..all.arguments.len()).collect(),
                // A vendor's own function may have set what looks unset.
                is_closed: launch.refused.is_some_and(|it| it.status == INVALID_KERNEL_ARGS),
                ..facts::Launch::default()
            });
        }
        all
    }
}

impl Argument {
    fn fact(&self, index: u32) -> Option<facts::Argument> {
        let (kind, size) = match *self {
            Self::Unset => return None,
            Self::Value { size, .. } => (None, size),
            Self::Null(size) => (Some(ArgumentKind::Null), size),
            Self::Local(size) => (Some(ArgumentKind::Local), size),
            Self::Buffer(_) => (Some(ArgumentKind::Buffer), HANDLE_BYTES),
            Self::Image => (Some(ArgumentKind::Image), HANDLE_BYTES),
            Self::Sampler => (Some(ArgumentKind::Sampler), HANDLE_BYTES),
            Self::Pipe => (Some(ArgumentKind::Memory), HANDLE_BYTES),
            Self::Shared => (Some(ArgumentKind::Shared), HANDLE_BYTES),
        };
        Some(facts::Argument {
            kernel: Fact::Known(0),
            index: Fact::Known(index),
            size: Fact::Known(size),
            kind: kind.into(),
            ..facts::Argument::default()
        })
    }
}
