provider "google" {
  project = "acme"
  region  = "us-central1"
}

#> passes live-version live-account-missing live-account-disabled live-range
resource "google_container_cluster" "good" {
  name               = "good"
  initial_node_count = 1
  min_master_version = "1.33"
  network            = "shared"
  subnetwork         = "nodes"
  release_channel { channel = "REGULAR" }
  node_config { service_account = "nodes@acme.iam.gserviceaccount.com" }
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
}

#> error live-version live-account-missing live-range
resource "google_container_cluster" "bad" {
  name               = "bad"
  initial_node_count = 1
  min_master_version = "1.25"
  network            = "shared"
  subnetwork         = "nodes"
  ip_allocation_policy { cluster_secondary_range_name = "pod" }
}

#> warning live-version
#> error live-account-disabled
resource "google_container_cluster" "unlisted" {
  name               = "unlisted"
  initial_node_count = 1
  min_master_version = "1.33.0-gke.1"
  node_config { service_account = "off@acme.iam.gserviceaccount.com" }
}

#> error live-version live-account-missing
resource "google_container_cluster" "too_early" {
  name               = "too-early"
  min_master_version = "1.35"
  enable_autopilot   = true
  release_channel { channel = "STABLE" }
  cluster_autoscaling {
    auto_provisioning_defaults { service_account = "gone@acme.iam.gserviceaccount.com" }
  }
}

#> unchecked live-version live-account-missing live-range
resource "google_container_cluster" "forbidden" {
  name               = "forbidden"
  initial_node_count = 1
  project            = "closed"
  min_master_version = "1.25"
  network            = "shared"
  subnetwork         = "nodes"
  ip_allocation_policy { cluster_secondary_range_name = "pod" }
}

resource "google_service_account" "new" {
  account_id = "brand-new"
}

#> passes live-account-missing
resource "google_container_node_pool" "new_account" {
  name    = "new-account"
  cluster = google_container_cluster.good.id
  node_config { service_account = google_service_account.new.email }
}

#> unchecked live-account-missing
resource "google_container_node_pool" "secret" {
  name    = "secret"
  cluster = google_container_cluster.good.id
  node_config { service_account = sensitive("hush-hush@acme.iam.gserviceaccount.com") }
}

#> error live-range
resource "google_container_node_pool" "own_range" {
  name    = "own-range"
  cluster = google_container_cluster.good.id
  node_config { service_account = "nodes@acme.iam.gserviceaccount.com" }
  network_config { pod_range = "more" }
}

locals {
  cluster = google_container_cluster.mixed.id
}

resource "google_container_cluster" "mixed" {
  name                     = "mixed"
  initial_node_count       = 1
  remove_default_node_pool = true
  node_config { service_account = "nodes@acme.iam.gserviceaccount.com" }
}

# The plan does not show that this is the Linux pool that the next one needs.
#> unchecked nodes-newer
resource "google_container_node_pool" "by_local" {
  name    = "by-local"
  cluster = local.cluster
  version = "1.33.2-gke.900"
  node_config { service_account = "nodes@acme.iam.gserviceaccount.com" }
  management { auto_upgrade = false }
}

#> unchecked windows-linux-pool
resource "google_container_node_pool" "windows" {
  name       = "windows"
  cluster    = google_container_cluster.mixed.id
  depends_on = [google_container_node_pool.by_local]
  node_config {
    service_account = "nodes@acme.iam.gserviceaccount.com"
    image_type      = "WINDOWS_LTSC_CONTAINERD"
  }
}
