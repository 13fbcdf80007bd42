//! The least and the greatest value that the code itself gives a number, by a constant or a clamp.
//!
//! Unlike the end of a range, such a limit is a value that the author expects to occur.

use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};

use super::{Definitions, Guard};

/// Each level may ask two more.
const DEPTH: u8 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Lower,
    Upper,
}

impl End {
    fn scaled(self, factor: f64) -> Self {
        if (self == Self::Upper) == (factor > 0.0) { Self::Upper } else { Self::Lower }
    }
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub value: f64,
    /// The constant that it comes from.
    pub written: ExprId,
}

impl Definitions<'_> {
    /// The value of a scalar constant, or of a vector that is made from one.
    pub fn number(&self, expr: ExprId) -> Option<f64> {
        let (cx, mut expr) = (self.cx, self.source(expr));
        if let ExprKind::VectorLiteral(_, list) = cx.ast[expr].kind
            && let [only] = cx.ast[list]
        {
            expr = only;
        }
        Some(match cx.facts(expr).constant? {
            Constant::Int(value) => cx.type_of(expr).arithmetic()?.widen(value) as f64,
            Constant::Float(value) => value,
        })
    }

    pub fn limit(&self, expr: ExprId, end: End) -> Option<Limit> {
        self.limit_within(expr, end, DEPTH)
    }

    fn fixed(&self, written: ExprId) -> Option<Limit> {
        Some(Limit { value: self.number(written)?, written })
    }

    fn limit_within(&self, expr: ExprId, end: End, depth: u8) -> Option<Limit> {
        let (cx, depth) = (self.cx, depth.checked_sub(1)?);
        if let Some((test, value)) = self.latest_correction(expr) {
            return self.replacement(Guard { test, holds: true }, value, end);
        }
        let expr = self.source(self.latest_value(expr).unwrap_or(expr));
        let of = |operand, end| self.limit_within(operand, end, depth);
        match cx.ast[expr].kind {
            _ if self.number(expr).is_some() => self.fixed(expr),
            ExprKind::Cast(_, inner) if cx.is_float(expr) => of(inner, end),
            ExprKind::Unary(UnaryOp::Minus, inner) => {
                of(inner, end.scaled(-1.0)).map(|it| Limit { value: -it.value, ..it })
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let test = cx.ast.without_parens(condition);
                let mut arms = [(then, true), (otherwise, false)].into_iter();
                arms.find_map(|(value, holds)| self.replacement(Guard { test, holds }, value, end))
            }
            ExprKind::Binary(..) => {
                let (inner, scale, shift) = self.linear_step(expr)?;
                let limit = of(inner, end.scaled(scale))?;
                // The device works in `float`, where `0.1f * 10` is 1.
                Some(Limit {
                    value: f64::from((limit.value * scale) as f32 + shift as f32),
                    ..limit
                })
            }
            _ => match (cx.builtin_call(expr).map(|call| (call.name, call.arguments))?, end) {
                (("clamp", &[_, limit, _]), End::Lower)
                | (("clamp", &[_, _, limit]), End::Upper) => self.fixed(limit),
                (("fmax" | "max", &[a, b]), End::Lower)
                | (("fmin" | "min", &[a, b]), End::Upper) => {
                    let limits = [a, b].into_iter().filter_map(|it| of(it, end));
                    limits.reduce(
                        |a, b| if (a.value < b.value) == (end == End::Upper) { a } else { b },
                    )
                }
                // The other end of `fmin(fmax(x, low), high)`.
                (("fmax" | "max" | "fmin" | "min", &[a, b]), _) => {
                    match (self.number(a), self.number(b)) {
                        (None, Some(_)) => of(a, end),
                        (Some(_), None) => of(b, end),
                        _ => None,
                    }
                }
                _ => None,
            },
        }
    }

    /// The constant that `x < low ? low : x` puts in the place of what is beyond it.
    fn replacement(&self, guard: Guard, value: ExprId, end: End) -> Option<Limit> {
        let ordering = guard.ordering(self.cx)?;
        let compared = if end == End::Lower { ordering.high } else { ordering.low };
        self.fixed(value).filter(|it| self.number(compared) == Some(it.value))
    }

    /// An operation with a constant, as `inner * scale + shift`.
    fn linear_step(&self, expr: ExprId) -> Option<(ExprId, f64, f64)> {
        let ExprKind::Binary(operator, left, right) = self.cx.ast[expr].kind else { return None };
        let (inner, by) = match self.number(right) {
            Some(by) => (left, by),
            None => (right, self.number(left)?),
        };
        Some(match operator {
            BinaryOp::Add => (inner, 1.0, by),
            BinaryOp::Subtract if inner == left => (inner, 1.0, -by),
            BinaryOp::Subtract => (inner, -1.0, by),
            BinaryOp::Multiply => (inner, by, 0.0),
            BinaryOp::Divide if inner == left && self.cx.is_float(expr) => (inner, 1.0 / by, 0.0),
            _ => return None,
        })
    }
}
