package lint

import (
	"fmt"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// Contradiction says how the C signature of page differs from the checked one,
// or returns "" if they agree. Names, const, and the spellings [] for * and _fn
// for _function make no difference.
func Contradiction(page, checked *ir.Procedure) string {
	var texts []string
	for _, d := range contradictions(page, checked) {
		texts = append(texts, d.Message)
	}
	return strings.Join(texts, "; ")
}

func contradictions(page, checked *ir.Procedure) []ir.Diagnostic {
	if page.Returns == "" || checked.Returns == "" {
		return nil
	}
	var found []ir.Diagnostic
	add := func(pos ir.Pos, format string, args ...any) {
		found = append(found, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
	}
	if page.Returns != checked.Returns {
		add(page.Pos, "returns %s, but the standard's returns %s", page.Returns, checked.Returns)
	}
	if len(page.Params) != len(checked.Params) {
		var want []string
		for _, p := range checked.Params {
			want = append(want, p.Declaration())
		}
		add(page.Pos, "has %d C parameters, but the standard has %d: (%s)", len(page.Params), len(want), strings.Join(want, ", "))
		return found
	}
	for i, got := range page.Params {
		if want := checked.Params[i]; !sameType(got, want) {
			add(got.Pos, "parameter %d is `%s`, but the standard has `%s`", i+1, got.Declaration(), want.Declaration())
		}
	}
	return found
}

func sameType(a, b ir.Param) bool {
	if a.IsCallback() && b.IsCallback() {
		// C passes a function as a pointer, with or without the star.
		spelledOut := strings.Contains(a.CType+b.CType, "(")
		return spelledOut || strings.TrimSuffix(strings.TrimSuffix(a.Base(), "_fn"), "_function") ==
			strings.TrimSuffix(strings.TrimSuffix(b.Base(), "_fn"), "_function")
	}
	return a.Base() == b.Base() && a.Depth() == b.Depth()
}
