//! Samplers that the specification does not allow with a read's coordinates or result.

use crate::diagnostic::Diagnostic;
use crate::sema::model::{Constant, DeclId};
use crate::syntax::ast::ExprId;
use crate::types::{Kind, Opaque};
use crate::unit::{BuiltinCall, Context};

declare_rule! {
    /// Finds an image read whose sampler makes the result undefined. Integer coordinates need
    /// unnormalized coordinates and the nearest filter. `read_imagei` and `read_imageui` need the
    /// nearest filter. The repeating address modes and mipmaps need normalized coordinates.
    /// ```opencl,bad
    /// constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    /// float4 at(read_only image2d_t image, int2 pixel) { return read_imagef(image, smooth, pixel); }
    /// ```
    /// Change the sampler, or pass `float` coordinates, where a pixel's centre is at `+ 0.5f`:
    /// ```opencl,good
    /// constant sampler_t exact = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    /// float4 at(read_only image2d_t image, int2 pixel) { return read_imagef(image, exact, pixel); }
    /// ```
    /// The rule cannot see the value of a sampler that is a parameter.
    name: "sampler-mismatch", severity: Warning, spec: "samplers", checks: [BuiltinCall(check)]
}

const NORMALIZED: i64 = 0x1;
const ADDRESS_MODE: i64 = 0xE;
const REPEAT: i64 = 0x6;
const MIRRORED_REPEAT: i64 = 0x8;
const LINEAR: i64 = 0x20;

fn check(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let (&[_, sampler, ..], &[_, second, coordinates, ref level @ ..]) =
        (call.arguments, &call.overload.parameters[..])
    else {
        return None;
    };
    if second.kind != Kind::Opaque(Opaque::Sampler) || !call.name.starts_with("read_image") {
        return None;
    }
    let bits = value(cx, sampler)?;
    let has_integer_coordinates = coordinates.lanes()?.0.is_integer();
    let has_integer_result = call.overload.result.lanes()?.0.is_integer();
    let (is_normalized, is_linear) = (bits & NORMALIZED != 0, bits & LINEAR != 0);
    let (setting, clash, remedy) = match bits & ADDRESS_MODE {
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
    let (function, name) = (call.name, cx.quoted(sampler));
    let message = format!("`{function}` is undefined with {clash} and the `{setting}` of `{name}`");
    let diagnostic =
        RULE.at(cx.range(sampler), message).help(format!("use a sampler with `{remedy}`"));
    let Some(declared) = cx.named(sampler).map(|id| cx.decl(id).name.token) else {
        return Some(diagnostic);
    };
    let diagnostic = diagnostic.related(declared, format!("`{name}` has `{setting}`"));
    Some(diagnostic.once_per(format!("{} {setting}", declared.0)))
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
    use super::RULE;
    use crate::testing::check_rule;

    #[test]
    fn finds_each_undefined_combination() {
        check_rule(&RULE, r"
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
}");
    }

    #[test]
    fn mipmaps_need_normalized_coordinates() {
        check_rule(&RULE, r"
// options: -cl-std=CL2.0
constant sampler_t pixels = CLK_FILTER_NEAREST;
float4 f(read_only image2d_t image, float2 at) { return read_imagef(image, pixels, at, 1.0f); }
// expect: warning: sampler-mismatch
");
    }

    #[test]
    fn defined_combinations_and_unknown_samplers_are_fine() {
        check_rule(&RULE, r"
constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t exact = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
void f(read_only image2d_t image, sampler_t given, int2 pixel, float2 at) {
    read_imagef(image, tiled, at);
    read_imagei(image, exact, pixel);
    read_imagei(image, exact, at);
    read_imagef(image, given, pixel);
    read_imagef(image, pixel);
}");
    }
}
