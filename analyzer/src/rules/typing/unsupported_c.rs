//! The parts of C99 that OpenCL C leaves out.

declare_rule! {
    /// Finds C that OpenCL C does not have. That is variable-length arrays, bit-fields, function
    /// pointers, variadic functions, `auto` and `register`, a function named `main`, the standard
    /// headers, and images, samplers, events, pipes, blocks and atomics in places that cannot hold
    /// them. What clang tolerates and the specification forbids is a warning: flexible array
    /// members, variadic macros before 3.0, `long long` and `long double`.
    /// ```opencl,bad
    /// float first(global float *x, int n) { float seen[n]; seen[0] = x[0]; return seen[0]; }
    /// ```
    /// Give the array a constant length, or have the host pass a `local` buffer of the right size:
    /// ```opencl,good
    /// float first(global float *x) { float seen[8]; seen[0] = x[0]; return seen[0]; }
    /// ```
    name: "unsupported-c", severity: Error, spec: "restrictions"
}
