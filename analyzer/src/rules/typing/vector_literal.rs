//! Vector literals and initializers that do not fill their vector.

use super::advice;
use crate::diagnostic::Diagnostic;
use crate::sema::Checker;
use crate::syntax::ast::ExprId;
use crate::types::{Scalar, Type};

declare_rule! {
    /// Finds a vector literal or initializer with too many or too few components, or with a
    /// vector of another element type among them.
    /// ```opencl,bad
    /// float4 opaque(float3 colour) { return (float4)(colour, 0.0f, 1.0f); }
    /// ```
    /// The components must add up to the vector's length. A single scalar in parentheses fills
    /// every lane, but one in braces does not.
    /// ```opencl,good
    /// float4 opaque(float3 colour) { return (float4)(colour, 1.0f); }
    /// ```
    name: "vector-literal", severity: Error, spec: "vector-literals"
}

pub(crate) fn wrong_count(
    cx: &Checker<'_>,
    literal: ExprId,
    vector: Type,
    count: usize,
) -> Diagnostic {
    let (name, lanes) =
        (cx.show(vector.unqualified()), vector.lanes().map_or(1, |(_, lanes)| lanes));
    let error = RULE.at(
        cx.range(literal),
        format!(
            "{} has {lanes} components, but this gives {count}",
            cx.a_or_an(vector.unqualified())
        ),
    );
    if count == 1 {
        error.help(format!("to fill every lane, write `({name})(...)`"))
    } else {
        error
    }
}

pub(crate) fn wrong_element(cx: &Checker<'_>, component: ExprId, element: Scalar) -> Diagnostic {
    let given = cx.value_type(component);
    let wanted = Type::vector(element, given.lanes().map_or(1, |(_, lanes)| lanes));
    let message = format!(
        "`{}` is {}, but the vector's elements are `{}`",
        cx.quote(component),
        cx.a_or_an(given),
        element.name()
    );
    RULE.at(cx.range(component), message).fix(advice::convert(cx, &[(component, wanted)]))
}
