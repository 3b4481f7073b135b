//! The pages that rules rest on.

macro_rules! pages {
    ($site:literal: $($name:ident = $path:literal,)*) => {
        $(pub const $name: &str = concat!($site, $path);)*
    };
}

pages! { "https://docs.cloud.google.com/":
    ALIAS_IPS = "kubernetes-engine/docs/concepts/alias-ips",
    CHANNELS = "kubernetes-engine/docs/concepts/release-channels",
    NODE_CONFIG_API = "kubernetes-engine/docs/reference/rest/v1/NodeConfig",
    POD_CIDR = "kubernetes-engine/docs/how-to/flexible-pod-cidr",
    ROUTES_BASED = "kubernetes-engine/docs/how-to/routes-based-cluster",
    SUBNETS = "vpc/docs/subnets",
    TROUBLE_ISOLATION = "kubernetes-engine/docs/troubleshooting/network-isolation",
    TROUBLE_VPC = "kubernetes-engine/docs/troubleshooting/vpc-clusters",
    VERSIONING = "kubernetes-engine/versioning",
    WINDOWS = "kubernetes-engine/docs/concepts/windows-server-gke",
    WINDOWS_CREATION = "kubernetes-engine/docs/how-to/creating-a-cluster-windows",
    WINDOWS_SAC = "kubernetes-engine/docs/archive/windows-server-sac",
}

pages! { "https://github.com/":
    CLUSTER_DOCS = "hashicorp/terraform-provider-google/blob/main/website/docs/r/container_cluster.html.markdown",
    POOL_DOCS = "hashicorp/terraform-provider-google/blob/main/website/docs/r/container_node_pool.html.markdown",
    PROVIDER_CODE = "hashicorp/terraform-provider-google/tree/main/google/services/container",
    GCPDIAG = "GoogleCloudPlatform/gcpdiag/tree/main/gcpdiag/lint/gke",
    KUBERNETES_PROVIDER = "hashicorp/terraform-provider-kubernetes/tree/main/manifest",
}
