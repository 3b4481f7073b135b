//! The rule for each kind, and `--for`.

use gkehook::kubernetes::readiness::{self, Goal, State};
use gkehook::kubernetes::resource::Resource;
use gkehook::kubernetes::yaml;
use serde_json::{Value, json};

pub fn resource(kind: &str) -> Resource {
    let (kind, group) = kind.split_once('.').unwrap_or((kind, ""));
    Resource {
        group: group.into(),
        version: "v1".into(),
        kind: kind.into(),
        plural: String::new(),
        aliases: Vec::new(),
        namespaced: true,
        has_status: kind != "Plain",
    }
}

pub fn judge(kind: &str, object: &Value, goals: &[Goal]) -> State {
    let json = object.to_string();
    readiness::judge(&resource(kind), &serde_json::from_str(&json).unwrap(), &json, goals)
}

/// Each case is an object's fields in YAML, and the start of its state as `Debug` prints it.
#[track_caller]
fn check(kind: &str, goals: &[&str], cases: &[(&str, &str)]) {
    let goals: Vec<Goal> = goals.iter().map(|goal| goal.parse().unwrap()).collect();
    for (fields, expected) in cases {
        let mut object = yaml::documents(&format!("{{{fields}}}")).unwrap().remove(0);
        object["metadata"]["generation"] = json!(2);
        let state = format!("{:?}", judge(kind, &object, &goals)).replace(['"', '\\'], "");
        assert!(state.starts_with(expected), "{kind} {fields}\n  is {state}\n  not {expected}");
    }
}

#[test]
fn deployment() {
    let with = |counts: &str, progress: &str| {
        format!(
            "spec: {{replicas: 2, progressDeadlineSeconds: 600}}, status: {{observedGeneration: 2, replicas: 2, \
             updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [{{type: Available, \
             status: 'True'}}, {{type: Progressing, status: 'True', reason: {progress}}}], {counts}}}"
        )
    };
    let (done, late) = ("NewReplicaSetAvailable", "ProgressDeadlineExceeded");
    check(
        "Deployment.apps",
        &[],
        &[
            (&with("", done), "Ready"),
            (&with("", "ReplicaSetUpdated"), "Pending(its rollout is not over"),
            (&with("readyReplicas: 1", done), "Pending(1 of 2 Pods are ready"),
            (&with("updatedReplicas: 0", done), "Pending(0 of 2 Pods are updated"),
            (&with("availableReplicas: 1", done), "Pending(1 of 2 Pods are available"),
            (&with("replicas: 3", done), "Pending(1 old or surplus"),
            (&with("observedGeneration: 1", done), "Pending(its status is from generation 1"),
            (&with("", late), "Failed(ProgressDeadlineExceeded"),
            (&with("observedGeneration: 1", late), "Pending"),
            (&with("replicas: many", done), "Pending(its spec or status has an unexpected form"),
            ("spec: {replicas: 0}, status: {}", "Pending(its controller has not seen it"),
        ],
    );
}

#[test]
fn stateful_set_under_each_strategy() {
    let with = |strategy: &str, counts: &str| {
        format!(
            "spec: {{replicas: 3, {strategy}}}, status: {{observedGeneration: 2, replicas: 3, readyReplicas: 3, \
             currentReplicas: 3, currentRevision: a, updateRevision: a, {counts}}}"
        )
    };
    let on_delete = "updateStrategy: {type: OnDelete}";
    let partition = "updateStrategy: {rollingUpdate: {partition: 1}}";
    check(
        "StatefulSet.apps",
        &[],
        &[
            (&with("", ""), "Ready"),
            (&with("", "updateRevision: b"), "Pending(revision b is still rolling out"),
            (&with("minReadySeconds: 5", ""), "Pending(0 of 3 Pods are available"),
            (&with(on_delete, "updateRevision: b"), "Ready"),
            (&with(on_delete, "readyReplicas: 2"), "Pending(2 of 3 Pods are ready"),
            (&with(partition, "updatedReplicas: 2"), "Ready"),
            (&with(partition, "updatedReplicas: 1"), "Pending(1 of 2 Pods are updated"),
        ],
    );
}

