//! The optional features of OpenCL C 3.0.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::FEATURE_GATED;
use cllint_base::source::FileId;
use cllint_base::target::{Version, is_feature};
use cllint_base::token::TokenRange;
use cllint_front::sema::errors::feature_gated::missing;
use cllint_front::sema::model::DeclKind;
use cllint_front::syntax::ast::{ExprId, ExprKind, SpecifierKind};
use cllint_front::types::{Access, Space, Type};
use cllint_front::unit::{BuiltinCall, Context};

use super::builtin_uses::builtin_uses;
use super::float_atomics;
use crate::check::{Check, Checks};
use crate::queries::{Queries, Regions, for_each_conversion};

pub(super) const CHECKS: Checks = Checks::of(&FEATURE_GATED, &[Check::Item(check)]);

const GENERIC: &str = "__opencl_c_generic_address_space";
const GLOBALS: &str = "__opencl_c_program_scope_global_variables";
const ENQUEUE: &str = "__opencl_c_device_enqueue";
const PIPES: &str = "__opencl_c_pipes";
const SUB_GROUPS: &str = "__opencl_c_subgroups";
const ACQUIRE_RELEASE: &str = "__opencl_c_atomic_order_acq_rel";

/// The features to guard, each with the other macros that prove that a device has it. Images and
/// 64-bit integers are left out: the host chooses a device that has them.
const OPTIONAL: [(&str, &[&str]); 13] = [
    (ENQUEUE, &[]),
    (PIPES, &[]),
    ("__opencl_c_3d_image_writes", &["cl_khr_3d_image_writes"]),
    ("__opencl_c_atomic_order_seq_cst", &[]),
    (ACQUIRE_RELEASE, &["__opencl_c_atomic_order_seq_cst"]),
    ("__opencl_c_atomic_scope_all_devices", &[]),
    ("__opencl_c_atomic_scope_device", &["__opencl_c_atomic_scope_all_devices"]),
    ("__opencl_c_fp64", &["cl_khr_fp64"]),
    ("__opencl_c_read_write_images", &[]),
    (SUB_GROUPS, &SUB_GROUP_EXTENSIONS),
    ("__opencl_c_work_group_collective_functions", &["cl_khr_work_group_uniform_arithmetic"]),
    (GLOBALS, &[ENQUEUE]),
    (GENERIC, &[ENQUEUE, PIPES]),
];

const SUB_GROUP_EXTENSIONS: [&str; 10] = [
    "cl_khr_subgroups",
    "cl_intel_subgroups",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
];

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for call in cx.builtin_calls() {
        found.extend(judge_float_atomic(cx, &call));
    }
    if cx.target.version < Version::V3_0 {
        return;
    }
    let fences = cx.builtin_calls().filter(|call| call.name == "atomic_work_item_fence");
    let fences: Regions = fences.map(|call| cx.range(call.expr)).collect();
    for used in builtin_uses(cx, |_| true) {
        let needs = |feature: &str| {
            // With the generic space a builtin takes any pointer, and without it a named one.
            let is_only_in_signature = feature == GENERIC && !used.name.starts_with("to_");
            // Every full-profile device has fences that acquire and release.
            let is_in_fence = || feature == ACQUIRE_RELEASE && fences.contains(used.token);
            used.requirement.names(feature) && !is_only_in_signature && !is_in_fence()
        };
        let mut features = OPTIONAL.iter().map(|it| it.0).filter(|feature| needs(feature));
        let what = || format!("`{}`", used.name);
        found.extend(features.find_map(|feature| judge(cx, used.token.into(), what, feature)));
    }
    if !cx.target.is_profile {
        language_uses(cx, |place, what, feature| {
            found.extend(judge(cx, place, || what.to_owned(), feature));
        });
    }
}

/// Visits the uses of features that are no builtin names.
fn language_uses(cx: &Context<'_>, mut visit: impl FnMut(TokenRange, &str, &'static str)) {
    for declaration in &cx.ast.declarations {
        for specifier in &declaration.specifiers {
            let (what, feature) = match specifier.kind {
                SpecifierKind::Pipe => ("a pipe", PIPES),
                SpecifierKind::Space(Space::Generic) => ("`generic`", GENERIC),
                SpecifierKind::Access(Access::ReadWrite) => {
                    ("`read_write`", "__opencl_c_read_write_images")
                }
                _ => continue,
            };
            visit(specifier.token.into(), what, feature);
        }
        for name in declaration.declarators.iter().filter_map(|it| it.name) {
            let decl = cx.declared_at(name.token).map(|id| cx.decl(id));
            let variable = decl.filter(|decl| matches!(decl.kind, DeclKind::Variable));
            if variable.is_some_and(|it| it.ty.space == Some(Space::Global)) {
                let what = format!("the `global` variable `{}`", cx.text(name.symbol));
                visit(name.token.into(), &what, GLOBALS);
            }
        }
    }
    let space = |pointer: Type| pointer.pointee()?.space;
    let mut converts = |value: ExprId, to: Type| {
        if let (Some(from @ (Space::Global | Space::Local)), Some(Space::Generic)) =
            (space(cx.type_of(value)), space(to))
        {
            let what =
                format!("using `{}` pointer `{}` as a generic one", from.name(), cx.quoted(value));
            visit(cx.range(value), &what, GENERIC);
        }
    };
    for_each_conversion(cx, &mut converts);
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Cast(_, value) = expr.kind {
            converts(value, cx.type_of(id));
        }
    }
    for block in cx.ast.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Block(..))) {
        visit(block.range.first.into(), "a block", ENQUEUE);
    }
}

