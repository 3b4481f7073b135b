resource "google_compute_network" "hub" {
  name                    = "hub"
  auto_create_subnetworks = false
}

resource "google_compute_network" "spoke" {
  name                    = "spoke"
  auto_create_subnetworks = false
}

resource "google_compute_network_peering" "hub" {
  name         = "hub"
  network      = google_compute_network.hub.self_link
  peer_network = google_compute_network.spoke.self_link
}

resource "google_compute_subnetwork" "hub" {
  name          = "hub"
  network       = google_compute_network.hub.id
  ip_cidr_range = "172.16.0.0/24"
}

resource "google_compute_subnetwork" "spoke" {
  name                     = "spoke"
  network                  = google_compute_network.spoke.id
  ip_cidr_range            = "10.0.0.0/20"
  private_ip_google_access = true
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.4.0.0/14"
  }
  secondary_ip_range {
    range_name    = "public"
    ip_cidr_range = "11.0.0.0/14"
  }
}

resource "google_compute_subnetwork" "closed" {
  name                     = "closed"
  network                  = google_compute_network.spoke.id
  ip_cidr_range            = "10.1.0.0/20"
  private_ip_google_access = false
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.8.0.0/14"
  }
}

#> error control-plane-overlap allow-list-public default-snat
resource "google_container_cluster" "exposed" {
  name               = "exposed"
  initial_node_count = 1
  network            = google_compute_network.spoke.id
  subnetwork         = google_compute_subnetwork.spoke.id
  ip_allocation_policy { cluster_secondary_range_name = "public" }
  private_cluster_config {
    enable_private_nodes    = true
    enable_private_endpoint = true
    master_ipv4_cidr_block  = "172.16.0.16/28"
  }
  master_authorized_networks_config {
    cidr_blocks { cidr_block = "8.8.8.0/24" }
  }
  default_snat_status { disabled = false }
}

#> passes control-plane-overlap allow-list-public allow-list-required default-snat
#> passes private-google-access control-plane-range-required allow-list-size
resource "google_container_cluster" "sealed" {
  name               = "sealed"
  initial_node_count = 1
  min_master_version = "1.28"
  network            = google_compute_network.spoke.id
  subnetwork         = google_compute_subnetwork.spoke.id
  ip_allocation_policy { cluster_secondary_range_name = "public" }
  private_cluster_config {
    enable_private_nodes    = true
    enable_private_endpoint = true
    master_ipv4_cidr_block  = "172.16.1.0/28"
  }
  master_authorized_networks_config {
    cidr_blocks { cidr_block = "100.64.0.0/10" }
  }
  default_snat_status { disabled = true }
}

#> warning private-google-access control-plane-range-required
resource "google_container_cluster" "closed" {
  name               = "closed"
  initial_node_count = 1
  min_master_version = "1.28"
  network            = google_compute_network.spoke.id
  subnetwork         = google_compute_subnetwork.closed.id
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
  private_cluster_config { enable_private_nodes = true }
}

#> error range-overlap
#> warning reserved-range
resource "google_container_cluster" "squatting" {
  name               = "squatting"
  initial_node_count = 1
  network            = google_compute_network.spoke.id
  subnetwork         = google_compute_subnetwork.spoke.id
  ip_allocation_policy {
    cluster_ipv4_cidr_block  = "10.4.0.0/16"
    services_ipv4_cidr_block = "172.17.0.0/20"
  }
}

#> error allow-list-size
resource "google_container_cluster" "crowded" {
  name               = "crowded"
  initial_node_count = 1
  master_authorized_networks_config {
    dynamic "cidr_blocks" {
      for_each = range(101)
      content { cidr_block = "10.0.${cidr_blocks.value}.0/24" }
    }
  }
}
