//! The release build and each way to install it. `scripts/check-release` prepares and runs these.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::certificates::Authority;
use crate::support::gke::{Gke, cluster};
use crate::support::lab;
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::server::{Request, Response, Server};

const FOLDER: &str = concat!("/releases/download/v", env!("CARGO_PKG_VERSION"));
const LINUX: &str = "gkehook-x86_64-unknown-linux-musl";
const WINDOWS: &str = "gkehook-x86_64-pc-windows-msvc";

/// Lays out a release's files as the workflow does, and gives a handler that serves them.
fn release(sandbox: &mut Sandbox) -> impl Fn(&Request) -> Response + use<> {
    sandbox.add_to_path("/usr/bin");
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("gkehook.exe", stored).unwrap();
    zip.write_all(&std::fs::read(lab::windows_build()).unwrap()).unwrap();
    sandbox.write(&format!("release/{WINDOWS}.zip"), zip.finish().unwrap().into_inner());
    let pack = format!(
        "cd release && cp {:?} gkehook && tar -czf {LINUX}.tar.gz gkehook && \
         sha256sum {LINUX}.tar.gz >{LINUX}.sha256 && sha256sum -b {WINDOWS}.zip >{WINDOWS}.sha256",
        gkehook_path()
    );
    shell(sandbox, &pack).succeeds();
    let folder = sandbox.path("release");
    move |request| {
        let name = request.path.split_once(&format!("{FOLDER}/")).map(|(_, name)| name);
        match name.map(|name| std::fs::read(folder.join(name))) {
            Some(Ok(file)) => Response::new(200, "text/plain", file),
            _ => Response::html(404),
        }
    }
}

/// Serves a release with its installers, and gives its address.
fn publish(sandbox: &mut Sandbox) -> (Server, String) {
    let server = Server::http(release(sandbox));
    let url = format!("{}{FOLDER}", server.url);
    Run::of(
        sandbox.command(lab::repository().join("scripts/stamp-installers"), &[&url, "release"]),
    )
    .succeeds();
    (server, url)
}

fn shell(sandbox: &Sandbox, script: &str) -> Run {
    Run::of(sandbox.command("/bin/sh", &["-ec", script]))
}

fn installed(way: &str) -> PathBuf {
    Path::new(&std::env::var_os("GKEHOOK_INSTALLS").unwrap()).join(way).join("bin")
}

