package plan

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/specs"
)

// plainWords are the names of C parameters that prose also uses as words of English.
var plainWords = strings.Fields("buffer count datatype edges group index info key length message partition rank request session size status value weighted")

func TestDocsSpeakOnlyOfParametersThatGoHas(t *testing.T) {
	word := regexp.MustCompile(`\[[\w.]+\]|\w+`)
	for _, b := range standard().Bindings {
		page := specs.Checked()[b.Covers[0]]
		var lacking []string
		for _, other := range specs.Checked() {
			for _, param := range other.Params {
				if other.Pos.File == page.Pos.File && !b.Has(param.Name) && !slices.Contains(plainWords, param.Name) {
					lacking = append(lacking, param.Name)
				}
			}
		}
		for _, w := range word.FindAllString(text(&b.Func), -1) {
			if slices.Contains(lacking, w) {
				t.Errorf("%s: the doc of %s speaks of %s", page.Pos.File, b.FullName(), w)
			}
		}
	}
}

func TestNamesReadAsGo(t *testing.T) {
	receivers := map[string]string{}
	for _, b := range standard().Bindings {
		if r := b.Receiver; r != nil {
			goType := strings.TrimPrefix(string(r.Type), "*")
			if known, ok := receivers[goType]; ok && known != r.Name {
				t.Errorf("%s calls its receiver %s, and other methods call it %s", b.FullName(), r.Name, known)
			}
			receivers[goType] = r.Name
		}
		for _, v := range slices.Concat(b.Params, b.Results) {
			if v.Name == "flag" || strings.HasSuffix(v.Name, "Addr") || strings.HasSuffix(v.Name, "ptr") || strings.HasPrefix(v.Name, "arg") && v.Name != "argv" && v.Name != "argvs" {
				t.Errorf("%s has the name %s", b.FullName(), v.Name)
			}
		}
	}
}
