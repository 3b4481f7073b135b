#> warning shell-hook
data "external" "script" {
  program    = ["${path.module}/scripts/check_env.sh"]
  depends_on = [terraform_data.later]
}

#> passes shell-hook
data "external" "native" {
  program    = ["gkehook", "check-env"]
  depends_on = [terraform_data.later]
}

#> warning shell-hook
resource "null_resource" "bash" {
  provisioner "local-exec" {
    command     = "true"
    interpreter = ["/bin/bash", "-c"]
  }
}

#> warning shell-hook
resource "null_resource" "script" {
  triggers = { script = "./wait-for-cluster.sh" }
  provisioner "local-exec" {
    command = "${self.triggers.script} acme prod"
  }
}

#> passes shell-hook
resource "null_resource" "patched" {
  provisioner "local-exec" {
    command     = "./wait-for-cluster.sh acme prod"
    interpreter = ["gkehook", "sh"]
  }
}

#> passes shell-hook
resource "null_resource" "portable" {
  provisioner "local-exec" {
    command = "git add setup.sh"
  }
}

#> unchecked shell-hook
resource "null_resource" "computed" {
  provisioner "local-exec" {
    command = terraform_data.later.id
  }
}

#> passes rancher-monitoring
resource "rancher2_cluster" "main" {
  name = "main"
}
