//! What a record holds. Paths have forward slashes, and start at the record's folder.

use std::collections::BTreeMap;
use std::fmt;

use cllint_base::options::BuildOptions;
use cllint_base::target::Profile;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::to_raw_value;

use super::{STORED_FOLDER, tokens};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub programs: Vec<Program>,
    /// By name.
    pub devices: BTreeMap<String, Device>,
    /// The text that no file of the project has, as lines.
    pub texts: BTreeMap<TextId, Vec<String>>,
}

/// The name of the text's first kernel, and a hash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TextId(pub(super) String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub platform: String,
    pub driver: String,
    /// `None` if the device could not be asked after the run.
    pub profile: Option<Profile>,
}

/// One text, built one way.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Program {
    pub parts: Vec<Part>,
    /// The host's working folder is among them as the last `-I`, if a header was found there.
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The project's files that it includes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub includes: Vec<String>,
    /// The other files that it includes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, TextId>,
    /// The status with which the driver refused to build it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<i32>,
    /// Those that the host asked for.
    #[serde(default)]
    pub kernels: Vec<Kernel>,
    /// The names for which the driver gave no kernel, each with its status.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refused_kernels: BTreeMap<String, i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    File(String),
    /// A file from which the host removes the `#include` lines.
    FileWithoutIncludes(String),
    /// A string in host code.
    String {
        file: String,
        /// The name of its first kernel, and how many earlier strings begin with that name too.
        kernel: String,
        namesakes: usize,
        /// Each placeholder as the host spells it, in order, and the text that filled it.
        holes: Vec<(String, String)>,
    },
    Text(TextId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Kernel {
    pub name: String,
    /// The included file that defines it, if no part does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// Its parameters at the time. `None` if they could not be read.
    #[serde(default)]
    pub signature: Option<String>,
    #[serde(default, serialize_with = "line_each")]
    pub launches: Vec<Launch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "line_each")]
    pub refused_arguments: Vec<RefusedArgument>,
}

/// A size is `None` if the host passed a null pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Launch {
    pub global: Option<Vec<u64>>,
    pub local: Option<Vec<u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<Vec<u64>>,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Refusal {
    pub status: i32,
    /// The most work-items that the driver takes in a group of this kernel.
    pub group_limit: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Argument {
    /// It was never set, or only through a vendor's own function.
    Unset,
    /// Bytes that are no handle. The bits are kept of a scalar that the driver took.
    Value {
        size: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        bits: Option<u64>,
    },
    /// A size with no value, for a parameter that is not known to be `local`.
    Null(u64),
    Local(u64),
    /// Its bytes, if they are known.
    Buffer(Option<u64>),
    Image,
    Sampler,
    Pipe,
    /// A pointer to shared virtual memory.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RefusedArgument {
    pub index: u32,
    pub argument: Argument,
    pub status: i32,
}

impl Part {
    /// That of its file, or the one that stored text goes by.
    pub fn path(&self) -> String {
        match self {
            Self::Text(id) => format!("{STORED_FOLDER}/{}.cl", id.0),
            _ => self.file().unwrap_or_default().to_owned(),
        }
    }

    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(file) | Self::FileWithoutIncludes(file) | Self::String { file, .. } => {
                Some(file)
            }
            Self::Text(_) => None,
        }
    }
}

impl Kernel {
    /// The launches that the driver took.
    pub fn accepted(&self) -> impl Iterator<Item = &Launch> {
        self.launches.iter().filter(|launch| launch.refused.is_none())
    }

    pub(super) fn refusals(&self) -> impl Iterator<Item = i32> {
        let launches = self.launches.iter().filter_map(|launch| Some(launch.refused?.status));
        self.refused_arguments.iter().map(|it| it.status).chain(launches)
    }
}

/// As `1024 / 64`, or `[64, 64] / [8, 8]`.
impl fmt::Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |sizes: &Option<Vec<u64>>| match sizes.as_deref() {
            None => "none".to_owned(),
            Some([size]) => size.to_string(),
            Some(sizes) => format!("{sizes:?}"),
        };
        write!(f, "{} / {}", shown(&self.global), shown(&self.local))
    }
}

impl Program {
    /// The status of each call about it that the driver refused.
    pub fn refusals(&self) -> impl Iterator<Item = i32> {
        let own = self.refused.into_iter().chain(self.refused_kernels.values().copied());
        own.chain(self.kernels.iter().flat_map(Kernel::refusals))
    }

    pub fn has_refusal(&self) -> bool {
        self.refusals().next().is_some()
    }

    pub fn build_options(&self) -> BuildOptions {
        BuildOptions::of_words(self.options.clone()).unwrap_or_default()
    }

    /// The project's files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(Part::file).chain(self.includes.iter().map(String::as_str))
    }

    /// Whether an `#include` line can hold the path.
    pub fn can_name(path: &str) -> bool {
        !path.is_empty() && !path.contains(['"', '\n', '\r'])
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &TextId> {
        let own = self.parts.iter().filter_map(|part| match part {
            Part::Text(id) => Some(id),
            _ => None,
        });
        own.chain(self.headers.values())
    }
}

impl Record {
    pub fn store(&mut self, text: &str) -> TextId {
        let id = TextId::of(text);
        let lines = || text.split('\n').map(str::to_owned).collect();
        self.texts.entry(id.clone()).or_insert_with(lines);
        id
    }

    pub fn text(&self, id: &TextId) -> String {
        self.texts.get(id).map(|lines| lines.join("\n")).unwrap_or_default()
    }
}

impl TextId {
    /// The same on every machine and in every release.
    fn of(text: &str) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        std::hash::Hasher::write(&mut hasher, text.as_bytes());
        let name = tokens::first_kernel(text).unwrap_or("text");
        Self(format!("{name:.40}-{:012x}", std::hash::Hasher::finish(&hasher) & 0xffff_ffff_ffff))
    }
}

/// So that a launch is one line of a diff.
fn line_each<T: Serialize, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    let lines: Result<Vec<_>, _> = items.iter().map(to_raw_value).collect();
    lines.map_err(serde::ser::Error::custom)?.serialize(serializer)
}
