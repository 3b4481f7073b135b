#> error own-zone-listed dataplane-network-policy auto-provisioning-limits maintenance-window
#> warning network-policy-machine
resource "google_container_cluster" "muddled" {
  name               = "muddled"
  initial_node_count = 1
  location           = "us-central1-a"
  node_locations     = ["us-central1-a", "us-central1-b"]
  datapath_provider  = "ADVANCED_DATAPATH"
  network_policy { enabled = true }
  node_config { machine_type = "g1-small" }
  cluster_autoscaling {
    enabled = true
    resource_limits {
      resource_type = "cpu"
      maximum       = 64
    }
  }
  maintenance_policy {
    recurring_window {
      start_time = "2027-01-02T00:00:00Z"
      end_time   = "2027-01-02T03:59:00Z"
      recurrence = "FREQ=DAILY"
    }
  }
}

#> passes own-zone-listed dataplane-network-policy auto-provisioning-limits maintenance-window
#> passes autopilot-zonal
resource "google_container_cluster" "tidy" {
  name               = "tidy"
  initial_node_count = 1
  location           = "us-central1-a"
  node_locations     = ["us-central1-b"]
  network_policy { enabled = true }
  cluster_autoscaling {
    enabled = true
    resource_limits {
      resource_type = "cpu"
      maximum       = 64
    }
    resource_limits {
      resource_type = "memory"
      maximum       = 64
    }
  }
  maintenance_policy {
    recurring_window {
      start_time = "2027-01-02T00:00:00Z"
      end_time   = "2027-01-02T04:00:00Z"
      recurrence = "FREQ=WEEKLY;BYDAY=SA"
    }
  }
}

#> warning initial-node-count
resource "google_container_cluster" "empty" {
  name                     = "empty"
  remove_default_node_pool = true
}

#> error autopilot-zonal no-channel
resource "google_container_cluster" "zonal_autopilot" {
  name             = "zonal-autopilot"
  location         = "us-central1-a"
  enable_autopilot = true
  release_channel { channel = "UNSPECIFIED" }
}

#> passes autopilot-zonal initial-node-count
resource "google_container_cluster" "autopilot" {
  name             = "autopilot"
  enable_autopilot = true
}

locals {
  later = terraform_data.later.id == "" ? [] : [1]
}

# The plan cannot tell these blocks from absent ones, so they must give no error.
#> warning allow-list-required initial-node-count
#> unchecked auto-provisioning-limits
resource "google_container_cluster" "dynamic" {
  name = "dynamic"
  private_cluster_config {
    enable_private_nodes    = true
    enable_private_endpoint = true
  }
  dynamic "master_authorized_networks_config" {
    for_each = local.later
    content {}
  }
  cluster_autoscaling {
    enabled = true
    dynamic "resource_limits" {
      for_each = local.later
      content {
        resource_type = "cpu"
        maximum       = 8
      }
    }
  }
  dynamic "node_pool" {
    for_each = local.later
    content {}
  }
}
