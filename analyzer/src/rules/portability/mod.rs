//! Code that builds for one version or device and not for another.

rule_group! {}
