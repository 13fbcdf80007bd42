//! What a real build reports. The `device` crate makes these findings.

rule_group! {
    device_build,
    driver_crash,
}