fn assert_does_the_main_job(program: &Path) {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.after(2, |state| state.set_status("prod", "RUNNING"));
    let sandbox = gke.sandbox();
    Run::of(sandbox.command(program, &["wait-for-cluster", "acme", "prod"]))
        .succeeds()
        .prints("is ready");
    Run::of(sandbox.command(program, &["check-env"])).succeeds().prints("download");
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn the_binary_is_small_and_works_in_an_empty_root() {
    assert!(gkehook_path().metadata().unwrap().len() < 20_000_000);
    let authority = Authority::generate();
    let gke = Gke::listen(Some(&authority.issue("gke")), [cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    sandbox.write("root/ca.pem", authority.pem());
    duct::cmd!("cp", gkehook_path(), sandbox.path("root/gkehook")).run().unwrap();
    let jailed = |sandbox: &Sandbox, args: &[&str]| {
        Run::of(sandbox.command("/usr/sbin/chroot", &[&["root", "/gkehook"], args].concat()))
    };
    // The bundled roots are there to be asked, and they do not know the test's CA.
    jailed(&sandbox, &["wait", "gke", "prod"]).fails(1, "UnknownIssuer");
    sandbox.set("CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "/ca.pem");
    jailed(&sandbox, &["wait", "gke", "prod"]).succeeds().prints("is ready");
    jailed(&sandbox, &["sh", "mkdir -p /a/b && echo made | cat"]).succeeds().prints("made");
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn the_shell_installer_verifies_and_installs() {
    let mut sandbox = Sandbox::new();
    let (_server, url) = publish(&mut sandbox);
    // As a user who is not root.
    shell(&sandbox, "chmod 755 . && chown -R nobody home").succeeds();
    let install = format!(
        "curl -fsSL {url}/install.sh | setpriv --reuid=nobody --regid=nogroup --clear-groups sh"
    );
    for _ in 0..2 {
        shell(&sandbox, &install).succeeds().prints("Installed gkehook").says("add that folder");
    }
    sandbox.write(&format!("release/{LINUX}.tar.gz"), "tampered");
    shell(&sandbox, &install).fails(1, "does not match its checksum");
    assert_eq!(std::fs::read_dir(sandbox.path("home/.local/bin")).unwrap().count(), 1);
    assert_does_the_main_job(&sandbox.path("home/.local/bin/gkehook"));
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn the_powershell_installer_verifies_and_installs() {
    let mut sandbox = Sandbox::new();
    let (_server, url) = publish(&mut sandbox);
    let folder = sandbox.path("my programs");
    sandbox.set("GKEHOOK_INSTALL_DIR", &folder);
    let install = || lab::powershell(&sandbox, &format!("irm {url}/install.ps1 | iex"));
    for _ in 0..2 {
        install().succeeds().prints("Installed gkehook");
    }
    sandbox.write(&format!("release/{WINDOWS}.zip"), "tampered");
    install().fails(1, "does not match its checksum");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    assert!(
        std::fs::read(folder.join("gkehook.exe")).unwrap()
            == std::fs::read(lab::windows_build()).unwrap()
    );
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn on_windows_it_joins_the_users_path_once_and_keeps_the_rest() {
    let mut sandbox = Sandbox::new();
    let (_server, url) = publish(&mut sandbox);
    let script = format!(
        r"$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $key.SetValue('Path', '%USERPROFILE%\tools', 'ExpandString')
        1, 2 | ForEach-Object {{ irm {url}/install.ps1 | iex }}
        $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        $path.Replace($env:LOCALAPPDATA, 'LOCAL'), (gkehook check-env) >seen.txt"
    );
    sandbox.write("try.ps1", script);
    // A prefix of its own, since the registry changes. PowerShell needs a console and Windows 10.
    let (prefix, tools) = (sandbox.path("wine"), lab::tools());
    sandbox.set("WINEPREFIX", prefix).set("WINEDEBUG", "-all").set("WINEDLLOVERRIDES", "mshtml=");
    sandbox.set("POWERSHELL_TELEMETRY_OPTOUT", "1").set("POWERSHELL_UPDATECHECK", "Off");
    let run = r#"cp -a "$TOOLS/wine" wine
        wine="setarch -R /usr/lib/wine/wine64"
        $wine winecfg -v win10
        pwsh=$TOOLS/windows-powershell/powershell/pwsh.exe
        script -qec "$wine '$pwsh' -NoProfile -ExecutionPolicy Bypass -File try.ps1" /dev/null
        wineserver --wait"#;
    shell(sandbox.set("TOOLS", tools), run).succeeds();
    let seen = sandbox.read("seen.txt");
    let expected = [r"%USERPROFILE%\tools;LOCAL\Programs\gkehook", r#"{"download":""}"#];
    assert_eq!(seen.lines().collect::<Vec<_>>(), expected);
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn the_actions_steps_put_it_on_path() {
    let folder = lab::repository().join(".github/actions/install");
    let action: Value =
        serde_saphyr::from_str(&std::fs::read_to_string(folder.join("action.yml")).unwrap())
            .unwrap();
    for (step, program) in
        action["runs"]["steps"].as_array().unwrap().iter().zip(["gkehook", "gkehook.exe"])
    {
        let mut sandbox = Sandbox::new();
        let (_server, url) = publish(&mut sandbox);
        let (bin, path_file) = (sandbox.path("installed"), sandbox.path("github-path"));
        sandbox.set("GKEHOOK_DOWNLOAD_URL", url).set("GKEHOOK_INSTALL_DIR", bin);
        sandbox.set("GITHUB_ACTION_PATH", &folder).set("GITHUB_PATH", path_file);
        let run = if step["shell"] == "sh" { shell } else { lab::powershell };
        run(&sandbox, step["run"].as_str().unwrap()).succeeds();
        assert!(Path::new(sandbox.read("github-path").trim()).join(program).is_file());
    }
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn cargo_install_gives_a_working_binary() {
    for way in ["git", "package"] {
        assert_does_the_main_job(&installed(way).join("gkehook"));
    }
}

#[test]
#[ignore = "scripts/check-release runs it"]
fn cargo_binstall_finds_the_archives() {
    let mut sandbox = Sandbox::new();
    let authority = Authority::generate();
    let server = Server::https(&authority.issue("releases"), release(&mut sandbox));
    let manifest = std::fs::read_to_string(lab::repository().join("Cargo.toml")).unwrap();
    let manifest: Vec<&str> =
        manifest.lines().filter(|line| !line.starts_with("repository")).collect();
    let package = format!("[package]\nrepository = \"{}/gkehook\"", server.url);
    sandbox.write("crate/Cargo.toml", manifest.join("\n").replacen("[package]", &package, 1));
    sandbox.write("crate/src/main.rs", "");
    sandbox.write("ca.pem", authority.pem());
    for target in [LINUX, WINDOWS].map(|name| name.trim_start_matches("gkehook-")) {
        let args = format!(
            "gkehook --manifest-path crate/Cargo.toml --targets {target} --install-path installed --force \
             --strategies crate-meta-data --root-certificates ca.pem --no-confirm --disable-telemetry --no-discover-github-token"
        );
        Run::of(
            sandbox.command(
                installed("binstall").join("cargo-binstall"),
                &shlex::split(&args).unwrap(),
            ),
        )
        .succeeds();
    }
    assert!(sandbox.path("installed/gkehook.exe").is_file());
    assert_does_the_main_job(&sandbox.path("installed/gkehook"));
}
