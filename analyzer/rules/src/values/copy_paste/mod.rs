//! Pasted code in which one lane, index or name was not changed.

mod lanes;
mod neighbours;
mod series;
mod steps;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::COPY_PASTE;
use cllint_base::token::TokenRange;
use cllint_flow::facts::Definitions;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtKind};
use cllint_front::types::Kind;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&COPY_PASTE, &[Check::Values(check)]);

/// In expressions. Each suspect costs a pass over the function, and nobody pastes one this large.
const LARGEST: usize = 20_000;

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    if cx.body().is_none() || cx.ast.exprs.len() > LARGEST {
        return;
    }
    let before = found.len();
    let has_pairs = cx.model.locals.iter().any(|it| matches!(it.ty.kind, Kind::Vector(_, 2)));
    for_each_list(values, |rows| {
        let before = found.len();
        series::find(cx, rows, found);
        if has_pairs && found.len() == before {
            found.extend(
                rows.windows(2)
                    .filter_map(|pair| lanes::first_for_second(values, pair[0], pair[1])),
            );
        }
    });
    for expr in &cx.ast.exprs {
        if let ExprKind::VectorLiteral(_, list) = expr.kind {
            found.extend(lanes::one_for_all(values, &cx.ast[list]));
        }
    }
    // A name that is never read is most often the other side of a slip that was just reported.
    if found.len() == before {
        neighbours::find(values, found);
    }
}

/// Visits each list of statements, declarators, arguments or operands of one operator.
fn for_each_list(values: &Definitions<'_>, mut visit: impl FnMut(&[TokenRange])) {
    let (cx, mut rows) = (values.cx, Vec::new());
    let mut flush = |rows: &mut Vec<TokenRange>| {
        if rows.len() > 1 {
            visit(rows);
        }
        rows.clear();
    };
    for statement in &cx.ast.stmts {
        match statement.kind {
            StmtKind::Compound(list) => {
                rows.extend(cx.ast[list].iter().map(|&it| cx.ast[it].range))
            }
            StmtKind::Declaration(id) => {
                let declarators = cx.ast[id].declarators.iter();
                rows.extend(
                    declarators.filter_map(|it| Some(it.range.to(cx.range(it.initializer?)))),
                );
            }
            _ => {}
        }
        flush(&mut rows);
    }
    let link = |expr: ExprId| match cx.ast[expr].kind {
        ExprKind::Binary(
            operator @ (BinaryOp::Add | BinaryOp::And | BinaryOp::Or),
            left,
            right,
        ) => Some((operator, left, right)),
        _ => None,
    };
    let is_link = |expr, operator| link(expr).is_some_and(|it| it.0 == operator);
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::VectorLiteral(_, list)
        | ExprKind::InitList(list)
        | ExprKind::Call(_, list) = expr.kind
        {
            rows.extend(cx.ast[list].iter().map(|&it| cx.range(it)));
        } else if let Some((operator, ..)) = link(id)
            && !values.holder(id).is_some_and(|it| is_link(it, operator))
        {
            let mut rest = id;
            while let Some((_, left, right)) = link(rest).filter(|it| it.0 == operator) {
                rows.push(cx.range(right));
                rest = left;
            }
            rows.push(cx.range(rest));
            rows.reverse();
        }
        flush(&mut rows);
    }
}

#[cfg(test)]
mod tests {
    use super::COPY_PASTE;
    use crate::testing::check_rule;

    fn function(body: &str, marker: &str) {
        let start = "#define AT(p, i) p[i]\nvoid f(global float *a, global float *out, float4 u, float4 v, float2 flat, int4 p)";
        check_rule(&COPY_PASTE, &format!("{start} {{ {body}; }}\n{marker}"));
    }

    #[test]
    fn finds_the_one_that_was_not_advanced() {
        for body in [
            "u.x += v.x * 2; u.y += v.y * 2; u.z += v.y * 2",
            "u.x = v.x; u.y = v.x; u.z = v.z; u.w = v.w",
            "out[0] = a[4 * p.x + 0]; out[1] = a[4 * p.x + 1]; out[2] = a[4 * p.x + 1]; out[3] = a[4 * p.x + 3]",
            "out[0] = u.x * v.x + u.y * v.y + u.z * v.x",
            "out[0] = u.x * v.x + u.y * v.y + u.y * v.y",
            "float dx = u.x, dy = u.y, dz = u.z; v.x *= dx; v.y *= dy; v.z *= dy; v.w = dz",
            "out[p.x] = a[p.x]; out[p.x + 1] = a[p.x + 1]; out[p.x + 2] = a[p.x + 1]",
            "u.x = v.x - flat.x; u.y = v.y - flat.x",
            "u = (float4)(a[p.x], a[p.x], a[p.x], p.w)",
        ] {
            function(body, "// expect: warning: copy-paste");
        }
    }

    #[test]
    fn accepts_other_patterns() {
        for body in [
            "u.x *= v.w; u.y *= v.w; u.z *= v.w",
            "u.x = v.x * flat.x; u.y = v.y * flat.x; u.z = flat.y",
            "u.x = v.y; u.y = v.z; u.z = v.x",
            "u.x = flat.x; u.y = flat.y; u.z = flat.y",
            "out[0] = a[0]; out[1] = a[1]; out[2] = a[1]; out[3] = a[0]",
            "out[0] = a[0]; out[1] = a[0]; out[2] = a[1]; out[3] = a[1]",
            "u = (float4)(v.x, v.y, v.y, v.w) + (float4)(v.x, v.x, v.x, v.w)",
            "u = (float4)(a[p.x], a[p.x], a[p.x], p.w + p.y)",
        ] {
            function(body, "");
        }
    }

    #[test]
    fn finds_a_parameter_whose_neighbour_took_its_place() {
        check_rule(
            &COPY_PASTE,
            r"
float apart(float x1, float y1, float x2, float y2) { return hypot(x2 - x1, y2 - x1); }
//                                                                               ^^ warning: copy-paste
kernel void clear(global int *a, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < width) a[y * width + x] = 0;
    //                   ^^^^^ warning: copy-paste
}
bool is_within(int x, int low, int high) { return x >= low && x < low; }
//                                                                ^^^ warning: copy-paste
int has_a_fixed_signature(int p0, int p1, int *w) { w[0] += p0; w[1] += p0; return p0; }
kernel void rows(global int *a, int width, int height) {
    a[get_global_id(1) * width] = a[get_global_id(1) * width + 1];
}",
        );
    }
}
