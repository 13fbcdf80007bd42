//! Images and samplers.

rule_group! {}
