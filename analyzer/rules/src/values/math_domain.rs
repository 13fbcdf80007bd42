//! Arguments that a constant or a written limit puts outside a builtin's domain.

use std::cell::LazyCell;

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::MATH_DOMAIN;
use cllint_flow::cfg::Reachability;
use cllint_flow::facts::{Definitions, End, Guard, Limit};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::unit::BuiltinCall;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&MATH_DOMAIN, &[Check::Values(check)]);

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let reachability = LazyCell::new(|| Reachability::of(cx));
    for call in cx.builtin_calls() {
        let fault = outside_domain(values, &call)
            .or_else(|| crossed_limits(values, &call))
            .or_else(|| cosine_of_unit_vectors(values, &call));
        if let Some(diagnostic) = fault.filter(|_| !reachability.is_dead(cx.range(call.expr))) {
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
    let low = values.limit(argument, End::Lower).filter(|it| it.value < least);
    let high = values.limit(argument, End::Upper);
    let is_capped = high.is_some_and(|it| it.value <= least) && values.number(argument).is_none();
    if let Some(cause) =
        is_tested_below(values, argument, least).or(high.filter(|_| is_capped).map(|it| it.written))
    {
        let message = format!(
            "`{}` is never above {least} here, and `{}` is NaN below that",
            cx.quoted(argument),
            call.name
        );
        return Some(
            MATH_DOMAIN
                .at(cx.range(argument), message)
                .related(cx.range(cause), "this keeps it so"),
        );
    }
    let Limit { value, written } = low.or(high.filter(|it| it.value > greatest))?;
    let is_constant = values.number(argument).is_some();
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
    match (values.number(source), cx.ast[source].kind, cx.builtin_call(source)) {
        (Some(value), ..) => value.fract() == 0.0,
        (_, ExprKind::Cast(_, inner), _) => !cx.is_float(inner),
        (_, _, Some(call)) if call.name.starts_with("convert_") => !cx.is_float(call.arguments[0]),
        (_, _, Some(call)) => ["floor", "ceil", "round", "rint", "trunc"].contains(&call.name),
        _ => !cx.is_float(source),
    }
}

/// `if (x < 0) ... sqrt(x)`
fn is_tested_below(values: &Definitions<'_>, argument: ExprId, least: f64) -> Option<ExprId> {
    let cx = values.cx;
    let variable = cx.named(argument)?;
    let is_below = |guard: &Guard| {
        guard.ordering(cx).is_some_and(|it| {
            cx.named(it.low) == Some(variable)
                && values
                    .number(it.high)
                    .is_some_and(|high| high < least || high == least && it.is_strict)
        })
    };
    let test = values.guards(argument).into_iter().find(is_below)?.test;
    (!values.changes_between(variable, cx.range(test).last, cx.range(argument).first))
        .then_some(test)
}

fn crossed_limits(values: &Definitions<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let (("clamp", &[_, low, high]) | ("smoothstep", &[low, high, _])) =
        (call.name, call.arguments)
    else {
        return None;
    };
    let cx = values.cx;
    if values.number(low)? <= values.number(high)? {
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
            "x = sqrt(fmin(x, 0.0f))",
            "if (x < 0) p = log(x)",
            "if (x < -1) x = -1; p = sqrt(x)",
            "p = powr(x > FLOOR ? x : FLOOR, 2.2f)",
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
