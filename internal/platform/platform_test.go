package platform

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOtherPlatformsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"GOOS=darwin GOARCH=arm64":  "linux/amd64 and linux/arm64 only",
		"GOOS=windows GOARCH=amd64": "linux/amd64 and linux/arm64 only",
		"GOARCH=386":                "linux/amd64 and linux/arm64 only",
		"CGO_ENABLED=0":             "needs cgo",
	} {
		cmd := exec.CommandContext(t.Context(), "go", "build", ".")
		cmd.Env = append(os.Environ(), strings.Fields(settings)...)
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: got %v, %s", settings, err, output)
		}
	}
}
