//! Each work-item counts the steps that the Collatz sequence takes from its number to 1.

#![no_std]

unsafe extern "C" {
    safe fn __spirv_BuiltInGlobalInvocationId(dimension: u32) -> usize;
}

fn steps(start: u32) -> usize {
    let next = |&n: &u64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    core::iter::successors(Some(start.into()), next).count() - 1
}

/// # Safety
/// Both buffers must have an element for each work-item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn collatz(counts: *mut u32, numbers: *const u32) {
    let id = __spirv_BuiltInGlobalInvocationId(0);
    // SAFETY: the elements exist, and no other work-item touches them.
    let (count, number) = unsafe { (&mut *counts.add(id), *numbers.add(id)) };
    assert!(number != 0, "a panic ends the work-item");
    *count = steps(number) as u32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
