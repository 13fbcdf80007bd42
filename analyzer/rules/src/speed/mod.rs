//! Why a kernel is slow on a GPU. Each rule says what a remedy saves, and `cost` whether that pays.

mod atomic_contention;
mod bank_conflict;
mod branch_divergence;
mod private_spill;
mod reloaded_value;
mod uncoalesced_access;
mod wording;

use crate::check::Checks;

pub(crate) const CHECKS: &[Checks] = &[
    atomic_contention::CHECKS,
    bank_conflict::CHECKS,
    branch_divergence::CHECKS,
    private_spill::CHECKS,
    reloaded_value::CHECKS,
    uncoalesced_access::CHECKS,
];
