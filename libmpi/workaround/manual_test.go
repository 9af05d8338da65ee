package workaround

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in the manual")

func TestTheManualIsFresh(t *testing.T) {
	mended := "| Name | Library | Fault | What mpigen does |\n|---|---|---|---|\n"
	left := "| Library | Fault | Way round |\n|---|---|---|\n"
	for _, r := range All() {
		if r.Mended() {
			mended += fmt.Sprintf("| `%s` | %s | %s | %s |\n", r.Name, libraries(r), r.Fault, remedy(r))
		} else {
			left += fmt.Sprintf("| %s | %s | %s |\n", libraries(r), r.Fault, r.Advice)
		}
	}
	checkTable(t, "../../docs/workarounds.md", mended)
	checkTable(t, "../../docs/troubleshooting.md", left)
}

func libraries(r *Row) string {
	var names []string
	for _, releases := range r.In {
		names = append(names, releases.String())
	}
	return strings.TrimSuffix(cmp.Or(strings.Join(names, "; "), "Any")+", "+r.If.Text, ", ")
}

func remedy(r *Row) string {
	var settings []string
	for _, s := range r.Set {
		settings = append(settings, "`"+s.Name+"="+s.Value+"`")
	}
	if settings == nil {
		return r.Remedy
	}
	return strings.TrimSpace("Sets " + strings.Join(settings, ", ") + ". " + r.Remedy)
}

const marker = "<!-- The table is written by: go test ./libmpi/workaround -update -->\n\n"

func checkTable(t *testing.T, path, table string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	place := regexp.MustCompile(regexp.QuoteMeta(marker) + `(\|.*\n)*`)
	fresh := place.ReplaceAllLiteralString(string(page), marker+table)
	switch {
	case !place.Match(page):
		t.Errorf("%s has no place for its table", path)
	case *update:
		if err := os.WriteFile(path, []byte(fresh), 0o644); err != nil {
			t.Fatal(err)
		}
	case fresh != string(page):
		t.Errorf("%s is stale; run go test ./libmpi/workaround -update", path)
	}
}
