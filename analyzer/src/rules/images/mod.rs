//! Images and samplers.

rule_group! {
    image_access,
    missing_access_qualifier,
    sampler_mismatch,
}
