//! Calls that fit no signature.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NO_OVERLOAD;
use cllint_base::target::Version;

use super::advice;
use crate::builtins::{self, Overload};
use crate::sema::errors::{image_access, version_gated};
use crate::sema::model::DeclId;
use crate::sema::overloads::{Rank, Resolution};
use crate::sema::{Call, Checker};
use crate::syntax::ast::ExprId;
use crate::types::Type;

pub fn arguments(count: usize) -> String {
    if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") }
}

fn wrong_count(cx: &Checker<'_>, call: Call<'_>, wanted: usize) -> String {
    let (name, given) = (cx.quote(call.callee), call.arguments.len());
    format!("`{name}` takes {}, but gets {given}", arguments(wanted))
}

pub(crate) fn argument_count(
    cx: &Checker<'_>,
    call: Call<'_>,
    wanted: usize,
    function: Option<DeclId>,
) -> Diagnostic {
    let name = cx.quote(call.callee);
    let place = call
        .arguments
        .get(wanted)
        .map_or(cx.range(call.expr).last.into(), |&extra| cx.range(extra));
    let error = NO_OVERLOAD.at(place, wrong_count(cx, call, wanted));
    let Some(decl) = function.map(|id| cx.decl(id)) else { return error };
    error.related(decl.name.token, format!("`{name}` is declared here"))
}

pub(super) fn argument_types(cx: &Checker<'_>, call: Call<'_>) -> String {
    Vec::from_iter(call.arguments.iter().map(|&argument| cx.show_value(argument))).join(", ")
}

/// How far the arguments are from `parameters`: those that do not fit, then how unlike they are.
fn distance(cx: &Checker<'_>, call: Call<'_>, parameters: &[Type]) -> (usize, usize, usize) {
    let mut distance = (parameters.len().abs_diff(call.arguments.len()), 0, 0);
    for (position, (&argument, &wanted)) in call.arguments.iter().zip(parameters).enumerate() {
        let given = cx.value_type(argument);
        let rank = cx.rank(argument, given, wanted);
        let lanes = |ty: Type| ty.lanes().map(|(_, lanes)| lanes);
        let is_alike = given.pointee().zip(wanted.pointee()).is_some_and(|(a, b)| a.matches(b))
            || lanes(given).is_some() && lanes(given) == lanes(wanted);
        let cost = rank.map_or(if is_alike { 8 } else { 12 }, |rank| rank as usize);
        distance.1 += usize::from(rank.is_none());
        // The first argument usually decides which overload was meant.
        distance.2 += if position == 0 { 2 * cost } else { cost };
    }
    distance
}

/// The first argument that does not fit, with its position and its parameter.
fn misfit(cx: &Checker<'_>, call: Call<'_>, parameters: &[Type]) -> Option<(usize, ExprId, Type)> {
    let mut pairs = call.arguments.iter().zip(parameters).enumerate();
    pairs.find_map(|(position, (&argument, &wanted))| {
        let rank = cx.rank(argument, cx.value_type(argument), wanted);
        rank.is_none_or(|rank| rank == Rank::IncompatiblePointer)
            .then_some((position, argument, wanted))
    })
}

fn against_nearest(cx: &Checker<'_>, call: Call<'_>, parameters: &[Type]) -> Diagnostic {
    let (name, place) = (cx.quote(call.callee), cx.range(call.callee));
    let misfit = misfit(cx, call, parameters).filter(|_| parameters.len() == call.arguments.len());
    let Some((position, argument, wanted)) = misfit else {
        return NO_OVERLOAD.at(place, wrong_count(cx, call, parameters.len()));
    };
    let (text, given) = (cx.quote(argument), cx.value_type(argument));
    let message = format!(
        "`{name}` cannot take `{text}`, {}, as argument {}",
        cx.a_or_an(given),
        position + 1
    );
    let error = NO_OVERLOAD
        .at(place, message)
        .related(cx.range(argument), format!("the nearest overload takes {}", cx.a_or_an(wanted)));
    if let Some((a, b)) = given.pointee().zip(wanted.pointee()).filter(|(a, b)| a.matches(*b)) {
        let space = a.space.filter(|_| a.space != b.space).map_or("const", |space| space.name());
        return error
            .note(format!("no overload of `{name}` takes a pointer to `{space}` memory there"));
    }
    let converts =
        matches!((given.lanes(), wanted.lanes()), (Some((_, a)), Some((_, b))) if a == b);
    error.fix(converts.then(|| advice::convert(cx, &[(argument, wanted)])).flatten())
}

pub(crate) fn of_function(
    cx: &Checker<'_>,
    call: Call<'_>,
    candidates: &[(DeclId, &[Type])],
) -> Diagnostic {
    let nearest = candidates.iter().min_by_key(|(_, parameters)| distance(cx, call, parameters));
    let Some(&(id, parameters)) = nearest else { return against_nearest(cx, call, &[]) };
    against_nearest(cx, call, parameters).related(cx.decl(id).name.token, "the nearest overload")
}

pub(crate) fn of_builtin(cx: &Checker<'_>, call: Call<'_>, overloads: &[Overload]) -> Diagnostic {
    let name = cx.token_text(cx.range(call.callee).first);
    if let Some(error) = image_access::of_builtin_call(cx, call, name, overloads) {
        return error;
    }
    if let Some(version) = version_that_fits(cx, call, name) {
        let what = format!("`{name}({})`", argument_types(cx, call));
        return version_gated::needs(cx, cx.range(call.callee), &what, version);
    }
    let nearest = overloads.iter().min_by_key(|overload| distance(cx, call, &overload.parameters));
    let Some(nearest) = nearest else { return against_nearest(cx, call, &[]) };
    let error = against_nearest(cx, call, &nearest.parameters)
        .note(format!("the nearest signature is `{}`", nearest.family.signature(name)));
    let points_to_float = |&it: &ExprId| cx.value_type(it).pointee().is_some_and(Type::is_floating);
    if name.starts_with("atom") && call.arguments.first().is_some_and(points_to_float) {
        return error.help(
            "it works on integers only; for a `float`, loop on `atomic_cmpxchg` with `as_int`",
        );
    }
    error
}

/// The first later version in which the call is right.
fn version_that_fits(cx: &Checker<'_>, call: Call<'_>, name: &str) -> Option<Version> {
    let mut later =
        Version::ALL.into_iter().filter(|&it| it > cx.target.version && cx.target.supports(it));
    later.find(|&version| {
        let overloads = builtins::overloads(name, &cx.target.with_version(version));
        match cx.resolve(overloads.iter().map(|it| &*it.parameters), call.arguments) {
            Resolution::Best(index) => misfit(cx, call, &overloads[index].parameters).is_none(),
            _ => false,
        }
    })
}
