use crate::diagnostic::Diagnostic;
use crate::token::TokenId;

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

/// `purpose` is what the keyword is in OpenCL C, such as "an address space".
pub(crate) fn misused(token: TokenId, keyword: &str, purpose: &str) -> Diagnostic {
    RULE.at(token, format!("`{keyword}` is a keyword, and cannot be a name"))
        .label(format!("in OpenCL C, `{keyword}` is {purpose}"))
        .help("choose another name")
}