#[test]
fn daemon_set_and_replica_set() {
    let daemons = "status: {observedGeneration: 2, desiredNumberScheduled: 2, currentNumberScheduled: 2, \
                   numberReady: 2, numberAvailable: 2";
    check(
        "DaemonSet.apps",
        &[],
        &[
            (&format!("{daemons}, updatedNumberScheduled: 2}}"), "Ready"),
            (&format!("{daemons}}}"), "Pending(0 of 2 Pods are updated"),
            (&format!("{daemons}}}, spec: {{updateStrategy: {{type: OnDelete}}}}"), "Ready"),
            ("status: {desiredNumberScheduled: 0}", "Pending(its controller has not seen it"),
        ],
    );
    check(
        "ReplicaSet.apps",
        &[],
        &[
            (
                "status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, fullyLabeledReplicas: 1}",
                "Ready",
            ),
            (
                "status: {conditions: [{type: ReplicaFailure, status: 'True', message: quota}]}",
                "Pending(ReplicaFailure is True (quota",
            ),
        ],
    );
}

#[test]
fn job() {
    check(
        "Job.batch",
        &[],
        &[
            (
                "status: {startTime: '2026-01-01T00:00:00Z', active: 1}",
                "Pending(not complete (1 active",
            ),
            ("spec: {suspend: true}", "Pending(suspended"),
            ("status: {conditions: [{type: Complete, status: 'True'}]}", "Ready"),
            ("status: {conditions: [{type: Failed, status: 'False'}]}", "Pending"),
            (
                "status: {conditions: [{type: FailureTarget, status: 'True', reason: DeadlineExceeded}]}",
                "Failed(DeadlineExceeded",
            ),
        ],
    );
}

#[test]
fn pod() {
    let ready = "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}";
    check(
        "Pod",
        &[],
        &[
            (ready, "Ready"),
            (
                &format!("{ready}, metadata: {{deletionTimestamp: now, finalizers: [a]}}"),
                "Pending(being deleted, held by a",
            ),
            ("status: {phase: Succeeded}", "Ready"),
            ("status: {phase: Unknown}", "Pending(its phase is Unknown"),
            (
                "status: {phase: Failed, containerStatuses: [{name: a, state: {terminated: {reason: OOMKilled, exitCode: 137}}}]}",
                "Failed(container a: OOMKilled: exit code 137",
            ),
            (
                "status: {phase: Failed, reason: Evicted}, metadata: {ownerReferences: [{kind: Job, controller: true}]}",
                "Replaced(Evicted",
            ),
            ("status: {phase: Failed}, metadata: {ownerReferences: [{kind: ConfigMap}]}", "Failed"),
            (
                "status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}",
                "Pending(Unschedulable",
            ),
            (
                "status: {phase: Pending, initContainerStatuses: [{name: a, state: {waiting: {reason: ImagePullBackOff}}}]}",
                "Pending(container a: ImagePullBackOff",
            ),
        ],
    );
}

#[test]
fn the_other_built_in_kinds() {
    let condition = |fields| format!("status: {{conditions: [{{{fields}}}]}}");
    check(
        "Node",
        &[],
        &[
            ("", "Pending(no Ready condition"),
            (&condition("type: Ready, status: Unknown"), "Pending"),
        ],
    );
    check(
        "Service",
        &[],
        &[
            ("spec: {type: ClusterIP}", "Ready"),
            ("spec: {type: LoadBalancer, clusterIP: a}", "Pending"),
        ],
    );
    check(
        "Ingress.networking.k8s.io",
        &[],
        &[("status: {loadBalancer: {ingress: [{}]}}", "Pending")],
    );
    check(
        "Namespace",
        &[],
        &[("status: {phase: Active}", "Ready"), ("status: {phase: Terminating}", "Pending")],
    );
    check(
        "PersistentVolumeClaim",
        &[],
        &[("status: {phase: Pending}", "Pending"), ("status: {phase: Lost}", "Failed")],
    );
    check("CronJob.batch", &[], &[("status: {}", "Ready")]);
    check("APIService.apiregistration.k8s.io", &[], &[("", "Pending(no Available condition")]);
    check(
        "VolumeAttachment.storage.k8s.io",
        &[],
        &[("", "Pending"), ("status: {attached: true}", "Ready")],
    );
    check(
        "CertificateSigningRequest.certificates.k8s.io",
        &[],
        &[
            (&condition("type: Approved, status: 'True'"), "Pending"),
            (&condition("type: Denied, status: 'True'"), "Failed"),
            ("status: {certificate: abcd}", "Ready"),
        ],
    );
    check(
        "CustomResourceDefinition.apiextensions.k8s.io",
        &[],
        &[
            ("status: {conditions: null}", "Pending"),
            (&condition("type: Established, status: 'False', reason: Installing"), "Pending"),
            (&condition("type: NamesAccepted, status: 'False', reason: KindConflict"), "Failed"),
        ],
    );
}

