resource "google_compute_network" "huge" {
  name                    = "huge"
  auto_create_subnetworks = false
}

#> passes range-overlap reserved-range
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

# The /10 Services range that fails after 25 minutes.
#> error services-range-too-big
#> passes range-not-found range-reused subnet-required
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

resource "google_compute_network" "big" {
  name                    = "big"
  auto_create_subnetworks = false
}

# The same addresses as above, in another network.
#> passes range-overlap auto-mode-overlap
resource "google_compute_subnetwork" "big" {
  name          = "big"
  network       = google_compute_network.big.id
  ip_cidr_range = "10.255.0.0/16"
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.0.0.0/12"
  }
  secondary_ip_range {
    range_name    = "services"
    ip_cidr_range = "10.64.0.0/12"
  }
  secondary_ip_range {
    range_name    = "fitting"
    ip_cidr_range = "10.80.0.0/16"
  }
  secondary_ip_range {
    range_name    = "tiny"
    ip_cidr_range = "10.81.0.0/29"
  }
  secondary_ip_range {
    range_name    = "small"
    ip_cidr_range = "10.82.0.0/28"
  }
}

# Two /12 ranges came up.
#> warning services-range-too-big
resource "google_container_cluster" "big" {
  name               = "big"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
}

#> passes services-range-too-big services-range-shared dual-stack
resource "google_container_cluster" "fitting" {
  name               = "fitting"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  datapath_provider  = "ADVANCED_DATAPATH"
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "fitting"
    stack_type                    = "IPV4_IPV6"
  }
  dns_config {
    cluster_dns       = "CLOUD_DNS"
    cluster_dns_scope = "VPC_SCOPE"
  }
}

#> error services-range-too-small dual-stack
resource "google_container_cluster" "tiny" {
  name               = "tiny"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "tiny"
    stack_type                    = "IPV4_IPV6"
  }
}

#> error services-range-shared
#> passes services-range-too-small
resource "google_container_cluster" "twin_a" {
  name               = "twin-a"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "small"
  }
  dns_config {
    cluster_dns       = "CLOUD_DNS"
    cluster_dns_scope = "VPC_SCOPE"
  }
}

#> error services-range-shared
resource "google_container_cluster" "twin_b" {
  name               = "twin-b"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "small"
  }
  dns_config {
    cluster_dns       = "CLOUD_DNS"
    cluster_dns_scope = "VPC_SCOPE"
  }
}

#> error range-not-found
#> warning range-reused
resource "google_container_cluster" "misnamed" {
  name               = "misnamed"
  initial_node_count = 1
  network            = google_compute_network.big.id
  subnetwork         = google_compute_subnetwork.big.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pod"
    services_secondary_range_name = "pod"
  }
}

#> error subnet-required
resource "google_container_cluster" "subnetless" {
  name               = "subnetless"
  initial_node_count = 1
  network            = google_compute_network.big.name
}

#> error pod-range-too-small services-range-too-big
resource "google_container_cluster" "made_badly" {
  name               = "made-badly"
  initial_node_count = 1
  ip_allocation_policy {
    cluster_ipv4_cidr_block  = "/22"
    services_ipv4_cidr_block = "/15"
  }
}

#> passes pod-range-too-small services-range-too-big
resource "google_container_cluster" "made_well" {
  name               = "made-well"
  initial_node_count = 1
  ip_allocation_policy {
    cluster_ipv4_cidr_block  = "/21"
    services_ipv4_cidr_block = "/16"
  }
}

#> error routes-range vpc-native-required pod-range-capacity
resource "google_container_cluster" "routes_private" {
  name               = "routes-private"
  initial_node_count = 1
  cluster_ipv4_cidr  = "10.100.0.0/20"
  private_cluster_config {
    enable_private_nodes   = true
    master_ipv4_cidr_block = "172.16.9.0/28"
  }
}

#> error shared-vpc-ranges
resource "google_container_cluster" "guest" {
  name               = "guest"
  initial_node_count = 1
  network            = "projects/host/global/networks/shared"
  subnetwork         = "projects/host/regions/us-central1/subnetworks/nodes"
  ip_allocation_policy { cluster_ipv4_cidr_block = "/16" }
}

#> passes shared-vpc-ranges
#> unchecked range-not-found pod-range-capacity
resource "google_container_cluster" "good_guest" {
  name               = "good-guest"
  initial_node_count = 1
  network            = "projects/host/global/networks/shared"
  subnetwork         = "projects/host/regions/us-central1/subnetworks/nodes"
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
}

resource "google_compute_network" "tight" {
  name                    = "tight"
  auto_create_subnetworks = false
}

#> passes node-range-too-small
resource "google_compute_subnetwork" "tight" {
  name          = "tight"
  network       = google_compute_network.tight.id
  ip_cidr_range = "10.0.0.0/29"
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.1.0.0/22"
  }
}

# Four nodes fill both ranges exactly, once the default pool has gone.
#> passes pod-range-capacity node-range-capacity
resource "google_container_cluster" "full" {
  name                     = "full"
  initial_node_count       = 1
  location                 = "us-central1-a"
  remove_default_node_pool = true
  network                  = google_compute_network.tight.id
  subnetwork               = google_compute_subnetwork.tight.id
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
}

resource "google_container_node_pool" "full" {
  name       = "full"
  cluster    = google_container_cluster.full.id
  node_count = 4
}

resource "google_container_cluster" "overfull" {
  name                     = "overfull"
  initial_node_count       = 1
  remove_default_node_pool = true
  network                  = google_compute_network.tight.id
  subnetwork               = google_compute_subnetwork.tight.id
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
}

# Two nodes in each of three zones.
#> error pod-range-capacity node-range-capacity
resource "google_container_node_pool" "overfull" {
  name       = "overfull"
  cluster    = google_container_cluster.overfull.id
  node_count = 2
}

resource "google_container_cluster" "growing" {
  name                     = "growing"
  initial_node_count       = 1
  location                 = "us-central1-a"
  remove_default_node_pool = true
  network                  = google_compute_network.tight.id
  subnetwork               = google_compute_subnetwork.tight.id
  ip_allocation_policy { cluster_secondary_range_name = "pods" }
}

#> warning node-range-capacity
#> passes pod-range-capacity
resource "google_container_node_pool" "growing" {
  name              = "growing"
  cluster           = google_container_cluster.growing.id
  max_pods_per_node = 32
  autoscaling { max_node_count = 16 }
}

resource "google_compute_subnetwork" "walled" {
  name          = "walled"
  network       = google_compute_network.tight.id
  ip_cidr_range = "10.2.0.0/16"
}

#> error range-overlap
resource "google_compute_subnetwork" "within" {
  name          = "within"
  network       = google_compute_network.tight.id
  ip_cidr_range = "10.2.3.0/24"
}

#> error node-range-too-small reserved-range
resource "google_compute_subnetwork" "cramped" {
  name          = "cramped"
  network       = google_compute_network.tight.id
  ip_cidr_range = "169.254.0.0/30"
}

resource "google_compute_network" "auto" {
  name                    = "auto"
  auto_create_subnetworks = true
}

#> error auto-mode-overlap
resource "google_compute_subnetwork" "auto" {
  name          = "auto"
  network       = google_compute_network.auto.id
  ip_cidr_range = "10.200.0.0/24"
}
