# cloudposse/label/null, as far as it switches other modules on and off.

variable "enabled" { default = null }
variable "context" { default = {} }

resource "label" "context" {
  enabled = coalesce(var.enabled, try(var.context.enabled, null), true)
}

output "enabled" { value = label.context.enabled }
output "context" { value = label.context }
