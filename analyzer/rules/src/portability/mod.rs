//! Code that builds for one version or device and not for another.

mod builtin_uses;
mod float_atomics;

mod builtin_redefinition;
mod deprecated;
mod device_limit;
mod double_literal;
mod extension_gated;
mod feature_gated;
mod inline_linkage;
mod recursion;
mod reserved_name;
mod vector_subscript;
mod version_gated;

use crate::check::Checks;

pub(crate) const CHECKS: &[Checks] = &[
    reserved_name::CHECKS,
    version_gated::CHECKS,
    feature_gated::CHECKS,
    extension_gated::CHECKS,
    deprecated::CHECKS,
    device_limit::CHECKS,
    builtin_redefinition::CHECKS,
    inline_linkage::CHECKS,
    recursion::CHECKS,
    vector_subscript::CHECKS,
    double_literal::CHECKS,
];
