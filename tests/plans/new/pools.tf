#> note default-service-account
#> passes initial-node-count
resource "google_container_cluster" "plain" {
  name               = "plain"
  initial_node_count = 1
  min_master_version = "1.35.1-gke.100"
}

#> error docker-image disk-type disk-size reserved-metadata cgroup-v1
resource "google_container_node_pool" "bad_nodes" {
  name    = "bad-nodes"
  cluster = google_container_cluster.plain.id
  node_config {
    image_type   = "COS"
    machine_type = "c3-standard-4"
    disk_type    = "pd-standard"
    disk_size_gb = 11
    metadata     = { startup-script = "true" }
    linux_node_config { cgroup_mode = "CGROUP_MODE_V1" }
  }
}

#> passes disk-type disk-size network-policy-machine pool-name-length pool-name-conflict
#> passes node-count-conflict autoscaling-limits upgrade-settings max-pods node-account-disabled
resource "google_container_node_pool" "good_nodes" {
  cluster            = google_container_cluster.plain.id
  name               = "a-name-of-just-thirty-nine-characters-x"
  node_count         = 1
  initial_node_count = 0
  max_pods_per_node  = 512
  node_config {
    machine_type    = "g1-small"
    disk_type       = "pd-standard"
    disk_size_gb    = 12
    service_account = google_service_account.nodes.email
  }
  autoscaling {
    total_min_node_count = 3
    total_max_node_count = 3
  }
  upgrade_settings {
    max_surge       = 0
    max_unavailable = 1
  }
}

#> error pool-name-length pool-name-conflict node-count-conflict autoscaling-limits
#> error upgrade-settings max-pods
resource "google_container_node_pool" "bad_settings" {
  cluster            = google_container_cluster.plain.id
  name               = "a-name-that-is-forty-one-characters-long1"
  name_prefix        = "pool-"
  node_count         = 1
  initial_node_count = 1
  max_pods_per_node  = 513
  autoscaling {
    min_node_count = 4
    max_node_count = 3
  }
  upgrade_settings {
    strategy  = "BLUE_GREEN"
    max_surge = 1
  }
}

#> error autoscaling-limits upgrade-settings
resource "google_container_node_pool" "stuck" {
  name    = "stuck"
  cluster = google_container_cluster.plain.id
  autoscaling {
    max_node_count       = 3
    total_max_node_count = 9
  }
  upgrade_settings {
    max_surge       = 0
    max_unavailable = 0
  }
}

#> unchecked docker-image windows-image default-service-account
resource "google_container_node_pool" "undecided" {
  name    = "undecided"
  cluster = google_container_cluster.plain.id
  node_config {
    image_type      = terraform_data.later.id
    service_account = terraform_data.later.id
  }
}

resource "google_service_account" "retired" {
  account_id = "retired"
  disabled   = true
}

#> error node-account-disabled
resource "google_container_node_pool" "locked_out" {
  name    = "locked-out"
  cluster = google_container_cluster.plain.id
  node_config { service_account = google_service_account.retired.email }
}

# A dynamic block that waits on terraform_data.later would look the same as none.
#> warning workload-identity-required
resource "google_container_node_pool" "no_identity" {
  name    = "no-identity"
  cluster = google_container_cluster.plain.id
  node_config {
    workload_metadata_config { mode = "GKE_METADATA" }
  }
}

resource "google_project_default_service_accounts" "strict" {
  project = "strict"
  action  = "DELETE"
}

# The default pool runs for a moment, even though it is removed.
#> error default-service-account
resource "google_container_cluster" "strict" {
  name                     = "strict"
  initial_node_count       = 1
  project                  = "strict"
  remove_default_node_pool = true
  node_config { machine_type = "e2-small" }
}

#> error docker-image
#> passes initial-node-count
resource "google_container_cluster" "inline" {
  name = "inline"
  node_pool { name = "linux" }
  node_pool {
    name = "old"
    node_config { image_type = "UBUNTU" }
  }
}

#> warning identity-pool-order
resource "google_service_account_iam_member" "early" {
  service_account_id = google_service_account.nodes.name
  role               = "roles/iam.workloadIdentityUser"
  member             = "serviceAccount:acme.svc.id.goog[web/app]"
}

#> passes identity-pool-order
resource "google_service_account_iam_member" "ordered" {
  service_account_id = google_service_account.nodes.name
  role               = "roles/iam.workloadIdentityUser"
  member             = "serviceAccount:acme.svc.id.goog[web/app]"
  depends_on         = [google_container_node_pool.linux]
}
