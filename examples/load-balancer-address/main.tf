# Reads the address of a Service that something else makes, such as a Helm chart, as soon as it
# has one. This replaces a sleep before a kubernetes_service data source.

terraform {
  required_providers {
    external = { source = "hashicorp/external" }
  }
}

variable "namespace" {
  type    = string
  default = "ingress-nginx"
}

variable "service" {
  type    = string
  default = "ingress-nginx-controller"
}

# Connects as kubectl would. Where a release in this root makes the Service, add it to depends_on.
data "external" "ingress" {
  program = ["gkehook", "external", "wait", "kube"]
  query = {
    resource  = "service/${var.service}"
    namespace = var.namespace
    timeout   = "5m"
  }
}

output "address" {
  description = "The load balancer's IP address or host name"
  value       = data.external.ingress.result.address
}
