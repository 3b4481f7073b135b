//! The user's kubeconfig is their data.

use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

use gkehook::kubernetes::kubeconfig::{NewEntry, PluginCall, parse};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{CONFIG, config, listing};
use crate::support::access::{CONTEXT, crowded_kubeconfig, google, parse_kubeconfig};
use crate::support::gke::{Gke, cluster};
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::{as_windows_saves, seeded};

const LOCK: &str = "home/.kube/config.lock";
const BY_HAND: &str = "\
# Mine.
apiVersion: v1
kind: Config
x-team: {name: café, size: 0012}
clusters:
  - name: gke_acme_europe-west1_prod
    x-note: kept
    cluster:
      server: https://old.invalid
      insecure-skip-tls-verify: true
      extensions: [{name: mine, extension: 1}]
  # The lab.
  - name: lab
    cluster:
      server: 'https://lab.invalid'   # moved in May
      insecure-skip-tls-verify: yes

contexts:
  - name: gke_acme_europe-west1_prod
    context: {cluster: lab, user: lab, namespace: shop}
users:
  - name: lab
    user:
      password: 1.10
      client-key-data: |
        - not an item
  - name: gke_acme_europe-west1_prod
    user: {token: stale, as: admin}
current-context: lab
# The end.
";

fn setup() -> (Gke, Sandbox) {
    let gke = google((0..32).map(|n| cluster(&format!("c{n}"), "RUNNING")));
    gke.state().clusters.push(cluster("prod", "RUNNING"));
    let sandbox = gke.sandbox();
    (gke, sandbox)
}

fn start(sandbox: &Sandbox, cluster: &str) -> duct::Handle {
    Run::start(sandbox.command(gkehook_path(), &["credentials", cluster]))
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn all_else_stays_as_it_was_written() {
    let (_gke, sandbox) = setup();
    sandbox.write(CONFIG, BY_HAND);
    sandbox.run("credentials prod").succeeds();
    let text = sandbox.read(CONFIG);
    let lines: Vec<_> = BY_HAND.lines().collect();
    for kept in [&lines[..5], &lines[11..19], &lines[21..27], &lines[30..]] {
        assert!(text.contains(&kept.join("\n")), "{kept:?} is not in:\n{text}");
    }
    let config = config(&sandbox);
    assert_eq!(config["current-context"], CONTEXT);
    assert_eq!(config["clusters"][0]["x-note"], "kept");
    let cluster = &config["clusters"][0]["cluster"];
    assert_eq!(keys(cluster), ["extensions", "server", "certificate-authority-data"]);
    assert_eq!(keys(&config["users"][1]["user"]), ["exec"]);
    let context = json!({ "cluster": CONTEXT, "user": CONTEXT, "namespace": "shop" });
    assert_eq!(config["contexts"][0]["context"], context);

    sandbox.run("credentials prod").succeeds();
    assert_eq!(sandbox.read(CONFIG), text);
    assert_eq!(listing(&sandbox, "home/.kube"), ["config"]);
    for saved in as_windows_saves(BY_HAND) {
        sandbox.write(CONFIG, saved);
        sandbox.run("credentials prod").succeeds();
        assert_eq!(sandbox.read(CONFIG), text);
    }
}

#[test]
fn every_layout_is_taken() {
    let (_gke, sandbox) = setup();
    for (text, clusters) in [
        ("# only a comment", 1),
        ("apiVersion: v1\nclusters: null\ncontexts: []\nusers:\ncurrent-context: \"\"", 1),
        ("---\nclusters:\n- name: a\n...\n", 2),
        ("  clusters:\n  - name: a\n", 2),
        ("clusters: [{name: a},\n  {name: b}]\n", 3),
        ("{\"clusters\": [{\"name\": \"a\"}]}", 2),
        (&format!("clusters:\n- name: {CONTEXT}\n- name: a\n- name: {CONTEXT}\n"), 2),
    ] {
        sandbox.write(CONFIG, text);
        sandbox.run("credentials prod").succeeds();
        assert_eq!(config(&sandbox)["clusters"].as_array().unwrap().len(), clusters, "{text}");
        assert_eq!(config(&sandbox)["current-context"], CONTEXT);
        assert_eq!(sandbox.read(CONFIG).starts_with('{'), text.starts_with('{'));
    }
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    let (_gke, sandbox) = setup();
    for contents in [
        &b"users:\n- user: {token: SECRET\n  name: [a"[..],
        b"SECRET words",
        b"clusters: SECRET",
        b"kind: Deployment",
        b"a: 1\n---\nb: 2\n",
        b"# caf\xe9\nclusters: []",
        b"users:\n- name: gke_acme_europe-west1_prod\n  user: SECRET",
    ] {
        let path = sandbox.write(CONFIG, contents);
        sandbox.run("credentials prod -v").fails(1, "nothing was changed").hides("SECRET");
        assert_eq!(std::fs::read(path).unwrap(), contents);
        assert_eq!(listing(&sandbox, "home/.kube"), ["config"]);
    }
    sandbox.run("credentials prod --kubeconfig home").fails(1, "not an ordinary file");
}

#[test]
fn the_file_is_the_flags_or_else_the_first_in_the_variable() {
    let (_gke, mut sandbox) = setup();
    let second = sandbox.write("second", "");
    let listed = std::env::join_paths(["".into(), sandbox.path("new/first"), second]).unwrap();
    sandbox.set("KUBECONFIG", listed);
    sandbox.run("credentials prod").succeeds();
    sandbox.run("credentials c1 --kubeconfig third").succeeds();
    assert_eq!(parse_kubeconfig(&sandbox.read("new/first"))["current-context"], CONTEXT);
    assert_eq!(sandbox.read("second"), "");
    assert!(sandbox.read("third").contains("_c1"));
    assert!(!sandbox.path(CONFIG).exists());
}

#[cfg(unix)]
#[test]
fn permissions_and_a_symlink_are_kept_and_a_new_file_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (_gke, sandbox) = setup();
    let mode = |path| std::fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777;
    sandbox.run("credentials prod").succeeds();
    assert_eq!(mode(CONFIG), 0o600);
    std::fs::set_permissions(sandbox.path(CONFIG), PermissionsExt::from_mode(0o640)).unwrap();
    symlink(CONFIG, sandbox.path("link")).unwrap();
    sandbox.run("credentials c1 --kubeconfig link").succeeds();
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(mode(CONFIG), 0o640);
    assert_eq!(config(&sandbox)["contexts"].as_array().unwrap().len(), 2);
}

