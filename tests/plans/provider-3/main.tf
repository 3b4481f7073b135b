provider "google" {
  project = "acme"
  region  = "us-central1"
}

resource "google_container_cluster" "old" {
  name                     = "old"
  initial_node_count       = 1
  min_master_version       = "1.17.9-gke.1504"
  remove_default_node_pool = true
  workload_identity_config { identity_namespace = "acme.svc.id.goog" }
  ip_allocation_policy { cluster_ipv4_cidr_block = "/14" }
}

#> passes docker-image
resource "google_container_node_pool" "linux" {
  name    = "linux"
  cluster = google_container_cluster.old.id
  node_config { image_type = "COS" }
}

# The pool that was refused after 25 minutes.
#> error windows-workload-identity windows-image
#> warning workload-metadata-misplaced
#> note default-service-account
resource "google_container_node_pool" "reported" {
  name       = "reported"
  cluster    = google_container_cluster.old.id
  depends_on = [google_container_node_pool.linux]
  node_config {
    image_type = "WINDOWS_SAC"
    metadata   = { workload-metadata = "GCE_METADATA" }
    workload_metadata_config { node_metadata = "GKE_METADATA_SERVER" }
  }
}

#> passes windows-workload-identity windows-concealment windows-linux-pool
resource "google_container_node_pool" "cured" {
  name       = "cured"
  cluster    = google_container_cluster.old.id
  depends_on = [google_container_node_pool.linux]
  node_config {
    image_type = "WINDOWS_LTSC"
    workload_metadata_config { node_metadata = "EXPOSE" }
  }
}

#> error windows-concealment
resource "google_container_node_pool" "concealed" {
  name       = "concealed"
  cluster    = google_container_cluster.old.id
  depends_on = [google_container_node_pool.linux]
  node_config {
    image_type = "WINDOWS_LTSC"
    workload_metadata_config { node_metadata = "SECURE" }
  }
}

resource "google_container_cluster" "between" {
  name               = "between"
  initial_node_count = 1
  min_master_version = "1.19"
  workload_identity_config { identity_namespace = "acme.svc.id.goog" }
  ip_allocation_policy { cluster_ipv4_cidr_block = "/14" }
}

#> warning windows-workload-identity
resource "google_container_node_pool" "between" {
  name    = "between"
  cluster = google_container_cluster.between.id
  node_config { image_type = "WINDOWS_LTSC" }
}

# With no ip_allocation_policy, this provider makes a routes-based cluster.
resource "google_container_cluster" "routes" {
  name                     = "routes"
  initial_node_count       = 1
  remove_default_node_pool = true
}

#> error workload-identity-required
#> warning channel-management
resource "google_container_node_pool" "no_identity" {
  name    = "no-identity"
  cluster = google_container_cluster.routes.id
  node_config {
    workload_metadata_config { node_metadata = "GKE_METADATA_SERVER" }
  }
  management { auto_repair = true }
}

#> error vpc-native-required
resource "google_container_node_pool" "routed" {
  name       = "routed"
  cluster    = google_container_cluster.routes.id
  depends_on = [google_container_node_pool.no_identity]
  node_config { image_type = "WINDOWS_LTSC_CONTAINERD" }
}

#> error allow-list-required initial-node-count
resource "google_container_cluster" "private" {
  name = "private"
  ip_allocation_policy { cluster_ipv4_cidr_block = "/14" }
  private_cluster_config {
    enable_private_nodes    = true
    enable_private_endpoint = true
    master_ipv4_cidr_block  = "172.16.0.0/28"
  }
}

resource "google_compute_network" "huge" {
  name                    = "huge"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "huge" {
  name          = "huge"
  network       = google_compute_network.huge.id
  ip_cidr_range = "10.255.0.0/16"
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.0.0.0/10"
  }
  secondary_ip_range {
    range_name    = "services"
    ip_cidr_range = "10.64.0.0/10"
  }
}

#> error services-range-too-big
resource "google_container_cluster" "huge" {
  name               = "huge"
  initial_node_count = 1
  network            = google_compute_network.huge.id
  subnetwork         = google_compute_subnetwork.huge.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
}
