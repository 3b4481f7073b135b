# Create, wait, then enable monitoring. Rancher refuses a chart for a cluster that has not yet
# reported its Kubernetes version: "status version is not available yet".
#
# The provider and gkehook both read RANCHER_URL and RANCHER_TOKEN_KEY.

terraform {
  required_providers {
    rancher2 = { source = "rancher/rancher2" }
  }
}

variable "nodes" {
  description = "How many nodes must be active before monitoring is installed"
  type        = number
  default     = 3
}

# An imported cluster. This returns in seconds, before its agent has been started.
resource "rancher2_cluster" "main" {
  name = "prod"
}

resource "terraform_data" "ready" {
  input            = rancher2_cluster.main.id
  triggers_replace = rancher2_cluster.main.id

  provisioner "local-exec" {
    command = "gkehook wait rancher ${self.input} --min-nodes ${var.nodes} --timeout 30m"
  }
}

# Taking the cluster's id from the wait is what puts this after it.
resource "rancher2_app_v2" "monitoring" {
  cluster_id = terraform_data.ready.output
  name       = "rancher-monitoring"
  namespace  = "cattle-monitoring-system"
  repo_name  = "rancher-charts"
  chart_name = "rancher-monitoring"
}
