//! Arguments that a constant or a written limit puts outside a builtin's domain.

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::MATH_DOMAIN;
use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::unit::{BuiltinCall, Context};

use crate::check::{Check, Checks};
use crate::queries::{Definitions, Queries};

pub(super) const CHECKS: Checks = Checks::of(&MATH_DOMAIN, &[Check::Item(check)]);

/// Each level may ask two more.
const DEPTH: u8 = 6;

/// A value that an expression does take, and the place that says so.
#[derive(Clone, Copy)]
struct Limit {
    value: f64,
    written: ExprId,
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let values = Definitions::new(cx);
    for call in cx.builtin_calls() {
        let fault = outside_domain(&values, &call)
            .or_else(|| crossed_limits(&values, &call))
            .or_else(|| cosine_of_unit_vectors(&values, &call));
        if let Some(diagnostic) =
            fault.filter(|_| !cx.dead_code().contains(cx.range(call.expr).first))
        {
            found.push(cx.once_per_macro(diagnostic, cx.range(call.callee).first));
        }
    }
}

fn outside_domain(values: &Definitions<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let cx = values.cx;
    let name = call.name.trim_start_matches("native_").trim_start_matches("half_");
    let (least, greatest) = match (name, call.arguments) {
        ("sqrt" | "rsqrt" | "log" | "log2" | "log10" | "powr", _) => (0.0, f64::INFINITY),
        ("pow", &[_, power]) if !is_whole(values, power) => (0.0, f64::INFINITY),
        ("log1p", _) => (-1.0, f64::INFINITY),
        ("acosh", _) => (1.0, f64::INFINITY),
        ("acos" | "asin" | "acospi" | "asinpi" | "atanh", _) => (-1.0, 1.0),
        _ => return None,
    };
    let argument = *call.arguments.first()?;
    let below = limit(values, argument, false, DEPTH).filter(|it| it.value < least);
    let Limit { value, written } =
        below.or(limit(values, argument, true, DEPTH).filter(|it| it.value > greatest))?;
    let is_constant = constant(values, argument).is_some();
    // `sqrt(-1.0f)` is a way to write NaN.
    if is_constant && name == "sqrt" && value == -1.0 || values.is_guarded(argument) {
        return None;
    }
    let (text, verb) = (cx.quoted(argument), if is_constant { "is" } else { "may be" });
    let condition = if name == "pow" { " unless the power is whole" } else { "" };
    let message =
        format!("`{text}` {verb} {}, and `{}` of that is NaN{condition}", value as f32, call.name);
    let edge = if value < least { least } else { greatest };
    let diagnostic =
        MATH_DOMAIN.at(cx.range(argument), message).help(format!("limit it to {edge}"));
    Some(if is_constant {
        diagnostic
    } else {
        diagnostic.related(cx.range(written), "this is its limit")
    })
}

fn is_whole(values: &Definitions<'_>, power: ExprId) -> bool {
    let (cx, source) = (values.cx, values.source(power));
    match (constant(values, source), cx.ast[source].kind, cx.builtin_call(source)) {
        (Some(value), ..) => value.fract() == 0.0,
        (_, ExprKind::Cast(_, inner), _) => !cx.is_float(inner),
        (_, _, Some(call)) if call.name.starts_with("convert_") => !cx.is_float(call.arguments[0]),
        (_, _, Some(call)) => ["floor", "ceil", "round", "rint", "trunc"].contains(&call.name),
        _ => !cx.is_float(source),
    }
}

