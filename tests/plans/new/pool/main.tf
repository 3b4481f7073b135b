variable "cluster" {}

resource "google_container_node_pool" "this" {
  name    = "pinned"
  cluster = var.cluster
  version = "1.34.1-gke.100"
  management { auto_upgrade = false }
}
