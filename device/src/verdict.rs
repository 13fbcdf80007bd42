//! What a driver made of a program, and how that joins the static findings.

use std::sync::Arc;

use cllint_analyzer::{Finding, Loader, Location, Rule, Severity, SourceFile};
use opencl3::error_codes::CL_INVALID_BUILD_OPTIONS;

use crate::fault::error_name;
use crate::matching::match_up;
use crate::placing::{DriverError, place_errors};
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

impl BuildResult {
    /// `files` are those that the static check read.
    pub fn failed(
        Compilation { code, log }: Compilation,
        options: &str,
        stage: &Stage,
        files: &[Arc<SourceFile>],
        loader: &dyn Loader,
    ) -> Self {
        let mut errors = place_errors(&log, stage, files, loader);
        if errors.is_empty() {
            errors.push(DriverError::unplaced(match code {
                CL_INVALID_BUILD_OPTIONS => format!("{} for `{options}`", error_name(code)),
                _ => error_name(code),
            }));
        }
        Self::Failed { errors, log }
    }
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
