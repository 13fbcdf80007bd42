//! How work-items interact.

rule_group! {}
