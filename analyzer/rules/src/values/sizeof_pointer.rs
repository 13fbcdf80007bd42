//! The size of a pointer, taken for that of an array.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::SIZEOF_POINTER;
use cllint_front::sema::model::DeclKind;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, Query};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&SIZEOF_POINTER, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (id, expr) in cx.ast.all_exprs() {
        let size = match expr.kind {
            ExprKind::Query(Query::Sizeof, operand) if is_array_parameter(cx, operand) => id,
            ExprKind::Binary(BinaryOp::Divide, whole, part) if counts_elements(cx, whole, part) => {
                whole
            }
            _ => continue,
        };
        let message = format!("`{}` is the size of a pointer, not of an array", cx.quoted(size));
        let warning =
            SIZEOF_POINTER.at(cx.range(size), message).help("pass the length as a parameter");
        found.push(warning.compiler_warning());
    }
}

fn is_array_parameter(cx: &Context<'_>, expr: ExprId) -> bool {
    cx.named(expr).map(|id| cx.decl(id)).is_some_and(|decl| {
        matches!(decl.kind, DeclKind::Parameter(_)) && cx.token_text(decl.name.token.next()) == "["
    })
}

fn counts_elements(cx: &Context<'_>, whole: ExprId, part: ExprId) -> bool {
    let (ExprKind::Query(Query::Sizeof, pointer), ExprKind::Query(Query::Sizeof, element)) =
        (cx.ast[whole].kind, cx.ast[part].kind)
    else {
        return false;
    };
    let (ty, element) = (cx.type_of(pointer), cx.type_of(element));
    !matches!(cx.ast[pointer].kind, ExprKind::Type(_))
        && ty.is_pointer()
        && !element.is_pointer()
        && !element.involves_unknown()
        && ty.pointee().is_some_and(|pointee| pointee.kind == element.kind)
}

#[test]
fn real_arrays_and_other_ratios_are_fine() {
    crate::testing::check_rule(
        &SIZEOF_POINTER,
        r"
#define COUNT(a) (sizeof(a) / sizeof(*a))
int f(global int *p, float row[4]) {
    int own[4];
    return COUNT(own) + sizeof(p) / sizeof(char) + sizeof(row[0]) + COUNT(row) + COUNT(p);
//                                                                  ^^^^^^^^^^ warning: sizeof-pointer
//                                                                               ^^^^^^^^ warning: sizeof-pointer
}",
    );
}
