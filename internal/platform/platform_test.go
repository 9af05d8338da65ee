package platform

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOtherPlatformsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"GOOS=freebsd GOARCH=arm64": "Linux and macOS only",
		"GOOS=windows GOARCH=amd64": "Linux and macOS only",
		"GOARCH=386":                "Linux and macOS only",
		"CGO_ENABLED=0":             "needs cgo",
	} {
		cmd := exec.CommandContext(t.Context(), "go", "build", ".")
		cmd.Env = append(os.Environ(), strings.Fields(settings)...)
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: got %v, %s", settings, err, output)
		}
	}
}
