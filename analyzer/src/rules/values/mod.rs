//! Values that are not what the author expects.

rule_group! {
    uninitialized,
    out_of_bounds,
    unsigned_wrap,
    missing_return,
    misaligned_access,
    vec3_layout,
    vector_comma,
    vector_truth,
    shift_range,
    printf_format,
    unused,
    dangling_pointer,
    suspicious_operator,
    missing_parentheses,
    unused_value,
    division_by_zero,
    constant_overflow,
    constant_comparison,
    unsequenced,
    sizeof_pointer,
}
