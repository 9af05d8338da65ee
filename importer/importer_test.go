package importer_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mpigen/mpigen/importer"
	"github.com/mpigen/mpigen/parser"
)

var position = regexp.MustCompile(`"pos":\{"file":"[^"]*","line":\d+\}`)

func withoutPositions(t *testing.T, result parser.Result) string {
	text, err := json.Marshal(result.Procedures)
	if err != nil {
		t.Fatal(err)
	}
	return position.ReplaceAllString(string(text), "")
}

func checkRoundTrip(t *testing.T, first parser.Result) {
	t.Helper()
	if len(first.Procedures) == 0 {
		t.Fatalf("nothing to import: %v", first.Errors)
	}
	dir := t.TempDir()
	if err := importer.Write(dir, first.Pages); err != nil {
		t.Fatal(err)
	}
	want, got := withoutPositions(t, first), withoutPositions(t, parser.Load(dir))
	if got != want {
		i := 0
		for i < min(len(got), len(want)) && got[i] == want[i] {
			i++
		}
		t.Fatalf("%s differs after import:\n got %.300s\nwant %.300s", first.Pages[0].File, got[max(i-100, 0):], want[max(i-100, 0):])
	}
}

func TestRealPagesSurviveImport(t *testing.T) {
	checkRoundTrip(t, parser.Load("../specs"))
	checkRoundTrip(t, parser.Load("../parser/testdata/formats"))
}

// randomPage writes a roff page with odd types, and prose that looks like markup.
func randomPage(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	prose := func() string {
		text := `\&`
		for range 1 + r.IntN(6) {
			text += pick("word", "a_b", "_a_", "*b*", "`c`", "<i>", "&amp;", "[a](b)", "# h", "1.", "-", "+", ">", "|", "~~~", "===", "é", "—", `\e`, "*/", ":", "(in)", "![", "2)") + pick(" ", "")
		}
		return text + "\n"
	}
	var names, c, fortran, f08, lists string
	for i := range 1 + r.IntN(3) {
		name := fmt.Sprint(pick("MPI_A", "MPIX_Bb_"), i)
		names += ".PP\n" + name + " - " + prose()
		var params, args []string
		var old, modern string
		for j := range r.IntN(12) {
			arg := fmt.Sprint("argument_", j)
			params = append(params, fmt.Sprintf(pick("int %s", "const void *%s", "char ***%s", "int %s[][3]", "MPI_Win %s", "MPI_Op *%s", "void (*%s)(int, char *)", "unsigned long %s"), arg))
			args = append(args, arg)
			old += pick("INTEGER ", "<type> ", "CHARACTER*(*) ", "EXTERNAL ", "DOUBLE PRECISION ") + arg + pick("", "(*)", "(3, n)") + "\n"
			modern += pick("TYPE(MPI_Op)", "TYPE(*), DIMENSION(..)", "INTEGER(KIND=K)") + pick("", ", INTENT(IN)", ", INTENT(OUT), ASYNCHRONOUS", ", OPTIONAL") + " :: " + arg + "\n"
			lists += ".SH " + pick("", "INPUT", "OUTPUT", "INPUT/OUTPUT") + " PARAMETERS\n.TP\n" + pick(arg, "stray") + "\n" + pick("", prose())
		}
		header := name + "(" + strings.Join(args, ", ") + ")\n"
		for _, suffix := range strings.Split(pick("", ",_c", "_c,"), ",") {
			c += pick("int ", "double ") + name + suffix + "(" + strings.Join(params, ", ") + ")\n"
			f08 += pick("", header+modern)
		}
		fortran += pick("", strings.ToUpper(header)+old)
	}
	return ".SH NAME\n" + names + ".SH C Syntax\n" + c + ".SH Fortran Syntax\n" + fortran + ".SH Fortran 2008 Syntax\n" + f08 +
		".SH C++ Syntax\n" + pick("", "int MPI::Comm::A0(const MPI::Op& op) const\n") + lists + ".SH DESCRIPTION\n" + prose() + ".PP\n" + prose()
}

func TestRandomPagesSurviveImport(t *testing.T) {
	for seed := range uint64(500) {
		page := &fstest.MapFile{Data: []byte(randomPage(rand.New(rand.NewPCG(seed, 0))))}
		checkRoundTrip(t, parser.LoadFS(fstest.MapFS{fmt.Sprint("seed", seed, ".3"): page}))
	}
}

func TestWriteReplacesNothing(t *testing.T) {
	pages, dir := parser.Load("../parser/testdata/formats").Pages, t.TempDir()
	for range 2 {
		if err := importer.Write(dir, pages); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != len(pages) {
		t.Errorf("%d files for %d pages of one name", len(files), len(pages))
	}
	edited := filepath.Join(dir, "MPIX_Tile_fill.md")
	if err := os.WriteFile(edited, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := importer.Write(dir, pages)
	if text, _ := os.ReadFile(edited); err == nil || string(text) != "mine" {
		t.Errorf("got error %v and text %q", err, text)
	}
}
