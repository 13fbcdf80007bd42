//! An error that only a driver sees.

declare_rule! {
    /// Reports an error that a device's driver gives under `--build`, and the static check did not
    /// find. Usual causes are code under a vendor's macro, a capability that the device lacks, and a
    /// function that is declared but defined nowhere. An error that both find is reported once, under
    /// its own rule, and marked as confirmed.
    ///
    /// If the driver names no place, the finding is on the function that it names, or else at the top
    /// of the file, and holds the whole build log.
    ///
    /// To check for the same device where there is no driver, save its profile with
    /// `cllint devices --export`, and pass that file to `--target`.
    name: "device-build", severity: Error, spec: ""
}
