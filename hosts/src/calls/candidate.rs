//! One kernel that a handle may stand for, and how far its interface can be trusted.

use std::ops::Deref;
use std::sync::Arc;

use cllint_front::interface::{Certainty, KernelInterface, Parameter};

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub interface: Arc<KernelInterface>,
    /// Whether it was checked with the very text and options that the host builds it with.
    pub is_exact: bool,
    /// Whether its program is known to allow no partial work-groups.
    pub needs_whole_groups: bool,
}

impl Deref for Candidate {
    type Target = KernelInterface;

    fn deref(&self) -> &KernelInterface {
        &self.interface
    }
}

impl Candidate {
    /// An `if` around the host's call may match an `#ifdef` in the kernel, such as on `cl_khr_fp64`.
    pub fn trusts(&self, certainty: Certainty, is_conditional: bool) -> bool {
        match certainty {
            Certainty::EveryBuild => true,
            Certainty::ThisBuild => self.is_exact && !is_conditional,
            Certainty::Unknown => false,
        }
    }

    /// The number of parameters, if that is certain.
    pub fn arity(&self, is_conditional: bool) -> Option<u32> {
        self.trusts(self.list, is_conditional).then_some(self.parameters.len() as u32)
    }

    /// The parameters whose positions are certain.
    pub fn placed_parameters(&self, is_conditional: bool) -> &[Parameter] {
        let count = self.arity(is_conditional).map_or(self.fixed_parameters, |it| it as usize);
        &self.parameters[..count]
    }
}
