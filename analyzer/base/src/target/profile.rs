//! A device's description, and its TOML form. `docs/targets.md` documents the format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Hardware, Version};

/// The value of the `format` key that this release reads and writes.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    format: u32,
    /// For the reader: the device and driver that the profile was taken from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The version used when no `-cl-std=` is given.
    pub version: Version,
    /// The versions that `-cl-std=` may select. If empty, every version up to `version`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Version>,
    /// Whether the device has only the embedded profile, where 64-bit integers are optional.
    #[serde(default)]
    pub embedded: bool,
    /// `__opencl_c_*` names. A device with images lists `__opencl_c_images` at any version.
    #[serde(default)]
    pub features: BTreeSet<String>,
    #[serde(default)]
    pub extensions: BTreeSet<String>,
    /// Extensions and features that the compiler takes although the device does not report them.
    /// Their macros are not defined.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unreported: BTreeSet<String>,
    /// Whether `asm` is a keyword, as it is in NVIDIA's compiler. `__asm__` always is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asm: bool,
    /// Object-like macros that the driver predefines, with their replacement text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub macros: BTreeMap<String, String>,
    #[serde(default)]
    pub limits: DeviceLimits,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Hardware::is_usual")]
    pub hardware: Hardware,
}

/// What `clGetDeviceInfo` reports. An absent limit is not checked. Sizes are in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeviceLimits {
    pub local_memory: Option<u64>,
    pub constant_memory: Option<u64>,
    pub constant_arguments: Option<u64>,
    pub work_group_size: Option<u64>,
    pub work_item_sizes: Option<[u64; 3]>,
    pub parameter_size: Option<u64>,
    pub read_images: Option<u64>,
    pub write_images: Option<u64>,
    pub read_write_images: Option<u64>,
    pub samplers: Option<u64>,
    pub address_bits: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("{0}")]
    Toml(#[from] toml::de::Error),
    #[error("the profile has format {0}, and this cllint reads format {FORMAT}; export it again")]
    Format(u32),
    #[error("`{0}` is not a feature: their names begin with `__opencl_c_`")]
    Feature(String),
    #[error("`version` is CL{0}, which `versions` does not list")]
    UnlistedVersion(Version),
    #[error("`address-bits` is {0}; it must be 32 or 64")]
    AddressBits(u64),
}

impl Profile {
    /// A full-profile device with no optional capability and no known limit.
    pub fn new(version: Version) -> Self {
        Self {
            format: FORMAT,
            description: String::new(),
            version,
            versions: Vec::new(),
            embedded: false,
            features: BTreeSet::new(),
            extensions: BTreeSet::new(),
            unreported: BTreeSet::new(),
            asm: false,
            macros: BTreeMap::new(),
            limits: DeviceLimits::default(),
            hardware: Hardware::default(),
        }
    }

    pub(super) fn parse(text: &str) -> Result<Self, ProfileError> {
        // Read alone first, so that a newer format is not reported as an unknown key.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = toml::from_str(text)?;
        if format != FORMAT {
            return Err(ProfileError::Format(format));
        }
        let profile: Self = toml::from_str(text)?;
        profile.validate()?;
        Ok(profile)
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), ProfileError> {
        if let Some(name) = self.features.iter().find(|name| !super::is_feature(name)) {
            return Err(ProfileError::Feature(name.clone()));
        }
        if !self.supports(self.version) {
            return Err(ProfileError::UnlistedVersion(self.version));
        }
        match self.limits.address_bits {
            Some(bits) if bits != 32 && bits != 64 => Err(ProfileError::AddressBits(bits)),
            _ => Ok(()),
        }
    }

    pub(super) fn supports(&self, version: Version) -> bool {
        if self.versions.is_empty() {
            version <= self.version
        } else {
            self.versions.contains(&version)
        }
    }

    pub(super) fn lists(&self, capability: &str) -> bool {
        self.features.contains(capability) || self.extensions.contains(capability)
    }
}
