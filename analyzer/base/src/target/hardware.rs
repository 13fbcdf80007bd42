//! How a device runs work-items and reaches memory, as far as advice on speed depends on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A compiler that defines one of these builds for a CPU.
const CPU_MACROS: [&str; 8] = [
    "__CPU__",
    "__OCLGRIND__",
    "__aarch64__",
    "__arm__",
    "__i386__",
    "__powerpc64__",
    "__riscv",
    "__x86_64__",
];

/// A profile's `[hardware]` table. What it leaves out is as in [`Gpu::USUAL`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hardware {
    pub cpu: Option<bool>,
    pub sub_group: Option<PowerOfTwo>,
    pub banks: Option<PowerOfTwo>,
    pub bank_width: Option<PowerOfTwo>,
    pub segment: Option<PowerOfTwo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct PowerOfTwo(u32);

impl TryFrom<u32> for PowerOfTwo {
    type Error = String;

    fn try_from(value: u32) -> Result<Self, String> {
        if value.is_power_of_two() && value <= 256 {
            Ok(Self(value))
        } else {
            Err(format!("{value} is not a power of two from 1 to 256"))
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu {
    /// The work-items that run in step.
    pub sub_group: u32,
    /// Of `local` memory. Each serves one word of `bank_width` bytes at a time.
    pub banks: u32,
    pub bank_width: u32,
    /// The fewest bytes that `global` memory delivers.
    pub segment: u32,
}

impl Gpu {
    pub const USUAL: Self = Self { sub_group: 32, banks: 32, bank_width: 4, segment: 32 };
}

impl Hardware {
    pub(super) fn is_usual(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn gpu(&self, macros: &BTreeMap<String, String>) -> Option<Gpu> {
        let is_cpu = self.cpu.unwrap_or(CPU_MACROS.iter().any(|it| macros.contains_key(*it)));
        let or = |given: Option<PowerOfTwo>, usual| given.map_or(usual, |it| it.0);
        (!is_cpu).then(|| Gpu {
            sub_group: or(self.sub_group, Gpu::USUAL.sub_group),
            banks: or(self.banks, Gpu::USUAL.banks),
            bank_width: or(self.bank_width, Gpu::USUAL.bank_width),
            segment: or(self.segment, Gpu::USUAL.segment),
        })
    }
}
