//! Names, types and the constraints on them.

mod advice;

rule_group! {
    undeclared,
    missing_define,
    redefinition,
    type_mismatch,
    no_overload,
    ambiguous_call,
    address_space,
    kernel_signature,
    vector_literal,
    swizzle,
    unsupported_c,
}
