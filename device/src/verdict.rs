//! What a driver made of a program, and how that joins the static findings.

use std::sync::{Arc, LazyLock};

use cllint_analyzer::{Finding, Loader, Location, Related, Rule, Severity, SourceFile};
use opencl3::error_codes::CL_INVALID_BUILD_OPTIONS;
use regex::Regex;

use crate::fault::error_name;
use crate::log::{LogError, read_log};
use crate::matching::{is_in_name, match_up};
use crate::protocol::Compilation;
use crate::stage::Stage;
use crate::supervisor::{Death, Manner};

/// The result of one build on a device whose installation works.
#[derive(Debug)]
pub struct Verdict {
    device: String,
    main: Arc<SourceFile>,
    result: BuildResult,
}

#[derive(Debug)]
pub(crate) enum BuildResult {
    Built,
    /// There is at least one error.
    Failed {
        errors: Vec<DriverError>,
        log: String,
    },
    Died(Death),
}

#[derive(Debug)]
pub(crate) struct DriverError {
    pub message: String,
    pub location: Option<Location>,
    /// False if the driver named no place in the user's files, so that `location` is our guess.
    pub has_place: bool,
    pub related: Vec<Related>,
}

impl DriverError {
    fn unplaced(message: String) -> Self {
        Self { message, location: None, has_place: false, related: Vec::new() }
    }

    /// The driver's place, if it is in the same file as `other`.
    pub fn place_in(&self, other: &Location) -> Option<&Location> {
        let is_same = |at: &&Location| at.file.path() == other.file.path();
        self.location.as_ref().filter(|_| self.has_place).filter(is_same)
    }

    /// The name that the message is about.
    pub fn subject(&self) -> Option<&str> {
        static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
            let form =
                r#"['"]([^\s'"]+)['"]|(?:symbol:?|\[) ([[:word:]]+)|^([[:word:]]+) is undefined"#;
            Regex::new(form).expect("the form is valid")
        });
        let (_, [name]) = SUBJECT.captures(&self.message)?.extract();
        Some(name)
    }
}

impl BuildResult {
    /// `files` are those that the static check read.
    pub fn failed(
        Compilation { code, log }: Compilation,
        options: &str,
        stage: &Stage,
        files: &[Arc<SourceFile>],
        loader: &dyn Loader,
    ) -> Self {
        let place = |error| place_error(error, stage, files, loader);
        let mut errors: Vec<_> = read_log(&log).into_iter().map(place).collect();
        // Those with nowhere to go would share the top of the file, where the first shows the log.
        let mut homeless = 0..;
        errors.retain(|error| error.location.is_some() || homeless.next() == Some(0));
        if errors.is_empty() {
            errors.push(DriverError::unplaced(match code {
                CL_INVALID_BUILD_OPTIONS => format!("{} for `{options}`", error_name(code)),
                _ => error_name(code),
            }));
        }
        Self::Failed { errors, log }
    }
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
        let name = placed.subject();
        placed.location = name.and_then(|name| files.iter().find_map(|it| function_in(it, name)));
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

impl Verdict {
    pub(crate) fn new(device: &str, main: &Arc<SourceFile>, result: BuildResult) -> Self {
        Self { device: device.to_owned(), main: main.clone(), result }
    }

    pub fn is_built(&self) -> bool {
        matches!(self.result, BuildResult::Built)
    }

    /// Notes on the program's static `findings` what the driver says of them, and returns the
    /// findings that only the driver has.
    ///
    /// Leave suppressed findings out: one of those would swallow the driver's error, and a failed
    /// build would look clean.
    pub fn merge(&self, findings: &mut [Finding]) -> Vec<Finding> {
        let device = &self.device;
        match &self.result {
            BuildResult::Built => {
                for finding in findings.iter_mut().filter(|it| it.severity == Severity::Error) {
                    finding.notes.push(format!("{device} builds this, but other devices will not"));
                }
                Vec::new()
            }
            BuildResult::Died(death) => vec![self.crash(death)],
            BuildResult::Failed { errors, log } => {
                let matches = match_up(errors, findings);
                for (finding, _) in findings.iter_mut().zip(matches.confirmed).filter(|it| it.1) {
                    finding.severity = Severity::Error;
                    finding.notes.push(format!("confirmed on {device}"));
                }
                let left = errors.iter().zip(matches.explained).filter(|(_, explained)| !explained);
                let mut log = Some(log.trim()).filter(|log| !log.is_empty());
                let report = |(error, _): (&DriverError, _)| {
                    self.refusal(error, log.take_if(|_| !error.has_place))
                };
                left.map(report).collect()
            }
        }
    }

    fn refusal(&self, error: &DriverError, log: Option<&str>) -> Finding {
        let message = format!("the build fails on {}: {}", self.device, error.message);
        let location = error.location.clone().unwrap_or_else(|| self.top());
        let mut finding = Finding::new(rule("device-build"), location, message);
        finding.related.clone_from(&error.related);
        finding.notes.extend(log.map(|log| format!("the build log is:\n{log}")));
        finding
    }

    fn crash(&self, Death { manner, output, .. }: &Death) -> Finding {
        let message = format!("the driver of {} {manner} while building this program", self.device);
        let mut finding = Finding::new(rule("driver-crash"), self.top(), message);
        if !output.is_empty() {
            finding.notes.push(format!("its last output was:\n{output}"));
        }
        finding.help = Some(String::from(match manner {
            Manner::Hung(_) => "if the program is only slow to build, raise `--build-timeout`",
            Manner::Ended(_) => "fix any other findings first; then try a newer driver",
        }));
        finding
    }

    fn top(&self) -> Location {
        Location { file: self.main.clone(), range: 0..0 }
    }
}

fn rule(name: &str) -> &'static Rule {
    Rule::named(name).expect("the analyzer declares the rules of real builds")
}
