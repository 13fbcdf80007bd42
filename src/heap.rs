//! Prepares the heap for a short run. A server is better off with the default, which frees sooner.

/// Asks for huge pages under the first megabytes of the heap. A usual check would otherwise stop
/// for 300 small ones, which is a seventh of its time. If the system refuses, nothing changes.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prefer_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    const LENGTH: usize = 6 * HUGE_PAGE;
    const RESERVED: usize = LENGTH + 2 * HUGE_PAGE;
    /// Keeps the allocator's own notes on a block out of the first huge page.
    const MARGIN: usize = 64;

    // SAFETY: These only tune the allocator: it is to take the block from the heap, and keep it.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (RESERVED + HUGE_PAGE) as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVED as i32);
    }
    let mut block = Vec::<u8>::with_capacity(RESERVED);
    let gap =
        (block.as_ptr().addr() + 2 * MARGIN).next_multiple_of(HUGE_PAGE) - block.as_ptr().addr();
    // SAFETY: The range lies within the block, and the advice changes no byte of it.
    unsafe { libc::madvise(block.as_mut_ptr().add(gap).cast(), LENGTH, libc::MADV_HUGEPAGE) };
    // The gap stays taken, and untouched, so that the next allocations lie behind it.
    block.shrink_to(gap - MARGIN);
    std::hint::black_box(block.leak());
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prefer_huge_pages() {}
