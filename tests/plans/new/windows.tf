# Windows with Workload Identity, as it works today.
#> passes default-service-account
resource "google_container_cluster" "windows" {
  name                     = "windows"
  initial_node_count       = 1
  min_master_version       = "1.36"
  remove_default_node_pool = true
  workload_identity_config { workload_pool = "acme.svc.id.goog" }
  node_config { service_account = google_service_account.nodes.email }
}

#> passes docker-image workload-identity-required
resource "google_container_node_pool" "linux" {
  name    = "linux"
  cluster = google_container_cluster.windows.id
  node_config {
    image_type = "cos_containerd"
    workload_metadata_config { mode = "GKE_METADATA" }
  }
}

#> passes windows-image windows-workload-identity windows-linux-pool windows-ltsc2019
#> passes windows-machine-type windows-feature vpc-native-required extended-channel
#> passes workload-metadata-misplaced reserved-metadata
resource "google_container_node_pool" "windows" {
  name              = "windows"
  cluster           = google_container_cluster.windows.id
  depends_on        = [google_container_node_pool.linux]
  max_pods_per_node = 110
  node_config {
    image_type   = "WINDOWS_LTSC_CONTAINERD"
    machine_type = "n2-standard-2"
    metadata     = { workload = "batch", cluster_name = "windows" }
    windows_node_config { osversion = "OS_VERSION_LTSC2019" }
    workload_metadata_config { mode = "GKE_METADATA" }
  }
}

#> warning windows-linux-pool windows-feature windows-machine-type
resource "google_container_node_pool" "racing" {
  name              = "racing"
  cluster           = google_container_cluster.windows.id
  max_pods_per_node = 128
  node_config {
    image_type   = "WINDOWS_LTSC_CONTAINERD"
    machine_type = "n4-standard-2"
  }
}

# It waits for the Linux pool by way of another.
#> error windows-image windows-machine-type
#> passes windows-linux-pool
resource "google_container_node_pool" "retired" {
  name       = "retired"
  cluster    = google_container_cluster.windows.id
  depends_on = [google_container_node_pool.windows]
  node_config {
    image_type   = "windows_sac_containerd"
    machine_type = "g1-small"
  }
}

#> passes extended-channel no-channel
resource "google_container_cluster" "only_windows" {
  name                     = "only-windows"
  initial_node_count       = 1
  min_master_version       = "1.37"
  remove_default_node_pool = true
  release_channel { channel = "EXTENDED" }
}

#> error windows-linux-pool windows-ltsc2019 extended-channel
resource "google_container_node_pool" "alone" {
  name    = "alone"
  cluster = google_container_cluster.only_windows.id
  node_config {
    image_type = "WINDOWS_LTSC_CONTAINERD"
    windows_node_config { osversion = "OS_VERSION_LTSC2019" }
  }
}

#> passes routes-range vpc-native-required pod-range-capacity
resource "google_container_cluster" "routes" {
  name               = "routes"
  initial_node_count = 1
  min_master_version = "1.37"
  cluster_ipv4_cidr  = "10.96.0.0/19"
}

#> error vpc-native-required
#> note windows-ltsc2019
#> passes windows-linux-pool
resource "google_container_node_pool" "routed" {
  name    = "routed"
  cluster = google_container_cluster.routes.id
  node_config { image_type = "WINDOWS_LTSC_CONTAINERD" }
}

# A cluster of that name is in the plan, but in another region.
#> unchecked windows-linux-pool
resource "google_container_node_pool" "elsewhere" {
  name    = "elsewhere"
  cluster = "projects/acme/locations/us-east1/clusters/windows"
  node_config { image_type = "WINDOWS_LTSC_CONTAINERD" }
}

resource "google_compute_subnetwork" "class_e" {
  name          = "class-e"
  network       = "class-e"
  ip_cidr_range = "240.0.0.0/20"
}

resource "google_container_cluster" "class_e" {
  name               = "class-e"
  initial_node_count = 1
  network            = "class-e"
  subnetwork         = google_compute_subnetwork.class_e.name
}

#> warning windows-feature
resource "google_container_node_pool" "class_e" {
  name    = "class-e"
  cluster = google_container_cluster.class_e.id
  node_config { image_type = "WINDOWS_LTSC_CONTAINERD" }
}
