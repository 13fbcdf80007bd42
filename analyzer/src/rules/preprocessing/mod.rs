//! Directives, macros and budgets.

rule_group! {
    limit,
    preprocessor,
}
