package jobs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

func TestMPIStartedByC(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		// An added file carries the flags, since CGO_CFLAGS would rebuild every package.
		cc, dir := lib.C(t), t.TempDir()
		flags := fmt.Sprintf("package main\n// #cgo CFLAGS: %s\n// #cgo LDFLAGS: %s\nimport \"C\"\n",
			strings.Join(cc.CompileFlags, " "), strings.Join(cc.LinkFlags, " "))
		added, err := filepath.Abs("testdata/embedded/flags.go")
		must(t, err)
		overlay, err := json.Marshal(map[string]map[string]string{"Replace": {added: filepath.Join(dir, "flags.go")}})
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, "flags.go"), []byte(flags), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))

		program := mpitest.Build(t, "-overlay", filepath.Join(dir, "overlay.json"), "./testdata/embedded")
		wantSuccess(t, lib.Exec(t, mpitest.Job{Ranks: 2}, program), "done", 2)
	})
}
