//! Builds programs on one device, and tells a faulty program from a faulty installation.

use std::sync::OnceLock;

use cllint_analyzer::project::Checked;
use cllint_analyzer::{Loader, Program, Report};
use opencl3::error_codes::CL_SUCCESS;

use crate::fault::Fault;
use crate::inventory::Device;
use crate::matching::can_fail;
use crate::protocol::{Compilation, Job, Refusal, Request, Step};
use crate::stage::Stage;
use crate::supervisor::{Control, Failure, ask};
use crate::verdict::{BuildResult, Verdict};

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("the host defines `{}` at run time; give a value with `-D` to build it", .0.join("`, `"))]
    Externals(Vec<String>),
    #[error(
        "the OpenCL installation is at fault, not the program: on {device}, {fault}; \
         run `cllint doctor` for advice"
    )]
    Installation { device: String, fault: Fault },
    #[error("the build was cancelled")]
    Cancelled,
}

/// Builds on one device, from any number of threads. Each build has a worker of its own.
#[derive(Debug)]
pub struct Builder {
    device: Device,
    control: Control,
    /// Whether the device can build anything at all, once that is known.
    health: OnceLock<Result<(), Fault>>,
}

impl Builder {
    pub fn new(device: &Device, control: &Control) -> Self {
        Self { device: device.clone(), control: control.clone(), health: OnceLock::new() }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Builds each of a file's programs, and merges the verdicts into their reports. Says of each
    /// program whether it built.
    pub fn build_all(
        &self,
        checked: &mut Checked,
        loader: &dyn Loader,
    ) -> Vec<Result<bool, BuildError>> {
        let count = checked.builds.len();
        let confirm = |index: usize| {
            let build = &checked.builds[index];
            let verdict = self.build(&build.program, &build.report, loader)?;
            let is_shown = |finding: &_| can_fail(finding) && checked.would_show_as_error(finding);
            let (mut shown, mut findings): (Vec<_>, _) =
                build.report.findings.iter().cloned().partition(is_shown);
            let only_the_drivers = verdict.merge(&mut shown);
            findings.extend(shown.into_iter().chain(only_the_drivers));
            checked.builds[index].report.findings = findings;
            Ok(verdict.is_built())
        };
        (0..count).map(confirm).collect()
    }

    /// Builds `program` from the text in `report`, which is its static check. `loader` is asked
    /// only for headers that the driver alone includes.
    pub fn build(
        &self,
        program: &Program,
        report: &Report,
        loader: &dyn Loader,
    ) -> Result<Verdict, BuildError> {
        if !report.externals_used.is_empty() {
            return Err(BuildError::Externals(report.externals_used.clone()));
        }
        let result = match self.health.get() {
            Some(Err(fault)) => Err(fault.clone()),
            _ => self.attempt(program, report, loader),
        };
        let device = &self.device.name;
        match result {
            _ if self.control.is_cancelled() => Err(BuildError::Cancelled),
            Ok(result) => Ok(Verdict::new(device, &program.main, result)),
            Err(fault) => Err(BuildError::Installation { device: device.clone(), fault }),
        }
    }

    fn attempt(
        &self,
        program: &Program,
        report: &Report,
        loader: &dyn Loader,
    ) -> Result<BuildResult, Fault> {
        let mut headers = report.files.clone();
        headers.retain(|file| file.path() != program.main.path());
        let (stage, job) = Stage::new(program, &headers).map_err(Failure::Io)?;
        let options = job.options.clone();
        let failed = |it| BuildResult::failed(it, &options, &stage, &report.files, loader);
        let result = match compile(&self.device, job, &self.control) {
            Ok(Compilation { code: CL_SUCCESS, .. }) => {
                self.health.get_or_init(|| Ok(()));
                return Ok(BuildResult::Built);
            }
            Ok(compilation) => failed(compilation),
            Err(Failure::Died(death)) if death.step == Step::Build => BuildResult::Died(death),
            Err(Failure::Refused(Refusal::Call { function, code }))
                if function == "clCreateProgramWithSource" =>
            {
                failed(Compilation { code, log: String::new() })
            }
            Err(failure) => return Err(failure.into()),
        };
        drop(stage);
        self.health.get_or_init(|| build_trivial(&self.device, &self.control)).clone()?;
        Ok(result)
    }
}

fn compile(device: &Device, job: Job, control: &Control) -> Result<Compilation, Failure> {
    ask(&device.driver, Request::Build(device.address, job), control)
}

/// Builds a kernel that every working compiler accepts.
pub(crate) fn build_trivial(device: &Device, control: &Control) -> Result<(), Fault> {
    let source = "__kernel void trivial(__global int *out) { out[0] = 1; }".to_owned();
    match compile(device, Job { source, options: String::new(), stage: None }, &control.patient())?
    {
        Compilation { code: CL_SUCCESS, .. } => Ok(()),
        compilation => Err(Fault::trivial_build(&compilation)),
    }
}
