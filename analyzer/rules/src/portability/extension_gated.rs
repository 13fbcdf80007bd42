//! Extensions that are not enabled, or that the device lacks.

use cllint_base::diagnostic::{Diagnostic, Safety, Severity, Suggestion};
use cllint_base::rules::EXTENSION_GATED;
use cllint_base::source::Span;
use cllint_base::spelling::nearest;
use cllint_base::target::{Target, Version};
use cllint_front::sema::errors::extension_gated::{HALF, is_enabled};
use cllint_front::unit::{BuiltinCall, Context, Unit};

use super::builtin_uses::{BuiltinUse, builtin_uses};
use super::feature_gated::is_insisted_on;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(
    &EXTENSION_GATED,
    &[Check::Item(check_uses), Check::BuiltinCall(check_vendor), Check::Program(check_pragmas)],
);

/// The extensions that need their pragma, and the version that made each a part of the language.
const NEED_PRAGMA: [(&str, Option<Version>); 11] = [
    ("cl_khr_fp64", Some(Version::V1_2)),
    (HALF, None),
    ("cl_khr_3d_image_writes", Some(Version::V2_0)),
    ("cl_khr_depth_images", Some(Version::V2_0)),
    ("cl_khr_gl_msaa_sharing", None),
    ("cl_khr_global_int32_base_atomics", Some(Version::V1_1)),
    ("cl_khr_global_int32_extended_atomics", Some(Version::V1_1)),
    ("cl_khr_local_int32_base_atomics", Some(Version::V1_1)),
    ("cl_khr_local_int32_extended_atomics", Some(Version::V1_1)),
    ("cl_khr_int64_base_atomics", None),
    ("cl_khr_int64_extended_atomics", None),
];

