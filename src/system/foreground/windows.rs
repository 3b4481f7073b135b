use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::null;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;
use windows_sys::core::BOOL;

use crate::system::posix;

pub fn run(command: duct::Expression) -> io::Result<i32> {
    // SAFETY: the handler is a function that lives as long as the program.
    unsafe { SetConsoleCtrlHandler(Some(outlive_ctrl_c), 1) };
    let _job = Containment::begin();
    let output = command.run();
    // SAFETY: as above.
    unsafe { SetConsoleCtrlHandler(Some(outlive_ctrl_c), 0) };
    Ok(posix::exit_code(output?.status))
}

/// [`Containment`] does this here.
pub fn dying_with_us(command: duct::Expression) -> duct::Expression {
    command
}

/// The console tells the child itself.
unsafe extern "system" fn outlive_ctrl_c(event: u32) -> BOOL {
    matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT).into()
}

/// While held, ends every descendant if this process is killed, as Terraform does to cancel a provisioner.
pub struct Containment(OwnedHandle);

impl Containment {
    /// We join the job ourselves, so that a child is in it from its first instruction. A sandbox may
    /// forbid that, which is no reason not to run the program.
    pub fn begin() -> Option<Self> {
        // SAFETY: the call returns null or a new handle, which nothing else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(handle.try_into().ok()?);
        job.limit(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), GetCurrentProcess()) };
        Some(job)
    }

    fn limit(&self, flags: u32) {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: `limits` is the structure that `class` names, and is `size` bytes long.
        unsafe {
            SetInformationJobObject(self.0.as_raw_handle(), class, (&raw const limits).cast(), size)
        };
    }
}

impl Drop for Containment {
    /// After an ordinary end, we and whatever the program left in the background live on.
    fn drop(&mut self) {
        self.limit(0);
    }
}
