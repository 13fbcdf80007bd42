//! Makes glibc give freed memory back, for the language server. It is here with the other `unsafe`.
//!
//! After the check of a workspace, glibc would keep twice as much as is in use.

/// Gives back the free pages that lie below a live block.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and locks each arena that it works on.
    unsafe {
        libc::malloc_trim(0);
    }
}
