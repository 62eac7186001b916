//! A library to preload, which signals a process just before its n-th `rename`. `mod.rs` compiles it.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicUsize, Ordering};

const CURRENT_FOLDER: c_int = -100;

static RENAMES: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn renameat(from_folder: c_int, from: *const c_char, to_folder: c_int, to: *const c_char) -> c_int;
    fn raise(signal: c_int) -> c_int;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rename(from: *const c_char, to: *const c_char) -> c_int {
    let number = |name: &str| std::env::var(name).unwrap().parse::<usize>().unwrap();
    let target = unsafe { CStr::from_ptr(to) }.to_string_lossy();
    // The files of a folder that is still being put together are all alike, so the manifest stands for them.
    let is_staged = target.contains("/.scratch/") && !target.ends_with("manifest.json");
    // Nobody commits those.
    let is_trace = target.contains("/traces/") && !target.contains("/.scratch/");
    let counts = target.starts_with(&std::env::var("KILL_UNDER").unwrap()) && !is_staged && !is_trace;
    if counts && RENAMES.fetch_add(1, Ordering::SeqCst) + 1 == number("KILL_AT") {
        unsafe { raise(number("KILL_WITH") as c_int) };
    }
    unsafe { renameat(CURRENT_FOLDER, from, CURRENT_FOLDER, to) }
}
