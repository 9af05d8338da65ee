package examples

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestSnippetsComeFromExamples keeps the Go code in the docs compiled and run.
func TestSnippetsComeFromExamples(t *testing.T) {
	oneLine := func(code []byte) string { return strings.Join(strings.Fields(string(code)), " ") }
	var sources strings.Builder
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		isExample := strings.HasPrefix(path, "examples/") && strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "/example_test.go")
		if err != nil || !isExample {
			return err
		}
		code, err := os.ReadFile("../" + path)
		sources.WriteString(oneLine(code))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{"guide.md", "fortran.md", "bindings.md", "faults.md"} {
		text, err := os.ReadFile("../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(text, -1) {
			// No example may need mpi.h to build.
			if code := oneLine(block[1]); !strings.Contains(code, "<mpi.h>") && !strings.Contains(sources.String(), code) {
				t.Errorf("%s has code that is in no example:\n%s", page, block[1])
			}
		}
	}
}