fn judge(
    cx: &Context<'_>,
    place: TokenRange,
    what: impl Fn() -> String,
    feature: &'static str,
) -> Option<Diagnostic> {
    if !cx.target.has(feature) && feature.contains("_atomic_") {
        return Some(missing(cx, place, &what(), feature));
    }
    let is_required = feature == SUB_GROUPS && cx.target.version >= Version::V3_1;
    if cx.target.is_profile || is_required {
        return None;
    }
    unguarded(cx, place, what, feature, OPTIONAL.iter().find(|it| it.0 == feature)?.1)
}

fn judge_float_atomic(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let features = float_atomics::features(cx, call)?;
    let (place, what) = (cx.range(call.callee), || format!("this form of `{}`", call.name));
    let Some(lacking) = features.iter().find(|feature| !cx.target.has(feature)) else {
        if cx.target.is_profile || cx.target.version < Version::V3_0 {
            return None;
        }
        let others = Vec::from_iter(features[1..].iter().map(String::as_str));
        return unguarded(cx, place, what, &features[0], &others);
    };
    if float_atomics::are_listed(cx.target) {
        return Some(missing(cx, place, &what(), lacking));
    }
    // Intel's CPU runtime reports the extension and none of its features.
    let message = format!("{} needs `{lacking}`, which `{}` does not list", what(), cx.target.name);
    let help = "if the driver defines that macro, add it to the profile's `features`";
    Some(FEATURE_GATED.at(place, message).help(help).once_per(lacking))
}

/// The warning for a use of `feature` that neither it nor one of its `proofs` guards.
fn unguarded(
    cx: &Context<'_>,
    place: TokenRange,
    what: impl Fn() -> String,
    feature: &str,
    proofs: &[&str],
) -> Option<Diagnostic> {
    let output = cx.preprocessed;
    let is_assured = |name: &&str| {
        output.is_guarded_by(name, place.first)
            || is_insisted_on(cx, name, place)
            || !is_feature(name) && output.is_enabled(name, place.first)
    };
    if proofs.iter().chain([&feature]).any(is_assured) {
        return None;
    }
    let message = format!("{} needs `{feature}`, which is optional from OpenCL C 3.0 on", what());
    let help = format!("put it under `#ifdef {feature}`, with another way for other devices");
    Some(FEATURE_GATED.at(place, message).help(help).once_per(feature))
}

/// Whether an earlier conditional that tests `name` guards an `#error`.
pub(super) fn is_insisted_on(cx: &Context<'_>, name: &str, place: TokenRange) -> bool {
    let output = cx.preprocessed;
    let at = output.span(place);
    output.skipped.iter().any(|skipped| {
        let is_earlier =
            if skipped.file == at.file { skipped.end <= at.start } else { at.file == FileId::MAIN };
        let (before, lines) = output.file(skipped.file).text().split_at(skipped.start as usize);
        let directive = lines.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        is_earlier
            && directive.starts_with("error")
            && before.lines().next_back().is_some_and(|condition| condition.contains(name))
    })
}

#[cfg(test)]
mod tests {
    use super::FEATURE_GATED;
    use crate::testing::check_rule;

    fn at_3_0(source: &str) {
        check_rule(&FEATURE_GATED, &format!("// options: -cl-std=CL3.0{source}"));
    }

    const UNGUARDED: &str = r"
global int total;
//         ^^^^^ warning: feature-gated
void set(int *p) { *p = 0; }
#define SUM(x) work_group_reduce_add(x)
kernel void k(global int *g, global atomic_int *a, read_write image2d_t image, read_only pipe int p) {
    //                                             ^^^^^^^^^^ warning: feature-gated
    //                                                                                   ^^^^ warning: feature-gated
    set(g);
    //  ^ warning: feature-gated
    double d = SUM(*g) + get_sub_group_id();
//  ^^^^^^ warning: feature-gated
    //         ^^^^^^^ warning: feature-gated
    //                   ^^^^^^^^^^^^^^^^ warning: feature-gated
    atomic_load_explicit(a, memory_order_acquire, memory_scope_device);
    //                      ^^^^^^^^^^^^^^^^^^^^ warning: feature-gated
    //                                            ^^^^^^^^^^^^^^^^^^^ warning: feature-gated
}";

    #[test]
    fn finds_features_that_2_0_always_had() {
        at_3_0(UNGUARDED);
        check_rule(
            &FEATURE_GATED,
            &format!("// options: -cl-std=CL2.0{}", UNGUARDED.replace('^', "")),
        );
    }

    #[test]
    fn a_guard_an_error_or_a_pragma_is_enough() {
        at_3_0(
            r"
#ifndef __opencl_c_work_group_collective_functions
#error no collectives
#endif
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if defined(__opencl_c_subgroups)
#define LANE get_sub_group_local_id()
#endif
double f(void) { return work_group_reduce_add(LANE); }
#ifdef __opencl_c_device_enqueue
global int total;
#endif",
        );
    }

    #[test]
    fn what_every_device_has_needs_no_guard() {
        at_3_0(
            r"
void set(int *p) { *p = 0; }
kernel void k(global float *g, global atomic_int *a, read_only image2d_t image) {
    int mine;
    set(&mine);
    *g = fabs(0.5 * *g);
    vstore4(read_imagef(image, (int2)(0)), 0, g);
    atomic_load_explicit(a, memory_order_relaxed, memory_scope_work_group);
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
}",
        );
    }

    #[test]
    fn a_profile_without_the_feature_gets_an_error() {
        at_3_0(
            r"
// target: minimum-full
void f(global atomic_int *a) {
    atomic_load_explicit(a, memory_order_relaxed, memory_scope_device);
    //                                            ^^^^^^^^^^^^^^^^^^^ error: feature-gated
    atomic_store_explicit(a, 1, memory_order_relaxed);
    // expect: error: feature-gated
}",
        );
    }
}
