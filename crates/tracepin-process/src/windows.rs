//! Processes on Windows: a job object, whose members the system ends when its last handle closes.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};

use crate::ending::Ending;

/// Keeps Ctrl-C from reaching the child.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub struct Guard {
    job: Option<OwnedHandle>,
    folder: PathBuf,
}

impl Guard {
    pub fn spawn(command: &mut Command, _: Ending, folder: &Path) -> io::Result<(Child, Self)> {
        let job = job()?;
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        // SAFETY: both handles are open.
        if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
            let error = io::Error::last_os_error();
            let _ = child.kill();
            return Err(error);
        }
        Ok((child, Self { job: Some(job), folder: folder.to_owned() }))
    }

    pub fn end(&mut self, child: &mut Child) {
        self.job = None;
        let _ = child.wait();
        // The child's own children hold their files for a moment longer.
        for _ in 0..20 {
            if std::fs::remove_dir_all(&self.folder).is_ok() {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

fn job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the new handle is checked and owned once, and `limits` has the type and size that the call is told.
    unsafe {
        let handle = CreateJobObjectW(std::ptr::null(), std::ptr::null());
        if handle.is_null() {
            return Err(io::Error::last_os_error());
        }
        let (job, size) = (OwnedHandle::from_raw_handle(handle), size_of_val(&limits) as u32);
        match SetInformationJobObject(handle, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size) {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(job),
        }
    }
}

/// Runs a command line as npm runs a script.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(std::env::var_os("ComSpec").unwrap_or("cmd.exe".into()));
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
    command
}

pub fn is_root() -> bool {
    false
}

/// Ends at the next Ctrl-C. Once nothing listens, Tokio leaves that to the system again.
pub fn interrupted() -> io::Result<impl Future<Output = ()>> {
    let mut interrupts = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupts.recv().await;
    })
}
