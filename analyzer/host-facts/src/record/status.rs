//! The names of the statuses with which a driver refuses the recorded calls.

use super::format::Refusal;

pub(super) const INVALID_KERNEL_ARGS: i32 = -52;

const NAMES: &[(i32, &str)] = &[
    (-3, "CL_COMPILER_NOT_AVAILABLE"),
    (-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
    (-5, "CL_OUT_OF_RESOURCES"),
    (-6, "CL_OUT_OF_HOST_MEMORY"),
    (-10, "CL_IMAGE_FORMAT_NOT_SUPPORTED"),
    (-11, "CL_BUILD_PROGRAM_FAILURE"),
    (-13, "CL_MISALIGNED_SUB_BUFFER_OFFSET"),
    (-15, "CL_COMPILE_PROGRAM_FAILURE"),
    (-30, "CL_INVALID_VALUE"),
    (-33, "CL_INVALID_DEVICE"),
    (-34, "CL_INVALID_CONTEXT"),
    (-36, "CL_INVALID_COMMAND_QUEUE"),
    (-38, "CL_INVALID_MEM_OBJECT"),
    (-40, "CL_INVALID_IMAGE_SIZE"),
    (-41, "CL_INVALID_SAMPLER"),
    (-43, "CL_INVALID_BUILD_OPTIONS"),
    (-45, "CL_INVALID_PROGRAM_EXECUTABLE"),
    (-46, "CL_INVALID_KERNEL_NAME"),
    (-47, "CL_INVALID_KERNEL_DEFINITION"),
    (-49, "CL_INVALID_ARG_INDEX"),
    (-50, "CL_INVALID_ARG_VALUE"),
    (-51, "CL_INVALID_ARG_SIZE"),
    (INVALID_KERNEL_ARGS, "CL_INVALID_KERNEL_ARGS"),
    (-53, "CL_INVALID_WORK_DIMENSION"),
    (-54, "CL_INVALID_WORK_GROUP_SIZE"),
    (-55, "CL_INVALID_WORK_ITEM_SIZE"),
    (-56, "CL_INVALID_GLOBAL_OFFSET"),
    (-57, "CL_INVALID_EVENT_WAIT_LIST"),
    (-59, "CL_INVALID_OPERATION"),
    (-63, "CL_INVALID_GLOBAL_WORK_SIZE"),
    (-66, "CL_INVALID_COMPILER_OPTIONS"),
];

impl Refusal {
    /// Whether the status blames a launch's sizes. Some drivers lack resources for a large group.
    pub fn is_about_sizes(&self) -> bool {
        matches!(self.status, -5 | -56..=-53 | -63)
    }
}

/// Such as `CL_INVALID_ARG_SIZE (-51)`.
pub fn status_name(status: i32) -> String {
    match NAMES.iter().find(|(known, _)| *known == status) {
        Some((_, name)) => format!("{name} ({status})"),
        None => format!("status {status}"),
    }
}
