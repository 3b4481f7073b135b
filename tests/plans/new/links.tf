locals {
  sites = {
    "a.b"  = { services = "10.64.0.0/10", version = "1.33" }
    "c\"]" = { services = "10.64.0.0/20", version = "1.34" }
  }
}

module "network" {
  source   = "./network"
  for_each = local.sites
  name     = "site-${replace(each.value.version, ".", "-")}"
  services = each.value.services
}

#> google_container_cluster.site["a.b"] error services-range-too-big
#> google_container_cluster.site["c\"]"] passes services-range-too-big
resource "google_container_cluster" "site" {
  for_each           = local.sites
  name               = "site-${replace(each.value.version, ".", "-")}"
  initial_node_count = 1
  min_master_version = each.value.version
  network            = "site-${replace(each.value.version, ".", "-")}"
  subnetwork         = module.network[each.key].subnet
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
}

#> module.pool["a.b"].google_container_node_pool.this error nodes-newer
#> module.pool["a.b"].google_container_node_pool.this warning channel-management
#> module.pool["c\"]"].google_container_node_pool.this passes nodes-newer
#> module.pool["c\"]"].google_container_node_pool.this warning channel-management
module "pool" {
  source   = "./pool"
  for_each = google_container_cluster.site
  cluster  = each.value.id
}

resource "google_container_cluster" "counted" {
  count              = 2
  name               = "counted-${count.index}"
  initial_node_count = 1
  min_master_version = "1.3${3 + count.index}"
  maintenance_policy {
    daily_maintenance_window { start_time = "03:00" }
    maintenance_exclusion {
      exclusion_name = "hold"
      start_time     = "2027-01-01T00:00:00Z"
      end_time       = "2027-06-01T00:00:00Z"
      exclusion_options { scope = "NO_MINOR_OR_NODE_UPGRADES" }
    }
  }
}

#> error nodes-newer
resource "google_container_node_pool" "by_index" {
  name    = "by-index"
  cluster = google_container_cluster.counted[0].id
  version = "1.34.1-gke.100"
}

#> google_container_node_pool.by_name[0] error nodes-newer
#> google_container_node_pool.by_name[1] passes nodes-newer
resource "google_container_node_pool" "by_name" {
  name    = "by-name"
  cluster = google_container_cluster.counted[count.index].name
  count   = 2
  version = "1.34.1-gke.100"
}

# The plan would look the same with [1 - count.index].
#> google_container_node_pool.by_guess[0] warning nodes-newer
resource "google_container_node_pool" "by_guess" {
  name    = "by-guess"
  cluster = google_container_cluster.counted[count.index].id
  count   = 2
  version = "1.34.1-gke.100"
}
