use cllint_base::target::*;

use crate::testing::{check, findings};

const GENERIC: &str = "__opencl_c_generic_address_space";

#[test]
fn a_bare_version_has_features_before_their_macros_exist() {
    let target = Target::for_version(Version::V1_2);
    for feature in ["__opencl_c_images", "__opencl_c_fp64"] {
        assert!(target.has(feature) && !target.defines(feature));
    }
    assert!(!target.has(GENERIC));
    assert!(target.with_version(Version::V2_0).has(GENERIC));
}

#[test]
fn a_profiles_features_follow_the_version() {
    let text = "format = 1\nversion = 'CL1.2'\nversions = ['1.2', '3.0']\n";
    let target = Target::from_profile("gpu", &format!("{text}features = ['{GENERIC}']"));
    let target = target.unwrap();
    assert!(!target.has(GENERIC) && !target.supports(Version::V2_0));
    let newer = target.with_version(Version::V3_0);
    assert!(newer.defines(GENERIC) && !newer.has("__opencl_c_pipes"));
    assert_eq!(newer.name, "gpu");
}

#[test]
fn shipped_profiles_survive_a_round_trip() {
    for name in Target::shipped_names() {
        let target = Target::shipped(name).expect(name);
        assert_eq!(Target::from_profile(name, &target.to_profile()).unwrap(), target);
    }
    assert!(Target::shipped("minimum-full").unwrap().has("__opencl_c_int64"));
    assert!(!Target::shipped("minimum-embedded").unwrap().has("__opencl_c_int64"));
}

