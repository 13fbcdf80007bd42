//! Faults in how a project uses cllint.

rule_group! {
    unused_suppression,
}
