//! The places where a declaration names a builtin, and what each takes. The type checker reports
//! what the target lacks; the `*-gated` rules read these for what another device may lack.

use cllint_base::token::TokenId;
use cllint_front::builtins::{self, Requirement};
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{ExprKind, SpecifierKind, TypeWord};
use cllint_front::unit::Context;

pub(super) struct BuiltinUse<'a> {
    pub token: TokenId,
    pub name: &'a str,
    pub requirement: Requirement,
}

/// The builtin types, constants and functions whose names `is_wanted` picks, in source order.
pub(super) fn builtin_uses<'a>(
    cx: &Context<'a>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<BuiltinUse<'a>> {
    let named = |token: TokenId| {
        let name = cx.token_text(token);
        let is_builtin = is_wanted(name) && cx.declared_at(token).is_none();
        let requirement = builtins::documentation(is_builtin.then_some(name)?)?.requirement;
        Some(BuiltinUse { token, name, requirement })
    };
    let specifiers = cx.ast.declarations.iter().flat_map(|it| &it.specifiers);
    let types = specifiers.filter_map(|specifier| match specifier.kind {
        SpecifierKind::Name(_) | SpecifierKind::Word(TypeWord::Double) => named(specifier.token),
        _ => None,
    });
    let values = cx.ast.all_exprs().filter_map(|(id, expr)| {
        let ExprKind::Name(symbol) = expr.kind else { return None };
        match cx.facts(id).meaning {
            Meaning::BuiltinConstant => named(expr.range.first),
            Meaning::Builtin(index) if is_wanted(cx.text(symbol)) => Some(BuiltinUse {
                token: expr.range.first,
                name: cx.text(symbol),
                requirement: cx.model.builtin_calls[index as usize].requirement(),
            }),
            _ => None,
        }
    });
    let mut uses: Vec<_> = types.chain(values).collect();
    uses.sort_unstable_by_key(|it| it.token);
    uses
}
