#> passes node-version version-alias
resource "google_container_cluster" "stable" {
  name               = "stable"
  initial_node_count = 1
  min_master_version = "1.34.2-gke.900"
  node_version       = "1.34.2-gke.800"
  release_channel { channel = "STABLE" }
}

#> error nodes-newer
#> warning pinned-auto-upgrade
resource "google_container_node_pool" "ahead" {
  name    = "ahead"
  cluster = google_container_cluster.stable.id
  version = "1.34.2-gke.1000"
}

#> warning channel-management
resource "google_container_node_pool" "frozen" {
  name    = "frozen"
  cluster = google_container_cluster.stable.id
  management { auto_upgrade = false }
}

# Pinned in the way that outlives "no channel".
#> passes no-channel
resource "google_container_cluster" "held" {
  name               = "held"
  initial_node_count = 1
  min_master_version = "1.34.2-gke.900"
  release_channel { channel = "REGULAR" }
  maintenance_policy {
    daily_maintenance_window { start_time = "03:00" }
    maintenance_exclusion {
      exclusion_name = "hold"
      start_time     = "2027-01-01T00:00:00Z"
      end_time       = "2027-06-01T00:00:00Z"
      exclusion_options { scope = "NO_MINOR_OR_NODE_UPGRADES" }
    }
  }
}

#> passes nodes-newer pinned-auto-upgrade channel-management version-alias
resource "google_container_node_pool" "held" {
  name    = "held"
  cluster = google_container_cluster.held.id
  version = "1.34.2-gke.900"
  management { auto_upgrade = true }
}

#> passes version-skew cgroup-v1
resource "google_container_node_pool" "two_behind" {
  name    = "two-behind"
  cluster = google_container_cluster.held.id
  version = "1.32.9-gke.100"
  node_config {
    linux_node_config { cgroup_mode = "CGROUP_MODE_V1" }
  }
}

#> warning version-skew version-alias
resource "google_container_node_pool" "three_behind" {
  name    = "three-behind"
  cluster = google_container_cluster.held.id
  version = "1.31"
}

#> error version-skew
resource "google_container_node_pool" "four_behind" {
  name    = "four-behind"
  cluster = google_container_cluster.held.id
  version = "1.30.9-gke.100"
}

#> warning no-channel version-alias
resource "google_container_cluster" "unenrolled" {
  name               = "unenrolled"
  initial_node_count = 1
  min_master_version = "1.34."
  release_channel { channel = "UNSPECIFIED" }
}

#> passes channel-management pinned-auto-upgrade nodes-newer
resource "google_container_node_pool" "unenrolled" {
  name    = "unenrolled"
  cluster = google_container_cluster.unenrolled.id
  version = "1.34.2-gke.900"
  management { auto_upgrade = false }
}

#> error node-version
resource "google_container_cluster" "floorless" {
  name               = "floorless"
  initial_node_count = 1
  node_version       = "1.34.2-gke.900"
}

#> warning version-prefix
data "google_container_engine_versions" "retired" {
  location       = "us-central1"
  version_prefix = "1.11."
}

#> warning version-prefix
data "google_container_engine_versions" "loose" {
  location       = "us-central1"
  version_prefix = "1.3"
}

#> passes version-prefix
data "google_container_engine_versions" "exact" {
  location       = "us-central1"
  version_prefix = "1.33."
}
