//! Build options, as `clBuildProgram` takes them.

use std::path::PathBuf;

use crate::target::Version;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroOption {
    /// What follows `-D`: `N`, `N=V` or `F(x)=V`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BuildOptions {
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    /// `-I`
    pub include_folders: Vec<PathBuf>,
    /// `-include`: files that the host puts in front of the program.
    pub prepended: Vec<PathBuf>,
    /// `-cl-std=`
    pub version: Option<Version>,
    pub single_precision_constant: bool,
    pub fast_relaxed_math: bool,
    pub finite_math_only: bool,
    /// `-w`
    pub no_warnings: bool,
    /// `-Werror`
    pub warnings_as_errors: bool,
    /// Options that only a driver's code generator cares about, as given.
    pub passed_on: Vec<String>,
}
