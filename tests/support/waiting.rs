//! A wait that is still running, and what it has said so far.

use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::sandbox::{Run, Sandbox, gkehook_path};

/// Dropping it ends the process.
pub struct Waiting {
    child: duct::Handle,
    log: TempPath,
}

impl Waiting {
    /// Runs gkehook with arguments that are split as a shell would.
    pub fn start(sandbox: &Sandbox, args: &str) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let command = sandbox.command(gkehook_path(), &shlex::split(args).unwrap());
        Self { child: Run::start(command.stderr_path(log.to_path_buf())), log }
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned()
    }

    pub fn is_running(&self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Returns once it has said `text` and is still waiting.
    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !self.stderr().contains(text) && self.is_running() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let stderr = self.stderr();
        assert!(stderr.contains(text) && self.is_running(), "not waiting on {text:?}:\n{stderr}");
        self
    }

    pub fn end(&self) -> Run {
        let run = Run::finish(&self.child);
        Run { stderr: self.stderr(), ..run }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
