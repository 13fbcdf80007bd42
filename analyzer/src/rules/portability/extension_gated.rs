//! Extensions that are not enabled, or that the device lacks.

use super::builtin_uses::{BuiltinUse, builtin_uses};
use crate::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use crate::sema::Checker;
use crate::source::Span;
use crate::syntax::ast::ExprId;
use crate::target::{Target, Version};
use crate::token::{TokenId, TokenRange};
use crate::unit::{Context, Source, Unit};

declare_rule! {
    /// Finds the use of an extension without its pragma, or on a profile that lacks it. Without
    /// `cl_khr_fp16`, `half` is only a storage format, so a `half` value is an error.
    /// ```opencl,bad
    /// float widen(global const half *packed) { return packed[0]; }
    /// ```
    /// Every device can convert it while loading:
    /// ```opencl,good
    /// float widen(global const half *packed) { return vload_half(0, packed); }
    /// ```
    /// clang lets other uses pass with no pragma, and older drivers do not, so these are warnings:
    /// `half` vectors, 64-bit `atom_*` functions and multi-sample images; 3D image writes and depth
    /// images before 2.0; `double` before 1.2; and 32-bit `atom_*` functions in 1.0. So is a pragma
    /// that is misspelled, or that enables one of these on a profile that lacks it.
    name: "extension-gated", severity: Warning, spec: "extensions",
    checks: [Item(check_uses), Program(check_pragmas)]
}

const HALF: &str = "cl_khr_fp16";

fn error(place: impl Into<Place>, message: String) -> Diagnostic {
    RULE.at(place, message).severity(crate::Severity::Error)
}

/// The target does not have `extension`.
pub(crate) fn missing(
    cx: &Source<'_>,
    place: impl Into<Place>,
    what: &str,
    extension: &str,
) -> Diagnostic {
    let mut help = format!("put it under `#ifdef {extension}`, with another way for such devices");
    if !cx.target.is_profile {
        let has_it =
            |&it: &Version| it > cx.target.version && cx.target.with_version(it).has(extension);
        help += &match Version::ALL.into_iter().find(has_it) {
            Some(it) => format!(", or check against `CL{it}` or a profile that lists it"),
            None => ", or check against a profile that lists it".to_owned(),
        };
    }
    error(
        place,
        format!("{what} needs the extension `{extension}`, which `{}` lacks", cx.target.name),
    )
    .help(help)
    .once_per(format!("no {extension}"))
}

/// Whether a pragma has enabled `extension` at this token. AMD's `double` has a pragma of its own.
pub(crate) fn is_enabled(cx: &Source<'_>, extension: &str, at: TokenId) -> bool {
    const AMD_DOUBLE: &str = "cl_amd_fp64";
    cx.preprocessed.is_enabled(extension, at)
        || extension == "cl_khr_fp64"
            && cx.target.has(AMD_DOUBLE)
            && cx.preprocessed.is_enabled(AMD_DOUBLE, at)
}

fn needs_half(cx: &Source<'_>, place: TokenRange, fault: &str, other_way: &str) -> Diagnostic {
    let help = match cx.target.has(HALF) {
        true => format!("{other_way}, or add `#pragma OPENCL EXTENSION {HALF} : enable`"),
        false => format!("{other_way}: `{}` lacks the extension", cx.target.name),
    };
    error(place, format!("{fault} needs `{HALF}`")).help(help).once_per(HALF)
}

pub(crate) fn half_value(cx: &Source<'_>, place: TokenRange, what: &str) -> Diagnostic {
    needs_half(cx, place, &format!("{what} is a `half` value, which"), "use `float`")
}

pub(crate) fn half_access(
    cx: &Checker<'_>,
    object: ExprId,
    verb: &str,
    function: &str,
) -> Diagnostic {
    let fault = format!("`{}` is a `half`, and to {verb} one directly", cx.quote(object));
    needs_half(cx, cx.range(object), &fault, &format!("use `{function}`"))
}

pub(crate) fn half_literal(cx: &Source<'_>, token: TokenId) -> Diagnostic {
    let text = cx.token_text(token);
    let as_float = format!("{}f", &text[..text.len() - 1]);
    let fix =
        Suggestion::new(Safety::Unsafe, format!("write `{as_float}`")).replace(token, as_float);
    needs_half(cx, token.into(), &format!("the `half` literal `{text}`"), "use a `float`").fix(fix)
}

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
    RULE.at(used.token, message).fix(fix).once_per(format!("enable {extension}"))
}

fn check_pragmas(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let output = unit.preprocessed;
    for pragma in output.extension_pragmas.iter().filter(|it| it.is_enabled) {
        let name = pragma.name.as_str();
        if unit.target.has(name) || output.is_pragma_guarded(pragma) {
            continue;
        }
        let diagnostic = match meant_extension(name) {
            _ if name == "all" => RULE.at(pragma.span, "`all` extensions can only be disabled"),
            Some(meant) => {
                let fix = Suggestion::new(Safety::Unsafe, format!("write `{meant}`"));
                RULE.at(pragma.span, format!("there is no extension `{name}`"))
                    .fix(fix.replace(pragma.span, meant))
            }
            _ if unit.target.is_profile && NEED_PRAGMA.iter().any(|it| it.0 == name) => RULE
                .at(pragma.span, format!("`{}` lacks the extension `{name}`", unit.target.name))
                .help(format!("put the pragma under `#ifdef {name}`")),
            _ => continue,
        };
        found.push(diagnostic.compiler_warning());
    }
}

/// The extension that `name` is a slip for. Other digits make another extension, not a slip.
fn meant_extension(name: &str) -> Option<String> {
    const MOST_EDITS: usize = 2;
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let (length, own_digits) = (name.chars().count(), digits(name));
    // The distance is slow to work out, and each character that `known` lacks takes an edit.
    let may_be_near = |known: &str| {
        known.len().abs_diff(length) <= MOST_EDITS
            && name.chars().filter(|&it| !known.contains(it)).count() <= MOST_EDITS
    };
    let everything = Target::for_version(Version::V3_1);
    let (edits, nearest) = (everything.capabilities())
        .filter(|known| known.starts_with("cl_khr_") && may_be_near(known))
        .filter(|known| digits(known) == own_digits)
        .map(|known| (strsim::damerau_levenshtein(known, name), known))
        .min()?;
    (1..=MOST_EDITS).contains(&edits).then(|| nearest.to_owned())
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn each_missing_pragma_is_reported_once() {
        check_rule(
            &RULE,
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
            &RULE,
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
            &RULE,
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
            &RULE,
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
