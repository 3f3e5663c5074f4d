//! Keeps a server that runs all night as small as it began.

/// Call it after work that needed much memory. glibc keeps what a thread has freed for that thread's
/// arena, so each large run on another thread would otherwise add to the server's size.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no library offers a safe form of this call")]
    // SAFETY: it is given no pointer, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
