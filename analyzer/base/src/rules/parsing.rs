//! Text that does not fit the grammar.

declare_rules! {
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
    /// A name that the specification reserves but clang accepts gives one warning in a file:
    /// `uniform`, `quad`, `complex`, `imaginary`, and types such as `bool2` and `float4x4`. Members
    /// are left alone, and so are the likes of `uint32`, which much working code defines. A function's
    /// own `quad`, `complex` or `imaginary` is an info.
    RESERVED_NAME { name: "reserved-name", severity: Error, spec: "keywords" }

    /// Finds text that does not fit the grammar of OpenCL C. Such a program does not build.
    ///
    /// ```opencl,bad
    /// kernel void clear(global int *out) { out[get_global_id(0)] = 0 }
    /// ```
    /// Where one token is missing, the finding names it, and the fix inserts it:
    /// ```opencl,good
    /// kernel void clear(global int *out) { out[get_global_id(0)] = 0; }
    /// ```
    /// The fix is unsafe: an operator may be what is missing, or a macro of the host's may supply
    /// the token.
    SYNTAX { name: "syntax", severity: Error, spec: "the-opencl-c-programming-language" }
}
