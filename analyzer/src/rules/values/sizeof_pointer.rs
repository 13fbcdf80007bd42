//! The size of a pointer, taken for that of an array.

use crate::diagnostic::Diagnostic;
use crate::sema::model::DeclKind;
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, Query};
use crate::unit::Context;

declare_rule! {
    /// Finds `sizeof` of a pointer where the length of an array is meant. That is a division by the
    /// size of an element, or a parameter that is written as an array.
    /// ```opencl,bad
    /// float mean(global float *all, float sum) { return sum / (sizeof(all) / sizeof(all[0])); }
    /// ```
    /// A kernel cannot ask for a buffer's length. Pass it:
    /// ```opencl,good
    /// float mean(int count, float sum) { return sum / count; }
    /// ```
    name: "sizeof-pointer", severity: Warning, spec: "operators-sizeof", checks: [Item(check)]
}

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
        let warning = RULE.at(cx.range(size), message).help("pass the length as a parameter");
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
        &RULE,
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
