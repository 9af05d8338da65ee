package mpitest

import "testing"

func TestNarrow(t *testing.T) {
	const exact = `^TestA$/^x\.y#01$`
	for pattern, want := range map[string]string{
		"":                     exact,
		"TestA":                exact,
		"TestA//sub":           exact + "/sub",
		"A/x/(s|t)/[/|]":       exact + "/(s|t)/[/|]",
		"TestB//no|TestA//yes": exact + "/yes",
		`A/x/a\|b|A/y/c`:       exact + `/a\|b|` + exact + "/c",
	} {
		if got := narrow(pattern, "TestA/x.y#01"); got != want {
			t.Errorf("%q: got %q, want %q", pattern, got, want)
		}
	}
}
