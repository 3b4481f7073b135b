# Makes a cluster and a ConfigMap in it, in one apply, with no gcloud and no stored token.

terraform {
  required_providers {
    google     = { source = "hashicorp/google", version = ">= 5.0" }
    kubernetes = { source = "hashicorp/kubernetes", version = ">= 2.7" }
  }
}

variable "project" {
  type = string
}

resource "google_container_cluster" "main" {
  project             = var.project
  location            = "europe-west1"
  name                = "prod"
  initial_node_count  = 1
  deletion_protection = false
}

# A provider that is set up from a data source falls back to localhost at any edit of the cluster.
# This stays known until the cluster is replaced, and no plan waits on it.
resource "terraform_data" "cluster" {
  triggers_replace = [google_container_cluster.main.id, google_container_cluster.main.endpoint]

  input = {
    id             = google_container_cluster.main.id
    endpoint       = google_container_cluster.main.endpoint
    ca_certificate = google_container_cluster.main.master_auth[0].cluster_ca_certificate
  }

  provisioner "local-exec" {
    interpreter = ["gkehook", "wait", "gke", "--api"]
    command     = self.input.id
  }
}

provider "kubernetes" {
  host                   = "https://${terraform_data.cluster.output.endpoint}"
  cluster_ca_certificate = base64decode(terraform_data.cluster.output.ca_certificate)

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "gkehook"
    args        = ["token"]
  }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name = "settings"
  }
  data = { region = "europe-west1" }
}
