//! Keeps a server that runs all night as small as it began. glibc keeps what a thread has freed for that
//! thread's arena, so each large run on another thread would otherwise add to the server's size.

/// Call it before any thread is started. Left alone, glibc takes a block for large only if it is larger
/// than any that was ever freed, and keeps the others.
pub fn release_large_blocks_when_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no library offers a safe form of this call")]
    // SAFETY: it is given no pointer, and takes the allocator's own lock.
    unsafe {
        const LARGE_BYTES: i32 = 1024 * 1024;
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
    }
}

/// Call it after work that needed much memory.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no library offers a safe form of this call")]
    // SAFETY: it is given no pointer, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
