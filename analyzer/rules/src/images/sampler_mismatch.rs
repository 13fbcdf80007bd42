//! Samplers that the specification does not allow with a read's coordinates or result.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::SAMPLER_MISMATCH;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::{Constant, DeclId, GlobalId, LocalId};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Opaque};
use cllint_front::unit::{BuiltinCall, Context, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(
    &SAMPLER_MISMATCH,
    &[Check::BuiltinCall(check_read), Check::Item(check_calls), Check::Item(check_mixed)],
);

const NORMALIZED: i64 = 0x1;
const ADDRESS_MODE: i64 = 0xE;
const REPEAT: i64 = 0x6;
const MIRRORED_REPEAT: i64 = 0x8;
const LINEAR: i64 = 0x20;

/// A sampler's setting that a read cannot have.
struct Clash<'a> {
    function: &'a str,
    setting: &'static str,
    with: &'static str,
    remedy: &'static str,
}

fn check_read(cx: &Context<'_>, read: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let sampler = sampler_of(read)?;
    Some(report(cx, sampler, &clash(read, value(cx, sampler)?)?))
}

fn check_calls(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (sampler, parameter) in samplers_passed(cx) {
        let Some(bits) = value(cx, sampler) else { continue };
        found.extend(
            clash_in_helpers(cx, parameter, bits)
                .map(|(clash, read)| report(cx, sampler, &clash).related(read, "it is used here")),
        );
    }
}

/// One image that is read with both normalized and unnormalized coordinates.
fn check_mixed(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let mut first_reads = FxHashMap::default();
    for read in cx.builtin_calls() {
        if let Some(sampler) = sampler_of(&read)
            && let (Some(image), Some(bits)) = (cx.named(read.arguments[0]), value(cx, sampler))
            && clash(&read, bits).is_none()
            && let (first, first_bits) = *first_reads.entry(image).or_insert((sampler, bits))
            && (bits ^ first_bits) & NORMALIZED != 0
        {
            let name = cx.decl(image).name;
            let message = format!(
                "`{}` is read with both normalized and unnormalized coordinates, which is undefined",
                cx.text(name.symbol)
            );
            let diagnostic = SAMPLER_MISMATCH
                .at(cx.range(sampler), message)
                .related(cx.range(first), "this sampler has the other kind");
            found.push(diagnostic.once_per(format!("mixed {}", name.token.0)));
        }
    }
}

/// A function, and a position among its parameters.
type Parameter = (GlobalId, usize);

fn samplers_passed(cx: &Context<'_>) -> impl Iterator<Item = (ExprId, Parameter)> {
    cx.model.calls.iter().flat_map(move |&(call, callee)| {
        let arguments = match cx.ast[call].kind {
            ExprKind::Call(_, arguments) => &cx.ast[arguments],
            _ => &[],
        };
        let parameters = cx.global(callee).function().map_or(&[][..], |it| &it.parameters);
        let pairs = arguments.iter().zip(parameters).enumerate();
        let samplers = pairs.filter(|(_, (_, it))| it.ty.kind == Kind::Opaque(Opaque::Sampler));
        samplers.map(move |(position, (&argument, _))| (argument, (callee, position)))
    })
}

fn clash_in_helpers<'a>(
    unit: &Unit<'a>,
    first: Parameter,
    bits: i64,
) -> Option<(Clash<'a>, TokenRange)> {
    let (mut pending, mut seen) = (vec![first], FxHashSet::default());
    while let Some((function, position)) = pending.pop() {
        let Some(cx) = unit.definition(function).filter(|_| seen.insert((function, position)))
        else {
            continue;
        };
        let is_it = |expr| cx.named(expr) == Some(DeclId::Local(LocalId::new(position)));
        let mut reads = cx.builtin_calls().filter(|read| sampler_of(read).is_some_and(is_it));
        if let Some(found) = reads.find_map(|read| Some((clash(&read, bits)?, cx.range(read.expr))))
        {
            return Some(found);
        }
        pending.extend(samplers_passed(&cx).filter(|it| is_it(it.0)).map(|it| it.1));
    }
    None
}

fn sampler_of(call: &BuiltinCall<'_>) -> Option<ExprId> {
    let is_sampled = call.overload.parameters.get(1)?.kind == Kind::Opaque(Opaque::Sampler);
    (is_sampled && call.name.starts_with("read_image")).then(|| call.arguments[1])
}

