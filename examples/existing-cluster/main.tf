# Reads a cluster that another root manages.

terraform {
  required_providers {
    external = { source = "hashicorp/external", version = ">= 2.2.3" }
  }
}

variable "cluster_id" {
  description = "projects/P/locations/L/clusters/N"
  type        = string
}

data "external" "cluster" {
  program = ["gkehook", "external", "wait", "gke"]
  query = {
    cluster = var.cluster_id
    # This runs at every plan. "ready" would stall them all during an upgrade.
    until   = "usable"
    timeout = "20m"
  }
}

output "endpoint" {
  value = data.external.cluster.result.endpoint
}

output "node_pools" {
  value = jsondecode(data.external.cluster.result.node_pools)[*].name
}
