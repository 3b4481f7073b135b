resource "google_container_cluster" "ancient" {
  name                = "ancient"
  initial_node_count  = 1
  deletion_protection = false
  location            = "us-central1-a"
  min_master_version  = "1.15.12-gke.20"
}

provider "kubernetes" {
  alias = "ancient"
  host  = "http://${google_container_cluster.ancient.endpoint}"
}

provider "kubernetes" {
  alias = "legacy"
  host  = "http://${google_container_cluster.legacy.endpoint}"
}

provider "kubernetes" {
  alias = "stepping"
  host  = "http://${google_container_cluster.stepping.endpoint}"
}

# The manifest that got 415 from GKE 1.15.
#> error server-side-apply
#> note removed-api
resource "kubernetes_manifest" "reported" {
  count    = var.after ? 1 : 0
  provider = kubernetes.ancient
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1beta1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
  }
}

#> passes server-side-apply
#> note removed-api
resource "kubernetes_manifest" "upgraded" {
  count    = var.after ? 1 : 0
  provider = kubernetes.legacy
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1beta1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
  }
}

#> error removed-api
resource "kubernetes_manifest" "removed" {
  count    = var.after ? 1 : 0
  provider = kubernetes.stepping
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1beta1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
  }
}

#> passes removed-api manifest-status server-side-apply
resource "kubernetes_manifest" "cured" {
  count    = var.after ? 1 : 0
  provider = kubernetes.stepping
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
  }
}
