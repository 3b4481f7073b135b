//! The errors that GKE gives only once it has begun. `wait gke` explains them after the event, and
//! `preflight` before it, both in these words.

#[derive(Debug)]
pub struct LateError {
    /// Parts of GKE's message, with " … " for whatever lies between two of them.
    pub phrases: &'static [&'static str],
    pub cause: &'static str,
    pub fix: &'static str,
}

impl LateError {
    pub fn advice(&self) -> String {
        format!("{}. {}.", self.cause, self.fix)
    }

    fn is_in(&self, message: &str) -> bool {
        self.phrases.iter().any(|phrase| {
            let phrase = phrase.to_lowercase();
            let mut parts = phrase.split(" … ");
            parts.try_fold(message, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        })
    }
}

/// The cause and fix of an error from GKE, if it is a known one.
pub fn hint(message: &str) -> Option<String> {
    // Capitals and spacing drift between GKE's versions.
    let message = crate::system::text::one_line(message).to_lowercase();
    // A message may report a symptom and then its cause, so a symptom is the last resort.
    let is_symptom = |error: &LateError| {
        [&API_SERVER_UNHEALTHY, &NODES_NOT_REGISTERED].iter().any(|it| std::ptr::eq(*it, error))
    };
    let matches = ALL.iter().filter(|error| error.is_in(&message));
    matches.min_by_key(|error| is_symptom(error)).map(|error| error.advice())
}

macro_rules! late_errors {
    ($($name:ident: $phrases:expr, $cause:literal, $fix:literal;)*) => {
        $(pub static $name: LateError = LateError { phrases: &$phrases, cause: $cause, fix: $fix };)*
        pub static ALL: &[&LateError] = &[$(&$name),*];
    };
}

late_errors! {
    WINDOWS_WORKLOAD_IDENTITY: ["Workload Identity is not supported on Windows nodes"],
        "This GKE version has no Workload Identity for Windows nodes",
        "Upgrade to 1.21 or later, or give the Windows pool the metadata mode GCE_METADATA";
    NO_LINUX_POOL: ["require at least one other Linux node pool"],
        "A Windows pool needs a Linux pool that already exists",
        "Add a Linux pool, and put it in the Windows pool's depends_on";
    WINDOWS_CONCEALMENT: ["do not support metadata concealment"],
        "Windows nodes have no metadata concealment",
        "Expose the node's metadata (GCE_METADATA) instead of SECURE";
    DOCKER_IMAGE: ["based on Docker container runtimes is not supported"],
        "GKE 1.24 and later refuse node images that run Docker",
        "Use the image's _CONTAINERD variant";
    DEFAULT_ACCOUNT_GONE: [
            "compute@developer.gserviceaccount.com … does not exist",
            "Gaia id not found for email",
        ],
        "The nodes' service account does not exist; nodes that name none use the project's \
         default compute account",
        "Set node_config.service_account on every pool, and on the cluster too, whose default \
         pool runs even if it is then removed";
    CANNOT_ACT_AS: ["does not have access to service account"],
        "The caller may not act as the nodes' service account",
        "Grant the caller roles/iam.serviceAccountUser on that account";
    API_SERVER_UNHEALTHY: ["kube-apiserver … is unhealthy", "KubeApiserverReady"],
        "The API server did not come up: on a new cluster a Services range bigger than /12 does \
         that, while during an upgrade it often passes",
        "Give a new cluster a Services range of /20, or none; retry an upgrade";
    NODES_NOT_REGISTERED: ["nodes out of … have registered"],
        "Nodes cannot register when their service account is disabled or lacks its role, or when \
         they have no route to Google's APIs",
        "Enable the account and grant it roles/container.defaultNodeServiceAccount; give private \
         nodes Private Google Access or Cloud NAT, and allow their egress";
    SERVICES_RANGE_TOO_BIG: ["Services CIDR range is smaller than minimum"],
        "The Services range is too big (GKE's message compares prefix lengths, so it reads \
         backwards)",
        "Use /16 at most; /20 is the default";
    POD_RANGE_TOO_SMALL: ["Cluster CIDR range is greater than maximum"],
        "The Pod range that GKE is to make is too small (GKE's message compares prefix lengths, \
         so it reads backwards)",
        "Use /21 at least, or name a secondary range of the subnet";
    RANGE_NOT_FOUND: ["secondary range … not found in network"],
        "The subnet has no secondary range of that name",
        "Correct the range's name or the subnet, or add the range";
    ADDRESSES_EXHAUSTED: ["IP_SPACE_EXHAUSTED", "IP space of … is exhausted"],
        "A range has no room for more nodes: the subnet's primary range, or the Pod range if a \
         range is named too",
        "Enlarge the range, add a Pod range, or allow fewer Pods per node";
    CONTROL_PLANE_OVERLAP: [
            "master_ipv4_cidr … overlaps with an existing network",
            "conflicts with an existing subnet in one of the peered VPCs",
        ],
        "The control plane's range is in use in this network or a peered one, where a cluster \
         that was just deleted may still hold it",
        "Choose another /28 for master_ipv4_cidr_block";
    RANGE_OVERLAP: ["Invalid IPCidrRange … conflicts with existing subnetwork"],
        "Two ranges of one network overlap, as also happens when two new clusters pick theirs at \
         once",
        "Make the ranges disjoint, or retry if GKE picked them";
    SERVICES_RANGE_TAKEN: ["is already used by another cluster"],
        "Another cluster holds the Services range, or a deleted one is still on record for it",
        "Give this cluster a Services range of its own, or none";
    SUBNET_REQUIRED: ["uses manual subnet mode and requires specifying a subnetwork"],
        "A custom-mode network has no default subnet",
        "Set the cluster's subnetwork";
    ALLOW_LIST_REQUIRED: [
            "Master authorized networks must be enabled if private endpoint is enabled",
        ],
        "A private endpoint needs authorized networks to be on",
        "Add a master_authorized_networks_config block, even an empty one";
    PUBLIC_ALLOW_LIST: ["is not a reserved network, which is required for private endpoints"],
        "A private endpoint cannot authorize a public range",
        "Authorize only private ranges, or turn enable_private_endpoint off";
    DEFAULT_SNAT: ["must disable default sNAT"],
        "A private cluster that uses public addresses needs default SNAT to be off",
        "Set default_snat_status.disabled, or use private ranges";
    CHANNEL_MANAGEMENT: [
            "Auto_upgrade cannot be false when release_channel",
            "Auto_upgrade must be true when",
            "auto_repair cannot be false",
        ],
        "GKE has refused pools without auto-upgrade or auto-repair in a release channel, and a \
         cluster that names no channel is put in one",
        "Leave both on, and hold upgrades back with a maintenance exclusion";
    VERSION_NOT_OFFERED: [
            "Master version … is unsupported",
            "No valid versions with the prefix",
            "channel supported versions",
        ],
        "The version is retired, or is not on offer in this channel or location",
        "Resolve it again with `gkehook versions`";
    NODES_NEWER: ["cannot be greater than current master version"],
        "Nodes cannot be newer than the control plane",
        "Upgrade the control plane first";
    UPGRADE_STEP: ["more than a minor version at a time", "not newer than the current version"],
        "The control plane only moves forward, one minor version at a time",
        "Upgrade through each minor version in turn";
    NO_INITIAL_NODES: ["initial_node_count must be greater than zero"],
        "A Standard cluster starts with at least one node, even if its default pool is then \
         removed",
        "Set the cluster's initial_node_count to 1";
    DATAPLANE_NETWORK_POLICY: ["DatapathProvider=ADVANCED_DATAPATH is not allowed"],
        "Dataplane V2 enforces network policy itself, and GKE refuses a second enforcer",
        "Turn network_policy off";
    NETWORK_POLICY_ADDON: ["network policy addon must be enabled"],
        "An existing cluster's nodes cannot enforce network policy while its add-on is off",
        "Set addons_config.network_policy_config.disabled to false first";
    NO_IDENTITY_POOL: ["Identity Pool does not exist"],
        "The workload pool appears only with the project's first cluster that has Workload \
         Identity",
        "Put that cluster in the IAM binding's depends_on";
    QUOTA: ["Insufficient regional quota"],
        "The nodes need more than the region's quota, often through 100 GB disks in each of three \
         zones",
        "Use smaller disks or fewer zones, or ask for more quota";
    STOCKOUT: ["GCE_STOCKOUT", "does not have enough resources available"],
        "The zone has run out of that machine type",
        "Try another zone or machine type";
    EXTERNAL_IP_POLICY: ["vmExternalIpAccess violated"],
        "An organization policy forbids nodes with public addresses",
        "Use private nodes or change the policy, then create the cluster again";
    API_DISABLED: ["Kubernetes Engine API has not been used in project"],
        "The project's Kubernetes Engine API is off",
        "Enable container.googleapis.com";
    MAINTENANCE_TOO_SHORT: ["without 48h maintenance availability"],
        "The maintenance policy leaves GKE under 48 hours, counting only spans of four hours or \
         more",
        "Make the window longer or more frequent, or shorten the exclusions";
    DISK_TYPE: ["disk type cannot be used by … machine type"],
        "The machine series cannot boot from that type of disk",
        "Leave disk_type unset";
    ZONAL_AUTOPILOT: ["Autopilot clusters must be regional"],
        "An Autopilot cluster cannot be zonal",
        "Give a region as its location";
    CGROUP_V1: ["Node pools with cgroupv1 is not supported"],
        "GKE 1.35 and later have no cgroup v1",
        "Use CGROUP_MODE_V2";
    POOL_NAME_TOO_LONG: ["Node_pool.name must be less than 40 characters"],
        "The node pool's name is too long",
        "Keep it under 40 characters";
    OPERATION_RUNNING: ["Cluster is running incompatible operation"],
        "Another operation holds the cluster",
        "Run `gkehook wait gke --until idle`, then retry";
}
