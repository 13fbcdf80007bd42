//! A vector literal that lacks its type.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::VECTOR_COMMA;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Type};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::{Queries, for_each_conversion};

pub(super) const CHECKS: Checks = Checks::of(&VECTOR_COMMA, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let is_list = |kind| matches!(kind, ExprKind::Paren(inner) if is_comma(cx.ast[inner].kind));
    if !cx.ast.exprs.iter().any(|expr| is_list(expr.kind)) {
        return;
    }
    let mut visit = |value: ExprId, ty: Type| found.extend(as_vector(cx, value, ty));
    for_each_conversion(cx, &mut visit);
    for (id, expr) in cx.ast.all_exprs() {
        match expr.kind {
            ExprKind::Binary(_, a, b) => {
                visit(a, cx.type_of(b));
                visit(b, cx.type_of(a));
            }
            ExprKind::VectorLiteral(_, operands) if operands.len == 1 => {
                visit(cx.ast[operands][0], cx.type_of(id));
            }
            ExprKind::Conditional { then, otherwise, .. } if cx.type_of(id).is_vector() => {
                [then, otherwise].into_iter().for_each(|branch| visit(branch, cx.type_of(id)));
            }
            _ => {}
        }
    }
    for call in cx.builtin_calls() {
        let pairs = call.arguments.iter().zip(&call.overload.parameters);
        pairs.for_each(|(&argument, &ty)| visit(argument, ty));
    }
}

fn is_comma(kind: ExprKind) -> bool {
    matches!(kind, ExprKind::Comma(..))
}

fn as_vector(cx: &Context<'_>, value: ExprId, ty: Type) -> Option<Diagnostic> {
    let (Kind::Vector(_, lanes), ExprKind::Paren(_)) = (ty.kind, cx.ast[value].kind) else {
        return None;
    };
    let items = items(cx, value);
    let (&last, dropped) = items.split_first().filter(|(_, dropped)| !dropped.is_empty())?;
    let are_numbers = items.iter().all(|&item| cx.type_of(item).arithmetic().is_some());
    let fills_vector = are_numbers && items.len() == usize::from(lanes);
    let is_deliberate = |&item: &ExprId| match cx.shape(item) {
        ExprKind::Assign(..) => true,
        ExprKind::Unary(operator, _) if operator.is_step() => true,
        _ => cx.type_of(item).lanes().is_none() || !fills_vector && cx.has_effects(item),
    };
    if cx.type_of(last).arithmetic().is_none() || dropped.iter().any(is_deliberate) {
        return None;
    }
    let (list, vector) = (cx.range(value), cx.show(ty.unqualified()));
    let meant = ty.unqualified().with_article(cx);
    let message = format!("`{}` is a comma expression, not {meant}", cx.quoted(value));
    let opening = cx.range(cx.ast.without_parens(value)).first.previous();
    let fix = Suggestion::new(Safety::Unsafe, format!("write `({vector})` in front of the list"));
    let is_editable = fills_vector && !cx.preprocessed.is_from_macro_body(opening);
    let diagnostic = VECTOR_COMMA
        .at(list, message)
        .label(format!("every component gets `{}`", cx.quoted(last)))
        .fix(if is_editable { fix.insert_before(opening, format!("({vector})")) } else { fix });
    Some(cx.once_per_macro(diagnostic, opening))
}

/// The operands of a list, last first.
fn items(cx: &Context<'_>, list: ExprId) -> Vec<ExprId> {
    let (mut items, mut rest) = (Vec::new(), cx.ast.without_parens(list));
    while let ExprKind::Comma(left, right) = cx.ast[rest].kind {
        items.push(right);
        rest = left;
    }
    items.push(rest);
    items
}

#[cfg(test)]
mod tests {
    use super::VECTOR_COMMA;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn finds_a_list_wherever_a_vector_is_expected() {
        check_rule(
            &VECTOR_COMMA,
            r"
float2 pair(float2 v, float x, read_only image2d_t image) {
    float2 a = (x, 1.0f);
    //         ^^^^^^^^^ warning: vector-comma
    float2 table[] = { (x, x) };
    //                 ^^^^^^ warning: vector-comma
    struct { int n; float2 at; } spot = { 1, (x, x) };
    //                                       ^^^^^^ warning: vector-comma
    a = v * (sin(x), cos(x));
    //      ^^^^^^^^^^^^^^^^ warning: vector-comma
    a += read_imagef(image, (1, 2)).xy;
    //                      ^^^^^^ warning: vector-comma
    a = (float2)((x, x, x));
    //           ^^^^^^^^^ warning: vector-comma
    return (a.x, table[0].y);
    //     ^^^^^^^^^^^^^^^^^ warning: vector-comma
}",
        );
    }

    #[test]
    fn leaves_deliberate_commas_alone() {
        check_rule(
            &VECTOR_COMMA,
            r"
void log_it(void);
float4 f(float4 v, float x, int i) {
    float scalar = (i, x);
    v = (i++, x);
    v = (log_it(), x);
    v = (x = 2.0f, x);
    return ((void)scalar, v);
}",
        );
    }

    #[test]
    fn a_macro_is_reported_once_and_not_edited() {
        let source = r"
#define RED (1.0f, 0.0f)
void f(global float2 *out) {
    out[0] = RED;
    //       ^^^ warning: vector-comma
    out[1] = RED;
}";
        check_rule(&VECTOR_COMMA, source);
        assert_eq!(fixed(source), source);
    }

    #[test]
    fn the_fix_names_the_type() {
        assert_eq!(
            fixed("int2 f(int x) { return (x, 1); }"),
            "int2 f(int x) { return (int2)(x, 1); }"
        );
    }
}