fn check_uses(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let version = cx.target.version;
    let may_need_pragma = |name: &str| {
        version < Version::V1_2
            || ["atom_", "write_image", "image2d_", "half", "convert_half"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    for used in builtin_uses(cx, may_need_pragma) {
        let is_lacking = |&&(extension, core): &&(&str, Option<Version>)| {
            core.is_none_or(|core| version < core)
                && used.requirement.names(extension)
                && !is_enabled(cx, extension, used.token)
                // The type checker has reported the `half` values that clang refuses.
                && !(extension == HALF && cx.model.has_errors)
        };
        if let Some(&(extension, _)) = NEED_PRAGMA.iter().find(is_lacking)
            && cx.target.has(extension)
        {
            found.push(without_pragma(cx, &used, extension));
        }
    }
}

fn without_pragma(cx: &Context<'_>, used: &BuiltinUse<'_>, extension: &str) -> Diagnostic {
    let pragma = format!("#pragma OPENCL EXTENSION {extension} : enable");
    // Under that pragma, `1.0` becomes a `double`.
    let safety = if extension == "cl_khr_fp64" { Safety::Unsafe } else { Safety::Safe };
    let mut fix = Suggestion::new(safety, format!("add `{pragma}`"));
    let start = cx.preprocessed.span(cx.item.range.first.into());
    let before = &cx.preprocessed.file(start.file).text()[..start.start as usize];
    if before.is_empty() || before.ends_with('\n') {
        let newline = if before.ends_with("\r\n") { "\r\n" } else { "\n" };
        fix = fix.replace(Span { end: start.start, ..start }, pragma + newline);
    }
    let message = format!("this use of `{}` needs `{extension}` to be enabled", used.name);
    EXTENSION_GATED.at(used.token, message).fix(fix).once_per(format!("enable {extension}"))
}

fn check_vendor(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let (vendor, _) = call.name.split_once('_')?;
    if cx.target.is_profile || !["amd", "arm", "img", "intel"].contains(&vendor) {
        return None;
    }
    let (extension, place) =
        (call.overload.requirement().vendor_extension()?, cx.range(call.callee));
    if cx.preprocessed.is_conditional(place.first, cx.symbols)
        || is_insisted_on(cx, extension, place)
    {
        return None;
    }
    let message = format!("`{}` needs `{extension}`, which other vendors' devices lack", call.name);
    let help = format!("put it under `#ifdef {extension}`, with another way for other devices");
    Some(EXTENSION_GATED.at(place, message).severity(Severity::Info).help(help).once_per(extension))
}

fn check_pragmas(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let output = unit.preprocessed;
    for pragma in output.extension_pragmas.iter().filter(|it| it.is_enabled) {
        let name = pragma.name.as_str();
        if unit.target.has(name) || output.is_pragma_guarded(pragma) {
            continue;
        }
        let diagnostic = match meant_extension(name) {
            _ if name == "all" => {
                EXTENSION_GATED.at(pragma.span, "`all` extensions can only be disabled")
            }
            Some(meant) => {
                let fix = Suggestion::new(Safety::Unsafe, format!("write `{meant}`"));
                EXTENSION_GATED
                    .at(pragma.span, format!("there is no extension `{name}`"))
                    .fix(fix.replace(pragma.span, meant))
            }
            _ if unit.target.is_profile && NEED_PRAGMA.iter().any(|it| it.0 == name) => {
                EXTENSION_GATED
                    .at(pragma.span, format!("`{}` lacks the extension `{name}`", unit.target.name))
                    .help(format!("put the pragma under `#ifdef {name}`"))
            }
            _ => continue,
        };
        found.push(diagnostic.compiler_warning());
    }
}

/// The extension that `name` is a slip for. Other digits make another extension, not a slip.
fn meant_extension(name: &str) -> Option<String> {
    const MOST_EDITS: usize = 2;
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let everything = Target::for_version(Version::V3_1);
    let is_alike = |known: &&str| known.starts_with("cl_khr_") && digits(known) == digits(name);
    let meant = nearest(name, everything.capabilities().filter(is_alike), |_| MOST_EDITS)?;
    (meant != name).then(|| meant.to_owned())
}

#[cfg(test)]
mod tests {
    use super::EXTENSION_GATED;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn a_vendors_builtin_needs_a_condition_around_it() {
        let helper = "uint f(uint x) { return amd_bfe(x, 0u, 8u); }";
        let marked = format!("{helper}\n// expect: info: extension-gated");
        check_rule(&EXTENSION_GATED, &marked);
        check_rule(&EXTENSION_GATED, &format!("#ifndef BITS_H\n#define BITS_H\n{marked}\n#endif"));
        check_rule(&EXTENSION_GATED, &format!("#ifdef cl_amd_media_ops2\n{helper}\n#endif"));
        check_rule(
            &EXTENSION_GATED,
            &format!("// options: -DIS_AMD\n#if IS_AMD\n{helper}\n#endif"),
        );
    }

    #[test]
    fn each_missing_pragma_is_reported_once() {
        check_rule(
            &EXTENSION_GATED,
            r"
// options: -cl-std=CL1.0
#define BUMP(p) atom_inc(p)
void f(global int *p, global long *q, global half4 *h) {
    //                                       ^^^^^ warning: extension-gated
    double a = BUMP(p), b = atom_add(p, 2);
//  ^^^^^^ warning: extension-gated
    //         ^^^^^^^ warning: extension-gated
    atom_max(q, convert_double(1));
//  ^^^^^^^^ warning: extension-gated
}",
        );
    }

    #[test]
    fn what_became_part_of_the_language_needs_none() {
        check_rule(
            &EXTENSION_GATED,
            r"
// options: -cl-std=CL2.0
double f(global int *p, global half *h, write_only image3d_t out, image2d_depth_t depth) {
    write_imagef(out, (int4)(0), vload_half4(0, h));
    return atom_inc(p) + half_sqrt(2.0f);
}",
        );
    }

    #[test]
    fn the_fix_adds_the_pragma_before_the_declaration() {
        let function = "void f(global long *p) { atom_inc(p); }\r\n";
        assert_eq!(
            fixed(&format!("// Counts.\r\n\r\n{function}")),
            format!(
                "// Counts.\r\n\r\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\r\n{function}"
            )
        );
    }

    #[test]
    fn an_overload_that_the_profile_lacks_is_blamed_on_its_extension() {
        check_rule(
            &EXTENSION_GATED,
            r"
// target: minimum-full
void f(global long *wide, global int *narrow) {
    atom_add(wide, 1);
//  ^^^^^^^^ error: extension-gated
    atom_add(narrow, 1);
}",
        );
    }

    #[test]
    fn pragmas_that_can_have_no_effect() {
        check_rule(
            &EXTENSION_GATED,
            r"
// target: minimum-full
#pragma OPENCL EXTENSION cl_kht_fp64 : enable
//                       ^^^^^^^^^^^ warning: extension-gated
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
//                       ^^^^^^^^^^^ warning: extension-gated
#pragma OPENCL EXTENSION all : enable
//                       ^^^ warning: extension-gated
#pragma OPENCL EXTENSION all : disable
#pragma OPENCL EXTENSION cl_amd_printf : enable
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int32_base_atomics : enable
",
        );
    }
}
