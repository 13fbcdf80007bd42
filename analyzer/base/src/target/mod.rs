//! What a program is checked against: a language version and a device's capabilities.
//!
//! A capability is an extension or an `__opencl_c_*` feature. A target may *have* one without
//! *defining* its macro: a 1.2 device has images, but feature macros came with 3.0.

mod capabilities;
mod hardware;
mod profile;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::options::BuildOptions;
pub use crate::version::{Version, VersionError};
pub use capabilities::twin;
pub use hardware::{Gpu, Hardware, PowerOfTwo};
pub use profile::{DeviceLimits, Profile, ProfileError};

/// The profiles that `--target` knows by name.
const SHIPPED: &[(&str, &str)] = &[
    ("intel-cpu", include_str!("../../profiles/intel-cpu.toml")),
    ("minimum-embedded", include_str!("../../profiles/minimum-embedded.toml")),
    ("minimum-full", include_str!("../../profiles/minimum-full.toml")),
    ("nvidia-h100", include_str!("../../profiles/nvidia-h100.toml")),
    ("oclgrind", include_str!("../../profiles/oclgrind.toml")),
    ("pocl-cpu", include_str!("../../profiles/pocl-cpu.toml")),
    ("rusticl-llvmpipe", include_str!("../../profiles/rusticl-llvmpipe.toml")),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// How findings refer to it: `CL1.2`, or a profile's name.
    pub name: String,
    pub version: Version,
    /// True for a device's profile; false for a bare version, which has every optional capability.
    pub is_profile: bool,
    profile: Option<Arc<Profile>>,
    /// The capabilities that `-cl-ext=` switches on or off, in order.
    switches: Vec<(String, bool)>,
    takes_asm: bool,
}

pub fn is_feature(name: &str) -> bool {
    name.starts_with("__opencl_c_")
}

impl Target {
    /// A device that has every optional capability of `version`.
    pub fn for_version(version: Version) -> Self {
        Self {
            name: version.into(),
            version,
            is_profile: false,
            profile: None,
            switches: Vec::new(),
            takes_asm: false,
        }
    }

    /// The device that `profile` describes, at its default version.
    pub fn for_device(name: &str, profile: Profile) -> Self {
        let version = profile.version;
        Self {
            name: name.to_owned(),
            version,
            is_profile: true,
            profile: Some(Arc::new(profile)),
            switches: Vec::new(),
            takes_asm: false,
        }
    }

    /// Reads the TOML text of a profile.
    pub fn from_profile(name: &str, text: &str) -> Result<Self, ProfileError> {
        Ok(Self::for_device(name, Profile::parse(text)?))
    }

    /// The TOML text that [`Self::from_profile`] reads back.
    pub fn to_profile(&self) -> String {
        let mut profile = self.profile().cloned().unwrap_or_else(|| {
            let (features, extensions) =
                self.capabilities().map(str::to_owned).partition(|name| is_feature(name));
            let mut profile = Profile::new(self.version);
            (profile.features, profile.extensions) = (features, extensions);
            profile.features.insert("__opencl_c_images".to_owned());
            profile
        });
        profile.version = self.version;
        toml::to_string_pretty(&profile).expect("a profile holds only what TOML can")
    }

