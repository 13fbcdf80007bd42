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

/// Makes glibc give back the end of a thread's heap, which [`release_free_memory`] does not reach.
/// By itself it raises its limit for that, up to 64 MiB, whenever a large block is freed.
pub fn limit_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and locks the arena whose settings it changes.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        // This is then fixed too, and by default so low that an edit would map memory many times.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
