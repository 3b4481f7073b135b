//! The pinned real tools that `scripts/install-tools` installs, on Linux.

use std::path::{Path, PathBuf};

use super::sandbox::{Run, Sandbox, gkehook_path};

/// Both programs that run Terraform configurations.
pub const ENGINES: [&str; 2] = ["terraform", "tofu"];

pub fn tools() -> PathBuf {
    std::env::var_os("GKEHOOK_TOOLS").expect("run this through its script in scripts/").into()
}

pub fn tool(name: &str) -> PathBuf {
    tools().join("env/bin").join(name)
}

/// The Windows executable, which `scripts/wine` runs.
pub fn windows_build() -> PathBuf {
    std::env::var_os("GKEHOOK_WINDOWS_BINARY").expect("run this through scripts/test-real").into()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Puts `program` on the sandbox's PATH, and nothing else from its folder.
pub fn link(sandbox: &Sandbox, program: &Path) {
    let link = sandbox.path("bin").join(program.file_name().unwrap());
    duct::cmd!("ln", "-sf", program, link).run().unwrap();
}

/// Puts real gcloud on PATH, with the Python and the shell tools that it needs.
pub fn add_gcloud(sandbox: &mut Sandbox) {
    sandbox.add_to_path(tools().join("env/bin")).add_to_path("/usr/bin");
    sandbox.set("CLOUDSDK_PYTHON", tool("python"));
}

pub fn powershell(sandbox: &Sandbox, script: &str) -> Run {
    let mut env = sandbox.env.clone();
    env.insert("PATH".into(), "/usr/bin".into());
    env.insert("POWERSHELL_TELEMETRY_OPTOUT".into(), "1".into());
    env.insert("POWERSHELL_UPDATECHECK".into(), "Off".into());
    env.insert("DOTNET_ROOT".into(), tools().join("powershell/lib/dotnet").into());
    env.insert("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT".into(), "1".into());
    let pwsh = duct::cmd!(tools().join("powershell/bin/pwsh"), "-NoProfile", "-Command", script);
    Run::of(pwsh.full_env(env).dir(sandbox.root()))
}

/// A configuration in one folder of a sandbox.
pub struct Terraform<'a> {
    pub sandbox: &'a Sandbox,
    pub engine: &'a str,
    pub folder: PathBuf,
    /// False hides bash and dash, as Windows has neither.
    pub has_shell: bool,
}

impl<'a> Terraform<'a> {
    /// Also puts gkehook on PATH, unless the test has put its own there.
    pub fn new(sandbox: &'a Sandbox, engine: &'a str, folder: &str) -> Self {
        if !sandbox.path("bin/gkehook").exists() {
            link(sandbox, &gkehook_path());
        }
        Self { sandbox, engine, folder: sandbox.path(folder), has_shell: true }
    }

    /// A copy of `examples/NAME`, initialised.
    pub fn example(sandbox: &'a Sandbox, engine: &'a str, name: &str) -> Self {
        let terraform = Self::new(sandbox, engine, &format!("{engine}-{name}"));
        let example = repository().join("examples").join(name);
        duct::cmd!("cp", "-r", example, &terraform.folder).run().unwrap();
        terraform.init();
        terraform
    }

    pub fn init(&self) {
        let plugins = tools().join("env/plugins");
        self.run(&format!("init '-plugin-dir={}'", plugins.display())).succeeds();
    }

    /// Arguments are split as a shell would.
    pub fn command(&self, args: &str) -> duct::Expression {
        let mut words = vec![tool(self.engine).display().to_string()];
        words.extend(shlex::split(args).unwrap());
        if !self.has_shell {
            let hide = "for shell in bash dash; do /bin/mount --bind /bin/false /bin/$shell || exit; \
                        done; exec \"$@\"";
            words.splice(
                ..0,
                ["/usr/bin/unshare", "-m", "/bin/sh", "-c", hide, "sh"].map(Into::into),
            );
        }
        let mut env = self.sandbox.env.clone();
        env.insert("TF_CLI_ARGS".into(), "-no-color".into());
        env.insert("TF_INPUT".into(), "0".into());
        duct::cmd(&words[0], &words[1..]).full_env(env).dir(&self.folder)
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(self.command(args))
    }

    #[track_caller]
    pub fn apply(&self) -> Run {
        self.run("apply -auto-approve").succeeds()
    }

    #[track_caller]
    pub fn destroy(&self) -> Run {
        self.run("destroy -auto-approve").succeeds()
    }

    #[track_caller]
    pub fn assert_no_diff(&self) {
        self.run("plan -detailed-exitcode").succeeds();
    }

    pub fn output(&self, name: &str) -> serde_json::Value {
        self.run(&format!("output -json {name}")).succeeds().json()
    }
}
