//! Host code that does not fit its kernels. The `hosts` crate makes these findings.

declare_rules! {
    /// Finds host code that asks for a kernel which its program does not have. The call fails with
    /// `CL_INVALID_KERNEL_NAME`.
    /// ```python,bad
    /// import pyopencl as cl
    /// program = cl.Program(context, "kernel void clear(global int *v) { v[get_global_id(0)] = 0; }").build()
    /// program.claer(queue, (64,), None, buffer)
    /// ```
    /// Use the kernel's name:
    /// ```python,good
    /// import pyopencl as cl
    /// program = cl.Program(context, "kernel void clear(global int *v) { v[get_global_id(0)] = 0; }").build()
    /// program.clear(queue, (64,), None, buffer)
    /// ```
    /// If part of the program's text is out of sight, a name is reported only if no kernel file or
    /// string of the project holds it, and it is one slip away from a kernel's.
    KERNEL_NAME { name: "kernel-name", severity: Warning, spec: "" }

    /// Finds arguments that do not fit a kernel's parameters. It reports a wrong count, an index past
    /// the last, an argument that is never set, a wrong size or kind, a variable that is shorter than
    /// the size passed with it, and a NumPy array of another element type. Drivers refuse some of
    /// these, and run the kernel on garbage for the others.
    /// ```python,bad
    /// import numpy as np, pyopencl as cl
    /// program = cl.Program(context, "kernel void fill(global int *v, int x) { v[get_global_id(0)] = x; }").build()
    /// program.fill(queue, (64,), None, buffer, np.int64(7))
    /// ```
    /// Pass the parameter's own type:
    /// ```python,good
    /// import numpy as np, pyopencl as cl
    /// program = cl.Program(context, "kernel void fill(global int *v, int x) { v[get_global_id(0)] = x; }").build()
    /// program.fill(queue, (64,), None, buffer, np.int32(7))
    /// ```
    /// If a handle may stand for several kernels, only what is wrong for all of them is reported.
    KERNEL_ARGUMENT { name: "kernel-argument", severity: Warning, spec: "" }

    /// Finds launches whose sizes do not fit the kernel. The local size must be the one that
    /// `reqd_work_group_size` asks for and, before OpenCL C 2.0, must divide the global size. A launch
    /// should also have the dimensions whose ids the kernel uses, and no others.
    /// ```python,bad
    /// import pyopencl as cl
    /// program = cl.Program(context, "kernel void clear(global int *v) { v[get_global_id(0)] = 0; }").build()
    /// program.clear(queue, (1000,), (64,), buffer)
    /// ```
    /// Choose sizes that fit:
    /// ```python,good
    /// import pyopencl as cl
    /// program = cl.Program(context, "kernel void clear(global int *v) { v[get_global_id(0)] = 0; }").build()
    /// program.clear(queue, (1000,), (50,), buffer)
    /// ```
    /// A kernel that asks for the launch's sizes may serve launches with fewer dimensions, and so may
    /// one that the host launches with more elsewhere.
    LAUNCH_SIZE { name: "launch-size", severity: Warning, spec: "" }

    /// Finds a struct that the host lays out otherwise than the kernel that gets it. The kernel then
    /// reads the wrong bytes, and no driver objects. The usual causes are `float3`, which takes 16
    /// bytes, packing, and a member that was added on one side only.
    /// ```c,bad
    /// #include <CL/cl.h>
    /// typedef struct { cl_float place[3]; cl_float mass; } Body;
    /// void start(cl_context context, cl_mem bodies) {
    ///     const char *text = "typedef struct { float3 place; float mass; } Body;"
    ///         "kernel void lighten(global Body *b) { b[get_global_id(0)].mass = 0; }";
    ///     cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    ///     clBuildProgram(program, 0, NULL, "", NULL, NULL);
    ///     clSetKernelArg(clCreateKernel(program, "lighten", NULL), 0, sizeof bodies, &bodies);
    /// }
    /// ```
    /// Use the API's types, which have the device's sizes and alignments:
    /// ```c,good
    /// #include <CL/cl.h>
    /// typedef struct { cl_float3 place; cl_float mass; } Body;
    /// void start(cl_context context, cl_mem bodies) {
    ///     const char *text = "typedef struct { float3 place; float mass; } Body;"
    ///         "kernel void lighten(global Body *b) { b[get_global_id(0)].mass = 0; }";
    ///     cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    ///     clBuildProgram(program, 0, NULL, "", NULL, NULL);
    ///     clSetKernelArg(clCreateKernel(program, "lighten", NULL), 0, sizeof bodies, &bodies);
    /// }
    /// ```
    /// Structs are matched by name, and so are their members.
    STRUCT_LAYOUT { name: "struct-layout", severity: Warning, spec: "" }
}