fn clash<'a>(call: &BuiltinCall<'a>, bits: i64) -> Option<Clash<'a>> {
    let (coordinates, level) = call.overload.parameters.get(2..)?.split_first()?;
    let has_integer_coordinates = coordinates.lanes()?.0.is_integer();
    let has_integer_result = call.overload.result.lanes()?.0.is_integer();
    let (is_normalized, is_linear) = (bits & NORMALIZED != 0, bits & LINEAR != 0);
    let (setting, with, remedy) = match bits & ADDRESS_MODE {
        _ if has_integer_coordinates && is_normalized => {
            ("CLK_NORMALIZED_COORDS_TRUE", "integer coordinates", "CLK_NORMALIZED_COORDS_FALSE")
        }
        _ if has_integer_result && is_linear => {
            ("CLK_FILTER_LINEAR", "an integer result", "CLK_FILTER_NEAREST")
        }
        _ if has_integer_coordinates && is_linear => {
            ("CLK_FILTER_LINEAR", "integer coordinates", "CLK_FILTER_NEAREST")
        }
        _ if is_normalized => return None,
        REPEAT => ("CLK_ADDRESS_REPEAT", "unnormalized coordinates", "CLK_ADDRESS_CLAMP_TO_EDGE"),
        MIRRORED_REPEAT => {
            ("CLK_ADDRESS_MIRRORED_REPEAT", "unnormalized coordinates", "CLK_ADDRESS_CLAMP_TO_EDGE")
        }
        _ if level.is_empty() => return None,
        _ => ("CLK_NORMALIZED_COORDS_FALSE", "a mipmap level", "CLK_NORMALIZED_COORDS_TRUE"),
    };
    Some(Clash { function: call.name, setting, with, remedy })
}

fn report(cx: &Context<'_>, sampler: ExprId, clash: &Clash<'_>) -> Diagnostic {
    let (Clash { function, setting, with, remedy }, name) = (clash, cx.quoted(sampler));
    let message = format!("`{function}` is undefined with {with} and the `{setting}` of `{name}`");
    let diagnostic = SAMPLER_MISMATCH
        .at(cx.range(sampler), message)
        .help(format!("use a sampler with `{remedy}`"));
    let Some(declared) = cx.named(sampler).map(|id| cx.decl(id).name.token) else {
        return diagnostic;
    };
    let diagnostic = diagnostic.related(declared, format!("`{name}` has `{setting}`"));
    diagnostic.once_per(format!("{} {setting}", declared.0))
}

fn value(cx: &Context<'_>, sampler: ExprId) -> Option<i64> {
    let Some(id) = cx.named(sampler) else { return cx.integer(sampler) };
    // A sampler cannot be assigned to, so one that is not `const` keeps its value too.
    match (cx.decl(id).constant, id) {
        (Some(Constant::Int(bits)), _) => Some(bits),
        (_, DeclId::Local(_)) => cx.integer(cx.decl(id).initializer?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::SAMPLER_MISMATCH;
    use crate::testing::check_rule;

    #[test]
    fn one_image_takes_one_kind_of_coordinates() {
        check_rule(
            &SAMPLER_MISMATCH,
            r"
constant sampler_t pixels = CLK_NORMALIZED_COORDS_FALSE, unit = CLK_NORMALIZED_COORDS_TRUE;
float4 f(read_only image2d_t a, read_only image2d_t b, float2 at) {
    return read_imagef(a, pixels, at) + read_imagef(b, unit, at) + read_imagef(a, unit, at);
    //                                                                            ^^^^ warning: sampler-mismatch
}",
        );
    }

    #[test]
    fn finds_each_undefined_combination() {
        check_rule(
            &SAMPLER_MISMATCH,
            r"
#define FETCH(image, sampler, at) read_imagef(image, sampler, at)
constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
void f(read_only image2d_t image, int2 pixel, float2 at) {
    sampler_t unit = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST;
    FETCH(image, unit, pixel);
    //           ^^^^ warning: sampler-mismatch
    read_imageui(image, smooth, at);
    //                  ^^^^^^ warning: sampler-mismatch
    read_imagef(image, CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST, at);
    // expect: warning: sampler-mismatch
}",
        );
    }

    #[test]
    fn follows_a_sampler_into_helpers() {
        check_rule(
            &SAMPLER_MISMATCH,
            r"
constant sampler_t smooth = CLK_FILTER_LINEAR, exact = CLK_FILTER_NEAREST;
float4 texel(sampler_t s, read_only image2d_t image) { return read_imagef(image, s, (int2)(0)); }
float4 relay(read_only image2d_t image, sampler_t s, sampler_t other) { return texel(s, image); }
float4 f(read_only image2d_t image) {
    return relay(image, exact, smooth) + relay(image, smooth, exact);
    //                                                ^^^^^^ warning: sampler-mismatch
}",
        );
    }

    #[test]
    fn mipmaps_need_normalized_coordinates() {
        check_rule(
            &SAMPLER_MISMATCH,
            r"
// options: -cl-std=CL2.0
constant sampler_t pixels = CLK_FILTER_NEAREST;
float4 f(read_only image2d_t image, float2 at) { return read_imagef(image, pixels, at, 1.0f); }
// expect: warning: sampler-mismatch
",
        );
    }

    #[test]
    fn defined_combinations_and_unknown_samplers_are_fine() {
        check_rule(
            &SAMPLER_MISMATCH,
            r"
constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t exact = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
void f(read_only image2d_t image, read_only image2d_t other, sampler_t given, int2 pixel, float2 at) {
    read_imagef(other, tiled, at);
    read_imagei(image, exact, pixel);
    read_imagei(image, exact, at);
    read_imagef(image, given, pixel);
    read_imagef(image, pixel);
}",
        );
    }
}
