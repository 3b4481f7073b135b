# One local-exec for Windows, macOS and Linux, with no shell installed.

resource "terraform_data" "labels" {
  provisioner "local-exec" {
    interpreter = ["gkehook", "sh"]
    environment = { LABELS = jsonencode({ team = "it's ours" }) }
    command     = <<-EOT
      set -e
      mkdir -p out
      printf '%s\n' "$LABELS" > out/labels.json
    EOT
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["gkehook", "sh"]
    command     = "rm -rf out"
  }
}
