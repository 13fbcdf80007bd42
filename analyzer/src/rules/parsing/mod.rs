//! Text that does not fit the grammar.

rule_group! {
    reserved_name,
    syntax,
}
