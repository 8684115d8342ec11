//! `fastmath()` changes how its thread treats subnormals. The host's thread gets its own mode back after each call.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use std::arch::asm;

#[inline]
fn get() -> usize {
    #[allow(unused_mut, unused_assignments)]
    let mut mode = 0usize;
    // SAFETY: this writes the low four bytes of `mode`.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags))
    };
    // SAFETY: this only reads a register.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags))
    };
    mode
}

#[inline]
pub fn preserved(code: impl FnOnce()) {
    let mode = get();
    code();
    if get() != mode {
        // SAFETY: this is the mode that Rust's code was running in.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack))
        };
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            asm!("msr fpcr, {}", in(reg) mode, options(nostack))
        };
    }
}
