package conventions

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/proc"
)

// A descriptor is what the source says of a [proc.Proc]. The variables themselves are private.
type descriptor struct {
	Name, Large string
	Params      []proc.Param
}

var (
	literal = regexp.MustCompile(`Proc\{Name: "(\w+)"(?:, Large: "(\w+)")?((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}`)
	width   = regexp.MustCompile(`proc\.(Word|Int|Widening|OfHandle)\b`)
	widths  = map[string]proc.Width{"Word": proc.Word, "Int": proc.Int, "Widening": proc.Widening, "OfHandle": proc.OfHandle}
)

// descriptors returns those of the generated code, and those written by hand.
func descriptors(t *testing.T) (generated, byHand []descriptor) {
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, m := range literal.FindAllStringSubmatch(string(source), -1) {
			d := descriptor{Name: m[1], Large: m[2]}
			for _, w := range width.FindAllStringSubmatch(m[3], -1) {
				d.Params = append(d.Params, proc.Param{Width: widths[w[1]]})
			}
			if strings.HasPrefix(path, "../../generated/") {
				generated = append(generated, d)
			} else if !strings.Contains(path, "/generated/") {
				byHand = append(byHand, d)
			}
		}
		return err
	})
	if err != nil || len(generated) < 450 {
		t.Fatalf("found %d descriptors: %v", len(generated), err)
	}
	return generated, byHand
}

func TestHandWrittenDescriptorsHaveTheWidthsThatTheyNeed(t *testing.T) {
	generated, byHand := descriptors(t)
	for _, d := range byHand {
		for _, g := range generated {
			if (d.Name == g.Name || d.Name == g.Large) && sharesAWord(g.Params) && !slices.Equal(d.Params, g.Params) {
				t.Errorf("a descriptor of %s lacks the widths of its parameters; use that of package std", d.Name)
			}
		}
	}
}

func sharesAWord(params []proc.Param) bool {
	for i := 9; i < len(params); i++ {
		if params[i-1].Width != proc.Word && params[i].Width != proc.Word {
			return true
		}
	}
	return false
}
