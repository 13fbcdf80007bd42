declare_rule! {
    /// Finds a keyword of OpenCL C used as a name. `local`, `global`, `kernel` and `half` are
    /// ordinary names in C, so code brought from the host or from CUDA often uses them.
    ///
    /// ```opencl,bad
    /// kernel void ids(global int *out) {
    ///     int local = get_local_id(0);
    ///     out[get_global_id(0)] = local;
    /// }
    /// ```
    /// Choose another name:
    /// ```opencl,good
    /// kernel void ids(global int *out) {
    ///     int local_id = get_local_id(0);
    ///     out[get_global_id(0)] = local_id;
    /// }
    /// ```
    name: "reserved-name", severity: Error, spec: "keywords"
}
