//! What a program is checked against: a language version and a device's capabilities.

use std::collections::BTreeSet;

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    V1_0,
    V1_1,
    V1_2,
    V2_0,
    V3_0,
    V3_1,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// How findings refer to it: `CL1.2`, or a profile's name.
    pub name: String,
    pub version: Version,
    /// True for a device's profile; false for a bare version, which has every optional capability.
    pub is_profile: bool,
    /// Extension and `__opencl_c_*` feature names.
    capabilities: BTreeSet<String>,
}

impl Version {
    /// As `__OPENCL_C_VERSION__` gives it: 120 for 1.2.
    pub fn number(self) -> u32 {
        [100, 110, 120, 200, 300, 310][self as usize]
    }
}

/// Prints `1.2`.
impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.number() / 100, self.number() / 10 % 10)
    }
}

impl Target {
    /// A device that has every optional capability of `version`.
    pub fn for_version(version: Version) -> Self {
        Self {
            name: format!("CL{version}"),
            version,
            is_profile: false,
            capabilities: BTreeSet::new(),
        }
    }

    /// Whether the target has an extension or an `__opencl_c_*` feature. What 2.0 requires counts
    /// as the feature that 3.0 made of it.
    pub fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }
}
