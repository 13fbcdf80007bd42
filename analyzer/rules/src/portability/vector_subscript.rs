//! Vectors indexed like arrays.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::VECTOR_SUBSCRIPT;
use cllint_base::token::TokenRange;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&VECTOR_SUBSCRIPT, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Index(vector, index) = expr.kind
            && let Kind::Vector(_, lanes) = cx.type_of(vector).kind
        {
            found.push(subscript(cx, id, vector, index, lanes));
        }
    }
}

fn subscript(
    cx: &Context<'_>,
    whole: ExprId,
    vector: ExprId,
    index: ExprId,
    lanes: u8,
) -> Diagnostic {
    let (text, ty) = (cx.quoted(vector), cx.type_of(vector).unqualified().with_article(cx));
    let brackets = TokenRange::from(cx.operator_after(vector)).to(cx.range(whole));
    let message = format!("`{text}` is {ty}, and not every compiler lets `[]` index a vector");
    let diagnostic = VECTOR_SUBSCRIPT.at(cx.range(whole), message);
    let component = match cx.integer(index) {
        Some(lane @ 0..4) if lane < lanes.into() && lanes <= 4 => {
            ["x", "y", "z", "w"][lane as usize].into()
        }
        Some(lane) if (0..lanes.into()).contains(&lane) => format!("s{lane:x}"),
        Some(lane) => return diagnostic.label(format!("{ty} has no component {lane}")),
        None => {
            let help = format!("move it to an array with `vstore{lanes}`, and index that");
            return diagnostic.help(help).once_per("varying");
        }
    };
    let fix = Suggestion::new(Safety::Safe, format!("write `.{component}`"));
    // A named index may have another value under other options.
    let is_editable = matches!(cx.shape(index), ExprKind::Number(_))
        && !brackets.iter().any(|token| cx.preprocessed.is_from_macro_body(token));
    let fix = if is_editable { fix.replace(brackets, format!(".{component}")) } else { fix };
    diagnostic.fix(fix.mending_repeats()).once_per("constant")
}

#[cfg(test)]
mod tests {
    use super::VECTOR_SUBSCRIPT;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn arrays_of_vectors_are_not_vectors() {
        check_rule(
            &VECTOR_SUBSCRIPT,
            r"
#define LANE(v, i) v[i]
float f(global float4 *boxes, int i) {
    float4 pair[2] = { boxes[i], boxes[0] };
    return pair[1].x + LANE(pair[0], i);
    // expect: warning: vector-subscript
}",
        );
    }

    #[test]
    fn the_fix_names_a_literal_component() {
        let program =
            |body: &str| format!("#define N 1\nfloat f(float2 p, float16 m) {{ return {body}; }}");
        assert_eq!(fixed(&program("p[1] + m[11]")), program("p.y + m.sb"));
        for kept in ["p[N]", "p[2]"] {
            assert_eq!(fixed(&program(kept)), program(kept));
        }
    }
}