#[test]
fn custom_resources() {
    check(
        "Plain.example.com",
        &[],
        &[("", "Ready"), ("status: {conditions: [{type: Ready, status: 'False'}]}", "Pending")],
    );
    check(
        "Deployment.example.com",
        &[],
        &[
            ("", "Unclear"),
            ("status: running", "Unclear"),
            ("status: {phase: Running, conditions: {ready: true}}", "Unclear"),
            ("status: {conditions: [{type: Ready, status: true, reason: null}]}", "Ready"),
            (
                "status: {conditions: [{type: Available, status: 'True'}, {type: Ready, status: 'False'}]}",
                "Pending",
            ),
            (
                "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}",
                "Pending(its status is from",
            ),
            (
                "status: {observedGeneration: '1', conditions: [{type: Ready, status: 'True'}]}",
                "Pending(its status is from",
            ),
            (
                "status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}",
                "Pending",
            ),
            ("status: {conditions: [{type: Stalled, status: 'True'}]}", "Failed"),
            (
                "status: {conditions: [{type: Stalled, status: 'True', observedGeneration: 1}]}",
                "Pending",
            ),
        ],
    );
    check("VolumeSnapshot.snapshot.storage.k8s.io", &[], &[("", "Unclear")]);
}

#[test]
fn goals_never_count_a_status_from_an_older_generation() {
    let cases = [
        ("status: {conditions: [{type: Synced, status: 'True'}]}", "Ready"),
        (
            "status: {observedGeneration: 1, conditions: [{type: Synced, status: 'True'}]}",
            "Pending(its status is from",
        ),
        (
            "status: {conditions: [{type: Synced, status: 'True', observedGeneration: 1}]}",
            "Pending",
        ),
        ("status: {conditions: [{type: Synced, status: 'False'}]}", "Pending"),
    ];
    check("Widget.example.com", &["condition=synced"], &cases);
    check(
        "Widget.example.com",
        &[r#"jsonpath={.status.conditions[?(@.type=="Synced")].status}=True"#],
        &cases,
    );
    check(
        "Widget.example.com",
        &["jsonpath={.spec.size}=3"],
        &[("spec: {size: 3}, status: {observedGeneration: 1}", "Ready")],
    );
}

#[test]
fn goals_add_up_and_beat_final_states() {
    let failed = "status: {phase: Failed, conditions: [{type: Ready, status: 'False'}]}";
    check(
        "Pod",
        &["condition=Ready=false", "jsonpath={.status.phase}=Failed"],
        &[(failed, "Ready")],
    );
    check("Pod", &["create", "condition=Ready"], &[(failed, "Failed")]);
    check("Pod", &["delete"], &[(failed, "Pending(it still exists")]);
    check(
        "Pod",
        &["condition=Redy"],
        &[(
            "status: {conditions: [{type: Ready}]}",
            "Pending(no Redy condition yet (it has Ready)",
        )],
    );
}

#[test]
fn jsonpath_in_kubectls_dialect_and_as_shells_mangle_it() {
    let object = "metadata: {labels: {app.kubernetes.io/name: 'a=b c'}}, \
                  spec: {paused: false, ports: [{name: http, port: 80}, {name: https, port: 443, tls: true}]}";
    for (path, expected) in [
        ("{.spec.paused}=false", "Ready"),
        ("'{.spec.paused}'=false", "Ready"),
        ("\"{ $.spec.paused }\"='false'", "Ready"),
        ("spec.paused=false", "Ready"),
        (".kind=Plain", "Ready"),
        (r"{.metadata.labels.app\.kubernetes\.io/name}=a=b c", "Ready"),
        ("{.metadata.labels['app.kubernetes.io/name']}", "Ready"),
        ("{.spec.ports[-1].port}=443", "Ready"),
        ("{.spec.ports[:1].port}=80", "Ready"),
        ("{.spec.ports[?(@.name==http)].port}=80", "Ready"),
        ("{.spec.ports[?(@.port > 99)].name}=https", "Ready"),
        ("{.spec.ports[?(@.tls)].name}=https", "Ready"),
        ("{..tls}=true", "Ready"),
        ("{.spec.ports[*].port}=80", "Pending({.spec.ports[*].port} is 443, not 80"),
        ("{.spec.ports[2]}", "Pending({.spec.ports[2]} is not set"),
        ("{.spec.ports}=80", "Pending({.spec.ports} is a list or a map"),
    ] {
        check("Plain.example.com", &[&format!("jsonpath={path}")], &[(object, expected)]);
    }
    for path in
        ["", "{}", "{.a", "{.a}=", "{.a}{.b}", "{.a[0,1]}", "{.a[?(@.b[?(@.c)])]}", "{range .a[*]}"]
    {
        assert!(format!("jsonpath={path}").parse::<Goal>().is_err(), "{path}");
    }
}
