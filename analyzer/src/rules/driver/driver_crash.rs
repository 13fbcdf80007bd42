//! A compiler that dies on a program.

declare_rule! {
    /// Reports a driver whose compiler crashed, hung or called `exit` on this program under `--build`.
    /// The same driver builds a trivial kernel, so the installation works, and your host program would
    /// die the same way.
    ///
    /// Fix the program's other findings first: compilers crash most often on invalid code. If there are
    /// none, try a newer driver or `-cl-opt-disable`. If the program is only slow to build, raise
    /// `--build-timeout`.
    name: "driver-crash", severity: Error, spec: ""
}
