package facts

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEveryPhrase(t *testing.T) {
	manual, err := os.ReadFile("../docs/facts.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, term := range slices.Concat(parameterTerms, procedureTerms, declarationTerms) {
		phrase, _, _ := strings.Cut(term.phrase, "|")
		if !regexp.MustCompile("`" + strings.ReplaceAll(phrase, "%s", `[A-Z]+`) + "`").Match(manual) {
			t.Errorf("docs/facts.md lacks %q", phrase)
		}
	}
}
