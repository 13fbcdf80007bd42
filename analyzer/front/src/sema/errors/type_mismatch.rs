//! Values and operators whose types do not go together.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::finding::FindingKind::NoMember;
use cllint_base::rules::TYPE_MISMATCH;
use cllint_base::token::{TokenId, TokenRange};

use super::advice::{self, did_you_mean, nearest};
use crate::sema::{Call, Checker, Conversion, Destination, Mismatch};
use crate::syntax::ast::{ExprId, ExprKind, Name, UnaryOp};
use crate::types::{Kind, Scalar, Type};

/// Says what is converted to what, and points at both.
pub fn describe(
    cx: &Checker<'_>,
    rule: &'static cllint_base::rules::Rule,
    conversion: Conversion,
) -> Diagnostic {
    let Conversion { value, from, to, destination } = conversion;
    let (text, from, to) = (cx.quote(value), cx.a_or_an(from), cx.a_or_an(to));
    let range = cx.range(value);
    let of_value = |error: Diagnostic| error.related(range, format!("this is {from}"));
    match destination {
        Destination::Assignment(left) => {
            let message = format!("cannot assign {from} to `{}`, which is {to}", cx.quote(left));
            of_value(rule.at(cx.operator_after(left), message))
        }
        Destination::Variable(name) => {
            let message =
                format!("`{}` is {to} and cannot be initialized with {from}", cx.text(name.symbol));
            of_value(rule.at(name.token, message))
        }
        Destination::Element => rule.at(range, format!("`{text}` is {from} where {to} is needed")),
        Destination::Return => rule.at(range, format!("cannot return `{text}`, {from}, as {to}")),
        Destination::Argument(callee, position, parameter) => {
            let (callee, number) = (cx.quote(callee), position + 1);
            let message =
                format!("argument {number} of `{callee}` must be {to}, but `{text}` is {from}");
            let error = rule.at(range, message);
            parameter
                .into_iter()
                .fold(error, |error, it| error.related(it, "the parameter is declared here"))
        }
    }
}

pub fn conversion(cx: &Checker<'_>, conversion: Conversion, mismatch: Mismatch) -> Diagnostic {
    let Conversion { value, from, to, .. } = conversion;
    let error = describe(cx, &TYPE_MISMATCH, conversion);
    let prefixed = |operator: &str, title: &str| {
        let is_simple = matches!(
            cx.ast[value].kind,
            ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::Member { .. }
        );
        let fix =
            Suggestion::new(Safety::Unsafe, format!("{title}: `{operator}{}`", cx.quote(value)));
        is_simple.then(|| fix.insert_before(cx.range(value).first, operator))
    };
    match (mismatch, from.lanes(), to.lanes()) {
        (Mismatch::DropsQualifiers, ..) => error
            .compiler_warning()
            .note("the conversion drops or changes a qualifier of what is pointed to"),
        (Mismatch::PointerSign, ..) => {
            error.compiler_warning().note("the types pointed to differ in signedness")
        }
        (Mismatch::Pointee, ..) => error
            .help("correct one of the types, or cast if the bytes are meant to be reinterpreted"),
        _ if to.pointee().is_some_and(|it| it.matches(from)) => {
            error.fix(prefixed("&", "take its address"))
        }
        _ if from.pointee().is_some_and(|it| it.matches(to)) => {
            error.fix(prefixed("*", "read through the pointer"))
        }
        (_, Some((_, given)), Some((_, wanted)))
            if given == wanted && from.matches(cx.value_type(value)) =>
        {
            error.note("vectors never convert implicitly").fix(advice::convert(cx, &[(value, to)]))
        }
        (_, Some((_, given)), Some((_, wanted))) if given > wanted && wanted < 4 => error.help(
            format!("select the components that you need, such as `.{}`", &"xyz"[..wanted.into()]),
        ),
        _ => error,
    }
}

