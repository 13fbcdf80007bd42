//! The host languages, and the extensions of their files.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    C,
    Cpp,
    Python,
    Rust,
    Java,
}

impl Family {
    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// Whether a variable holds a reference to its list, and not the list.
    pub fn shares_lists(self) -> bool {
        matches!(self, Self::Python | Self::Java)
    }
}

#[derive(Clone, Copy)]
pub struct Language {
    pub family: Family,
    /// Whether files with this extension are also used for OpenCL C.
    pub may_be_opencl: bool,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = &*path.extension()?.to_str()?.to_ascii_lowercase();
        let family = match extension {
            "py" | "pyw" => Family::Python,
            "rs" => Family::Rust,
            "java" => Family::Java,
            "c" => Family::C,
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "inl" | "ipp" => {
                Family::Cpp
            }
            _ => return None,
        };
        Some(Self { family, may_be_opencl: matches!(extension, "c" | "h") })
    }
}
