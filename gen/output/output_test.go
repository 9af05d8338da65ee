package output

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func file(name, body string) File { return File{name, []byte(Marker(name) + "\n" + body)} }

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			all[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func write(dir string, files ...File) error {
	change, err := Compare(dir, files, "a", "b")
	if err != nil {
		return err
	}
	return Apply(change)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyOurOwnFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	kept, dropped := file("a/kept.go", "1"), file("a/dropped.go", "2")
	must(t, write(dir, kept, dropped, file("b/alone.go", "3")))
	must(t, os.WriteFile(filepath.Join(dir, "a/mine.go"), []byte("package a"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "a/backup.go"), dropped.Data, 0o644))

	must(t, write(dir, kept))
	want := map[string]string{"a/kept.go": string(kept.Data), "a/mine.go": "package a", "a/backup.go": string(dropped.Data)}
	if got := contents(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := os.Stat(filepath.Join(dir, "b")); err == nil {
		t.Error("the emptied folder is still there")
	}
}

func TestAnObstacleStopsEverything(t *testing.T) {
	for name, obstruct := range map[string]func(dir string) error{
		"a user's file": func(dir string) error { return os.WriteFile(filepath.Join(dir, "b/new.go"), []byte("mine"), 0o644) },
		"a link":        func(dir string) error { return os.Symlink("../a/old.go", filepath.Join(dir, "b/new.go")) },
		"a folder":      func(dir string) error { return os.Mkdir(filepath.Join(dir, "b/new.go"), 0o755) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, write(dir, file("a/old.go", "1"), file("b/stale.go", "2")))
			must(t, obstruct(dir))
			before := contents(t, dir)
			if err := write(dir, file("a/old.go", "changed"), file("b/new.go", "3")); err == nil || !strings.Contains(err.Error(), "new.go") {
				t.Errorf("got %v, want an error that names new.go", err)
			}
			if after := contents(t, dir); !maps.Equal(after, before) {
				t.Errorf("got %q, want %q", after, before)
			}
		})
	}
}

func TestAFailedWriteLeavesTheOldFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, write(dir, file("a/old.go", "1")))
	change, err := Compare(dir, []File{file("a/old.go", "changed"), file("b/new.go", "2")})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "b"), nil, 0o644))
	before := contents(t, dir)
	if err := Apply(change); err == nil {
		t.Error("writing below a file succeeded")
	}
	if after := contents(t, dir); !maps.Equal(after, before) {
		t.Errorf("got %q, want %q", after, before)
	}
}