/// The value of a scalar constant, or of a vector that is made from one.
fn constant(values: &Definitions<'_>, expr: ExprId) -> Option<f64> {
    let (cx, mut expr) = (values.cx, values.source(expr));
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

/// The greatest or the least value, if a constant, `min`, `max` or `clamp` sets it.
fn limit(values: &Definitions<'_>, expr: ExprId, is_upper: bool, depth: u8) -> Option<Limit> {
    let (cx, depth) = (values.cx, depth.checked_sub(1)?);
    let expr = values.source(values.latest_value(expr).unwrap_or(expr));
    let fixed = |written| Some(Limit { value: constant(values, written)?, written });
    let of = |operand, is_upper| limit(values, operand, is_upper, depth);
    if let Some(limit) = fixed(expr) {
        return Some(limit);
    }
    match cx.ast[expr].kind {
        ExprKind::Cast(_, inner) if cx.is_float(expr) => of(inner, is_upper),
        ExprKind::Unary(UnaryOp::Minus, inner) => {
            of(inner, !is_upper).map(|it| Limit { value: -it.value, ..it })
        }
        ExprKind::Binary(operator, left, right) => {
            let (inner, by) = match constant(values, right) {
                Some(by) => (left, by),
                None => (right, constant(values, left)?),
            };
            let (scale, shift) = match operator {
                BinaryOp::Add => (1.0, by),
                BinaryOp::Subtract if inner == left => (1.0, -by),
                BinaryOp::Subtract => (-1.0, by),
                BinaryOp::Multiply => (by, 0.0),
                BinaryOp::Divide if inner == left && cx.is_float(expr) => (1.0 / by, 0.0),
                _ => return None,
            };
            let limit = of(inner, is_upper == (scale > 0.0))?;
            // The device works in `float`, where `0.1f * 10` is 1.
            Some(Limit { value: f64::from((limit.value * scale) as f32 + shift as f32), ..limit })
        }
        _ => match (cx.builtin_call(expr).map(|call| (call.name, call.arguments))?, is_upper) {
            (("clamp", &[_, low, high]), _) => fixed(if is_upper { high } else { low }),
            (("fmax" | "max", &[a, b]), false) | (("fmin" | "min", &[a, b]), true) => {
                let limits = [a, b].into_iter().filter_map(|it| of(it, is_upper));
                limits.reduce(|a, b| if (a.value < b.value) == is_upper { a } else { b })
            }
            // The other end of `fmin(fmax(x, low), high)`.
            (("fmax" | "max" | "fmin" | "min", &[a, b]), _) => match (fixed(a), fixed(b)) {
                (None, Some(_)) => of(a, is_upper),
                (Some(_), None) => of(b, is_upper),
                _ => None,
            },
            _ => None,
        },
    }
}

fn crossed_limits(values: &Definitions<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let (("clamp", &[_, low, high]) | ("smoothstep", &[low, high, _])) =
        (call.name, call.arguments)
    else {
        return None;
    };
    let cx = values.cx;
    if constant(values, low)? <= constant(values, high)? {
        return None;
    }
    let (first, second) = (cx.quoted(low), cx.quoted(high));
    let message = format!("`{}` is undefined, since `{first}` is above `{second}`", call.name);
    Some(
        MATH_DOMAIN.at(cx.range(low).to(cx.range(high)), message).help("put the lower limit first"),
    )
}

fn cosine_of_unit_vectors(values: &Definitions<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let ("acos" | "asin", &[argument]) = (call.name, call.arguments) else { return None };
    let cx = values.cx;
    let product = cx.builtin_call(values.source(argument)).filter(|it| it.name == "dot")?;
    let is_unit = |&it: &ExprId| {
        cx.builtin_call(values.source(it)).is_some_and(|it| it.name.ends_with("normalize"))
    };
    if !product.arguments.iter().all(is_unit) || values.is_guarded(argument) {
        return None;
    }
    let message = format!(
        "rounding can put `{}` above 1, and `{}` of that is NaN",
        cx.quoted(argument),
        call.name
    );
    Some(
        MATH_DOMAIN
            .at(cx.range(argument), message)
            .severity(Severity::Info)
            .help("clamp it to -1 and 1"),
    )
}

#[cfg(test)]
mod tests {
    use super::MATH_DOMAIN;
    use crate::testing::check_rule;

    fn function(body: &str, marker: &str) {
        let start = "#define FLOOR -100.0f\nvoid f(float x, float p, int n, float3 u, float3 v)";
        check_rule(&MATH_DOMAIN, &format!("{start} {{ {body}; }}\n{marker}"));
    }

    #[test]
    fn finds_a_limit_on_the_wrong_side() {
        for body in [
            "x = fmax(x, FLOOR); p = pow(x, p)",
            "v = native_sqrt(clamp(v, -1.0f, 1.0f))",
            "x = log(fmin(fmax(x, 0.0f), 9.0f) - 0.5f)",
            "x = acos(2.0f * clamp(x, 0.0f, 1.0f))",
            "x = sqrt(1.0f - fmin(x, 2.0f))",
            "x = pow(-8.0f, 1.0f / 3)",
            "n = clamp(n, 255, 0)",
            "x = smoothstep(1.0f, 0.0f, x)",
        ] {
            function(body, "// expect: warning: math-domain");
        }
        function("x = acos(dot(normalize(u), normalize(v)))", "// expect: info: math-domain");
    }

    #[test]
    fn is_silent_without_a_limit_or_behind_a_test() {
        for body in [
            "x = sqrt(x) + pow(fmax(x, FLOOR), (float)n) + pow(-1.0f, floor(p))",
            "float y = fmax(x, FLOOR); x = y > 0 ? log(y) : sqrt(fabs(y))",
            "x = fmax(x, FLOOR); if (x < 0) x = 0; p = sqrt(x)",
            "x = acos(2.0f * clamp(x, 0.0f, 1.0f) - 1.0f) + sqrt(fmax(x, FLOOR) + 100)",
            "x = sqrt(fmax(fmax(x, FLOOR), 0.0f))",
        ] {
            function(body, "");
        }
    }
}
