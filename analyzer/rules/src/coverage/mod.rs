//! How much of each kernel was checked.
//!
//! A check lists its program's kernels in [`crate::session::Report::kernels`]. [`merge`] makes one entry of
//! all the builds and programs in which a kernel was seen.

mod merge;

use std::fmt;
use std::ops::Range;

use cllint_base::finding::Location;
use cllint_base::paths::normalize;
use serde::Serialize;

pub use merge::merge;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelCoverage {
    /// `None` for code whose kernels could not be told, such as a file that cannot be read.
    pub name: Option<String>,
    /// The name, or else where the unchecked code starts.
    pub location: Location,
    /// The whole definition, in the file of `location`.
    pub extent: Range<u32>,
    /// Empty if it was checked in full.
    pub gaps: Vec<Gap>,
    pub(crate) races: Races,
    pub(crate) race_reason: Option<String>,
    /// The lines of the definition that conditionals leave out of this build.
    pub(crate) inactive_lines: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Checked,
    Partial,
    /// It is in no checked variant.
    Inactive,
    Skipped,
}

/// Whether a kernel has a race or a divergent barrier. Of several builds, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Races {
    /// It is shown to have none, in every launch that fits the known facts.
    Free,
    Unknown,
    /// Even if the finding is hidden.
    Found,
}

/// Why a kernel was not checked in full. It displays as a sentence with no full stop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Gap {
    /// A missing include or a limit ended the program's check here.
    Stopped(Location),
    /// An error in the kernel, or in something that it uses.
    Error(Location),
    /// The `external` names that the kernel uses, directly or not.
    External(Vec<String>),
    /// Text that the host only knows at run time.
    Hole(Location),
    /// Lines within the kernel that a switch leaves out: a macro that nothing gives a value.
    SwitchedOff { lines: Location, switch: String },
    /// A conditional leaves the whole kernel out, perhaps because of a switch.
    Inactive { switch: Option<String> },
    /// Completes "it was not read, as ...".
    Skipped(String),
}

impl KernelCoverage {
    /// A kernel that was not read at all. The text at `name` is its name, unless that is empty.
    pub fn skipped(name: Location, reason: impl Into<String>) -> Self {
        let text = Some(name.text().to_owned()).filter(|text| !text.is_empty());
        Self::new(text, name, vec![Gap::Skipped(reason.into())])
    }

    pub(crate) fn new(name: Option<String>, location: Location, gaps: Vec<Gap>) -> Self {
        let extent = location.range.clone();
        Self {
            name,
            location,
            extent,
            gaps,
            races: Races::Unknown,
            race_reason: None,
            inactive_lines: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        match self.gaps.first() {
            None => Status::Checked,
            Some(Gap::Skipped(_)) => Status::Skipped,
            Some(Gap::Inactive { .. }) => Status::Inactive,
            Some(_) => Status::Partial,
        }
    }

    pub fn races(&self) -> Races {
        // What the host fills in may do anything.
        let is_whole = self.gaps.iter().all(|gap| matches!(gap, Gap::SwitchedOff { .. }));
        if is_whole { self.races } else { self.races.max(Races::Unknown) }
    }

    /// Why its races are unknown, or what their absence assumes, as a sentence with no full stop.
    pub fn race_reason(&self) -> Option<&str> {
        match self.races() {
            Races::Unknown if self.races == Races::Free => {
                Some("it has no race unless what the host supplies adds one")
            }
            _ => self.race_reason.as_deref(),
        }
    }

    /// Moves all its places, such as from a string to the host file that holds it.
    pub fn relocate(&mut self, moved: impl Fn(&Location) -> Location) {
        let file = self.location.file.clone();
        for range in self.inactive_lines.iter_mut().chain([&mut self.extent]) {
            *range = moved(&Location { file: file.clone(), range: range.clone() }).range;
        }
        self.location = moved(&self.location);
        for gap in &mut self.gaps {
            match gap {
                Gap::Stopped(at) | Gap::Error(at) | Gap::Hole(at) => *at = moved(at),
                Gap::SwitchedOff { lines, .. } => *lines = moved(lines),
                Gap::External(_) | Gap::Inactive { .. } | Gap::Skipped(_) => {}
            }
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Checked => "checked",
            Self::Partial => "partial",
            Self::Inactive => "inactive",
            Self::Skipped => "skipped",
        })
    }
}

impl fmt::Display for Races {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Free => "free",
            Self::Unknown => "unknown",
            Self::Found => "found",
        })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(at) => write!(f, "the check stopped at {}", place(at)),
            Self::Error(at) => write!(f, "an error at {} stopped the check", place(at)),
            Self::External(names) => write!(f, "the host supplies {}", listed(names)),
            Self::Hole(at) => write!(f, "the host fills in text at {}", place(at)),
            Self::SwitchedOff { lines, switch } => write!(
                f,
                "the lines from {} are in no checked variant, as no option sets `{switch}`",
                place(lines)
            ),
            Self::Inactive { switch: None } => write!(f, "it is in no checked variant"),
            Self::Inactive { switch: Some(switch) } => {
                write!(f, "it is in no checked variant, as no option sets `{switch}`")
            }
            Self::Skipped(reason) => write!(f, "it was not read, as {reason}"),
        }
    }
}

/// The folder is left out, so that a sentence is the same wherever cllint runs.
pub(crate) fn place(location: &Location) -> String {
    let path = normalize(location.file.path());
    format!("{}:{}", path.file_name().unwrap_or_default().display(), location.start().line)
}

fn listed(names: &[String]) -> String {
    const MOST_NAMES: usize = 8;
    let (shown, rest) = names.split_at(names.len().min(MOST_NAMES));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    format!("`{}`{more}", shown.join("`, `"))
}
