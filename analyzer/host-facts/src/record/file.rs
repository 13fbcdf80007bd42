//! Reads and writes a record. What is read is checked here, so that no later code has to doubt it.

use std::path::{Component, Path};

use cllint_base::limits::FILE_BYTES;
use cllint_base::options::BuildOptions;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::error::Category;

use super::format::{Argument, Kernel, Launch, Part, Program, Record};
use super::sample::{MOST_LAUNCHES, MOST_PARTS, MOST_PROGRAMS, MOST_REFUSALS, MOST_REFUSED_NAMES};

const VERSION: u64 = 1;

const MOST_HEADERS: usize = 10_000;
const MOST_OPTIONS: usize = 2_000;
const MOST_KERNELS: usize = 2_000;
const MOST_ARGUMENTS: usize = 256;

/// Each completes "cannot read the record: ...".
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("it is cut short; record it again")]
    Cut,
    #[error("it is not a record of cllint's")]
    Foreign,
    #[error(
        "it has version {0}, and this cllint reads version {VERSION}; update cllint or record again"
    )]
    Version(u64),
    #[error("it exceeds the limit of {0} {1}")]
    TooLarge(usize, &'static str),
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize)]
struct Versioned<'a> {
    #[serde(rename = "cllint-record")]
    version: u64,
    #[serde(flatten)]
    record: &'a Record,
}

impl Record {
    pub fn parse(text: &str) -> Result<Self, RecordError> {
        // Read alone first, so that a newer version is not reported as a missing field.
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "cllint-record")]
            version: Option<u64>,
            programs: Option<IgnoredAny>,
        }
        at_most(text.len().div_ceil(1 << 20), FILE_BYTES >> 20, "MiB")?;
        let header: Header =
            serde_json::from_str(text).map_err(|error| match error.classify() {
                Category::Eof => RecordError::Cut,
                _ if text.contains("\"cllint-record\"") => RecordError::Damaged(error.to_string()),
                _ => RecordError::Foreign,
            })?;
        match header.version {
            None => return Err(RecordError::Foreign),
            Some(VERSION) => ensure(header.programs.is_some(), || "it lists no programs".into())?,
            Some(other) => return Err(RecordError::Version(other)),
        }
        let record: Self =
            serde_json::from_str(text).map_err(|error| RecordError::Damaged(error.to_string()))?;
        record.validate()?;
        Ok(record)
    }

    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(&Versioned { version: VERSION, record: self });
        json.expect("every key is a string") + "\n"
    }

    fn validate(&self) -> Result<(), RecordError> {
        at_most(self.programs.len(), MOST_PROGRAMS, "programs")?;
        for (name, device) in &self.devices {
            if let Some(Err(error)) = device.profile.as_ref().map(|profile| profile.validate()) {
                return Err(RecordError::Damaged(format!("device `{name}`: {error}")));
            }
        }
        for id in self.texts.keys().map(|id| &id.0) {
            let is_plain = id.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
            ensure(is_plain, || format!("`{id}` is no name for a text"))?;
        }
        let bytes = |lines: &Vec<String>| lines.iter().map(|line| line.len() + 1).sum::<usize>();
        let sizes = self.texts.iter().map(|(id, lines)| (id, bytes(lines)));
        let sizes = rustc_hash::FxHashMap::from_iter(sizes);
        for program in &self.programs {
            let mut total = 0usize;
            for id in program.texts() {
                ensure(sizes.contains_key(id), || format!("it lacks the text `{}`", id.0))?;
                total = total.saturating_add(sizes[id]);
            }
            at_most(total >> 20, FILE_BYTES >> 20, "MiB of text in one program")?;
            if let Some(name) = &program.device {
                ensure(self.devices.contains_key(name), || {
                    format!("it lacks the device `{name}`")
                })?;
            }
            program.validate()?;
        }
        Ok(())
    }
}

impl Program {
    /// The limits that [`Record::tidy`] cannot bring it within.
    pub fn expect_to_fit(&self) -> Result<(), RecordError> {
        at_most(self.parts.len(), MOST_PARTS, "parts in one program")?;
        at_most(self.includes.len() + self.headers.len(), MOST_HEADERS, "headers in one program")?;
        at_most(self.options.len(), MOST_OPTIONS, "options in one program")?;
        at_most(self.kernels.len(), MOST_KERNELS, "kernels in one program")
    }

    fn validate(&self) -> Result<(), RecordError> {
        self.expect_to_fit()?;
        at_most(self.refused_kernels.len(), MOST_REFUSED_NAMES, "refused names in one program")?;
        ensure(!self.parts.is_empty(), || "a program has no text".into())?;
        BuildOptions::of_words(self.options.clone())
            .map_err(|error| RecordError::Damaged(error.to_string()))?;
        let parts = self.parts.iter().filter_map(|part| part.file());
        let others = self.includes.iter().chain(self.headers.keys());
        let others =
            others.chain(self.kernels.iter().flat_map(|it| &it.header)).map(String::as_str);
        for path in parts.chain(others) {
            // A path is put in an `#include` line. Only its start may lead upward, so that one in
            // the stored folder stays there when it is unpacked.
            let steps = Path::new(path).components();
            let mut steps = steps.skip_while(|it| *it == Component::ParentDir);
            let is_inside = steps.all(|it| matches!(it, Component::Normal(_)));
            ensure(is_inside && Self::can_name(path), || {
                format!("`{path}` is no path within the project")
            })?;
        }
        let strings = self.parts.iter().filter(|part| matches!(part, Part::String { .. }));
        at_most(strings.count(), 1, "string in one program")?;
        self.kernels.iter().try_for_each(Kernel::validate)
    }
}

