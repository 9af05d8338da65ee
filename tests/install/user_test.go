package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/mpigen/mpigen/internal/launcher/launchertest"

	// These put the module's dependencies in the module cache, which the test then serves.
	_ "github.com/mpigen/mpigen/gen"
	_ "github.com/mpigen/mpigen/parser"
	_ "github.com/mpigen/mpigen/pool"
)

const (
	modulePath = "github.com/mpigen/mpigen"
	version    = "v0.0.1-test"
	release    = modulePath + "@" + version
)

// A shell runs commands in a folder, with additions to the environment.
type shell struct {
	dir string
	env []string
}

func (sh shell) with(env ...string) shell { return shell{sh.dir, slices.Concat(sh.env, env)} }

func (sh shell) try(t *testing.T, command ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = sh.dir
	cmd.Env = append(cmd.Environ(), sh.env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (sh shell) run(t *testing.T, command ...string) string {
	t.Helper()
	output, err := sh.try(t, command...)
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, output)
	}
	return output
}

// refuse runs a command that must fail, and say why.
func (sh shell) refuse(t *testing.T, reason string, command ...string) {
	t.Helper()
	if output, err := sh.try(t, command...); err == nil || !strings.Contains(output, reason) {
		t.Errorf("%q: got %v\n%s\nwant a failure with %q", command, err, output, reason)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// snapshot copies the working tree's tracked files, and returns their folder.
func snapshot(t *testing.T) string {
	t.Helper()
	checkout, copied := shell{dir: "../.."}, t.TempDir()
	names, err := checkout.try(t, "git", "ls-files", "-z")
	if err != nil || names == "" {
		launchertest.Missing(t, fmt.Errorf("this needs git and a checkout: %s", names))
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join(checkout.dir, name))
		if errors.Is(err, os.ErrNotExist) { // deleted, and not yet committed
			continue
		}
		must(t, err)
		write(t, filepath.Join(copied, name), string(data))
	}
	return copied
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// newUser empties home, and returns a shell in a module there that has never heard of mpigen.
// It keeps the build cache, and can fetch nothing but what is on this machine.
func newUser(t *testing.T, home string) shell {
	t.Helper()
	app := filepath.Join(home, "app")
	must(t, os.RemoveAll(home), os.CopyFS(app, os.DirFS("testdata/app")))
	goEnv := func(name string) string { return strings.TrimSpace(shell{}.run(t, "go", "env", name)) }
	user := shell{app, []string{
		"GOENV=off", "GOWORK=off", "GOTOOLCHAIN=local", "GOGC=", "GOFLAGS=-modcacherw", "GOCACHE=" + goEnv("GOCACHE"),
		"GOPATH=" + home, "GOMODCACHE=" + filepath.Join(home, "modules"), "GOBIN=" + filepath.Join(home, "bin"),
		"GOPROXY=file://" + filepath.Join(home, "proxy") + ",file://" + filepath.Join(goEnv("GOMODCACHE"), "cache", "download"),
		"GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOVCS=",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"),
	}}
	user.run(t, "go", "mod", "init", "example.com/app")
	return user
}

// fromGit returns a new user for whom the module's URL leads to a repository of source.
func fromGit(t *testing.T, home, source string) shell {
	t.Helper()
	user, repository := newUser(t, home), filepath.Join(home, "repository")
	must(t, os.CopyFS(repository, os.DirFS(source)))
	for _, args := range [][]string{
		{"config", "--global", "url.file://" + repository + ".insteadOf", "https://" + modulePath},
		{"init"},
		{"add", "--force", "."},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Release"},
		{"tag", version},
	} {
		user.run(t, append([]string{"git", "-C", repository}, args...)...)
	}
	return user.with("GOPRIVATE=" + modulePath)
}

// fromZip returns a new user whose module proxy has a zip of source.
func fromZip(t *testing.T, home, source string) shell {
	t.Helper()
	user, versions := newUser(t, home), filepath.Join(home, "proxy", modulePath, "@v")
	goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	must(t, err)
	var archive strings.Builder
	must(t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, source))
	for name, text := range map[string]string{
		"list":            version + "\n",
		version + ".info": fmt.Sprintf(`{"Version": %q}`, version),
		version + ".mod":  string(goMod),
		version + ".zip":  archive.String(),
	} {
		write(t, filepath.Join(versions, name), text)
	}
	return user
}
