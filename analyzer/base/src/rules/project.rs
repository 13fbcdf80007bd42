//! Faults in how a project uses cllint.

declare_rules! {
    /// Finds a `cllint: ignore[...]` comment that hides nothing. The code was fixed or moved, or the
    /// rule's name is misspelt. Left in place, the comment would hide the next real fault on its line.
    /// ```opencl,bad
    /// kernel void fill(write_only image2d_t out) {
    ///     write_imagei(out, (int2)(0), (int4)(0)); // cllint: ignore[image-access] old driver
    /// }
    /// ```
    /// Remove it:
    /// ```opencl,good
    /// kernel void fill(write_only image2d_t out) {
    ///     write_imagei(out, (int2)(0), (int4)(0));
    /// }
    /// ```
    /// A comment is in use if any target or variant needs it, or if an `#if` leaves out code that it
    /// covers. Only files that are checked themselves are looked at, not the headers that they include.
    /// The fix is unsafe: a build with other options may need the comment.
    UNUSED_SUPPRESSION { name: "unused-suppression", severity: Warning, spec: "" }
}
