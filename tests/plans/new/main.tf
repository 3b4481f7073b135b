provider "google" {
  project = "acme"
  region  = "us-central1"
}

provider "rancher2" {
  api_url   = "https://127.0.0.1:1"
  bootstrap = true
}

terraform {
  required_providers {
    rancher2 = { source = "hashicorp/rancher2" }
  }
}

resource "google_service_account" "nodes" {
  account_id = "gke-nodes"
}

resource "terraform_data" "later" {
  input = "known only after the apply"
}
