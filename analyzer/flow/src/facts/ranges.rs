//! The values that an integer expression can have, from types, constants, masks and limits.
//!
//! It does not look at conditions, so a rule that accuses a value must ask if that is tested.

use crate::algebra::Interval;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};

use super::Definitions;
use super::ids::IdKind;

/// Each level may ask two more.
const DEPTH: u8 = 8;

/// Few devices allow a larger work-group, and fewer kernels use one.
const LARGEST_GROUP: u32 = 1024;

/// For an operation that is monotonic in each operand.
fn combine(a: Interval, b: Interval, operation: impl Fn(i128, i128) -> i128) -> Interval {
    let ends = [a.low, a.high].map(|a| [b.low, b.high].map(|b| operation(a, b)));
    let ends = ends.as_flattened().iter().copied();
    Interval { low: ends.clone().fold(i128::MAX, i128::min), high: ends.fold(i128::MIN, i128::max) }
}

impl Definitions<'_> {
    /// `None` if it is no integer.
    pub fn range(&self, expr: ExprId) -> Option<Interval> {
        self.range_within(expr, DEPTH)
    }

    /// The range that the last operation would have if its type were wide enough.
    pub fn exact_range(&self, expr: ExprId) -> Option<Interval> {
        self.unwrapped(self.cx.ast.without_parens(expr), DEPTH)
    }

    fn range_within(&self, expr: ExprId, depth: u8) -> Option<Interval> {
        let expr = self.cx.ast.without_parens(expr);
        let scalar = self.cx.type_of(expr).arithmetic().filter(|it| it.is_integer())?;
        if let Some(value) = self.cx.integer(expr).map(|it| scalar.widen(it)) {
            return Some(Interval { low: value, high: value });
        }
        let exact = depth.checked_sub(1).and_then(|depth| self.unwrapped(expr, depth));
        Some(exact.filter(|it| it.fits(scalar)).unwrap_or(Interval::of(scalar)))
    }

    fn unwrapped(&self, expr: ExprId, depth: u8) -> Option<Interval> {
        let of = |operand| self.range_within(operand, depth);
        match self.cx.ast[expr].kind {
            ExprKind::Name(_) => match self.initializer(expr) {
                Some(value) => of(value),
                None => {
                    self.loop_range(expr).map(|it| Interval { low: it.0.into(), high: it.1.into() })
                }
            },
            ExprKind::Cast(_, operand) => of(operand),
            ExprKind::Binary(operator, left, right) => binary(operator, of(left)?, of(right)?),
            ExprKind::Conditional { then, otherwise, .. } => Some(of(then)?.hull(of(otherwise)?)),
            _ => match self.cx.builtin_call(expr).map(|call| (call.name, call.arguments))? {
                ("min", &[a, b]) => Some(combine(of(a)?, of(b)?, i128::min)),
                ("max", &[a, b]) => Some(combine(of(a)?, of(b)?, i128::max)),
                ("clamp", &[_, low, high]) => {
                    Some(Interval { low: of(low)?.low, high: of(high)?.high })
                }
                ("clz" | "ctz" | "popcount", &[a]) => {
                    Some(Interval { low: 0, high: self.cx.type_of(a).arithmetic()?.bits().into() })
                }
                _ => {
                    let id = self.id(expr)?;
                    let size =
                        i128::from(self.required_size(id.dimension).unwrap_or(LARGEST_GROUP));
                    Some(match id.kind {
                        IdKind::LocalId => Interval { low: 0, high: size - 1 },
                        IdKind::LocalSize => Interval { low: 1, high: size },
                        _ => Interval { low: 0, high: i32::MAX.into() },
                    })
                }
            },
        }
    }
}

fn binary(operator: BinaryOp, a: Interval, b: Interval) -> Option<Interval> {
    use BinaryOp::*;
    let is_count = b.low >= 0 && b.high < 64;
    Some(match operator {
        Add => combine(a, b, i128::saturating_add),
        Subtract => combine(a, b, i128::saturating_sub),
        Multiply => combine(a, b, i128::saturating_mul),
        Divide if b.low > 0 => combine(a, b, |a, b| a / b),
        Remainder if b.low > 0 => {
            Interval { low: a.low.clamp(1 - b.high, 0), high: a.high.clamp(0, b.high - 1) }
        }
        ShiftLeft if is_count => combine(a, b, |a, b| a.saturating_mul(1 << b)),
        ShiftRight if is_count => combine(a, b, |a, b| a >> b),
        BitAnd => Interval {
            low: 0,
            high: [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min()?,
        },
        BitOr | BitXor if a.low >= 0 && b.low >= 0 => {
            Interval { low: 0, high: (1 << (128 - a.high.max(b.high).leading_zeros())) - 1 }
        }
        _ if operator.is_comparison() || operator.is_logical() => Interval { low: 0, high: 1 },
        _ => return None,
    })
}
