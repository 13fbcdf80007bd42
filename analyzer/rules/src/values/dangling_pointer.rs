//! Addresses that outlive their variable.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::DANGLING_POINTER;
use cllint_front::sema::model::{Decl, DeclId};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind, UnaryOp};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&DANGLING_POINTER, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let result = cx.function().and_then(|(decl, _)| decl.ty.signature()).map(|it| it.result);
    if !result.is_some_and(|ty| ty.is_pointer()) {
        return;
    }
    for statement in &cx.ast.stmts {
        if let StmtKind::Return(Some(value)) = statement.kind
            && let Some(variable) = pointed_into(cx, value)
        {
            let name = cx.text(variable.name.symbol);
            let message = format!("this returns a pointer into `{name}`, which ends with the call");
            let warning = DANGLING_POINTER.at(cx.range(value), message).compiler_warning();
            found.push(warning.related(variable.name.token, format!("`{name}` is `private`")));
        }
    }
}

fn pointed_into<'a>(cx: &Context<'a>, pointer: ExprId) -> Option<&'a Decl> {
    let mut object = match cx.ast[cx.ast.without_parens(pointer)].kind {
        ExprKind::Unary(UnaryOp::AddressOf, object) => object,
        _ => Some(pointer).filter(|&array| cx.type_of(array).is_array())?,
    };
    loop {
        object = match cx.ast[object].kind {
            ExprKind::Paren(whole) | ExprKind::Member { base: whole, arrow: false, .. } => whole,
            ExprKind::Index(whole, _) if cx.type_of(whole).is_array() => whole,
            _ => break,
        };
    }
    let variable = cx.decl(cx.named(object).filter(|id| matches!(id, DeclId::Local(_)))?);
    (variable.ty.space == Some(Space::Private)).then_some(variable)
}

#[cfg(test)]
mod tests {
    use super::DANGLING_POINTER;
    use crate::testing::check_rule;

    #[test]
    fn only_a_functions_own_storage_dangles() {
        check_rule(
            &DANGLING_POINTER,
            r"
#define ADDRESS(x) (&(x))
struct row { int cells[4]; int *next; };
int *f(int *given, int n) {
    struct row row;
    if (n == 0) return &row.cells[1];
//                     ^^^^^^^^^^^^^ warning: dangling-pointer
    if (n == 1) return ADDRESS(n);
// expect: warning: dangling-pointer
    return n == 2 ? row.next : &given[1];
}
int *g(struct row *row, int cells[4]) { if (row) return row->cells; return cells; }",
        );
    }
}
