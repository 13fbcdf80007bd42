//! What a target must have for a builtin to exist.
//!
//! The data writes it in brackets, as clauses that must all hold: `[2.0 cl_khr_a|cl_khr_b]`. A
//! term is a least version, a capability or `address-bits=32`, and `!` negates it. A clause that
//! starts with `~` is one that the specification asks for and clang does not check.

use cllint_base::target::{Target, Version, is_feature, twin};
use smallvec::SmallVec;

/// Why a builtin does not exist on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// It came with this later version.
    Version(Version),
    Feature(&'static str),
    Extension(&'static str),
    RemovedIn(Version),
}

#[derive(Clone, Debug, Default)]
pub struct Requirement(SmallVec<[&'static str; 4]>);

impl Requirement {
    pub(super) fn new(clauses: &'static str) -> Self {
        Self(clauses.split_ascii_whitespace().collect())
    }

    pub(super) fn and(mut self, other: Self) -> Self {
        for clause in other.0 {
            if !self.0.contains(&clause) {
                self.0.push(clause);
            }
        }
        self
    }

    pub(super) fn is_met(&self, target: &Target) -> bool {
        self.unmet(target).next().is_none()
    }

    /// The first thing that `target` lacks.
    pub(super) fn missing(&self, target: &Target) -> Option<Missing> {
        self.unmet(target).find_map(|clause| explain(clause, target))
    }

    fn unmet(&self, target: &Target) -> impl Iterator<Item = &'static str> {
        self.0.iter().copied().filter(|clause| !clause.starts_with('~') && !holds(clause, target))
    }

    /// Whether a clause names this capability, or the feature or extension that is its twin.
    pub fn names(&self, capability: &str) -> bool {
        let mut terms = self.0.iter().flat_map(|clause| clause.trim_start_matches('~').split('|'));
        let twin = twin(capability);
        terms.any(|term| term == capability || Some(term) == twin)
    }

    /// The extension that it needs, if only one vendor's will do.
    pub fn vendor_extension(&self) -> Option<&'static str> {
        let is_vendors = |term: &str| {
            term.starts_with("cl_") && !term.starts_with("cl_khr_") && !term.starts_with("cl_ext_")
        };
        self.0.iter().find(|clause| clause.split('|').all(is_vendors))?.split('|').next()
    }

    /// The version that brought the builtin, if clang has it in earlier ones too.
    pub fn unchecked_version(&self) -> Option<Version> {
        self.0.iter().find_map(|clause| version(clause.strip_prefix('~')?))
    }

    /// In Markdown: "OpenCL C 2.0 and `__opencl_c_pipes`". `None` if every target meets it.
    pub fn describe(&self) -> Option<String> {
        let term = |term: &str| match version(term) {
            Some(version) => format!("OpenCL C {version}"),
            None => format!("`{term}`"),
        };
        // Only the embedded profile can lack a `cles_` extension.
        let is_shown = |clause: &&&str| !clause.starts_with('!') && !clause.starts_with("cles_");
        let clauses = self.0.iter().filter(is_shown).map(|clause| {
            clause.trim_start_matches('~').split('|').map(term).collect::<Vec<_>>().join(" or ")
        });
        clauses.reduce(|all, clause| format!("{all}, and {clause}"))
    }
}

fn version(term: &str) -> Option<Version> {
    term.starts_with(|first: char| first.is_ascii_digit()).then(|| term.parse().ok())?
}

fn holds(clause: &str, target: &Target) -> bool {
    clause.split('|').any(|term| match term.strip_prefix('!') {
        Some(negated) => !holds(negated, target),
        None if term == "address-bits=32" => target.address_bits() == 32,
        None => version(term).map_or_else(|| target.has(term), |least| target.version >= least),
    })
}

/// Why a clause fails. `None` if that is because the target has something better.
fn explain(clause: &'static str, target: &Target) -> Option<Missing> {
    if let Some(negated) = clause.strip_prefix('!') {
        return version(negated).map(Missing::RemovedIn);
    }
    let term = clause.split('|').next()?;
    let has_features = target.version >= Version::V3_0;
    let name = twin(term).filter(|twin| is_feature(twin) == has_features).unwrap_or(term);
    // A bare version has every feature that exists by then, so only its age can be at fault. An
    // extension is not tied to a version, even if clang offers it only from one on.
    if version(term).is_some() || !target.is_profile && is_feature(name) {
        let mut later = Version::ALL.into_iter().filter(|&version| version > target.version);
        if let Some(first) = later.find(|&later| holds(clause, &target.with_version(later))) {
            return Some(Missing::Version(first));
        }
    }
    Some(if is_feature(name) { Missing::Feature(name) } else { Missing::Extension(name) })
}
