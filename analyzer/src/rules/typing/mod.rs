//! Names, types and the constraints on them.

rule_group! {
    unsupported_c,
}
