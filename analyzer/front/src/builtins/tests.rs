use cllint_base::target::Version::{self, *};

use super::*;

fn bare(version: Version) -> Target {
    Target::for_version(version)
}

fn minimum(version: Version) -> Target {
    Target::shipped("minimum-full").unwrap().with_version(version)
}

fn signatures(name: &str, target: &Target) -> Vec<String> {
    let show = |overload: &Overload| {
        let parameters: Vec<_> = overload.parameters.iter().map(|ty| ty.show(&())).collect();
        format!("{}({})", overload.result.show(&()), parameters.join(", "))
    };
    overloads(name, target).iter().map(show).collect()
}

fn replacement(name: &str, target: &Target, options: &str) -> Option<String> {
    let options = BuildOptions::parse(options).unwrap();
    predefined_macro(name, target, &options).map(|(_, text)| text.into_owned())
}

#[test]
fn every_entry_is_well_formed() {
    for found in catalog::all() {
        let (name, entry) = (found.text.get(), found.entry());
        assert!(entry.description.get().ends_with('.'), "{name}");
        assert!(catalog::find(name).any(|other| other == found), "{name}");
        let is_function = NameKind::from(entry.kind) == NameKind::Function;
        assert_eq!(entry.forms().is_empty(), !is_function, "{name}");
        match entry.kind {
            EntryKind::Special => assert!(Special::named(name, 64).is_some(), "{name}"),
            EntryKind::Type => assert!(types::spelled(name, 64).is_some(), "{name}"),
            _ => assert!(ways_to_have(found, 64).count() > 0, "{name}"),
        }
    }
}

#[test]
fn no_overload_is_declared_twice() {
    for target in [bare(V3_1), minimum(V3_0)] {
        for (name, _) in names(&target) {
            let all = overloads(&name, &target);
            let distinct: rustc_hash::FxHashSet<_> = all.iter().map(|it| &it.parameters).collect();
            assert_eq!(distinct.len(), all.len(), "{name}");
        }
    }
}

#[test]
fn pointers_are_generic_where_the_target_has_that_space() {
    let has = |target, signature: &str| signatures("frexp", &target).contains(&signature.into());
    assert!(has(bare(V1_2), "float4(float4, local int4 *)"));
    assert!(has(bare(V3_0), "float4(float4, generic int4 *)"));
    assert!(!has(bare(V3_0), "float4(float4, local int4 *)"));
    assert!(has(minimum(V3_0), "float4(float4, private int4 *)"));
}

#[test]
fn a_profile_loses_the_overloads_of_types_that_it_lacks() {
    assert_eq!(overloads("sin", &bare(V1_2)).len(), 18);
    assert_eq!(overloads("sin", &minimum(V1_2)).len(), 6);
    assert!(!overloads("vload_half4", &minimum(V1_2)).is_empty());
    assert!(type_named("half", &minimum(V1_2)).is_some());
    assert!(type_named("half4", &minimum(V1_2)).is_none());
    assert!(type_named("size_t", &Target::shipped("minimum-embedded").unwrap()).is_some());
}

#[test]
fn says_why_a_name_is_missing() {
    for (name, target, expected) in [
        ("work_group_reduce_add", bare(V1_2), Some(Missing::Version(V2_0))),
        ("sub_group_shuffle", bare(V1_2), Some(Missing::Extension("cl_khr_subgroup_shuffle"))),
        ("dot_acc_sat", bare(V1_2), Some(Missing::Extension("cl_khr_integer_dot_product"))),
        (
            "dot_4x8packed_uu_uint",
            bare(V1_2),
            Some(Missing::Extension("cl_khr_integer_dot_product")),
        ),
        ("intel_work_group_barrier_wait", bare(V1_2), None),
        ("atomic_int", bare(V1_2), Some(Missing::Version(V2_0))),
        ("CLK_IMAGE_MEM_FENCE", bare(V1_2), Some(Missing::Version(V2_0))),
        ("printf", bare(V1_1), Some(Missing::Version(V1_2))),
        ("arm_dot", bare(V3_0), Some(Missing::Extension("cl_arm_integer_dot_product_int8"))),
        ("convert_double4", minimum(V1_2), Some(Missing::Extension("cl_khr_fp64"))),
        ("as_double", minimum(V3_0), Some(Missing::Feature("__opencl_c_fp64"))),
        ("read_imagef", minimum(V1_2), Some(Missing::Feature("__opencl_c_images"))),
        ("read_pipe", minimum(V3_0), Some(Missing::Feature("__opencl_c_pipes"))),
        ("__ROUNDING_MODE__", bare(V1_2), Some(Missing::RemovedIn(V1_1))),
        ("atomic_load_explicit", minimum(V3_0), None),
        ("sinf", bare(V1_2), None),
    ] {
        assert_eq!(why_missing(name, &target), expected, "{name}");
    }
}

#[test]
fn signatures_show_what_the_name_decides() {
    let first = |name| families(name, &bare(V2_0))[0].signature(name);
    assert_eq!(first("get_work_dim"), "uint get_work_dim(void)");
    assert_eq!(first("frexp"), "gentype frexp(gentype x, intn *exp)");
    assert_eq!(first("vload4"), "gentype4 vload4(size_t offset, const gentype *p)");
    assert_eq!(first("convert_int2_sat"), "int2 convert_int2_sat(gentype2 x)");
    assert_eq!(first("as_float"), "float as_float(gentype x)");
    assert_eq!(first("to_local"), "local gentype *to_local(gentype *ptr)");
    assert_eq!(
        first("read_imageui"),
        "uint4 read_imageui(read_only image2d_t image, sampler_t sampler, int2 coord)"
    );
}

#[test]
fn families_explain_themselves() {
    let family = families("work_group_broadcast", &bare(V2_0))[0];
    assert_eq!(family.parameter_names(), ["a", "local_id"]);
    assert!(family.link().ends_with("#work-group-functions"));
    assert_eq!(
        family.requirement().describe().unwrap(),
        "OpenCL C 2.0, and `__opencl_c_work_group_collective_functions`"
    );
    let gentypes = |name| families(name, &bare(V1_2))[0].gentypes();
    assert_eq!(gentypes("cross").unwrap(), "a vector of 3 or 4 of `float`, `double` or `half`");
    assert_eq!(gentypes("barrier"), None);
}

#[test]
fn macros_follow_the_target_and_the_options() {
    assert_eq!(replacement("__OPENCL_C_VERSION__", &minimum(V1_2), "").unwrap(), "120");
    assert_eq!(replacement("__OPENCL_VERSION__", &minimum(V1_2), "").unwrap(), "300");
    assert_eq!(replacement("__IMAGE_SUPPORT__", &minimum(V1_2), ""), None);
    assert_eq!(replacement("cl_khr_fp64", &bare(V1_2), "").unwrap(), "1");
    assert_eq!(replacement("__FAST_RELAXED_MATH__", &bare(V1_2), ""), None);
    assert!(replacement("__FAST_RELAXED_MATH__", &bare(V1_2), "-cl-fast-relaxed-math").is_some());
    for compiler in ["__clang__", "__GNUC__", "__SPIR__"] {
        assert_eq!(replacement(compiler, &bare(V1_2), ""), None);
    }
}
