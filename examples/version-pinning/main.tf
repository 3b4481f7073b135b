# Keeps a cluster and its pool on one minor version, at the newest patch that its channel offers.
#
# The cluster stays in a release channel, as clusters with none move to STABLE on 2027-06-14. A
# maintenance exclusion does what `auto_upgrade = false` used to do. The versions then change when
# you apply, except that GKE still patches the control plane.

terraform {
  required_providers {
    external = { source = "hashicorp/external" }
    google   = { source = "hashicorp/google", version = ">= 7.33" }
  }
}

variable "project" {
  type = string
}

variable "location" {
  type    = string
  default = "us-central1"
}

variable "minor_version" {
  type    = string
  default = "1.33"
}

variable "channel" {
  type    = string
  default = "REGULAR"
}

# Once the channel drops this minor, the plan fails and lists the ones on offer.
data "external" "gke" {
  program = ["gkehook", "external", "versions"]
  query = {
    project  = var.project
    location = var.location
    prefix   = var.minor_version
    channel  = var.channel
  }
}

resource "google_container_cluster" "main" {
  project                  = var.project
  location                 = var.location
  name                     = "pinned"
  min_master_version       = data.external.gke.result.version
  initial_node_count       = 1
  remove_default_node_pool = true

  release_channel {
    channel = var.channel
  }

  maintenance_policy {
    daily_maintenance_window {
      start_time = "03:00"
    }

    maintenance_exclusion {
      exclusion_name = "pinned"
      start_time     = "2026-01-01T00:00:00Z"

      exclusion_options {
        scope             = "NO_MINOR_OR_NODE_UPGRADES"
        end_time_behavior = "UNTIL_END_OF_SUPPORT"
      }
    }
  }
}

resource "google_container_node_pool" "main" {
  cluster            = google_container_cluster.main.id
  project            = var.project
  name               = "main"
  version            = data.external.gke.result.version
  initial_node_count = 1
}

output "version" {
  value = data.external.gke.result.version
}
