//! Starts the GKE simulator, and waits on a cluster as it comes up: `cargo run --example demo`.

#[path = "../tests/support/mod.rs"]
mod support;

use serde_json::json;
use support::gke::{Gke, cluster, operation, pool};

fn main() {
    // With arguments, this program is gkehook itself.
    if std::env::args().len() > 1 {
        std::process::exit(gkehook::cli::main());
    }
    let gke = cluster_coming_up();
    let mut sandbox = gke.sandbox();
    for name in ["TERM", "NO_COLOR"] {
        std::env::var_os(name).map(|value| sandbox.set(name, value));
    }
    let args = ["wait", "gke", "prod", "--project", "acme", "--json"];
    eprintln!("$ gkehook {}", args.join(" "));
    let wait = sandbox.command(std::env::current_exe().unwrap(), &args);
    wait.run().expect("the wait should succeed");
}

fn cluster_coming_up() -> Gke {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.state().operations.push(operation("create-cluster", "CREATE_CLUSTER", "prod"));
    gke.at(2500, |state| {
        state.set_status("prod", "RUNNING");
        state.finish("create-cluster");
        state.cluster("prod")["nodePools"] = json!([pool("web", "PROVISIONING")]);
        state.operations.push(operation("create-pool", "CREATE_NODE_POOL", "prod/nodePools/web"));
    });
    for nodes in 0..3 {
        gke.at(2500 + nodes * 1900, move |state| {
            state.operation("create-pool")["progress"] = json!({ "metrics": [
                { "name": "NODES_DONE", "intValue": nodes.to_string() },
                { "name": "NODES_TOTAL", "intValue": "3" },
            ]});
        });
    }
    gke.at(9000, |state| {
        state.finish("create-pool");
        state.cluster("prod")["nodePools"][0]["status"] = "RUNNING".into();
    });
    gke
}
