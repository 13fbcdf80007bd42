//! Code that builds for one version or device and not for another.

rule_group! {
    version_gated,
    feature_gated,
    extension_gated,
}
