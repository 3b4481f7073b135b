//! A temporary home and a cleared environment in which every default leads to loopback.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use super::server::{Response, Server};

/// A hang fails its test, not the whole run.
const LONGEST_RUN: Duration = Duration::from_secs(300);

pub struct Sandbox {
    root: TempDir,
    pub env: BTreeMap<String, OsString>,
    /// Stands where the proxy and the metadata server would be, and refuses everything.
    pub dead_end: Server,
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The executable under test: this build, unless `GKEHOOK_BINARY` names another.
pub fn gkehook_path() -> PathBuf {
    std::env::var_os("GKEHOOK_BINARY").map_or_else(built_path, PathBuf::from)
}

pub fn built_path() -> PathBuf {
    let Some(built) = option_env!("CARGO_BIN_EXE_gkehook") else { panic!("this is not a test") };
    std::path::absolute(built).unwrap()
}

/// Runs the calling test again in a sandbox's environment, for code that reads its own process's.
pub fn rerun_in_sandbox(test: impl FnOnce()) {
    const IS_RERUN: &str = "GKEHOOK_TEST_IS_RERUN";
    if std::env::var_os(IS_RERUN).is_some() {
        return test();
    }
    let (mut sandbox, thread) = (Sandbox::new(), std::thread::current());
    let args = ["--exact", thread.name().unwrap()];
    let rerun = sandbox.set(IS_RERUN, "1").command(std::env::current_exe().unwrap(), &args);
    Run::of(rerun).succeeds().prints("1 passed");
}

/// A suite that is started with `&` ignores Ctrl-C, and its children would too.
#[cfg(unix)]
pub fn heed_ctrl_c() {
    // SAFETY: this installs no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
}

impl Sandbox {
    /// PATH holds only the sandbox's own `bin`, which is empty.
    pub fn new() -> Self {
        let root = TempDir::with_prefix("gkehook-").unwrap();
        let dead_end = Server::http(|_| Response::new(403, "text/plain", "not in a test"));
        let (address, url) = (dead_end.address.to_string(), dead_end.url.clone());
        let mut sandbox = Self { root, env: BTreeMap::new(), dead_end };
        for (names, folder) in [
            (&["HOME", "USERPROFILE"][..], "home"),
            (&["APPDATA"], "home/.config"),
            (&["LOCALAPPDATA"], "home/.local"),
            (&["CLOUDSDK_CONFIG"], "home/.config/gcloud"),
            (&["TMPDIR", "TMP", "TEMP"], "tmp"),
            (&["PATH"], "bin"),
        ] {
            let folder = sandbox.path(folder);
            std::fs::create_dir_all(&folder).unwrap();
            names.iter().for_each(|name| _ = sandbox.set(name, &folder));
        }
        for name in ["GCE_METADATA_HOST", "GCE_METADATA_ROOT", "GCE_METADATA_IP"] {
            sandbox.set(name, &address);
        }
        for name in ["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT"] {
            std::env::var_os(name).map(|value| sandbox.set(name, value));
        }
        sandbox
            .set("HTTPS_PROXY", &url)
            .set("HTTP_PROXY", &url)
            .set("NO_PROXY", "127.0.0.1,localhost")
            .set("CHECKPOINT_DISABLE", "1")
            .set("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false")
            .set("CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true")
            .set("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true");
        sandbox
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.env.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn unset(&mut self, name: &str) -> &mut Self {
        self.env.remove(name);
        self
    }

    pub fn add_to_path(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        let folders = std::env::split_paths(&self.env["PATH"]).chain([folder.into()]);
        let path = std::env::join_paths(folders).unwrap();
        self.set("PATH", path)
    }

    /// The working directory of every command.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative).components().collect()
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Every file in the sandbox that holds `text`.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let (mut found, mut folders) = (Vec::new(), vec![self.root().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in std::fs::read_dir(folder).unwrap().flatten() {
                let metadata = entry.metadata().unwrap();
                let is_program = metadata.len() > 1 << 20;
                if metadata.is_dir() {
                    folders.push(entry.path());
                } else if metadata.is_file() && !is_program {
                    let bytes = std::fs::read(entry.path()).unwrap();
                    found.extend(
                        String::from_utf8_lossy(&bytes).contains(text).then(|| entry.path()),
                    );
                }
            }
        }
        found
    }

    /// A program in the sandbox, to be changed further and given to `Run::of`.
    pub fn command<S: AsRef<OsStr>>(
        &self,
        program: impl AsRef<Path>,
        args: &[S],
    ) -> duct::Expression {
        duct::cmd(program.as_ref().as_os_str(), args).full_env(&self.env).dir(self.root())
    }

    pub fn gkehook<S: AsRef<OsStr>>(&self, args: &[S]) -> Run {
        Run::of(self.command(gkehook_path(), args))
    }

    /// Runs gkehook with arguments that are split as a shell would.
    pub fn run(&self, args: &str) -> Run {
        self.gkehook(&shlex::split(args).unwrap())
    }

    pub fn run_with_stdin(&self, args: &str, stdin: impl Into<Vec<u8>>) -> Run {
        Run::of(self.command(gkehook_path(), &shlex::split(args).unwrap()).stdin_bytes(stdin))
    }

    pub fn external(&self, command: &str, query: Value) -> Run {
        self.run_with_stdin(&format!("external {command}"), query.to_string())
    }
}

impl Run {
    pub fn of(command: duct::Expression) -> Self {
        Self::finish(&Self::start(command))
    }

    pub fn start(command: duct::Expression) -> duct::Handle {
        command.stdin_null().stdout_capture().stderr_capture().unchecked().start().unwrap()
    }

    pub fn finish(child: &duct::Handle) -> Self {
        let Some(Output { status, stdout, stderr }) = child.wait_timeout(LONGEST_RUN).unwrap()
        else {
            child.kill().unwrap();
            panic!("the program hung");
        };
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: status.code().unwrap_or(-1), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// It exited with `code`, printed no result, and said `cause` on stderr.
    #[track_caller]
    pub fn fails(self, code: i32, cause: &str) -> Self {
        let run = self.exits(code).says(cause);
        assert_eq!(run.stdout, "");
        run
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
