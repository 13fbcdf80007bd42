//! What a real build reports. The `device` crate makes these findings.

declare_rules! {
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
    DEVICE_BUILD { name: "device-build", severity: Error, spec: "" }

    /// Reports a driver whose compiler crashed, hung or called `exit` on this program under `--build`.
    /// The same driver builds a trivial kernel, so the installation works, and your host program would
    /// die the same way.
    ///
    /// Fix the program's other findings first: compilers crash most often on invalid code. If there are
    /// none, try a newer driver or `-cl-opt-disable`. If the program is only slow to build, raise
    /// `--build-timeout`.
    DRIVER_CRASH { name: "driver-crash", severity: Error, spec: "" }
}
