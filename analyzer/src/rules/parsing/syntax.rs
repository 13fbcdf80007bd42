declare_rule! {
    /// Finds text that does not fit the grammar of OpenCL C. Such a program does not build.
    ///
    /// ```opencl,bad
    /// kernel void clear(global int *out) { out[get_global_id(0)] = 0 }
    /// ```
    /// Where one token is missing, the finding names it, and the fix inserts it:
    /// ```opencl,good
    /// kernel void clear(global int *out) { out[get_global_id(0)] = 0; }
    /// ```
    name: "syntax", severity: Error, spec: "the-opencl-c-programming-language"
}
