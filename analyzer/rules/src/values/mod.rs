//! Values that are not what the author expects.

mod atomic_order;
mod bounds;
mod constant_comparison;
mod constant_overflow;
mod copy_paste;
mod dangling_pointer;
mod division_by_zero;
mod finite_math;
mod id_arithmetic;
mod identical_code;
mod loop_counter;
mod macro_parentheses;
mod math_domain;
mod misaligned_access;
mod missing_parentheses;
mod missing_return;
mod narrowing;
mod out_of_bounds;
mod overwritten_value;
mod printf_format;
mod shift_range;
mod sizeof_pointer;
mod suspicious_operator;
mod uninitialized;
mod unsequenced;
mod unset;
mod unsigned_wrap;
mod unused;
mod unused_value;
mod vec3_layout;
mod vector_comma;
mod vector_truth;

use crate::check::Checks;

pub(crate) const CHECKS: &[Checks] = &[
    uninitialized::CHECKS,
    out_of_bounds::CHECKS,
    unsigned_wrap::CHECKS,
    missing_return::CHECKS,
    misaligned_access::CHECKS,
    vec3_layout::CHECKS,
    vector_comma::CHECKS,
    vector_truth::CHECKS,
    shift_range::CHECKS,
    printf_format::CHECKS,
    unused::CHECKS,
    dangling_pointer::CHECKS,
    suspicious_operator::CHECKS,
    missing_parentheses::CHECKS,
    unused_value::CHECKS,
    division_by_zero::CHECKS,
    constant_overflow::CHECKS,
    constant_comparison::CHECKS,
    unsequenced::CHECKS,
    sizeof_pointer::CHECKS,
    finite_math::CHECKS,
    atomic_order::CHECKS,
    macro_parentheses::CHECKS,
    narrowing::CHECKS,
    overwritten_value::CHECKS,
    id_arithmetic::CHECKS,
    math_domain::CHECKS,
    copy_paste::CHECKS,
    identical_code::CHECKS,
    loop_counter::CHECKS,
];
