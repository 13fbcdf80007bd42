//! Code that builds for one version or device and not for another.

declare_rules! {
    /// Finds a builtin, type, keyword or qualifier that is newer than the target. With no
    /// `-cl-std=`, drivers build OpenCL C 1.2, whatever the device supports.
    /// ```opencl,bad
    /// kernel void total(global int *x) { x[get_global_id(0)] = work_group_reduce_add(1); }
    /// ```
    /// Give the driver `-cl-std=CL2.0`, and tell cllint so with `targets` or `--target CL2.0`:
    /// ```opencl,good
    /// // options: -cl-std=CL2.0
    /// kernel void total(global int *x) { x[get_global_id(0)] = work_group_reduce_add(1); }
    /// ```
    /// It is a warning where clang has the name at every version, as it has `float3` and
    /// `atomic_add` in 1.0. `NULL` before 2.0 is an info: clang defines it, and some drivers do not.
    VERSION_GATED { name: "version-gated", severity: Error, spec: "unified-spec" }

    /// Finds the use of an optional feature of OpenCL C 3.0 that the device may lack. If the target
    /// is a profile without the feature, it is an error.
    /// ```opencl,bad
    /// // options: -cl-std=CL3.0
    /// void arrive(global atomic_int *count) { atomic_fetch_add(count, 1); }
    /// ```
    /// The short form needs sequential consistency across the device. Test for the feature with
    /// `#ifdef`, or ask for what every device has:
    /// ```opencl,good
    /// // options: -cl-std=CL3.0
    /// void arrive(global atomic_int *count) {
    ///     atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_work_group);
    /// }
    /// ```
    /// An `#error` for devices without the feature, or the pragma of its extension, counts as a test
    /// too. Images and 64-bit integers need none, nor do sub-groups from 3.1 on. Each atomic
    /// operation on floating-point values has a feature of its own.
    FEATURE_GATED { name: "feature-gated", severity: Warning, spec: "features" }

    /// Finds the use of an extension without its pragma, or on a profile that lacks it. Without
    /// `cl_khr_fp16`, `half` is only a storage format, so a `half` value is an error.
    /// ```opencl,bad
    /// float widen(global const half *packed) { return packed[0]; }
    /// ```
    /// Every device can convert it while loading:
    /// ```opencl,good
    /// float widen(global const half *packed) { return vload_half(0, packed); }
    /// ```
    /// clang lets other uses pass with no pragma, and older drivers do not, so these are warnings:
    /// `half` vectors, 64-bit `atom_*` functions and multi-sample images; 3D image writes and depth
    /// images before 2.0; `double` before 1.2; and 32-bit `atom_*` functions in 1.0. So is a pragma
    /// that is misspelled, or that enables one of these on a profile that lacks it. A vendor's builtin with
    /// no `#ifdef` of its extension is an info, unless the target is a profile.
    EXTENSION_GATED { name: "extension-gated", severity: Warning, spec: "extensions" }

    /// Finds what the target's version deprecates, and names the replacement. That is the 32-bit
    /// `atom_*` functions from 1.1; `mem_fence` and its kin, the `atomic_add` family and the `nosvm`
    /// attribute from 2.0; and `any` and `all` on a scalar from 3.0.
    /// ```opencl,bad
    /// #pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
    /// kernel void count(volatile global int *total) { atom_inc(total); }
    /// ```
    /// Use the newer form, unless the kernel must also build as an older version:
    /// ```opencl,good
    /// kernel void count(volatile global int *total) { atomic_inc(total); }
    /// ```
    DEPRECATED { name: "deprecated", severity: Info, spec: "unified-spec" }

    /// Finds a kernel that needs more than a profile's device has. It checks `local` and `constant`
    /// memory, `reqd_work_group_size`, the size and number of the parameters, and how many are images,
    /// samplers or `constant` pointers. Such a kernel fails to build, or when it is enqueued.
    /// ```opencl,bad
    /// // target: minimum-embedded
    /// kernel void stage(global float *x) {
    ///     local float tile[1024];
    ///     tile[get_local_id(0)] = 1.0f;
    ///     x[get_global_id(0)] = tile[get_local_id(0)];
    /// }
    /// ```
    /// Make the array fit, or let the host size it:
    /// ```opencl,good
    /// // target: minimum-embedded
    /// kernel void stage(global float *x, local float *tile) {
    ///     tile[get_local_id(0)] = 1.0f;
    ///     x[get_global_id(0)] = tile[get_local_id(0)];
    /// }
    /// ```
    /// A bare version has no limits. The rule counts the variables that a kernel and its callees
    /// name. It cannot see the sizes of the buffers that the host passes, nor a driver's own needs.
    DEVICE_LIMIT { name: "device-limit", severity: Error, spec: "restrictions" }

    /// Finds a function, kernel, type or enumerator with a name that a builtin function of the
    /// target has. clang lets it hide the builtin. A driver that declares its builtins in a header
    /// refuses the program, or renames the kernel so that the host cannot find it.
    /// ```opencl,bad
    /// kernel void step(global float *position) { position[get_global_id(0)] += 1.0f; }
    /// ```
    /// Choose another name:
    /// ```opencl,good
    /// kernel void take_step(global float *position) { position[get_global_id(0)] += 1.0f; }
    /// ```
    /// Prototypes are left alone, and so is an `overloadable` function unless it has the very
    /// parameters of a builtin. A vendor's builtins count only for a profile that has them.
    BUILTIN_REDEFINITION { name: "builtin-redefinition", severity: Warning, spec: "built-in-functions" }

    /// Finds a function that is called and is `inline` but not `static`. In C99 that gives a body
    /// to inline and none to link. Where a driver chooses not to inline a call, as under
    /// `-cl-opt-disable`, the build fails with an undefined symbol.
    /// ```opencl,bad
    /// inline float with_tax(float net) { return net * 1.2f; }
    /// kernel void gross(global float *price) { price[get_global_id(0)] = with_tax(1.0f); }
    /// ```
    /// Make it `static`. Before OpenCL C 1.2, which has no `static`, leave `inline` out:
    /// ```opencl,good
    /// static inline float with_tax(float net) { return net * 1.2f; }
    /// kernel void gross(global float *price) { price[get_global_id(0)] = with_tax(1.0f); }
    /// ```
    /// A function with the `always_inline` attribute needs no such body. The fix is unsafe: it
    /// changes the function's linkage, and the host may build for another version. The rule also
    /// finds an `inline` kernel, which a driver may leave out of the program for the same reason.
    INLINE_LINKAGE { name: "inline-linkage", severity: Warning, spec: "storage-class-specifiers" }

    /// Finds a function that calls itself, directly or through others. OpenCL C forbids that, since
    /// many devices have no call stack. Compilers seldom say so: the build hangs or fails late, or
    /// the kernel crashes.
    /// ```opencl,bad
    /// int depth(global const int *parent, int node) { return node == 0 ? 0 : 1 + depth(parent, parent[node]); }
    /// ```
    /// Write a loop, with an array for a stack if it takes one:
    /// ```opencl,good
    /// int depth(global const int *parent, int node) {
    ///     int steps = 0;
    ///     for (; node != 0; node = parent[node]) steps++;
    ///     return steps;
    /// }
    /// ```
    /// A kernel may enqueue itself: a call inside a block does not count.
    RECURSION { name: "recursion", severity: Warning, spec: "restrictions" }

    /// Finds `v[i]` on a vector. That is an extension of clang's, which the specification does not
    /// have and some drivers refuse.
    /// ```opencl,bad
    /// float height(float4 box) { return box[2]; }
    /// ```
    /// Name the component. For an index that varies, keep the values in an array, or move them to
    /// one with `vstore4`:
    /// ```opencl,good
    /// float height(float4 box) { return box.z; }
    /// ```
    VECTOR_SUBSCRIPT { name: "vector-subscript", severity: Warning, spec: "vector-components" }

    /// Finds a literal with no suffix that makes `float` arithmetic run in `double`. That is many
    /// times slower on most GPUs, and gives other results on a device that has no `double`.
    /// ```opencl,bad
    /// float to_miles(float km) { return km * 0.621; }
    /// ```
    /// Add the suffix, or build with `-cl-single-precision-constant`:
    /// ```opencl,good
    /// float to_miles(float km) { return km * 0.621f; }
    /// ```
    /// A function that names `double` anywhere is taken to mean it. The fix is unsafe, since it can
    /// change the last bits of the result.
    DOUBLE_LITERAL { name: "double-literal", severity: Info, spec: "double-precision-support" }
}