impl Kernel {
    fn validate(&self) -> Result<(), RecordError> {
        at_most(self.launches.len(), MOST_LAUNCHES + MOST_REFUSALS, "launches of one kernel")?;
        at_most(self.refused_arguments.len(), MOST_REFUSALS, "refused arguments of one kernel")?;
        let is_set = self.refused_arguments.iter().all(|it| it.argument != Argument::Unset);
        ensure(is_set, || format!("`{}` has an impossible argument", self.name))?;
        for launch in &self.launches {
            at_most(launch.arguments.len(), MOST_ARGUMENTS, "arguments in one launch")?;
            ensure(launch.is_possible(), || format!("`{}` has an impossible launch", self.name))?;
        }
        Ok(())
    }
}

impl Launch {
    fn is_possible(&self) -> bool {
        let sizes = [&self.global, &self.local, &self.offset].into_iter().flatten();
        let mut dimensions = sizes.map(Vec::len);
        let first = dimensions.next().unwrap_or(1);
        let fits = |argument: &Argument| match *argument {
            Argument::Value { size, bits: Some(bits) } => {
                size == 8 || (1..8).contains(&size) && bits >> (8 * size) == 0
            }
            _ => true,
        };
        (1..=3).contains(&first)
            && dimensions.all(|it| it == first)
            && self.arguments.iter().all(fits)
    }
}

fn at_most(count: usize, most: usize, what: &'static str) -> Result<(), RecordError> {
    if count > most { Err(RecordError::TooLarge(most, what)) } else { Ok(()) }
}

fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Result<(), RecordError> {
    if holds { Ok(()) } else { Err(RecordError::Damaged(cause())) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Record {
        let mut record = Record::default();
        let launch = Launch {
            global: Some(vec![1024]),
            local: Some(vec![64]),
            arguments: vec![
                Argument::Buffer(Some(4000)),
                Argument::Value { size: 4, bits: Some(7) },
            ],
            ..Launch::default()
        };
        let kernel = Kernel { name: "k".into(), launches: vec![launch], ..Kernel::default() };
        let parts = vec![Part::Text(record.store("#define N 4\n")), Part::File("gpu/k.cl".into())];
        record.programs.push(Program { parts, kernels: vec![kernel], ..Program::default() });
        record
    }

    fn refusal(text: &str) -> String {
        Record::parse(text).unwrap_err().to_string()
    }

    #[test]
    fn reads_what_it_writes() {
        let json = sample().to_json();
        assert_eq!(Record::parse(&json).unwrap(), sample());
        let launch = r#"{"global":[1024],"local":[64],"arguments":[{"buffer":4000},{"value":{"size":4,"bits":7}}]}"#;
        assert!(json.lines().any(|line| line.trim() == launch), "{json}");
    }

    #[test]
    fn every_beginning_is_cut_short() {
        let json = sample().to_json();
        for length in 0..json.trim_end().len() {
            assert!(matches!(Record::parse(&json[..length]), Err(RecordError::Cut)), "{length}");
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for foreign in ["{}", "[1]", "kernel void k() {}", r#"{"version": 1, "findings": []}"#] {
            assert_eq!(refusal(foreign), "it is not a record of cllint's");
        }
        assert!(refusal(r#"{"cllint-record": 2, "programs": 5}"#).starts_with("it has version 2"));
        let json = sample().to_json();
        for (old, new, cause) in [
            ("\"options\": []", "\"options\": [\"-D\"]", "`-D` needs a value"),
            ("\"text-", "\"../text-", "is no name for a text"),
            ("gpu/k.cl", "a/../../k.cl", "`a/../../k.cl` is no path within the project"),
            ("gpu/k.cl", "/etc/k.cl", "is no path within the project"),
            ("[64]", "[8,8]", "`k` has an impossible launch"),
            ("\"size\":4", "\"size\":0", "`k` has an impossible launch"),
            ("\"texts\"", "\"other\"", "it lacks the text"),
            ("\"kernels\"", "<<<<<<< HEAD", "it is damaged: key must be a string at line"),
        ] {
            let message = refusal(&json.replace(old, new));
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_program_has_limits() {
        let refusal_of = |change: fn(&mut Program)| {
            let mut record = sample();
            change(&mut record.programs[0]);
            refusal(&record.to_json())
        };
        let parts = refusal_of(|it| it.parts = vec![it.parts[0].clone(); MOST_PARTS + 1]);
        assert_eq!(parts, "it exceeds the limit of 200 parts in one program");
        assert!(refusal_of(|it| it.options = vec!["-w".into(); 2001]).contains("2000 options"));
        assert!(refusal_of(|it| it.kernels.resize(2001, Kernel::default())).contains("kernels"));
    }

    #[test]
    fn a_short_record_cannot_stand_for_a_huge_program() {
        let mut record = sample();
        let text = Part::Text(record.store(&"x".repeat(1 << 19)));
        record.programs[0].parts = vec![text; MOST_PARTS];
        assert_eq!(
            refusal(&record.to_json()),
            "it exceeds the limit of 64 MiB of text in one program"
        );
        record.programs = vec![Program::default(); MOST_PROGRAMS + 1];
        assert_eq!(refusal(&record.to_json()), "it exceeds the limit of 2000 programs");
    }
}
