//! What a program is checked against: a language version and a device's capabilities.
//!
//! A capability is an extension or an `__opencl_c_*` feature. A target may *have* one without
//! *defining* its macro: a 1.2 device has images, but feature macros came with 3.0.

mod capabilities;
mod profile;
mod version;

use std::sync::Arc;

pub(crate) use capabilities::twin;
pub use profile::{DeviceLimits, Profile, ProfileError};
pub use version::{Version, VersionError};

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
}

pub(crate) fn is_feature(name: &str) -> bool {
    name.starts_with("__opencl_c_")
}

impl Target {
    /// A device that has every optional capability of `version`.
    pub fn for_version(version: Version) -> Self {
        Self { name: version.into(), version, is_profile: false, profile: None }
    }

    /// The device that `profile` describes, at its default version.
    pub fn for_device(name: &str, profile: Profile) -> Self {
        let version = profile.version;
        Self { name: name.to_owned(), version, is_profile: true, profile: Some(Arc::new(profile)) }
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
        if self.is_profile { Self { version, ..self.clone() } } else { Self::for_version(version) }
    }

    pub fn supports(&self, version: Version) -> bool {
        self.profile().is_none_or(|profile| profile.supports(version))
    }

    /// The newest version that the device takes, whichever is in use.
    pub(crate) fn newest_version(&self) -> Version {
        let listed =
            self.profile().into_iter().flat_map(|it| it.versions.iter().chain([&it.version]));
        listed.copied().max().unwrap_or(self.version)
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_deref()
    }

    /// Whether the target has an extension or an `__opencl_c_*` feature. What 2.0 requires counts
    /// as the feature that 3.0 made of it.
    pub fn has(&self, capability: &str) -> bool {
        if self.version < Version::V3_0 && capabilities::REQUIRED_BY_2_0.contains(&capability) {
            return self.version == Version::V2_0;
        }
        let implied = match (capability, self.profile()) {
            ("__opencl_c_images", None) => true,
            ("__opencl_c_images", Some(profile)) => {
                profile.macros.contains_key("__IMAGE_SUPPORT__")
            }
            ("__opencl_c_int64", Some(profile)) => !profile.embedded,
            _ => false,
        };
        implied
            || self.lists(capability)
            || capabilities::twin(capability).is_some_and(|twin| self.lists(twin))
    }

    /// Whether the macro of an extension or feature is defined.
    pub(crate) fn defines(&self, capability: &str) -> bool {
        match self.profile() {
            Some(_) if is_feature(capability) => {
                let is_announced = self.version >= Version::V3_0
                    || capabilities::is_defined_by(self.version, capability);
                is_announced && self.has(capability)
            }
            _ => self.lists(capability),
        }
    }

    /// The extensions and features whose macros are defined.
    pub fn capabilities(&self) -> impl Iterator<Item = &str> {
        let known = capabilities::defined_by(Version::V3_1);
        let listed = self.profile().into_iter().flat_map(|it| it.features.union(&it.extensions));
        let others = listed
            .map(String::as_str)
            .filter(|name| !capabilities::is_defined_by(Version::V3_1, name));
        known.map(|name| -> &str { name }).chain(others).filter(|name| self.defines(name))
    }

    fn lists(&self, capability: &str) -> bool {
        match self.profile() {
            Some(profile) => profile.lists(capability),
            None => capabilities::is_defined_by(self.version, capability),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GENERIC: &str = "__opencl_c_generic_address_space";

    #[test]
    fn a_bare_version_has_features_before_their_macros_exist() {
        let target = Target::for_version(Version::V1_2);
        for feature in ["__opencl_c_images", "__opencl_c_fp64"] {
            assert!(target.has(feature) && !target.defines(feature));
        }
        assert!(!target.has(GENERIC));
        assert!(target.with_version(Version::V2_0).has(GENERIC));
    }

    #[test]
    fn a_profiles_features_follow_the_version() {
        let text = "format = 1\nversion = 'CL1.2'\nversions = ['1.2', '3.0']\n";
        let target = Target::from_profile("gpu", &format!("{text}features = ['{GENERIC}']"));
        let target = target.unwrap();
        assert!(!target.has(GENERIC) && !target.supports(Version::V2_0));
        let newer = target.with_version(Version::V3_0);
        assert!(newer.defines(GENERIC) && !newer.has("__opencl_c_pipes"));
        assert_eq!(newer.name, "gpu");
    }

    #[test]
    fn shipped_profiles_survive_a_round_trip() {
        for name in Target::shipped_names() {
            let target = Target::shipped(name).expect(name);
            assert_eq!(Target::from_profile(name, &target.to_profile()).unwrap(), target);
        }
        assert!(Target::shipped("minimum-full").unwrap().has("__opencl_c_int64"));
        assert!(!Target::shipped("minimum-embedded").unwrap().has("__opencl_c_int64"));
    }

    #[test]
    fn a_faulty_profile_names_its_fault() {
        for (text, expected) in [
            ("version = '1.2'", "missing field `format`"),
            ("format = 2\nnew-key = 1", "format 2"),
            ("format = 1\nversion = '1.3'", "`1.3` is not a version"),
            ("format = 1\nversion = '1.2'\n[limits]\nlocal = 1", "unknown field `local`"),
            ("format = 1\nversion = '1.2'\nfeatures = ['fp64']", "`fp64` is not a feature"),
            ("format = 1\nversion = '1.2'\nversions = ['3.0']", "does not list"),
            ("format = 1\nversion = '1.2'\nlimits.address-bits = 8", "32 or 64"),
        ] {
            let error = Target::from_profile("bad", text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
