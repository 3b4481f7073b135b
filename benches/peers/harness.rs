//! Measures processes, and prints each figure beside its goal as a row of a Markdown table.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use crate::support::certificates::Authority;
use crate::support::gke::{Gke, TOKEN};
use crate::support::lab;
use crate::support::sandbox::{Sandbox, gkehook_path};

pub struct Bench {
    /// A checkout of terraform-google-kubernetes-engine at v12.4.0.
    pub gke_module: PathBuf,
    /// A checkout of terraform-google-gcloud at v4.0.0.
    pub gcloud_module: PathBuf,
    only: Vec<String>,
    missed: usize,
}

/// A process to measure. It must succeed, unless told otherwise.
#[derive(Clone)]
pub struct Job<'a> {
    sandbox: &'a Sandbox,
    words: Vec<OsString>,
    stdin: Option<PathBuf>,
    folder: PathBuf,
    /// Removed before each run.
    output: Option<PathBuf>,
    exit_code: i32,
}

impl Bench {
    pub fn from_arguments() -> Self {
        let mut args = std::env::args().skip(1);
        let mut checkout =
            || PathBuf::from(args.next().expect("run this through scripts/benchmark"));
        let (gke_module, gcloud_module) = (checkout(), checkout());
        let bench = Self { gke_module, gcloud_module, only: args.collect(), missed: 0 };
        bench.heading(&["Work", "gkehook", "Peer", "Result", "Goal"]);
        bench
    }

    pub fn group(&mut self, name: &str, run: fn(&mut Self)) {
        if self.only.is_empty() || self.only.iter().any(|wanted| wanted == name) {
            run(self);
        }
    }

    /// Times both, turn about. `goal` is the least speed-up; below 1, the most that we may lag.
    pub fn race(&mut self, work: &str, ours: &Job, peer: &Job, goal: Option<f64>) {
        let [ours, peer] = medians([ours, peer]);
        self.compare(work, ours, peer, goal);
    }

    /// As `race`, for times that were taken some other way.
    pub fn compare(&mut self, work: &str, ours: Duration, peer: Duration, goal: Option<f64>) {
        let times = |ratio: f64| match ratio {
            ..1.0 => format!("{:.1}× as long", 1.0 / ratio),
            _ => format!("{ratio:.1}× faster"),
        };
        let ratio = peer.as_secs_f64() / ours.as_secs_f64();
        let cells = [shown(ours), shown(peer), times(ratio), goal.map(times).unwrap_or_default()];
        self.row(work, cells, goal.is_none_or(|goal| ratio >= goal));
    }

    /// A figure with an upper limit, and the peer's if there is one.
    pub fn at_most(&mut self, work: &str, ours: f64, peer: Option<f64>, limit: f64, unit: &str) {
        let shown = |value: f64| format!("{} {unit}", (value * 100.0).round() / 100.0);
        let cells = [
            shown(ours),
            peer.map(shown).unwrap_or_default(),
            String::new(),
            format!("at most {}", shown(limit)),
        ];
        self.row(work, cells, ours <= limit);
    }

    /// How a figure grows from a small input to a large one, which may be `most` times.
    pub fn growth(&mut self, work: &str, ours: [f64; 2], peer: Option<[f64; 2]>, most: f64) {
        let growth = |[small, large]: [f64; 2]| large / small;
        self.at_most(work, growth(ours), peer.map(growth), most, "times");
    }

    /// Starts another table.
    pub fn heading(&self, columns: &[&str]) {
        println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
    }

    /// A row of times that have no peer and no goal.
    pub fn times(&self, work: &str, times: &[Option<Duration>]) {
        let cells: Vec<String> =
            times.iter().map(|time| time.map(shown).unwrap_or_default()).collect();
        println!("| {work} | {} |", cells.join(" | "));
    }

    /// The gcloud module as a `source` that `terraform init` copies.
    pub fn gcloud_module_source(&self, sandbox: &Sandbox) -> String {
        let archive = sandbox.path("gcloud.tar.gz");
        let files = ["main.tf", "variables.tf", "outputs.tf", "versions.tf", "scripts"];
        let tar = [&["-czf", archive.to_str().unwrap()][..], &files].concat();
        duct::cmd("tar", tar).dir(&self.gcloud_module).run().unwrap();
        format!("file://{}", archive.display())
    }

