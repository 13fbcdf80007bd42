//! Literals that move `float` arithmetic to `double`.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::DOUBLE_LITERAL;
use cllint_base::token::TokenId;
use cllint_front::builtins;
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::types::{Scalar, Type};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&DOUBLE_LITERAL, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    use BinaryOp::*;
    let mut operations = (cx.ast.all_exprs())
        .filter_map(|(id, expr)| match expr.kind {
            ExprKind::Binary(Add | Subtract | Multiply | Divide, left, right)
            | ExprKind::Assign(Some(_), left, right)
                if cx.facts(id).meaning == Meaning::Operands(Scalar::Double) =>
            {
                Some([left, right])
            }
            _ => None,
        })
        .peekable();
    if operations.peek().is_none() || means_double(cx) {
        return;
    }
    for [left, right] in operations {
        let (narrow, wide) =
            if is_double(cx.type_of(left)) { (right, left) } else { (left, right) };
        let is_float = cx.type_of(narrow).arithmetic().is_some_and(Scalar::is_float);
        if is_float && !is_double(cx.type_of(narrow)) && cx.facts(narrow).constant.is_none() {
            found.extend(widened(cx, narrow, wide));
        }
    }
}

fn is_double(ty: Type) -> bool {
    ty.lanes().is_some_and(|(element, _)| element == Scalar::Double)
}

/// Whether the function has a `double` that is not made from a literal.
fn means_double(cx: &Context<'_>) -> bool {
    let declares = |ty: Type| is_double(ty.pointee().unwrap_or(ty).innermost_element());
    let result = cx.function().and_then(|(decl, _)| decl.ty.signature()).map(|it| it.result);
    cx.model.locals.iter().map(|local| local.ty).chain(result).any(declares)
        || cx.ast.all_exprs().any(|(id, expr)| {
            let is_derived = matches!(
                expr.kind,
                ExprKind::Number(_)
                    | ExprKind::Paren(_)
                    | ExprKind::Unary(..)
                    | ExprKind::Binary(..)
                    | ExprKind::Conditional { .. }
            );
            is_double(cx.type_of(id)) && !is_derived && cx.builtin_call(id).is_none()
        })
}

fn widened(cx: &Context<'_>, narrow: ExprId, wide: ExprId) -> Option<Diagnostic> {
    // If `wide` itself has a `float` operand that varies, the promotion is reported there.
    let is_float = |part| cx.type_of(part).arithmetic() == Some(Scalar::Float);
    let mut literals = Vec::new();
    for part in cx.parts_of(wide) {
        if is_float(part) && cx.facts(part).constant.is_none() {
            return None;
        } else if matches!(cx.ast[part].kind, ExprKind::Number(_)) && is_double(cx.type_of(part)) {
            literals.push(cx.range(part).first);
        }
    }
    let first = *literals.last()?;
    let (literal, text) = (cx.snippet(first.into()), cx.quoted(narrow));
    let message =
        format!("`{literal}` is a `double`, so the arithmetic on `{text}` runs in `double`");
    let title = match as_float(cx, first) {
        Some(spelling) => format!("write `{spelling}`"),
        None => "give the literal the suffix `f`".to_owned(),
    };
    let advice = Suggestion::new(Safety::Unsafe, title);
    let fix = (literals.iter())
        .try_fold(advice.clone(), |fix, &token| Some(fix.replace(token, as_float(cx, token)?)));
    Some(
        DOUBLE_LITERAL
            .at(first, message)
            .fix(fix.unwrap_or(advice).mending_repeats())
            .once_per("literal"),
    )
}

/// How to write a literal, or a predefined constant such as `M_PI`, as a `float`.
fn as_float(cx: &Context<'_>, literal: TokenId) -> Option<String> {
    let Some(name) = cx.preprocessed.macro_of(literal).map(|name| cx.text(name)) else {
        return Some(format!("{}f", cx.token_text(literal)));
    };
    let twin = format!("{name}_F");
    let is_written = cx.snippet(literal.into()) == name;
    (is_written && builtins::predefined_macro(&twin, cx.target, cx.options).is_some())
        .then_some(twin)
}

#[cfg(test)]
mod tests {
    use super::DOUBLE_LITERAL;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn finds_the_literal_that_widens() {
        check_rule(
            &DOUBLE_LITERAL,
            r"
#define HALF (1.0 / 2)
float f(float x) {
    return x * HALF + x;
    //         ^^^^ info: double-literal
}",
        );
    }

    #[test]
    fn constants_integers_and_deliberate_doubles_are_fine() {
        check_rule(
            &DOUBLE_LITERAL,
            r"
float constants(float x, int n) { x = 0.1; return x * (float)(2.0 * M_PI) + (float)(n * 0.5); }
double wide(float x) { return x * 0.1; }
float cast(float x) { return (double)x * 0.1 + x * 0.1; }",
        );
        check_rule(
            &DOUBLE_LITERAL,
            "// options: -cl-single-precision-constant\nfloat f(float x) { return x * 0.1; }",
        );
    }

    #[test]
    fn the_fix_edits_only_what_the_user_wrote() {
        let program = |body: &str| format!("#define K 0.3\nfloat f(float x) {{ return {body}; }}");
        assert_eq!(fixed(&program("2.0 * M_PI * x")), program("2.0f * M_PI_F * x"));
        assert_eq!(fixed(&program("x * K")), program("x * K"));
    }
}