/// A binary operator that does not take these operands.
pub fn operands(cx: &Checker<'_>, left: ExprId, right: ExprId) -> Diagnostic {
    let token = cx.operator_after(left);
    let (operator, a, b) = (cx.token_text(token), cx.value_type(left), cx.value_type(right));
    let error = TYPE_MISMATCH
        .at(token, format!("`{operator}` cannot take {} and {}", cx.a_or_an(a), cx.a_or_an(b)))
        .related(cx.range(left), format!("`{}`", cx.show(a)))
        .related(cx.range(right), format!("`{}`", cx.show(b)));
    let is_atomic = |ty: Type| matches!(ty.kind, Kind::Atomic(_));
    match (operator.trim_end_matches('='), a.lanes(), b.lanes()) {
        _ if is_atomic(a) || is_atomic(b) => {
            error.help("use `atomic_load`, `atomic_store` or an `atomic_fetch_` function")
        }
        ("%", Some(_), Some(_)) if a.is_floating() || b.is_floating() => {
            error.help("use `fmod` for floating-point values")
        }
        ("&" | "|" | "^" | "<<" | ">>", Some(_), Some(_)) if a.is_floating() || b.is_floating() => {
            error.help(
                "it needs integers; `as_int` and its kind give the bits of a floating-point value",
            )
        }
        (_, Some((first, lanes @ 2..)), Some((second, other)))
            if lanes == other && first != second =>
        {
            let change =
                if first < second && !operator.ends_with('=') { (left, b) } else { (right, a) };
            error.note("vectors never convert implicitly").fix(advice::convert(cx, &[change]))
        }
        _ => error,
    }
}

pub(crate) fn scalar_outranks(
    cx: &Checker<'_>,
    operator: TokenId,
    scalar: ExprId,
    vector: Type,
) -> Diagnostic {
    let element = Type::scalar(vector.lanes().map_or(Scalar::Int, |(element, _)| element));
    let (text, ty, vector) =
        (cx.quote(scalar), cx.a_or_an(cx.value_type(scalar)), cx.a_or_an(vector));
    TYPE_MISMATCH
        .at(operator, format!("`{text}` is {ty}, which outranks the elements of {vector}"))
        .related(cx.range(scalar), format!("`{}`", cx.show_value(scalar)))
        .fix(advice::convert(cx, &[(scalar, element)]))
}

pub(crate) fn chained_comparison(cx: &Checker<'_>, left: ExprId, right: ExprId) -> Diagnostic {
    let text = cx.snippet(cx.range(left).to(cx.range(right)));
    TYPE_MISMATCH
        .at(cx.operator_after(left), format!("`{text}` compares the truth of its first comparison"))
        .help("write two comparisons, joined by `&&`")
}

