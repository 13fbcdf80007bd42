//! Vector literals and initializers that do not fill their vector.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::VECTOR_LITERAL;

use super::advice;
use crate::sema::Checker;
use crate::syntax::ast::ExprId;
use crate::types::{Scalar, Type};

pub(crate) fn wrong_count(
    cx: &Checker<'_>,
    literal: ExprId,
    vector: Type,
    count: usize,
) -> Diagnostic {
    let (name, lanes) =
        (cx.show(vector.unqualified()), vector.lanes().map_or(1, |(_, lanes)| lanes));
    let error = VECTOR_LITERAL.at(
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
    VECTOR_LITERAL.at(cx.range(component), message).fix(advice::convert(cx, &[(component, wanted)]))
}
