package journal

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type input = map[string]int

func numbered(n int) input { return input{"n": n, "a": 1, "b": 2, "c": 3} }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sweep computes what the journal lacks of some inputs, and returns which those were.
func sweep(t *testing.T, path string, numbers ...int) (computed []int) {
	t.Helper()
	j, err := Open[input, string](path, "a \"sweep\"\n")
	ok(t, err)
	for _, n := range numbers {
		want := strings.Repeat("x", n)
		key, got, found, err := j.Take(numbered(n))
		if ok(t, err); found && got != want {
			t.Errorf("the result of %d was read as %q", n, got)
		}
		if !found {
			computed = append(computed, n)
			ok(t, j.Add(maps.All(map[Key]string{key: want})))
		}
	}
	ok(t, j.Close())
	return computed
}

// The first version of the format must stay readable.
const version1 = `mpigen journal 1 988b222d51f3929c 8f145ee2b2226feb "a \"sweep\"\n"
c70486a2 8c6433ddadf8775e236cb51de38e3c67 AA==
22f4dec7 89a049a68422e0dd58d0629641916ad6 BXh4eHh4
22f4dec7 89a049a68422e0dd58d0629641916ad6 BXh4eHh4
`

func TestFormatLasts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	sweep(t, path, 0, 5, 5)
	if got, _ := os.ReadFile(path); string(got) != version1 {
		t.Errorf("got\n%s", got)
	}
	if got := sweep(t, path, 5, 7, 5, 5, 0); !slices.Equal(got, []int{7, 5}) {
		t.Errorf("computed %v", got)
	}
}

func TestTornAndDamagedRecordsRunAgain(t *testing.T) {
	path, header := filepath.Join(t.TempDir(), "journal"), strings.Index(version1, "\n")+1
	for at := range len(version1) {
		whole := max(strings.Count(version1[:at+1], "\n")-1, 0)
		ok(t, os.WriteFile(path, []byte(version1[:at]), 0o666))
		if got := sweep(t, path, 0, 5, 5); len(got) != 3-whole || sweep(t, path, 0, 5, 5) != nil {
			t.Errorf("cut at %d, computed %v", at, got)
		}
		if at < header {
			continue
		}
		damaged := []byte(version1)
		damaged[at] ^= 1
		ok(t, os.WriteFile(path, damaged, 0o666))
		if got := sweep(t, path, 0, 5, 5); len(got) == 0 || len(got) == 3 {
			t.Errorf("damaged at %d, computed %v", at, got)
		}
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	for _, c := range []struct{ content, cause string }{
		{"notes\n", "no journal"},
		{strings.Repeat("\x00", 1<<20), "no journal"},
		{strings.Replace(version1, "journal 1", "journal 2", 1), `version "2"`},
		{strings.Replace(version1, "sweep", "other", 1), `of the sweep "a \"other\"\n", not`},
		{version1, "defined differently"},
	} {
		ok(t, os.WriteFile(path, []byte(c.content), 0o666))
		_, err := Open[input, []byte](path, "a \"sweep\"\n")
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.cause) || !bytes.Equal(after, []byte(c.content)) {
			t.Errorf("got %v, want %q and no change", err, c.cause)
		}
	}
	first, err := Open[int, int](path+"2", "")
	ok(t, err)
	if _, err := Open[int, int](path+"2", ""); err == nil || !strings.Contains(err.Error(), "another job") {
		t.Errorf("got %v", err)
	}
	ok(t, first.Close())
}
