use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetFileSecurityW, PSECURITY_DESCRIPTOR, SetFileSecurityW,
};
use windows_sys::core::{BOOL, w};

pub fn create(path: &Path, private: bool) -> io::Result<File> {
    // Unshared, so that nobody opens it before its access list is set.
    let file = File::options().write(true).create_new(true).share_mode(0).open(path)?;
    if private {
        let owner_only = w!("D:P(A;;FA;;;OW)");
        let mut descriptor: PSECURITY_DESCRIPTOR = null_mut();
        // SAFETY: the text ends in NUL, and the descriptor is freed once, after its last use.
        unsafe {
            check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
                owner_only,
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            ))?;
            let set = SetFileSecurityW(wide(path).as_ptr(), DACL_SECURITY_INFORMATION, descriptor);
            let set = check(set);
            LocalFree(descriptor);
            set?;
        }
    }
    Ok(file)
}

pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    // An access list is at most 64 KiB; `u64` aligns it.
    let mut buffer = vec![0_u64; 9 * 1024];
    let size = size_of_val(buffer.as_slice()) as u32;
    let descriptor: PSECURITY_DESCRIPTOR = buffer.as_mut_ptr().cast();
    let (from, to, mut needed) = (wide(from), wide(to), 0);
    let what = DACL_SECURITY_INFORMATION;
    // SAFETY: both paths end in NUL, and `descriptor` points at `size` bytes.
    unsafe {
        check(GetFileSecurityW(from.as_ptr(), what, descriptor, size, &mut needed))?;
        check(SetFileSecurityW(to.as_ptr(), what, descriptor))
    }
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
