//! The versions of OpenCL C.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Version {
    V1_0,
    V1_1,
    V1_2,
    V2_0,
    V3_0,
    V3_1,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VersionError {
    #[error("`{0}` selects C++ for OpenCL, which is not supported: cllint checks OpenCL C")]
    CPlusPlus(String),
    #[error("`{0}` is not a version of OpenCL C; use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1")]
    Unknown(String),
}

impl Version {
    /// Oldest first.
    pub const ALL: [Self; 6] =
        [Self::V1_0, Self::V1_1, Self::V1_2, Self::V2_0, Self::V3_0, Self::V3_1];

    /// As `__OPENCL_C_VERSION__` gives it: 120 for 1.2.
    pub fn number(self) -> u32 {
        [100, 110, 120, 200, 300, 310][self as usize]
    }

    fn text(self) -> &'static str {
        ["1.0", "1.1", "1.2", "2.0", "3.0", "3.1"][self as usize]
    }
}

/// Prints `1.2`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

/// Reads `CL1.2`, `cl1.2` or `1.2`.
impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let number = text.strip_prefix("CL").or_else(|| text.strip_prefix("cl")).unwrap_or(text);
        if number.starts_with("C++") || number.starts_with("c++") {
            return Err(VersionError::CPlusPlus(text.to_owned()));
        }
        let found = Self::ALL.into_iter().find(|version| version.text() == number);
        found.ok_or_else(|| VersionError::Unknown(text.to_owned()))
    }
}

impl TryFrom<String> for Version {
    type Error = VersionError;

    fn try_from(text: String) -> Result<Self, VersionError> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        format!("CL{version}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        for text in ["CL1.2", "cl1.2", "1.2"] {
            assert_eq!(text.parse(), Ok(Version::V1_2));
        }
        assert_eq!("CL2.1".parse::<Version>(), Err(VersionError::Unknown("CL2.1".into())));
        assert!(matches!("CLC++2021".parse::<Version>(), Err(VersionError::CPlusPlus(_))));
    }
}
