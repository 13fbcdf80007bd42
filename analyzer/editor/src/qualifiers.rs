//! What the keywords that OpenCL C adds to C mean.

use cllint_base::rules::specification_url;

use crate::markdown::Markdown;

pub(crate) fn describe(word: &str) -> Option<Markdown> {
    let (anchor, meaning) = match word.strip_prefix("__").unwrap_or(word) {
        "kernel" => (
            "kernel-or-kernel",
            "A function that the host can launch. It returns `void`, and each work-item runs it once.",
        ),
        "global" => (
            "global-or-global",
            "Memory that all work-items share. It holds the buffers that the host passes.",
        ),
        "local" => (
            "local-or-local",
            "Memory that the work-items of one work-group share. It starts with no value, and a `barrier` makes one work-item's writes visible to the others.",
        ),
        "constant" => (
            "constant-or-constant",
            "Read-only memory that all work-items share. A variable there needs an initializer.",
        ),
        "private" => (
            "private-or-private",
            "Memory that only one work-item sees. Parameters and a function's variables live there by default.",
        ),
        "generic" => (
            "address-space-qualifiers",
            "What a pointer points to may be in `global`, `local` or `private` memory, but not in `constant`.",
        ),
        "read_only" => {
            ("access-qualifiers", "The image or pipe can only be read. This is the default.")
        }
        "write_only" => ("access-qualifiers", "The image or pipe can only be written."),
        "read_write" => (
            "access-qualifiers",
            "The image can be written, and read without a sampler. It needs OpenCL C 2.0 or `__opencl_c_read_write_images`.",
        ),
        _ => return None,
    };
    let link = format!("[Specification]({})", specification_url(anchor));
    Some(Markdown::default().code(word).paragraph(meaning).paragraph(&link))
}
