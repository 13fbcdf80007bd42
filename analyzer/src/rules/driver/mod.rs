//! What a real build reports.

rule_group! {}
