//! The extensions and features of a bare version: those that clang enables for `spir64`.

use super::Version::{self, V1_0, V1_1, V1_2, V2_0, V3_0, V3_1};

/// Each macro, and the first version that defines it. Sorted by name.
const OPTIONAL: &[(&str, Version)] = &[
    ("__cl_clang_bitfields", V1_0),
    ("__cl_clang_function_pointers", V1_0),
    ("__cl_clang_non_portable_kernel_param_types", V1_0),
    ("__cl_clang_variadic_functions", V1_0),
    ("__opencl_c_3d_image_writes", V3_0),
    ("__opencl_c_atomic_order_acq_rel", V2_0),
    ("__opencl_c_atomic_order_seq_cst", V2_0),
    ("__opencl_c_atomic_scope_all_devices", V2_0),
    ("__opencl_c_atomic_scope_device", V2_0),
    ("__opencl_c_device_enqueue", V2_0),
    ("__opencl_c_ext_fp16_global_atomic_add", V2_0),
    ("__opencl_c_ext_fp16_global_atomic_load_store", V2_0),
    ("__opencl_c_ext_fp16_global_atomic_min_max", V2_0),
    ("__opencl_c_ext_fp16_local_atomic_add", V2_0),
    ("__opencl_c_ext_fp16_local_atomic_load_store", V2_0),
    ("__opencl_c_ext_fp16_local_atomic_min_max", V2_0),
    ("__opencl_c_ext_fp32_global_atomic_add", V2_0),
    ("__opencl_c_ext_fp32_global_atomic_min_max", V2_0),
    ("__opencl_c_ext_fp32_local_atomic_add", V2_0),
    ("__opencl_c_ext_fp32_local_atomic_min_max", V2_0),
    ("__opencl_c_ext_fp64_global_atomic_add", V2_0),
    ("__opencl_c_ext_fp64_global_atomic_min_max", V2_0),
    ("__opencl_c_ext_fp64_local_atomic_add", V2_0),
    ("__opencl_c_ext_fp64_local_atomic_min_max", V2_0),
    ("__opencl_c_ext_image_raw10_raw12", V2_0),
    ("__opencl_c_ext_image_unorm_int_2_101010", V2_0),
    ("__opencl_c_ext_image_unsigned_10x6_12x4_14x2", V2_0),
    ("__opencl_c_fp64", V3_0),
    ("__opencl_c_generic_address_space", V2_0),
    ("__opencl_c_images", V2_0),
    ("__opencl_c_int64", V1_0),
    ("__opencl_c_integer_dot_product_input_4x8bit", V2_0),
    ("__opencl_c_integer_dot_product_input_4x8bit_packed", V2_0),
    ("__opencl_c_kernel_clock_scope_device", V2_0),
    ("__opencl_c_kernel_clock_scope_sub_group", V2_0),
    ("__opencl_c_kernel_clock_scope_work_group", V2_0),
    ("__opencl_c_pipes", V2_0),
    ("__opencl_c_program_scope_global_variables", V2_0),
    ("__opencl_c_read_write_images", V2_0),
    ("__opencl_c_subgroups", V3_0),
    ("__opencl_c_work_group_collective_functions", V2_0),
    ("cl_amd_media_ops", V1_0),
    ("cl_amd_media_ops2", V1_0),
    ("cl_clang_storage_class_specifiers", V1_0),
    ("cl_ext_float_atomics", V2_0),
    ("cl_intel_bfloat16_conversions", V1_0),
    ("cl_intel_device_side_avc_motion_estimation", V1_2),
    ("cl_intel_required_subgroup_size", V2_0),
    ("cl_intel_split_work_group_barrier", V3_1),
    ("cl_intel_subgroup_buffer_prefetch", V1_2),
    ("cl_intel_subgroup_local_block_io", V1_2),
    ("cl_intel_subgroups", V1_2),
    ("cl_intel_subgroups_char", V1_2),
    ("cl_intel_subgroups_long", V1_2),
    ("cl_intel_subgroups_short", V1_2),
    ("cl_khr_3d_image_writes", V1_0),
    ("cl_khr_byte_addressable_store", V1_0),
    ("cl_khr_depth_images", V1_2),
    ("cl_khr_extended_bit_ops", V2_0),
    ("cl_khr_fp16", V1_0),
    ("cl_khr_fp64", V1_0),
    ("cl_khr_gl_msaa_sharing", V1_0),
    ("cl_khr_global_int32_base_atomics", V1_0),
    ("cl_khr_global_int32_extended_atomics", V1_0),
    ("cl_khr_int64_base_atomics", V1_0),
    ("cl_khr_int64_extended_atomics", V1_0),
    ("cl_khr_integer_dot_product", V2_0),
    ("cl_khr_kernel_clock", V2_0),
    ("cl_khr_local_int32_base_atomics", V1_0),
    ("cl_khr_local_int32_extended_atomics", V1_0),
    ("cl_khr_mipmap_image", V2_0),
    ("cl_khr_mipmap_image_writes", V2_0),
    ("cl_khr_srgb_image_writes", V2_0),
    ("cl_khr_subgroup_ballot", V2_0),
    ("cl_khr_subgroup_clustered_reduce", V2_0),
    ("cl_khr_subgroup_extended_types", V2_0),
    ("cl_khr_subgroup_named_barrier", V2_0),
    ("cl_khr_subgroup_non_uniform_arithmetic", V2_0),
    ("cl_khr_subgroup_non_uniform_vote", V2_0),
    ("cl_khr_subgroup_rotate", V2_0),
    ("cl_khr_subgroup_shuffle", V2_0),
    ("cl_khr_subgroup_shuffle_relative", V2_0),
    ("cl_khr_subgroups", V2_0),
    ("cles_khr_int64", V1_1),
];

/// What OpenCL C 2.0 requires of every device, and 3.0 made optional.
pub(super) const REQUIRED_BY_2_0: &[&str] = &[
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_work_group_collective_functions",
];

/// What OpenCL 3.1 requires of every device.
pub(super) const REQUIRED_BY_3_1: &[&str] =
    &["__opencl_c_integer_dot_product_input_4x8bit_packed", "__opencl_c_subgroups"];

/// Extensions that became a feature of OpenCL C 3.0. A device with one has the other.
const PROMOTED: &[(&str, &str)] = &[
    ("cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"),
    ("cl_khr_fp64", "__opencl_c_fp64"),
    ("cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit_packed"),
    ("cl_khr_subgroups", "__opencl_c_subgroups"),
    ("cles_khr_int64", "__opencl_c_int64"),
];

pub(super) fn is_defined_by(version: Version, name: &str) -> bool {
    let found = OPTIONAL.binary_search_by_key(&name, |&(name, _)| name);
    found.is_ok_and(|index| OPTIONAL[index].1 <= version)
}

pub(super) fn defined_by(version: Version) -> impl Iterator<Item = &'static str> {
    OPTIONAL.iter().filter(move |&&(_, since)| since <= version).map(|&(name, _)| name)
}

/// The feature that an extension became, or the extension that a feature came from.
pub fn twin(name: &str) -> Option<&'static str> {
    PROMOTED.iter().find_map(|&(extension, feature)| {
        (name == extension).then_some(feature).or((name == feature).then_some(extension))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_is_sorted() {
        assert!(OPTIONAL.is_sorted_by_key(|&(name, _)| name));
    }
}
