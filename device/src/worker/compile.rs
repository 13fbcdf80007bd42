//! Contexts, queues and builds.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::{CL_INVALID_BUILD_OPTIONS, CL_SUCCESS, ClError};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY, ClMem};
use opencl3::program::{Program, build_program};
use opencl3::types::CL_BLOCKING;

use super::{Parent, failed, query};
use crate::protocol::{Address, Compilation, Job, PROBE_BYTES, Refusal, Step, WORKING_FOLDER};

/// The rest of a log is dropped. Reading it would take longer than the build.
const LOG_CHARACTERS: usize = 4_000_000;

/// A device with a context.
pub(super) struct Opened<'a> {
    context: ManuallyDrop<Context>,
    parent: &'a Parent,
}

pub(super) fn open(at: Address, parent: &Parent) -> Result<Opened<'_>, Refusal> {
    let device = query::device(at)?;
    parent.begin(Step::Context);
    Ok(Opened { context: keep(Context::from_device(&device), "clCreateContext")?, parent })
}

/// opencl3 panics when a driver fails to release an object, so none is dropped.
fn keep<T>(made: opencl3::Result<T>, function: &str) -> Result<ManuallyDrop<T>, Refusal> {
    made.map(ManuallyDrop::new).map_err(failed(function))
}

impl Opened<'_> {
    pub fn queue(&self) -> Result<ManuallyDrop<CommandQueue>, Refusal> {
        self.parent.begin(Step::Queue);
        keep(CommandQueue::create_default(&self.context, 0), "clCreateCommandQueue")
    }

    pub fn build(&self, job: &Job) -> Result<Compilation, Refusal> {
        if let Some(stage) = &job.stage {
            // At worst the driver searches one more folder for includes.
            let _ = std::env::set_current_dir(stage.join(WORKING_FOLDER));
        }
        let program = self.program(&job.source)?;
        let code = self.compile(&program, &job.options).err().map_or(CL_SUCCESS, |error| error.0);
        let log = program.get_build_log(self.context.default_device()).unwrap_or_default();
        Ok(Compilation {
            code,
            log: log.chars().filter(|&it| it != '\0').take(LOG_CHARACTERS).collect(),
        })
    }

    pub fn probe(&self, source: &str) -> Result<String, Refusal> {
        let queue = self.queue()?;
        let program = self.program(source)?;
        self.compile(&program, "").map_err(failed("clBuildProgram"))?;
        self.parent.begin(Step::Run);
        let kernel = keep(Kernel::create(&program, "probe"), "clCreateKernel")?;
        let mut text = vec![0_u8; PROBE_BYTES];
        // SAFETY: the kernel's one argument is a buffer, of which it writes at most `PROBE_BYTES`,
        // and the read ends before `text` is used.
        unsafe {
            let buffer =
                Buffer::create(&self.context, CL_MEM_WRITE_ONLY, text.len(), ptr::null_mut());
            let buffer = keep(buffer, "clCreateBuffer")?;
            kernel.set_arg(0, &buffer.get()).map_err(failed("clSetKernelArg"))?;
            let run = queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &1, &1, &[]);
            keep(run, "clEnqueueNDRangeKernel")?;
            let read = queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut text, &[]);
            keep(read, "clEnqueueReadBuffer")?;
        }
        Ok(query::until_nul(&text))
    }

    fn program(&self, source: &str) -> Result<ManuallyDrop<Program>, Refusal> {
        self.parent.begin(Step::Build);
        // A length of zero would make the driver read on to a NUL, and some drivers always do.
        let ended = format!("{source}\n\0");
        let made = Program::create_from_source(&self.context, &ended[..ended.len() - 1]);
        keep(made, "clCreateProgramWithSource")
    }

    /// Not `Program::build`, which goes on to a query that devices before 1.2 refuse.
    fn compile(&self, program: &Program, options: &str) -> opencl3::Result<()> {
        let options = CString::new(options).map_err(|_| ClError(CL_INVALID_BUILD_OPTIONS))?;
        build_program(program.get(), self.context.devices(), &options, None, ptr::null_mut())
            .map_err(ClError)
    }
}
