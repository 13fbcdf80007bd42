//! Images and samplers.

mod image_access;
mod missing_access_qualifier;
mod sampler_mismatch;

use crate::check::Checks;

pub(crate) const CHECKS: &[Checks] =
    &[image_access::CHECKS, missing_access_qualifier::CHECKS, sampler_mismatch::CHECKS];