    /// One of the profiles built into cllint.
    pub fn shipped(name: &str) -> Option<Self> {
        let (name, text) = SHIPPED.iter().find(|&&(shipped, _)| shipped == name)?;
        Self::from_profile(name, text).ok()
    }

    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        SHIPPED.iter().map(|&(name, _)| name)
    }

    /// The same device under `-cl-std=`. Ask [`Self::supports`] whether it takes that version.
    pub fn with_version(&self, version: Version) -> Self {
        let name = if self.is_profile { self.name.clone() } else { version.into() };
        Self { name, version, ..self.clone() }
    }

    /// The same device under the `-cl-ext=` among `options`.
    #[doc(hidden)]
    pub fn under(self: Arc<Self>, options: &BuildOptions) -> Arc<Self> {
        let switches = options.capability_switches().map(|(name, is_on)| (name.to_owned(), is_on));
        let switches = Vec::from_iter(switches);
        if switches == self.switches {
            self
        } else {
            Arc::new(Self { switches, ..Self::clone(&self) })
        }
    }

    pub fn supports(&self, version: Version) -> bool {
        self.profile().is_none_or(|profile| profile.supports(version))
    }

    /// The newest version that the device takes, whichever is in use.
    #[doc(hidden)]
    pub fn newest_version(&self) -> Version {
        let listed =
            self.profile().into_iter().flat_map(|it| it.versions.iter().chain([&it.version]));
        // `minimum-full` takes 3.1, but below that it stands for a device that lacks what 3.1 requires.
        let is_met =
            |&version: &Version| version < Version::V3_1 || self.has("__opencl_c_subgroups");
        listed.copied().filter(is_met).max().unwrap_or(self.version)
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_deref()
    }

    /// The width of `size_t` and of pointers.
    #[doc(hidden)]
    pub fn address_bits(&self) -> u64 {
        self.profile().and_then(|profile| profile.limits.address_bits).unwrap_or(64)
    }

    /// What the advice on speed takes the device to be. `None` for a CPU.
    #[doc(hidden)]
    pub fn gpu(&self) -> Option<Gpu> {
        self.profile().map_or(Some(Gpu::USUAL), |profile| profile.hardware.gpu(&profile.macros))
    }

    /// Whether `asm` is a keyword.
    #[doc(hidden)]
    pub fn takes_asm(&self) -> bool {
        self.takes_asm || self.profile().is_some_and(|profile| profile.asm)
    }

    #[doc(hidden)]
    pub fn taking_asm(&self) -> Self {
        Self { takes_asm: true, ..self.clone() }
    }

    fn is_embedded(&self) -> bool {
        self.profile().is_some_and(|profile| profile.embedded)
    }

    /// Whether the target has an extension or an `__opencl_c_*` feature. What 2.0 requires counts
    /// as the feature that 3.0 made of it.
    pub fn has(&self, capability: &str) -> bool {
        let has_unreported = |name: &str| self.is_unreported(name) && self.switch(name).is_none();
        self.reports(capability)
            || has_unreported(capability)
            || twin(capability).is_some_and(has_unreported)
    }

    fn reports(&self, capability: &str) -> bool {
        if self.version < Version::V3_0 && capabilities::REQUIRED_BY_2_0.contains(&capability) {
            return self.version == Version::V2_0;
        }
        let is_implied = |name: &str| match name {
            "__opencl_c_images" => {
                self.profile().is_none_or(|it| it.macros.contains_key("__IMAGE_SUPPORT__"))
                    && (self.version < Version::V3_0 || self.switch(name) != Some(false))
            }
            "__opencl_c_int64" => !self.is_embedded(),
            _ => self.version >= Version::V3_1 && capabilities::REQUIRED_BY_3_1.contains(&name),
        };
        let is_reported = |name| is_implied(name) || self.lists(name);
        is_reported(capability) || twin(capability).is_some_and(is_reported)
    }

    /// Whether programs can use a capability that has no macro on this target.
    fn is_unreported(&self, capability: &str) -> bool {
        match capability {
            _ if self.profile().is_some_and(|it| it.unreported.contains(capability)) => true,
            // AMD's extension is the same but for its precision.
            "cl_khr_fp64" => self.lists("cl_amd_fp64"),
            "cles_khr_2d_image_array_writes" => !self.is_embedded(),
            // It needs no version, but clang announces it only from release 23 on.
            "cl_intel_split_work_group_barrier" => !self.is_profile,
            _ => false,
        }
    }

    /// Whether the macro of an extension or feature is defined.
    #[doc(hidden)]
    pub fn defines(&self, capability: &str) -> bool {
        if !is_feature(capability) {
            return self.lists(capability);
        }
        let is_announced =
            self.version >= Version::V3_0 || capabilities::is_defined_by(self.version, capability);
        is_announced && self.reports(capability)
    }

    /// The extensions and features whose macros are defined.
    pub fn capabilities(&self) -> impl Iterator<Item = &str> {
        let known = capabilities::defined_by(Version::V3_1);
        let listed = self.profile().into_iter().flat_map(|it| it.features.union(&it.extensions));
        let others: BTreeSet<_> = (listed.chain(self.switches.iter().map(|(name, _)| name)))
            .map(String::as_str)
            .filter(|name| !capabilities::is_defined_by(Version::V3_1, name))
            .collect();
        known.map(|name| -> &str { name }).chain(others).filter(|name| self.defines(name))
    }

    fn lists(&self, capability: &str) -> bool {
        self.switch(capability).unwrap_or_else(|| match self.profile() {
            Some(profile) => profile.lists(capability),
            None => capabilities::is_defined_by(self.version, capability),
        })
    }

    /// What `-cl-ext=` last said about a capability. `+all` brings back what the device has.
    fn switch(&self, capability: &str) -> Option<bool> {
        // Before 3.0, a switch of `__opencl_c_fp64` leaves `cl_khr_fp64` alone.
        let is_twin = |name: &str| {
            twin(capability) == Some(name) && (self.version >= Version::V3_0 || !is_feature(name))
        };
        let decides =
            |(name, _): &&(String, bool)| name == capability || name == "all" || is_twin(name);
        match self.switches.iter().rfind(decides)? {
            (name, true) if name == "all" => None,
            &(_, is_on) => Some(is_on),
        }
    }
}
