package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mpigen/mpigen/internal/launcher"
)

const (
	ranks   = 2
	timeout = 20 * time.Second
)

// ErrUnwell reports that a check failed. The report has said how to mend it.
var ErrUnwell = errors.New("the MPI set-up does not work")

// A Doctor examines the launchers that MPIEXECS lists, or the one on PATH.
type Doctor struct {
	Out        io.Writer
	Procedures []string // to look for in each library
	RankArgs   []string // a command that calls [Rank] with the same procedures
}

// Run writes the report.
func (d Doctor) Run(ctx context.Context) error {
	installations, err := launcher.Find()
	healthy := err == nil
	if err != nil {
		d.field("Launcher", "FAILED: "+err.Error())
		fmt.Fprintln(d.Out)
	}
	var described []string
	for _, in := range installations {
		f, ok := d.examine(ctx, in)
		healthy, described = healthy && ok, append(described, f.Path)
		fmt.Fprintln(d.Out)
	}

	fmt.Fprintln(d.Out, "Without a launcher:")
	switch f, err := inspect(d.Procedures); {
	case err != nil:
		d.field("Library", "FAILED: "+err.Error())
		healthy = false
	case slices.ContainsFunc(described, func(path string) bool { return sameFile(path, f.Path) }):
		d.field("Library", f.Path+", "+f.Found)
	default:
		d.describe(f)
	}
	if !healthy {
		return ErrUnwell
	}
	return nil
}

// examine runs the two-rank check under one launcher, as the user's jobs would run.
func (d Doctor) examine(ctx context.Context, in launcher.Installation) (f findings, ok bool) {
	why := "the first on PATH"
	if os.Getenv("MPIEXECS") != "" {
		why = "listed in MPIEXECS"
	}
	d.field("Launcher", in.Launcher+", "+why)
	f, err := d.check(ctx, in, nil)
	if err == nil {
		d.describe(f)
		d.field("Two ranks", "ok")
		return f, true
	}
	f, mend := d.remedy(ctx, in)
	if f.Path != "" {
		d.describe(f)
	}
	d.field("Two ranks", "FAILED: "+err.Error())
	d.field("To mend", mend)
	return f, false
}

// remedy looks for the fewest settings under which the check passes.
func (d Doctor) remedy(ctx context.Context, in launcher.Installation) (findings, string) {
	groups := launcher.LocalGroups()
	if f, err := d.check(ctx, in, slices.Concat(groups...)); err == nil {
		for i, group := range groups {
			if groups[i] = nil; len(group) > 0 {
				if _, err := d.check(ctx, in, slices.Concat(groups...)); err != nil {
					groups[i] = group
				}
			}
		}
		if needed := slices.Concat(groups...); len(needed) > 0 {
			return f, "it passes after\nexport " + strings.Join(needed, "\nexport ")
		}
		return f, "it passed on a second try, so look for a passing cause, such as load"
	}
	if os.Getenv(launcher.LibraryVariable) != "" {
		return findings{}, "unset " + launcher.LibraryVariable + ", or put the launcher of that library first on PATH"
	}
	return findings{}, "try a C program under this launcher; if that fails too, reinstall the library or " + launcher.InstallHint
}

func (d Doctor) check(ctx context.Context, in launcher.Installation, env []string) (f findings, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := in.Run(ctx, launcher.Job{Ranks: ranks, Command: d.RankArgs, Env: env})
	_, line, found := strings.Cut(result.Output, findingsPrefix)
	switch {
	case err != nil:
		return f, err
	case result.Interrupted:
		return f, fmt.Errorf("no end after %v", timeout)
	case result.ExitCode != 0 || !found:
		return f, fmt.Errorf("exit status %d\n%s", result.ExitCode, strings.TrimSpace(result.Output))
	}
	err = json.NewDecoder(strings.NewReader(line)).Decode(&f)
	return f, err
}

func (d Doctor) describe(f findings) {
	d.field("Library", f.Path+", "+f.Found)
	d.field("Version", f.Version+", "+f.Standard)
	if f.Base != "" {
		d.field("Based on", f.Base)
	}
	d.field("ABI", f.ABI)
	if f.Threads != "" {
		d.field("Threads", f.Threads)
	}
	d.list("Mended", fmt.Sprintf("%d faults (docs/workarounds.md)", len(f.Workarounds)), f.Workarounds)
	d.list("Unmended", fmt.Sprintf("%d faults (docs/troubleshooting.md)", len(f.Faults)), f.Faults)
	var missing []string
	for _, i := range f.Missing {
		missing = append(missing, d.Procedures[i])
	}
	d.list("Missing", fmt.Sprintf("%d of %d procedures", len(missing), len(d.Procedures)), missing)
}

// list prints a field with a heading, and then names in wrapped lines.
func (d Doctor) list(label, text string, names []string) {
	width := lineWidth
	for _, name := range names {
		separator := " "
		if width += 1 + len(name); width > lineWidth {
			separator, width = "\n", len(name)
		}
		text += separator + name
	}
	d.field(label, text)
}

const labelWidth, lineWidth = 11, 88

func (d Doctor) field(label, text string) {
	fmt.Fprintf(d.Out, "%-*s%s\n", labelWidth, label, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", labelWidth)))
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