#[test]
fn parallel_runs_leave_every_entry_even_behind_an_abandoned_lock() {
    let (_gke, sandbox) = setup();
    let lock = File::options().write(true).open(sandbox.write(LOCK, "")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    drop(lock);
    let runs: Vec<_> = (0..32).map(|n| start(&sandbox, &format!("c{n}"))).collect();
    runs.iter().for_each(|run| drop(Run::finish(run).succeeds()));
    for list in ["clusters", "users", "contexts"] {
        assert_eq!(config(&sandbox)[list].as_array().unwrap().len(), 32);
    }
    assert_eq!(listing(&sandbox, "home/.kube"), ["config"]);
}

#[test]
fn a_lock_that_kubectl_holds_is_waited_for() {
    let (_gke, sandbox) = setup();
    let lock = sandbox.write(LOCK, "");
    let run = start(&sandbox, "prod");
    while listing(&sandbox, "home/.kube").len() < 2 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(run.wait_timeout(Duration::from_millis(300)).unwrap().is_none());
    sandbox.write(CONFIG, "x-from-kubectl: 1\n");
    std::fs::remove_file(lock).unwrap();
    Run::finish(&run).succeeds();
    assert_eq!(config(&sandbox)["x-from-kubectl"], 1);
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_file_and_blocks_nobody() {
    let (_gke, sandbox) = setup();
    let before = crowded_kubeconfig(20);
    sandbox.write(CONFIG, &before);
    let started = Instant::now();
    Run::finish(&start(&sandbox, "prod")).succeeds();
    let (span, after) = (started.elapsed(), sandbox.read(CONFIG));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        sandbox.write(CONFIG, &before);
        let run = start(&sandbox, "prod");
        std::thread::sleep(span.mul_f64(random.f64()));
        run.kill().unwrap();
        run.wait().unwrap();
        assert!([&before, &after].contains(&&sandbox.read(CONFIG)));
        Run::finish(&start(&sandbox, "prod")).succeeds();
        assert_eq!(sandbox.read(CONFIG), after);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn any_text_in_any_entry_survives(
        names in prop::collection::btree_set("no|null|0[0-9]|1e3|- a|[ -~é\n]{1,8}", 1..4),
        word in "yes|~|0x1F|[ -~é\n\t]{0,12}",
        indent in "|  |    ",
    ) {
        let items = names.iter().map(|name| {
            format!("{indent}- name: {}\n{indent}  x: {}\n# Note.\n", json!(name), json!(word))
        });
        let text = format!("users:\n{}", items.collect::<String>());
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config");
        std::fs::write(&path, &text).unwrap();
        let entry = NewEntry {
            name: names.first().unwrap().clone(),
            server: word.clone(),
            ca: None,
            proxy_url: None,
            namespace: None,
            plugin: PluginCall { command: word.clone(), args: vec![word.clone()] },
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(entry.store(&path)).unwrap();

        let written = std::fs::read_to_string(&path).unwrap();
        prop_assert_eq!(written.matches("# Note.").count(), names.len());
        let mut users = parse(&written).unwrap()["users"].clone();
        let ours = users[0].as_object_mut().unwrap().remove("user").unwrap();
        prop_assert_eq!(&ours["exec"]["args"][0], &word);
        prop_assert_eq!(&users, &parse(&text).unwrap()["users"]);
    }
}
