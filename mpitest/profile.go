package mpitest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// profiles are the flags of go test that name a file about the process.
var profiles = []string{"test.cpuprofile", "test.memprofile", "test.blockprofile", "test.mutexprofile", "test.trace"}

func flagValue(name string) string { return flag.Lookup(name).Value.String() }

// profileFlags makes a rank write each profile that was asked for into its own folder.
func profileFlags() (flags []string) {
	for _, profile := range profiles {
		if flagValue(profile) != "" {
			flags = append(flags, "-"+profile+"="+profile)
		}
	}
	return flags
}

var notInFileNames = regexp.MustCompile(`[^\pL\pN_=-]`)

func fileName(test string) string { return notInFileNames.ReplaceAllString(test, "_") }

// announced has the profiles that the user has been told of. A benchmark writes its own several times.
var announced sync.Map

// collectProfiles puts the ranks' profiles beside that of go test: cpu.out gets cpu.TestSum_openmpi.rank0.out.
func collectProfiles(t testing.TB, dir, test string, ranks int) {
	t.Helper()
	for _, profile := range profiles {
		file := flagValue(profile)
		if file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(flagValue("test.outputdir"), file)
		}
		extension := filepath.Ext(file)
		stem := strings.TrimSuffix(file, extension) + "." + fileName(test) + ".rank"
		for rank := range ranks {
			data, err := os.ReadFile(filepath.Join(rankDir(dir, rank), profile))
			if err != nil {
				continue // the rank did not come to its end, which is reported
			}
			if err := os.WriteFile(fmt.Sprint(stem, rank, extension), data, 0o666); err != nil {
				t.Error(err)
			}
		}
		if _, again := announced.LoadOrStore(stem, true); !again {
			fmt.Fprintf(os.Stderr, "mpitest: the ranks' profiles are %s*%s\n", stem, extension)
		}
	}
}
