//! Remedies that several rules offer.

use cllint_base::diagnostic::{Safety, Suggestion};
use cllint_base::spelling;
use cllint_base::token::{TokenId, TokenRange};

use crate::sema::Checker;
use crate::sema::model::Constant;
use crate::syntax::ast::{ExprId, ExprKind, UnaryOp};
use crate::types::{Kind, Scalar, Type};

/// The token of a `double` literal, with or without a sign.
pub(super) fn double_literal(cx: &Checker<'_>, expr: ExprId) -> Option<TokenId> {
    let mut expr = cx.ast.without_parens(expr);
    if let ExprKind::Unary(UnaryOp::Minus | UnaryOp::Plus, operand) = cx.ast[expr].kind {
        expr = cx.ast.without_parens(operand);
    }
    let is_double = cx.facts(expr).ty.kind == Kind::Scalar(Scalar::Double);
    (is_double && matches!(cx.ast[expr].kind, ExprKind::Number(_))).then(|| cx.range(expr).first)
}

/// Turns each of `values` into a `to`: by a suffix, a cast or `convert_`.
pub(super) fn convert(cx: &Checker<'_>, values: &[(ExprId, Type)]) -> Option<Suggestion> {
    let &(first, to) = values.first()?;
    let is_literal = |&(value, to): &(ExprId, Type)| suffixable(cx, value, to).is_some();
    // `0.5f` is the same number as `0.5`, but `0.1f` is not `0.1`.
    let is_exact = |&(value, _): &(ExprId, Type)| matches!(cx.facts(value).constant, Some(Constant::Float(it)) if f64::from(it as f32) == it);
    let keeps_values = values.iter().all(|it| is_literal(it) && is_exact(it));
    let safety = if keeps_values { Safety::Safe } else { Safety::Unsafe };
    let (text, name) = (cx.quote(first), cx.show(to));
    let mut title = match is_literal(&values[0]) {
        true => format!("`{text}` is a `double`; write `{}`", text_with_suffix(&text)),
        false if to.is_vector() && cx.facts(first).ty.is_vector() => {
            format!("write `convert_{name}({text})`")
        }
        false => format!("cast `{text}` to `{name}`"),
    };
    if values.len() > 1 {
        title += ", and the others likewise";
    }
    Some(values.iter().fold(Suggestion::new(safety, title), |fix, &(value, to)| {
        add_conversion(cx, fix, value, to)
    }))
}

fn text_with_suffix(literal: &str) -> String {
    let end = literal.trim_end_matches([')', ' ']).len();
    format!("{}f{}", &literal[..end], &literal[end..])
}

fn suffixable(cx: &Checker<'_>, value: ExprId, to: Type) -> Option<TokenId> {
    let literal = double_literal(cx, value).filter(|_| to.kind == Kind::Scalar(Scalar::Float));
    literal.filter(|&token| !cx.preprocessed.is_from_macro_body(token))
}

fn add_conversion(cx: &Checker<'_>, fix: Suggestion, value: ExprId, to: Type) -> Suggestion {
    if let Some(literal) = suffixable(cx, value, to) {
        return fix.insert_after(literal, "f");
    }
    let (range, name) = (cx.range(value), cx.show(to));
    if cx.facts(value).ty.is_vector() {
        return wrap(cx, fix, value, &format!("convert_{name}"));
    }
    match cx.ast[value].kind {
        ExprKind::Binary(..)
        | ExprKind::Conditional { .. }
        | ExprKind::Assign(..)
        | ExprKind::Comma(..) => wrap(cx, fix, value, &format!("({name})")),
        _ => fix.insert_before(range.first, format!("({name})")),
    }
}

/// Makes `value` into `prefix(value)`.
pub(super) fn wrap(cx: &Checker<'_>, fix: Suggestion, value: ExprId, prefix: &str) -> Suggestion {
    let range = cx.range(value);
    fix.insert_before(range.first, format!("{prefix}(")).insert_after(range.last, ")")
}

/// Whether an address space is written among the tokens.
pub(super) fn names_space(cx: &Checker<'_>, written: TokenRange) -> bool {
    written.iter().any(|token| {
        let word = cx.token_text(token).trim_start_matches('_');
        matches!(word, "global" | "local" | "constant" | "private" | "generic")
    })
}

/// The candidate that `name` is most likely a slip of. Among equals, the first.
pub(super) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    spelling::nearest(name, candidates.filter(|other| *other != name), |_| (name.len() / 3).min(3))
}

pub(super) fn did_you_mean(token: TokenId, name: &str) -> Suggestion {
    Suggestion::new(Safety::Unsafe, format!("did you mean `{name}`?")).replace(token, name)
}
