variable "secret_range" {
  default   = "10.192.0.0/11"
  sensitive = true
}

resource "google_compute_network" "secret" {
  name                    = "secret"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "secret" {
  name          = "secret"
  network       = google_compute_network.secret.id
  ip_cidr_range = "10.0.0.0/20"
  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.4.0.0/14"
  }
  secondary_ip_range {
    range_name    = "services"
    ip_cidr_range = var.secret_range
  }
}

#> error services-range-too-big
resource "google_container_cluster" "secret" {
  name               = "secret"
  initial_node_count = 1
  network            = google_compute_network.secret.id
  subnetwork         = google_compute_subnetwork.secret.id
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
}
