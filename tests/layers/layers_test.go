// Package layers holds the run time to its map in docs/architecture.md, and generated code to a listed part of it.
package layers

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite surface.txt")

const (
	root     = "../.."
	module   = "github.com/mpigen/mpigen/"
	maxLines = 6000
)

type file struct {
	*ast.File
	folder string
	lines  int
}

// sources parses the module's files, but for tests.
func sources(t *testing.T) (files []file) {
	t.Helper()
	set, tree := token.NewFileSet(), os.DirFS(root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		f, err := parser.ParseFile(set, filepath.Join(root, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			files = append(files, file{f, path.Dir(name), set.File(f.Pos()).LineCount()})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// imports returns the folders of the module's packages that f imports.
func (f file) imports() (folders []string) {
	for _, spec := range f.Imports {
		if folder, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
			folders = append(folders, folder)
		}
	}
	return folders
}

func inRunTime(folder string) bool {
	return strings.HasPrefix(folder+"/", "libmpi/") && !strings.Contains(folder, "/internal")
}

func TestImportsFollowTheMap(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## The run time\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\|[^|]*\\| `([a-z/]+)` \\|").FindAllStringSubmatch(section, -1) {
		order = append(order, strings.TrimSuffix("libmpi/"+row[1], "/libmpi"))
	}
	found := map[string]bool{}
	for _, f := range sources(t) {
		if !inRunTime(f.folder) {
			continue
		}
		place := slices.Index(order, f.folder)
		if place < 0 && !found[f.folder] {
			t.Errorf("%s is not on the map", f.folder)
		}
		found[f.folder] = true
		for _, imported := range f.imports() {
			if place >= 0 && !slices.Contains(order[:place], imported) && imported != "internal/launcher" {
				t.Errorf("%s imports %s, which the map does not have before it", f.folder, imported)
			}
		}
	}
	for _, folder := range order {
		if !found[folder] {
			t.Errorf("the map has %s, which does not exist", folder)
		}
	}
}

func TestPackagesStaySmall(t *testing.T) {
	lines := map[string]int{}
	for _, f := range sources(t) {
		if !ast.IsGenerated(f.File) {
			lines[f.folder] += f.lines
		}
	}
	for folder, n := range lines {
		if n > maxLines {
			t.Errorf("%s has %d hand-written lines, and may have %d", folder, n, maxLines)
		}
	}
}

// Code that users have generated depends on these names, so a change to the list is a change to an interface.
func TestGeneratedCodeKeepsToItsSurface(t *testing.T) {
	used := map[string]bool{}
	for _, f := range sources(t) {
		if ast.IsGenerated(f.File) && !inRunTime(f.folder) {
			f.addUses(used)
		}
	}
	if *update {
		if err := os.WriteFile("surface.txt", []byte(strings.Join(slices.Sorted(maps.Keys(used)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	list, err := os.ReadFile("surface.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(list)) {
		if !used[name] {
			t.Errorf("no generated code uses %s; run go test ./tests/layers -update", name)
		}
		delete(used, name)
	}
	for name := range used {
		t.Errorf("generated code uses %s, which is not listed; if it must, run go test ./tests/layers -update", name)
	}
}

// addUses adds the names that f takes from the run time's packages, and from the Call that is always c.
func (f file) addUses(used map[string]bool) {
	prefixes := map[string]string{}
	for _, folder := range f.imports() {
		if inRunTime(folder) {
			prefixes[path.Base(folder)] = path.Base(folder) + "."
		}
	}
	for _, declaration := range f.Decls {
		delete(prefixes, "c")
		ast.Inspect(declaration, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if x, ok := selector.X.(*ast.Ident); ok && prefixes[x.Name] != "" {
					name := prefixes[x.Name] + selector.Sel.Name
					used[name] = true
					if name == "libmpi.Begin" {
						prefixes["c"] = "libmpi.Call."
					}
				}
			}
			return true
		})
	}
}
