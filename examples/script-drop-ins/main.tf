# The two hooks of the GKE module, as they would be written with gkehook in place of the scripts.

terraform {
  required_providers {
    external = { source = "hashicorp/external", version = ">= 2.2.3" }
    null     = { source = "hashicorp/null" }
  }
}

variable "project" {
  type = string
}

variable "name" {
  type = string
}

# In place of check_env.sh.
data "external" "env_override" {
  program = ["gkehook", "check-env"]
}

# `status` never waits, and succeeds for a broken or missing cluster too.
data "external" "cluster" {
  program = ["gkehook", "external", "status"]
  query   = { project = var.project, cluster = var.name }
}

# In place of wait-for-cluster.sh. With `interpreter` no shell runs: `command` is the last argument.
resource "null_resource" "wait_for_cluster" {
  triggers = {
    project = var.project
    name    = var.name
    # A cluster that is replaced gets a new endpoint, and so a new wait.
    endpoint = data.external.cluster.result.endpoint
  }

  provisioner "local-exec" {
    interpreter = ["gkehook", "wait-for-cluster", self.triggers.project]
    command     = self.triggers.name
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["gkehook", "wait-for-cluster", "--until=idle", self.triggers.project]
    command     = self.triggers.name
  }
}

output "download" {
  value = data.external.env_override.result.download
}
