//! Constants that do not fit the type that they get.

use std::cell::LazyCell;

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::CONSTANT_OVERFLOW;
use cllint_flow::cfg::Reachability;
use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&CONSTANT_OVERFLOW, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let reachability = LazyCell::new(|| Reachability::of(cx));
    let changed = cx.model.changed_constants.iter();
    let converted = changed.filter_map(|&(value, to)| Some((value, conversion(cx, value, to)?)));
    let computed = cx.ast.all_exprs().filter_map(|(id, expr)| match expr.kind {
        ExprKind::Binary(operator, a, b) => Some((id, overflow(cx, id, operator, [a, b])?)),
        _ => None,
    });
    for (value, warning) in converted.chain(computed) {
        let first = cx.range(value).first;
        if reachability.is_sure(cx.range(value)) {
            found.push(cx.once_per_macro(warning, first));
        }
    }
}

fn conversion(cx: &Context<'_>, value: ExprId, to: Scalar) -> Option<Diagnostic> {
    let (old, from) = (cx.facts(value).constant?, cx.type_of(value).arithmetic()?);
    let (outcome, severity) = match (old, old.convert(from, to)) {
        _ if to == Scalar::Bool || to.bits() > 64 || [from, to].contains(&Scalar::Half) => {
            return None;
        }
        _ if matches!(cx.shape(value), ExprKind::Conditional { .. } | ExprKind::Generic(..)) => {
            return None;
        }
        (Constant::Float(_), _) if !is_literal(cx, value) => return None,
        (Constant::Int(old), _)
            if to.is_integer() && is_bit_pattern(cx, value, from.widen(old), to) =>
        {
            return None;
        }
        (_, Some(Constant::Int(new))) => (format!("becomes {}", to.widen(new)), Severity::Warning),
        (_, Some(Constant::Float(new))) => (format!("is rounded to {new:.0}"), Severity::Info),
        (_, None) => ("is out of range".to_owned(), Severity::Warning),
    };
    let message =
        format!("`{}` {outcome} when it is converted to `{}`", cx.quoted(value), to.name());
    let warning = CONSTANT_OVERFLOW.at(cx.range(value), message).help("cast it if that is meant");
    Some(warning.compiler_warning().severity(severity))
}

fn is_literal(cx: &Context<'_>, value: ExprId) -> bool {
    let unsigned = match cx.shape(value) {
        ExprKind::Unary(UnaryOp::Minus | UnaryOp::Plus, operand) => operand,
        _ => value,
    };
    matches!(cx.shape(unsigned), ExprKind::Number(_))
}

/// Whether no bit is lost, and the change of sign looks meant: `uchar a = -1`, `short b = 0x8000`.
fn is_bit_pattern(cx: &Context<'_>, value: ExprId, number: i128, to: Scalar) -> bool {
    let limit = 1_i128 << to.bits();
    if !(-limit / 2..limit).contains(&number) {
        return false;
    }
    let is_hex =
        matches!(cx.shape(value), ExprKind::Number(text) if cx.text(text).starts_with('0'));
    let is_unsigned = cx.type_of(value).arithmetic().is_some_and(Scalar::is_unsigned);
    let is_in_byte_table =
        to.size() == 1 && matches!(cx.token_text(cx.operator_after(value)), "," | "}");
    number < 0 || is_hex || is_unsigned || is_in_byte_table
}

fn overflow(
    cx: &Context<'_>,
    id: ExprId,
    operator: BinaryOp,
    operands: [ExprId; 2],
) -> Option<Diagnostic> {
    let wrapped = cx.integer(id)?;
    let Kind::Scalar(ty @ (Scalar::Int | Scalar::Long)) = cx.type_of(id).kind else { return None };
    let [a, b] = operands.map(|it| cx.integer(it).map(i128::from));
    let exact = match operator {
        BinaryOp::Add => a? + b?,
        BinaryOp::Subtract => a? - b?,
        BinaryOp::Multiply => a? * b?,
        _ => return None,
    };
    (!ty.holds(exact)).then(|| {
        let range = cx.range(id);
        let message =
            format!("`{}` overflows `{}`: {exact} becomes {wrapped}", cx.quoted(id), ty.name());
        let warning = CONSTANT_OVERFLOW
            .at(range, message)
            .help("give an operand a wider or an unsigned type");
        if is_stored_as_integer(cx, id) { warning.compiler_warning() } else { warning }
    })
}

/// clang looks for an overflow in only some expressions, but always in these.
fn is_stored_as_integer(cx: &Context<'_>, expr: ExprId) -> bool {
    let range = cx.range(expr);
    let around = [range.first.previous(), range.last.next()].map(|it| cx.token_text(it));
    let is_variable = || {
        cx.declared_at(range.first.previous().previous())
            .is_some_and(|id| cx.decl(id).ty.is_integer())
    };
    let is_assigned = || match cx.ast.exprs.get(expr.index() + 1).map(|parent| parent.kind) {
        Some(ExprKind::Assign(_, target, value)) => {
            value == expr && cx.type_of(target).is_integer()
        }
        _ => false,
    };
    around == ["=", ";"] && (is_variable() || is_assigned())
}

#[test]
fn lost_values_are_told_from_bit_patterns() {
    crate::testing::check_rule(
        &CONSTANT_OVERFLOW,
        r"
#define NARROW(n) ((n) < 256 ? (c = (n)) : 0)
constant char table[] = {200, 0xff, 300};
//                                  ^^^ warning: constant-overflow
void f(uchar c, short s, int n, float x, long l) {
    c = 256;
//      ^^^ warning: constant-overflow
    s = 40000;
//      ^^^^^ warning: constant-overflow
    n = -1.5f;
//      ^^^^^ warning: constant-overflow
    l = n + 65536 * 65536;
//          ^^^^^^^^^^^^^ warning: constant-overflow
    x /= INT_MAX;
//       ^^^^^^^ info: constant-overflow
    c = -1; c = ~0x0f; s = 0x8000; n = 0xffffffff; n = 2.0f; n = 1.5f * 3; x = 1 << 30;
    c = (uchar)300; l = 65536u * 65536; NARROW(300);
}",
    );
}
