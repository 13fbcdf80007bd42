//! Finds where in the user's files each error of a build log belongs.

use std::sync::{Arc, LazyLock};

use cllint_analyzer::{Loader, Location, Related, SourceFile};
use regex::Regex;

use crate::log::{LogError, read_log};
use crate::stage::{Stage, is_in_name};

/// Each name that is tried costs a search of the program's text.
const MOST_NAMES: usize = 4;

#[derive(Debug)]
pub(crate) struct DriverError {
    pub message: String,
    pub location: Option<Location>,
    /// False if the driver named no place in the user's files, so that `location` is our guess.
    pub has_place: bool,
    pub related: Vec<Related>,
}

impl DriverError {
    pub fn unplaced(message: String) -> Self {
        Self { message, location: None, has_place: false, related: Vec::new() }
    }

    /// The driver's place, if it is in the same file as `other`.
    pub fn place_in(&self, other: &Location) -> Option<&Location> {
        let is_same = |at: &&Location| at.file.path() == other.file.path();
        self.location.as_ref().filter(|_| self.has_place).filter(is_same)
    }

    /// The name that the message is about.
    pub fn subject(&self) -> Option<&str> {
        self.names().next()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
            let form =
                r#"['"]([^\s'"]+)['"]|(?:symbol:?|\[) ([[:word:]]+)|^([[:word:]]+) is undefined"#;
            Regex::new(form).expect("the form is valid")
        });
        SUBJECT.captures_iter(&self.message).map(|found| found.extract::<1>().1[0])
    }
}

/// `files` are those that the static check read.
pub(crate) fn place_errors(
    log: &str,
    stage: &Stage,
    files: &[Arc<SourceFile>],
    loader: &dyn Loader,
) -> Vec<DriverError> {
    let placed = read_log(log).into_iter().map(|error| place_error(error, stage, files, loader));
    // Errors with no place would all land on line 1, and the first already shows the whole log.
    let mut homeless = 0..;
    placed.filter(|error| error.location.is_some() || homeless.next() == Some(0)).collect()
}

fn place_error(
    error: LogError,
    stage: &Stage,
    files: &[Arc<SourceFile>],
    loader: &dyn Loader,
) -> DriverError {
    let notes = error.notes.into_iter().filter_map(|(place, message)| {
        Some(Related { location: stage.locate(&place, loader)?, message })
    });
    let mut placed =
        DriverError { related: notes.collect(), ..DriverError::unplaced(error.message) };
    placed.location = (error.place.and_then(|place| stage.locate(&place, loader)))
        .or_else(|| (!placed.related.is_empty()).then(|| placed.related.remove(0).location));
    placed.has_place = placed.location.is_some();
    if !placed.has_place {
        let function = |name| files.iter().find_map(|file| function_in(file, name));
        let location = placed.names().take(MOST_NAMES).find_map(function);
        placed.location = location;
    }
    placed
}

/// The first place where `name` is followed by a parenthesis.
fn function_in(file: &Arc<SourceFile>, name: &str) -> Option<Location> {
    let text = file.text();
    let start = text.match_indices(name).map(|(at, _)| at).find(|&at| {
        !text[..at].ends_with(is_in_name) && text[at + name.len()..].trim_start().starts_with('(')
    })?;
    Some(Location { file: file.clone(), range: start as u32..(start + name.len()) as u32 })
}
