//! The functions, types, constants and macros that OpenCL C provides.

use smallvec::SmallVec;

use crate::types::Type;

/// One concrete signature of a builtin function.
#[derive(Clone, Debug)]
pub(crate) struct Overload {
    pub result: Type,
    pub parameters: SmallVec<[Type; 4]>,
}

/// A type name that needs no declaration on this target: `uint`, `float4`, `size_t`, `image2d_t`.
/// Images come as `read_only`.
pub(crate) fn type_named(_name: &str, _target: &crate::target::Target) -> Option<Type> {
    None
}

/// Whether `name` is a builtin function or constant on any target.
pub(crate) fn is_value(_name: &str) -> bool {
    false
}

/// The replacement text of an object-like macro that the target predefines: `M_PI_F`,
/// `CLK_LOCAL_MEM_FENCE`, `cl_khr_fp64`, `__OPENCL_VERSION__`, `__FAST_RELAXED_MATH__`. The
/// preprocessor asks the first time that it meets a name, so start-up defines nothing.
/// For a function-like one (`kernel_exec`), the parameter list comes first in the pair.
pub(crate) fn predefined_macro(
    _name: &str,
    _target: &crate::target::Target,
    _options: &crate::options::BuildOptions,
) -> Option<(Option<&'static str>, std::borrow::Cow<'static, str>)> {
    None
}