/// A unary operator that does not take this operand.
pub fn operand(cx: &Checker<'_>, expr: ExprId, operator: UnaryOp, operand: ExprId) -> Diagnostic {
    let range = cx.range(expr);
    let is_postfix = matches!(operator, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
    let symbol = cx.token_text(if is_postfix { range.last } else { range.first });
    let (text, ty) = (cx.quote(operand), cx.a_or_an(cx.facts(operand).ty.unqualified()));
    let message = match operator {
        UnaryOp::Deref => format!("`*` needs a pointer, but `{text}` is {ty}"),
        _ => format!("`{symbol}` cannot take `{text}`, which is {ty}"),
    };
    cx.with_declaration(TYPE_MISMATCH.at(range, message), operand)
}

pub fn condition(cx: &Checker<'_>, condition: ExprId) -> Diagnostic {
    let (ty, range, text) = (cx.value_type(condition), cx.range(condition), cx.quote(condition));
    let error = |which: &str| {
        TYPE_MISMATCH.at(range, format!("`{text}` is {}, which cannot be {which}", cx.a_or_an(ty)))
    };
    match ty.kind {
        Kind::Vector(element, _) if element.is_integer() => {
            let error = error("a condition");
            match cx.ast[cx.ast.without_parens(condition)].kind {
                ExprKind::Binary(operator, ..)
                    if operator.is_comparison() || operator.is_logical() =>
                {
                    let title = "test it with `any(...)`, or with `all(...)`";
                    error.fix(advice::wrap(
                        cx,
                        Suggestion::new(Safety::Unsafe, title),
                        condition,
                        "any",
                    ))
                }
                _ => error.help("compare it, and test the result with `any` or `all`"),
            }
        }
        Kind::Scalar(_) => {
            let fix = Suggestion::new(Safety::Safe, "compare it with zero")
                .insert_after(range.last, " != 0");
            error("the condition of `?:`").fix(fix)
        }
        _ => error("a condition"),
    }
}

pub(crate) fn const_write(cx: &Checker<'_>, target: ExprId) -> Diagnostic {
    let message = format!("cannot assign to `{}`, which is `const`", cx.quote(target));
    cx.with_declaration(TYPE_MISMATCH.at(cx.range(target), message), target)
}

pub fn cast(cx: &Checker<'_>, cast: ExprId, operand: ExprId, to: Type) -> Diagnostic {
    let (from, name) = (cx.value_type(operand), cx.show(to));
    let error = TYPE_MISMATCH.at(
        cx.range(cast),
        format!("cannot cast `{}`, {}, to `{name}`", cx.quote(operand), cx.a_or_an(from)),
    );
    match (from.lanes(), to.lanes()) {
        (Some((_, given)), Some((_, wanted))) if given == wanted => {
            let (whole, inner) = (cx.range(cast), cx.range(operand));
            let fix = Suggestion::new(Safety::Safe, format!("use `convert_{name}`")).replace(
                TokenRange { first: whole.first, last: inner.first.previous() },
                format!("convert_{name}("),
            );
            let is_closed = whole.last != inner.last;
            let fix = if is_closed { fix } else { fix.insert_after(whole.last, ")") };
            error
                .note(format!("`convert_{name}` converts the values; `as_{name}` keeps the bits"))
                .fix(fix)
        }
        (Some(_), Some(_)) => error.help("select or add components, so that their number agrees"),
        _ => error,
    }
}

pub(crate) fn reinterpreted_size(
    cx: &Checker<'_>,
    call: Call<'_>,
    (given, wanted): (u64, u64),
    to: Type,
) -> Diagnostic {
    let (name, value, to) = (cx.quote(call.callee), call.arguments[0], cx.show(to));
    let message = format!(
        "`{name}` needs {wanted} bytes, but `{}` is {} of {given}",
        cx.quote(value),
        cx.a_or_an(cx.value_type(value))
    );
    TYPE_MISMATCH
        .at(cx.range(call.callee), message)
        .help(format!("to convert the value, use `convert_{to}`"))
}

pub(crate) fn not_callable(cx: &Checker<'_>, callee: ExprId) -> Diagnostic {
    let message =
        format!("`{}` is {}, not a function", cx.quote(callee), cx.a_or_an(cx.value_type(callee)));
    // A missing operator or `;` is the usual cause, and that shows at the parenthesis.
    cx.with_declaration(TYPE_MISMATCH.at(cx.operator_after(callee), message), callee)
}

/// `base.name` or `base->name` names nothing.
pub fn member(cx: &Checker<'_>, base: ExprId, name: Name, arrow: bool) -> Diagnostic {
    let (text, member, ty) = (cx.quote(base), cx.text(name.symbol), cx.value_type(base));
    let operator = name.token.previous();
    let has_members = |ty: Type| matches!(ty.kind, Kind::Record(_) | Kind::Vector(..));
    let wrong_operator = |message: String, right: &str| {
        TYPE_MISMATCH
            .at(operator, message)
            .fix(Suggestion::new(Safety::Safe, format!("use `{right}`")).replace(operator, right))
    };
    let owner = ty.pointee().filter(|_| arrow).unwrap_or(ty).unqualified();
    match owner.kind {
        _ if arrow && has_members(ty) => {
            wrong_operator(format!("`{text}` is {}, not a pointer", cx.a_or_an(ty)), ".")
        }
        _ if !arrow && ty.pointee().is_some_and(has_members) => {
            wrong_operator(format!("`{text}` is a pointer, so `.` cannot reach `{member}`"), "->")
        }
        Kind::Record(id) => {
            let Some(tag) = cx.complete_tag(id) else {
                return TYPE_MISMATCH
                    .at(
                        operator,
                        format!(
                            "`{}` is incomplete, so it has no member `{member}`",
                            cx.show(owner)
                        ),
                    )
                    .kind(NoMember)
                    .about(member);
            };
            let members = tag.fields.iter().filter_map(|field| Some(cx.text(field.name?.symbol)));
            TYPE_MISMATCH
                .at(name.token, format!("`{}` has no member `{member}`", cx.show(owner)))
                .kind(NoMember)
                .about(member)
                .fix(nearest(member, members).map(|meant| did_you_mean(name.token, meant)))
        }
        _ => {
            let message = format!("`{text}` is {}, which has no member `{member}`", cx.a_or_an(ty));
            cx.with_declaration(
                TYPE_MISMATCH.at(operator, message).kind(NoMember).about(member),
                base,
            )
        }
    }
}