    fn row(&mut self, work: &str, cells: [String; 4], is_met: bool) {
        self.missed += usize::from(!is_met);
        println!("| {work} | {}{} |", cells.join(" | "), if is_met { "" } else { " **missed**" });
    }

    pub fn finish(self) -> ExitCode {
        eprintln!("goals missed: {}", self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}

impl<'a> Job<'a> {
    /// `args` are split as a shell would.
    pub fn new(sandbox: &'a Sandbox, program: impl AsRef<OsStr>, args: &str) -> Self {
        let args = shlex::split(args).unwrap().into_iter().map(Into::into);
        let words = [program.as_ref().to_owned()].into_iter().chain(args).collect();
        Self {
            sandbox,
            words,
            stdin: None,
            folder: sandbox.root().to_owned(),
            output: None,
            exit_code: 0,
        }
    }

    pub fn gkehook(sandbox: &'a Sandbox, args: &str) -> Self {
        Self::new(sandbox, gkehook_path(), args)
    }

    pub fn stdin(self, file: PathBuf) -> Self {
        Self { stdin: Some(file), ..self }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn exiting(self, exit_code: i32) -> Self {
        Self { exit_code, ..self }
    }

    /// Each run starts without this folder of the sandbox.
    pub fn making(self, folder: &str) -> Self {
        Self { output: Some(self.sandbox.path(folder)), ..self }
    }

    pub fn time(&self) -> Duration {
        if let Some(folder) = self.output.as_ref().filter(|folder| folder.exists()) {
            std::fs::remove_dir_all(folder).unwrap();
        }
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .env_clear()
            .envs(&self.sandbox.env)
            .current_dir(&self.folder);
        let stdin = self.stdin.as_ref().map(|file| std::fs::File::open(file).unwrap());
        command.stdin(stdin.map_or(Stdio::null(), Stdio::from)).stdout(Stdio::null());
        let started = Instant::now();
        let output = command.output().unwrap();
        let elapsed = started.elapsed();
        assert!(
            output.status.code() == Some(self.exit_code),
            "{:?}: {}",
            self.words,
            String::from_utf8_lossy(&output.stderr)
        );
        elapsed
    }

    /// Peak resident memory, in MB.
    pub fn megabytes(&self) -> f64 {
        let mut timed = self.clone();
        let report = self.sandbox.path("peak-memory");
        let time = ["/usr/bin/time".into(), "-qf%M".into(), "-o".into(), report.into_os_string()];
        timed.words.splice(..0, time);
        timed.time();
        self.sandbox.read("peak-memory").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

fn shown(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        millis @ ..100.0 => format!("{millis:.1} ms"),
        millis @ ..1000.0 => format!("{millis:.0} ms"),
        millis => format!("{:.1} s", millis / 1e3),
    }
}

/// After a warm-up, runs the jobs in rounds for about three seconds. A job that takes over ten
/// seconds runs once.
pub fn medians<const N: usize>(jobs: [&Job; N]) -> [Duration; N] {
    let first = jobs.map(Job::time);
    let mut times = [const { Vec::new() }; N];
    let (started, mut rounds) = (Instant::now(), 0);
    while rounds < 5 || started.elapsed().as_secs() < 3 && rounds < 300 {
        for ((job, first), times) in jobs.iter().zip(first).zip(&mut times) {
            match first.as_millis() {
                10_000.. => times.push(first),
                100.. => times.push(job.time()),
                _ => times.extend((0..5).map(|_| job.time())),
            }
        }
        rounds += 1;
    }
    times.map(median_of)
}

pub fn median_of(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[times.len() / 2]
}

/// The simulator over HTTPS, and a sandbox where gkehook and real gcloud trust it among all of
/// the system's roots.
pub fn secure_gke(clusters: impl IntoIterator<Item = serde_json::Value>) -> (Gke, Sandbox) {
    let authority = Authority::generate();
    let gke = Gke::listen(Some(&authority.issue("gke")), clusters);
    let mut sandbox = gke.sandbox();
    let roots = std::fs::read_to_string("/etc/ssl/certs/ca-certificates.crt").unwrap();
    let bundle = sandbox.write("roots.pem", roots + &authority.pem());
    sandbox.set("SSL_CERT_FILE", &bundle).set("CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", &bundle);
    lab::add_gcloud(sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN));
    (gke, sandbox)
}