#[test]
fn a_faulty_profile_names_its_fault() {
    for (text, expected) in [
        ("version = '1.2'", "missing field `format`"),
        ("format = 2\nnew-key = 1", "format 2"),
        ("format = 1\nversion = '1.3'", "`1.3` is not a version"),
        ("format = 1\nversion = '1.2'\n[limits]\nlocal = 1", "unknown field `local`"),
        ("format = 1\nversion = '1.2'\nfeatures = ['fp64']", "`fp64` is not a feature"),
        ("format = 1\nversion = '1.2'\nversions = ['3.0']", "does not list"),
        ("format = 1\nversion = '1.2'\nlimits.address-bits = 8", "32 or 64"),
    ] {
        let error = Target::from_profile("bad", text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn nvidia_takes_more_than_it_reports() {
    check(
        r#"
// target: nvidia-h100
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#if defined(cl_khr_fp16) || defined(__opencl_c_atomic_scope_device) || defined(asm)
#error not reported
#endif
kernel void k(global half *h, global atomic_uint *count) {
    uint lane, clock;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm volatile("mov.u32 %0, %%clock;" : "=r"(clock));
    h[get_global_id(0)] *= (half)clock;
    atomic_fetch_add_explicit(count, lane, memory_order_relaxed, memory_scope_device);
}"#,
    );
    assert!(Target::shipped("nvidia-h100").unwrap().supports(Version::V2_0));
    check("// target: nvidia-h100\n// options: -cl-std=CL2.0\nint *f(global int *p) { return p; }");
}

#[test]
fn elsewhere_asm_is_a_name() {
    check("// target: pocl-cpu\nint f(int asm) { return asm; }");
}

#[test]
fn sizes_follow_the_width_of_addresses() {
    for (bits, integer) in [(32, "uint"), (64, "ulong")] {
        check(&format!(
            r#"
// profile: version = 'CL2.0'
// profile: extensions = ['cl_khr_int64_base_atomics']
// profile: limits.address-bits = {bits}
#define WIDE(x) _Static_assert(sizeof(x) * 8 == {bits}, "")
struct node {{ char tag; global struct node *next; }};
_Static_assert(sizeof(struct node) == 2 * __SIZEOF_POINTER__ && __SIZE_MAX__ == (size_t)-1, "");
kernel void k(global {integer} *out, global atomic_size_t *total) {{
    WIDE(size_t); WIDE(intptr_t); WIDE(out); WIDE(out - out); WIDE(sizeof out); WIDE(__SIZE_TYPE__);
    WIDE(*total); WIDE(atomic_load(total));
    clk_event_t event = CLK_NULL_EVENT;
    out[get_global_id(0)] = as_{integer}(get_global_id(0)) + min(get_local_id(0), ({integer})1);
    atomic_fetch_add(total, get_local_size(0) + is_valid_event(event));
}}"#
        ));
    }
    check(
        "// target: minimum-embedded\n// options: -cl-std=CL3.0\nvoid f(global atomic_size_t *n) { atomic_init(n, 0); }",
    );
}

#[test]
fn cl_ext_switches_capabilities() {
    check(
        r"
// options: -cl-ext=-cl_khr_fp64,+cl_arm_core_id
#if defined(cl_khr_fp64) || !defined(cl_arm_core_id) || !defined(cl_khr_fp16)
#error not switched
#endif
float4 f(float4 v) { return v * 0.5 * arm_get_core_id(); }
double g(void);
// expect: error: extension-gated
",
    );
    check(
        r"
// target: pocl-cpu
// options: -Xclang -cl-ext=-all,+cl_khr_fp16
#if defined(__opencl_c_fp64) || !defined(cl_khr_fp16) || !defined(__opencl_c_int64)
#error not switched
#endif",
    );
}

#[test]
fn every_3_1_device_has_sub_groups_and_the_packed_dot_product() {
    let source = "uint f(uint a) { return dot_4x8packed_uu_uint(a, get_sub_group_id()); }";
    for target in ["", "// target: minimum-full", "// profile: version = 'CL3.1'"] {
        check(&format!("{target}\n// options: -cl-std=CL3.1\n{source}"));
    }
    assert!(Target::shipped("minimum-embedded").unwrap().supports(Version::V3_1));
}

#[test]
fn vendors_extensions_stand_in_for_later_ones() {
    check(
        r#"
// profile: version = 'CL1.1'
// profile: extensions = ['cl_amd_fp64', 'cl_arm_printf']
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#pragma OPENCL EXTENSION cl_arm_printf : enable
#ifdef cl_khr_fp64
#error not reported
#endif
_Static_assert(sizeof 1.0 == 8, "");
void f(double2 v) { printf("%f", sqrt(v.x)); }"#,
    );
}

#[test]
fn each_float_atomic_has_its_feature() {
    let source = r"
#define RELAXED memory_order_relaxed, memory_scope_work_group
void f(global atomic_float *g, local atomic_float *l) {
#ifdef __opencl_c_ext_fp32_global_atomic_add
    atomic_fetch_sub_explicit(g, 1.0f, RELAXED);
#endif
    atomic_store_explicit(g, 1.0f, RELAXED);
    atomic_fetch_add_explicit(l, 1.0f, RELAXED);
    // expect: SEVERITY: feature-gated
    atomic_fetch_max_explicit(g, 1.0f, RELAXED);
    // expect: SEVERITY: feature-gated
}";
    let device = "// profile: version = 'CL3.0'\n// profile: extensions = ['cl_ext_float_atomics']";
    let features = "// profile: features = ['__opencl_c_ext_fp32_global_atomic_add']";
    check(&format!("{device}\n{features}{}", source.replace("SEVERITY", "error")));
    for target in [device, "// options: -cl-std=CL3.0"] {
        check(&format!("{target}{}", source.replace("SEVERITY", "warning")));
    }
}

#[test]
fn an_embedded_device_may_not_write_image_arrays() {
    let source = "// profile: version = 'CL1.2'\n// profile: features = ['__opencl_c_images']
void f(write_only image2d_array_t out) { write_imagef(out, (int4)(0), (float4)(0)); }";
    let embedded = "// profile: embedded = true";
    check(source);
    check(&format!("{embedded}\n{source}\n// expect: error: extension-gated"));
    check(&format!(
        "{embedded}\n{source}\n// profile: extensions = ['cles_khr_2d_image_array_writes']"
    ));
}

#[test]
fn a_profile_has_the_builtins_of_its_vendors_extensions() {
    for (extension, statement) in [
        ("cl_arm_core_id", "*out = arm_get_core_id();"),
        ("cl_arm_controlled_kernel_termination", "arm_terminate_kernel(ARM_TERMINATION_FAILURE);"),
        ("cl_img_bitwise_ops", "*out = img_bit_interleave(*out, 1u);"),
        ("cl_img_swap_ops", "*out = img_swap_x(*out);"),
        ("cl_img_matrix_multiply", "*out = img_dot_interleaved(1.0f, pairs).x;"),
        ("cl_img_memory_management", "img_fence(cache_target_L1_img);"),
        (
            "cl_img_memory_management",
            "uint x; img_store(&x, 1u, 0, L2_cache_policy_bypass_img, 0, true); *out = x;",
        ),
        ("cl_intel_media_block_io", "*out = intel_sub_group_media_block_read_us4(0, 8, 4, in).w;"),
        (
            "cl_intel_subgroup_2d_block_io",
            "uint x[8]; intel_sub_group_2d_block_read_32b_8r16x1c(all, 64, 8, 64, 0, x); *out = x[7];",
        ),
        (
            "cl_intel_subgroup_matrix_multiply_accumulate",
            "*out = intel_sub_group_i8_u8_matrix_mad_k32((short2)1, (uint8)2, (int2)3).y;",
        ),
        (
            "cl_intel_subgroup_split_matrix_multiply_accumulate",
            "*out = intel_sub_group_f16_f16_split_matrix_mad_k16(1, (int8)2, (float2)3).y;",
        ),
        (
            "cl_intel_subgroup_matrix_multiply_accumulate_tf32",
            "*out = intel_convert_tfloat324_as_float4((float4)1).w;",
        ),
    ] {
        let source = format!(
            "// profile: version = 'CL1.2'\n// profile: features = ['__opencl_c_images']
kernel void k(global uint *all, local float2 *pairs, read_only image2d_t in) {{
    global uint *out = all + get_global_id(0);
    *out = 0;
    {statement}
}}"
        );
        check(&format!("// profile: extensions = ['{extension}']\n{source}"));
        assert!(findings(&source).iter().any(|it| it.message.contains(extension)), "{statement}");
    }
    check(
        r"
// profile: version = 'CL1.2'
// profile: extensions = ['cl_ext_atomic_counters_32']
kernel void k(global uint *out, counter32_t next) { out[atomic_inc(next)] = get_global_id(0); }",
    );
}

#[test]
fn an_unknown_name_of_the_devices_vendor_is_a_warning() {
    let source = "int f(uint a) { return qcom_dot8_acc(a, a, 0); }\n// expect:";
    let adreno = "// profile: version = 'CL2.0'\n// profile: extensions = ['cl_qcom_dot_product8']";
    check(&format!("{adreno}\n{source} warning: undeclared"));
    check(&format!("// target: nvidia-h100\n{source} error: undeclared"));
}

#[test]
fn the_macros_of_c_compilers_work() {
    check(
        r#"
#define JOIN(a, b) a##b
#define SUFFIXED(a, b) JOIN(a, b)
typedef __INT8_TYPE__ int8_t;
typedef __UINT_LEAST32_TYPE__ least;
_Static_assert(sizeof(int8_t) == 1 && (least)-1 == __UINT32_MAX__, "");
_Static_assert(sizeof __UINT64_C(1) == 8 && SUFFIXED(1, __INT32_C_SUFFIX__) == 1, "");"#,
    );
}
