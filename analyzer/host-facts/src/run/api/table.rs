//! The calls of each API: the C API and JOCL, `opencl.hpp`, Boost.Compute, PyOpenCL, opencl3 and ocl.

use crate::facts::ArgumentKind;
use crate::languages::Family;
use Action::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    /// Makes a program from `text` or `file`. With `options` among its roles, it builds it too.
    Program,
    Build,
    Compile,
    Kernel,
    /// Sets the argument at `index`: from `size` and `pointer`, or `value`, `shared` or `local`.
    Set,
    /// Sets the arguments in order from its other operands.
    SetAll,
    /// Tells the types that plain numbers are converted to.
    Convert,
    Launch,
    /// A launch of one work-item.
    Task,
    Memory(ArgumentKind),
    Builder,
}

pub(super) struct Entry {
    /// The end of the function's path, or a method's name after a dot.
    pub name: &'static str,
    pub action: Action,
    /// What each operand is, with a method's object first. `role=keyword` gives Python's keyword.
    pub roles: &'static str,
}

macro_rules! entries {
    ($($name:literal => $action:expr, $roles:literal;)*) => {
        &[$(Entry { name: $name, action: $action, roles: $roles }),*]
    };
}

const C: &[Entry] = entries! {
    "clCreateProgramWithSource" => Program, "_ count text";
    "clCreateProgramWithBinary" => Program, "";
    "clCreateProgramWithIL" => Program, "";
    "clLinkProgram" => Program, "";
    "clBuildProgram" => Build, "program _ _ options";
    "clCompileProgram" => Compile, "program _ _ options headers";
    "clCreateKernel" => Kernel, "program name";
    "clSetKernelArg" => Set, "kernel index size pointer";
    "clSetKernelArgSVMPointer" => Set, "kernel index shared";
    "clEnqueueNDRangeKernel" => Launch, "_ kernel dimensions offset global local";
    "clEnqueueTask" => Task, "_ kernel";
    "clCreateBuffer" => Memory(ArgumentKind::Buffer), "_ _ size";
    "clCreateSubBuffer" => Memory(ArgumentKind::Buffer), "";
    "clCreateImage" => Memory(ArgumentKind::Image), "";
    "clCreateImage2D" => Memory(ArgumentKind::Image), "";
    "clCreateImage3D" => Memory(ArgumentKind::Image), "";
    "clCreateSampler" => Memory(ArgumentKind::Sampler), "";
};

/// The constructors of `opencl.hpp` are told apart by their operands' types, and are not here.
const CPP: &[Entry] = entries! {
    ".build" => Build, "program devices options";
    ".compile" => Compile, "program options";
    ".setArg" => Set, "kernel index value pointer";
    ".enqueueNDRangeKernel" => Launch, "_ kernel offset global local";
    ".enqueueTask" => Task, "_ kernel";
    "cl::Local" => Memory(ArgumentKind::Local), "size";
    "cl::__local" => Memory(ArgumentKind::Local), "size";
    "create_with_source" => Program, "text";
    "create_with_source_file" => Program, "file";
    "build_with_source" => Program, "text _ options";
    "build_with_source_file" => Program, "file _ options";
    ".create_kernel" => Kernel, "program name";
    ".set_arg" => Set, "kernel index value pointer";
    ".set_args" => SetAll, "kernel";
    ".enqueue_1d_range_kernel" => Launch, "_ kernel offset global local";
    ".enqueue_nd_range_kernel" => Launch, "_ kernel dimensions offset global local";
    ".enqueue_task" => Task, "_ kernel";
};

const PYTHON: &[Entry] = entries! {
    "pyopencl.Program" => Program, "_ text=src binaries";
    "pyopencl.link_program" => Program, "";
    ".build" => Build, "program options=options";
    ".compile" => Compile, "program options=options _ headers=headers";
    "pyopencl.Kernel" => Kernel, "program name=name";
    ".set_arg" => Set, "kernel index value";
    ".set_args" => SetAll, "kernel";
    ".set_scalar_arg_dtypes" => Convert, "kernel types";
    ".set_arg_types" => Convert, "kernel types";
    "pyopencl.enqueue_nd_range_kernel" => Launch,
        "_ kernel=kernel global=global_work_size local=local_work_size offset=global_work_offset _ groups=g_times_l";
    "pyopencl.Buffer" => Memory(ArgumentKind::Buffer), "_ _ size=size array=hostbuf";
    "pyopencl.array.to_device" => Memory(ArgumentKind::Buffer), "_ array=ary";
    "pyopencl.LocalMemory" => Memory(ArgumentKind::Local), "size=size";
    "pyopencl.Image" => Memory(ArgumentKind::Image), "";
    "pyopencl.create_image" => Memory(ArgumentKind::Image), "";
    "pyopencl.image_from_array" => Memory(ArgumentKind::Image), "";
    "pyopencl.Sampler" => Memory(ArgumentKind::Sampler), "";
    "pyopencl.SVM" => Memory(ArgumentKind::Shared), "";
};

const RUST: &[Entry] = entries! {
    "create_from_source" => Program, "_ text";
    "create_from_sources" => Program, "_ text";
    "create_program_with_source" => Program, "_ text";
    "create_and_build_from_source" => Program, "_ text options";
    "create_and_build_from_sources" => Program, "_ text options";
    ".build" => Build, "program _ options";
    "build_program" => Build, "program _ options";
    ".compile" => Compile, "program _ options headers";
    "Kernel::create" => Kernel, "program name";
    ".set_arg" => Set, "kernel index value";
    ".set_arg_svm_pointer" => Set, "kernel index shared";
    ".set_arg_local_buffer" => Set, "kernel index local";
    ".enqueue_nd_range_kernel" => Launch, "_ kernel";
    "Buffer::create" => Memory(ArgumentKind::Buffer), "_ _ count";
    "Image::create" => Memory(ArgumentKind::Image), "";
    "ExecuteKernel::new" => Builder, "";
    "Program::builder" => Builder, "";
    "ProQue::builder" => Builder, "";
    "Kernel::builder" => Builder, "";
    ".kernel_builder" => Builder, "";
};

pub(super) fn entries(family: Family) -> impl Iterator<Item = &'static Entry> {
    let own = match family {
        Family::Cpp => CPP,
        Family::Python => PYTHON,
        Family::Rust => RUST,
        Family::C | Family::Java => &[],
    };
    C.iter().chain(own)
}
