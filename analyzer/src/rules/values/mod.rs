//! Values that are not what the author expects.

rule_group! {}
