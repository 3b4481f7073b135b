provider "google" {
  project = "acme"
  region  = "us-central1"
}

variable "after" { default = true }

# Only a label changes, so what GKE accepted before is no finding.
#> passes no-channel deletion-protection
resource "google_container_cluster" "legacy" {
  name                     = "legacy"
  initial_node_count       = 1
  deletion_protection      = false
  location                 = "us-central1-a"
  min_master_version       = "1.21.14-gke.100"
  resource_labels          = { edited = var.after }
  remove_default_node_pool = true
  release_channel { channel = "UNSPECIFIED" }
}

#> passes windows-image windows-linux-pool
resource "google_container_node_pool" "legacy" {
  name    = "legacy"
  cluster = google_container_cluster.legacy.id
  node_config { image_type = "WINDOWS_SAC" }
}

#> error nodes-newer
resource "google_container_node_pool" "ahead" {
  name    = "ahead"
  cluster = google_container_cluster.legacy.id
  version = var.after ? "1.22.1-gke.100" : "1.21.14-gke.100"
  management { auto_upgrade = false }
}

#> error workload-identity-required
#> passes docker-image
resource "google_container_node_pool" "added" {
  name    = "added"
  cluster = google_container_cluster.legacy.id
  count   = var.after ? 1 : 0
  node_config {
    image_type = "COS"
    workload_metadata_config { mode = "GKE_METADATA" }
  }
}

#> error upgrade-step network-policy-addon
resource "google_container_cluster" "skipping" {
  name                = "skipping"
  initial_node_count  = 1
  deletion_protection = false
  location            = "us-central1-a"
  min_master_version  = var.after ? "1.33" : "1.31.5-gke.100"
  network_policy { enabled = var.after }
  addons_config {
    network_policy_config { disabled = true }
  }
}

#> passes upgrade-step network-policy-addon
resource "google_container_cluster" "stepping" {
  name                     = "stepping"
  initial_node_count       = 1
  deletion_protection      = false
  location                 = "us-central1-a"
  remove_default_node_pool = true
  min_master_version       = var.after ? "1.22.1-gke.100" : "1.21.14-gke.100"
  network_policy { enabled = var.after }
  addons_config {
    network_policy_config { disabled = !var.after }
  }
}

# Four behind after the upgrade, but itself left alone.
#> warning version-skew
resource "google_container_node_pool" "left_behind" {
  name    = "left-behind"
  cluster = google_container_cluster.stepping.id
  version = "1.18.20-gke.100"
}

#> warning upgrade-step
#> error node-version
resource "google_container_cluster" "lowered" {
  name                     = "lowered"
  initial_node_count       = 1
  deletion_protection      = false
  location                 = "us-central1-a"
  remove_default_node_pool = true
  min_master_version       = var.after ? "1.32" : "1.33.5-gke.100"
  node_version             = var.after ? "1.33.6-gke.100" : null
}

#> error deletion-protection
resource "google_container_cluster" "protected" {
  name               = "protected"
  initial_node_count = 1
  count              = var.after ? 0 : 1
  location           = "us-central1-a"
}

#> error deletion-protection
resource "google_container_cluster" "renamed" {
  initial_node_count  = 1
  name                = var.after ? "new-name" : "old-name"
  location            = "us-central1-a"
  deletion_protection = !var.after
}

#> passes deletion-protection
resource "google_container_cluster" "unprotected" {
  name                = "unprotected"
  initial_node_count  = 1
  count               = var.after ? 0 : 1
  deletion_protection = false
  location            = "us-central1-a"
}
