# Makes a cluster, and holds back what depends on it until it is really ready.

terraform {
  required_providers {
    google = { source = "hashicorp/google", version = ">= 5.0" }
  }
}

variable "project" {
  type = string
}

resource "google_container_cluster" "main" {
  project                  = var.project
  location                 = "europe-west1"
  name                     = "prod"
  initial_node_count       = 1
  remove_default_node_pool = true
  deletion_protection      = false
}

resource "google_container_node_pool" "main" {
  name    = "main"
  cluster = google_container_cluster.main.id
}

# A provisioner runs only when this resource is made or destroyed, so no plan waits on the cluster.
resource "terraform_data" "cluster" {
  triggers_replace = [google_container_cluster.main.id, google_container_cluster.main.endpoint]

  input = {
    id             = google_container_cluster.main.id
    endpoint       = google_container_cluster.main.endpoint
    ca_certificate = google_container_cluster.main.master_auth[0].cluster_ca_certificate
  }

  # Without this, the wait could pass before the cluster has any pool.
  depends_on = [google_container_node_pool.main]

  # With `interpreter` no shell runs: `command` is the last argument.
  provisioner "local-exec" {
    interpreter = ["gkehook", "wait", "gke"]
    command     = self.input.id
  }

  # GKE refuses to delete a cluster during an operation. A broken or vanished one is idle.
  provisioner "local-exec" {
    when        = destroy
    interpreter = ["gkehook", "wait", "gke", "--until=idle"]
    command     = self.input.id
  }
}

# Whatever uses this, such as the kubernetes provider, comes after the wait.
output "endpoint" {
  value = terraform_data.cluster.output.endpoint
}
