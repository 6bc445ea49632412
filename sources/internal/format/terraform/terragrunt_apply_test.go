//go:build integration

package terraform

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// The units have an output and no resource, so applying them needs no provider.
func TestUnitsAgreeWithTerragrunt(t *testing.T) {
	files, table := units(t, `output "shown" { value = jsonencode(local.shown) }`)
	dir := t.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
		t.Fatal(err)
	}
	ours := shownByUnits(t)
	for unit := range table {
		t.Run(unit, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), "terragrunt", "apply", "-auto-approve", "-json")
			command.Dir = filepath.Join(dir, unit)
			command.Env = []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
				"TG_TF_PATH=tofu", "TG_NON_INTERACTIVE=true", "TG_TF_FORWARD_STDOUT=true",
				"TG_TELEMETRY_TRACE_EXPORTER=none", "TG_TELEMETRY_METRIC_EXPORTER=none",
			}
			var stderr strings.Builder
			command.Stderr = &stderr
			out, err := command.Output()
			if err != nil {
				t.Fatalf("terragrunt apply: %v\n%s%s", err, out, &stderr)
			}
			var applied string
			for line := range strings.Lines(string(out)) {
				var message struct {
					Outputs struct{ Shown struct{ Value string } }
				}
				if json.Unmarshal([]byte(line), &message) == nil && message.Outputs.Shown.Value != "" {
					applied = message.Outputs.Shown.Value
				}
			}
			if applied == "" || applied != ours[unit] {
				t.Errorf("Terragrunt gives %q, and we give %q", applied, ours[unit])
			}
		})
	}
}
