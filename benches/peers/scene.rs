//! Everything that the commands work on, small or large, behind a network that can be slowed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Bench;
use crate::support::archives;
use crate::support::gke::{Gke, TOKEN, cluster, operation};
use crate::support::kubernetes::ApiServer;
use crate::support::rancher::{Cluster, Rancher};
use crate::support::sandbox::{Sandbox, gkehook_path};
use crate::support::server::{Request, Response};
use crate::support::{access, lab, plans};
use crate::{patch, preflight};

pub struct Size {
    pub clusters: usize,
    /// Finished operations, Kubernetes objects, Rancher nodes, versions and files of the SDK.
    pub items: usize,
    pub contexts: usize,
    /// Of a plan; also the lines that a shell loop reads.
    pub resources: usize,
    pub modules: usize,
}

pub const SMALL: Size = Size { clusters: 1, items: 3, contexts: 1, resources: 10, modules: 1 };
pub const LARGE: Size =
    Size { clusters: 300, items: 3_000, contexts: 1_000, resources: 10_000, modules: 200 };

pub struct Scene {
    pub sandbox: Sandbox,
    pub sdk_url: String,
    delay: Arc<AtomicU64>,
    _servers: (Gke, ApiServer, Rancher),
}

impl Scene {
    pub fn new(bench: &Bench, size: &Size) -> Self {
        let nodes = vec!["active"; size.items];
        let rancher = Rancher::start(vec![Cluster { nodes, ..Cluster::ready() }]);
        let (gke, api) = access::prod();
        let delay = Arc::new(AtomicU64::new(0));
        let millis = delay.clone();
        let slow = move |_: &Request| {
            std::thread::sleep(Duration::from_millis(millis.load(Ordering::SeqCst)));
            None
        };
        gke.route(slow.clone());
        api.intercept(slow.clone());
        rancher.intercept(move |request, _| slow(request));
        fill_google(&gke, size);
        for number in 0..size.items {
            let metadata = json!({ "name": format!("web-{number}"), "namespace": "default" });
            api.put(json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata }));
        }

        let mut sandbox = gke.sandbox();
        rancher.serve(&mut sandbox);
        access::add_fleet(&gke, &mut sandbox);
        let (bin, kubeconfig) = (sandbox.path("bin"), sandbox.path("home/.kube/config"));
        sandbox
            .set("KUBECONFIG", kubeconfig)
            .set("GKEHOOK_TOOLS", lab::tools())
            .set("WINEPATH", format!("Z:{}", bin.display()))
            .set("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN)
            .set("CLOUDSDK_API_ENDPOINT_OVERRIDES_OPENIDCONNECT", &gke.server.url);
        // The children are gkehook again, since only our own part is to be timed.
        for name in ["gkehook", "gcloud", "kubectl"] {
            std::fs::copy(gkehook_path(), bin.join(name)).unwrap();
            std::fs::copy(lab::windows_build(), bin.join(name).with_extension("exe")).unwrap();
        }
        preflight::write_plan(&sandbox, "plan.json", &preflight::SITE, size.resources);
        sandbox.write("home/.kube/config", access::crowded_kubeconfig(size.contexts));
        sandbox.run(&format!("credentials {}", access::CONTEXT)).succeeds();
        patch::install_modules(bench, &sandbox, size.modules);
        let sdk_url = format!("{}/sdk.tar.gz", gke.server.url);
        Self { sandbox, sdk_url, delay, _servers: (gke, api, rancher) }
    }

    /// Runs `work` with that many milliseconds added to each reply.
    pub fn slowed<T>(&self, millis: u64, work: impl FnOnce() -> T) -> T {
        self.delay.store(millis, Ordering::SeqCst);
        let result = work();
        self.delay.store(0, Ordering::SeqCst);
        result
    }
}

fn fill_google(gke: &Gke, size: &Size) {
    let mut state = gke.state();
    state.clusters.extend((1..size.clusters).map(|n| cluster(&format!("c{n}"), "RUNNING")));
    for number in 0..size.items {
        let (name, target) = (format!("op-{number}"), format!("c{}", number % size.clusters));
        state.operations.push(operation(&name, "UPGRADE_MASTER", &target));
        state.finish(&name);
    }
    drop(state);
    let mut offer = plans::server_config();
    for list in ["validMasterVersions", "validNodeVersions"] {
        let more = (0..size.items).map(|number| Value::from(format!("1.29.2-gke.{number}")));
        offer[list].as_array_mut().unwrap().extend(more);
    }
    let sdk = sdk_archive(size.items);
    gke.route(move |request| match request.path.rsplit('/').next()? {
        "serverConfig" => Some(Response::json(200, offer.clone())),
        "sdk.tar.gz" => Some(Response::new(200, "application/gzip", sdk.clone())),
        _ => None,
    });
}

fn sdk_archive(files: usize) -> Vec<u8> {
    let modules = (1..files).map(|number| format!("lib/{}/{number}.py", number / 20));
    let names = modules.chain(["bin/gcloud".to_owned()]);
    let files = Vec::from_iter(names.map(|it| (format!("google-cloud-sdk/{it}"), it.repeat(500))));
    archives::tar(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}
