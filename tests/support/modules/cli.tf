# Laid out as terraform-google-gcloud 2.0 to 4.0 is. mod.rs derives the two older layouts.
variable "enabled" { default = true }
variable "skip_download" { default = true }
variable "sdk_url" { default = "https://sdk.test/sdk.tar.gz" }
variable "jq_url" { default = "https://sdk.test/jq" }
variable "key_file" { default = "" }
variable "key_in_variable" { default = false }
variable "activate" { default = true }
variable "on_create" { default = "true" }
variable "on_destroy" { default = "true" }

data "external" "choice" {
  program = ["${path.module}/scripts/choice.sh"]
}

locals {
  offline = data.external.choice.result.download == "never" ? true : var.skip_download
  home    = local.offline ? "" : "${path.module}/cache/${random_id.home.hex}"
  archive = "${local.home}/google-cloud-sdk.tar.gz"
  bin     = "${local.home}/google-cloud-sdk/bin"
  bin_abs = abspath(local.bin)
  gcloud  = local.offline ? "gcloud" : "${local.bin}/gcloud"
  key     = "${path.module}/key.json"

  get_sdk  = "curl -sL -o ${local.home}/google-cloud-sdk.tar.gz ${var.sdk_url}"
  get_jq   = "curl -sL -o ${local.home}/jq ${var.jq_url} && chmod +x ${local.home}/jq"
  unpack   = "tar -xzf ${local.archive} -C ${local.home} && cp ${local.home}/jq ${local.bin}/"
  restore  = fileexists(local.archive) ? local.unpack : "${local.get_sdk} && ${local.get_jq} && ${local.unpack}"
  use_file = "${local.gcloud} auth activate-service-account --key-file ${var.key_file}"
  use_copy = var.activate ? "${local.gcloud} auth activate-service-account --key-file ${local.key}" : "true"
  copy_key = <<-EOT
    printf "%s" "$GOOGLE_CREDENTIALS" > ${local.key} && \
    ${local.use_copy}
  EOT
}

resource "random_id" "home" {
  byte_length = 4
}

resource "null_resource" "sdk" {
  count    = var.enabled && !local.offline ? 1 : 0
  triggers = { sdk = local.get_sdk, jq = local.get_jq, unpack = local.unpack }
  provisioner "local-exec" {
    command = "mkdir -p ${local.home}"
  }
  provisioner "local-exec" {
    command = self.triggers.sdk
  }
  provisioner "local-exec" {
    command = self.triggers.jq
  }
  provisioner "local-exec" {
    command = self.triggers.unpack
  }
}

resource "null_resource" "key_file" {
  count      = length(var.key_file) > 0 ? 1 : 0
  depends_on = [null_resource.sdk]
  triggers   = { text = local.use_file }
  provisioner "local-exec" {
    command = self.triggers.text
  }
}

resource "null_resource" "key_in_variable" {
  count      = var.key_in_variable ? 1 : 0
  depends_on = [null_resource.sdk]
  triggers   = { text = local.copy_key }
  provisioner "local-exec" {
    command = self.triggers.text
  }
}

resource "null_resource" "run" {
  depends_on = [null_resource.sdk, null_resource.key_file, null_resource.key_in_variable]
  triggers = merge({
    on_create = var.on_create
    bin       = local.bin_abs
  }, {})
  provisioner "local-exec" {
    when    = create
    command = <<-EOT
    PATH=${self.triggers.bin}:$PATH
    ${self.triggers.on_create}
    EOT
  }
}

resource "null_resource" "last" {
  depends_on = [null_resource.run]
  triggers   = { on_destroy = var.on_destroy, bin = local.bin_abs }
  provisioner "local-exec" {
    when    = destroy
    command = <<-EOT
    PATH=${self.triggers.bin}:$PATH
    ${self.triggers.on_destroy}
    EOT
  }
}

resource "null_resource" "key_file_again" {
  count      = length(var.key_file) > 0 ? 1 : 0
  depends_on = [null_resource.last]
  triggers   = { text = local.use_file }
  provisioner "local-exec" {
    when    = destroy
    command = self.triggers.text
  }
}

resource "null_resource" "sdk_again" {
  count      = local.offline ? 0 : 1
  depends_on = [null_resource.last, null_resource.key_file_again]
  triggers   = { text = local.restore }
  provisioner "local-exec" {
    when    = destroy
    command = self.triggers.text
  }
}
