//! Calls that fit several overloads equally well.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::AMBIGUOUS_CALL;

use super::advice;
use super::no_overload::argument_types;
use crate::builtins::{self, Overload};
use crate::sema::model::DeclId;
use crate::sema::{Call, Checker};
use crate::syntax::ast::ExprId;
use crate::types::{Scalar, Type};

fn ambiguous(cx: &Checker<'_>, call: Call<'_>) -> Diagnostic {
    let message =
        format!("the call `{}({})` is ambiguous", cx.quote(call.callee), argument_types(cx, call));
    AMBIGUOUS_CALL.at(cx.range(call.callee), message)
}

pub(crate) fn of_function(cx: &Checker<'_>, call: Call<'_>, tied: &[DeclId]) -> Diagnostic {
    let error = ambiguous(cx, call).help("cast the arguments to the types of one overload");
    tied.iter()
        .take(2)
        .fold(error, |error, &id| error.related(cx.decl(id).name.token, "it fits this overload"))
}

pub(crate) fn of_builtin(
    cx: &Checker<'_>,
    call: Call<'_>,
    tied: &[&Overload],
    all: &[Overload],
) -> Diagnostic {
    let (error, name) = (ambiguous(cx, call), cx.quote(call.callee));
    let takes_floats = all.iter().any(|it| it.parameters.iter().any(|ty| ty.is_floating()));
    let has_float = call.arguments.iter().any(|&argument| cx.value_type(argument).is_floating());
    let float_twin = format!("f{name}");
    let fix = if has_float && !takes_floats && builtins::is_value(&float_twin) {
        let title = format!("`{name}` is for integers; use `{float_twin}`");
        Some(Suggestion::new(Safety::Safe, title).replace(cx.range(call.callee), float_twin))
    } else {
        let meant = tied.iter().min_by_key(|overload| unlikeliness(cx, call, overload));
        meant.and_then(|overload| advice::convert(cx, &changes(cx, call, overload)))
    };

    error.note("each overload that fits one argument best would convert another").fix(fix)
}

/// The arguments that `overload` would convert, with their new types.
fn changes(cx: &Checker<'_>, call: Call<'_>, overload: &Overload) -> Vec<(ExprId, Type)> {
    let pairs = call.arguments.iter().copied().zip(overload.parameters.iter().copied());
    pairs
        .filter(|&(argument, to)| to.lanes().is_some() && cx.value_type(argument).kind != to.kind)
        .collect()
}

/// The author meant the overload that changes literals before variables, and loses the least.
fn unlikeliness(cx: &Checker<'_>, call: Call<'_>, overload: &Overload) -> usize {
    let cost = |(argument, to): (ExprId, Type)| {
        let element = |ty: Type| ty.lanes().map_or(Scalar::Int, |(element, _)| element);
        let (from, to) = (element(cx.value_type(argument)), element(to));
        let is_constant = cx.facts(argument).constant.is_some();
        let oddness = match to {
            // The mask of `select` follows from its values.
            _ if call.arguments.last() != Some(&argument) && cx.quote(call.callee) == "select" => {
                500
            }
            _ if from.is_float() && to.is_integer() => 1000,
            _ if !is_constant && to.is_unsigned() && !from.is_unsigned() => 200,
            Scalar::Half => 50,
            Scalar::Float | Scalar::Int => 0,
            _ => 1,
        };
        oddness
            + if is_constant {
                2
            } else if to < from {
                100
            } else {
                10
            }
    };
    changes(cx, call, overload).into_iter().map(cost).sum()
}
