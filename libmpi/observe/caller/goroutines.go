package caller

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Goroutine is an entry in a dump of all stacks.
type Goroutine struct {
	ID ID
	// State is the runtime's word for it, such as "syscall" or "chan receive".
	State string
	// Frames run from the innermost outwards, and have a function, a file and a line.
	Frames []runtime.Frame
	// Arguments has the text between the parentheses of each frame.
	Arguments []string
	// Creator is the go statement that started it.
	Creator runtime.Frame
}

// Goroutines returns all but the runtime's own. It stops the world for a moment.
func Goroutines() (all []Goroutine) {
	dump := make([]byte, 4096*runtime.NumGoroutine())
	n := runtime.Stack(dump, true)
	for n == len(dump) {
		dump = make([]byte, 2*n)
		n = runtime.Stack(dump, true)
	}
	for entry := range strings.SplitSeq(string(dump[:n]), "\n\n") {
		all = append(all, parseGoroutine(strings.Split(entry, "\n")))
	}
	return all
}

func parseGoroutine(lines []string) (g Goroutine) {
	_, _ = fmt.Sscanf(lines[0], "goroutine %d", &g.ID)
	_, g.State, _ = strings.Cut(lines[0], "[")
	g.State, _, _ = strings.Cut(g.State[:max(strings.IndexAny(g.State, ",]"), 0)], " labels:")
	for i := 2; i < len(lines); i++ {
		place, isPlace := strings.CutPrefix(lines[i], "\t")
		if !isPlace {
			continue
		}
		place, _, _ = strings.Cut(place, " +0x")
		colon := max(strings.LastIndexByte(place, ':'), 0)
		line, _ := strconv.Atoi(strings.TrimPrefix(place[colon:], ":"))
		call := lines[i-1]
		if creator, ok := strings.CutPrefix(call, "created by "); ok {
			creator, _, _ = strings.Cut(creator, " in goroutine")
			g.Creator = runtime.Frame{Function: creator, File: place[:colon], Line: line}
			break
		}
		open := strings.LastIndexByte(call, '(')
		if open < 0 {
			continue
		}
		function := call[:open]
		if function == "panic" {
			function = "runtime.gopanic"
		}
		g.Frames = append(g.Frames, runtime.Frame{Function: function, File: place[:colon], Line: line})
		g.Arguments = append(g.Arguments, strings.TrimSuffix(call[open+1:], ")"))
	}
	return g
}

// Site is [Find] for a goroutine in a dump, from the frame at an index outwards.
func (g Goroutine) Site(from int) *Site {
	var s step
	for _, f := range append(slices.Clip(g.Frames[from:]), g.Creator) {
		if s.absorb(f); s.site != nil {
			return s.site
		}
	}
	return siteWithin(s.via)
}

// Has reports whether a function whose name ends in suffix is on the stack.
func (g Goroutine) Has(suffix string) bool {
	return slices.ContainsFunc(g.Frames, func(f runtime.Frame) bool { return strings.HasSuffix(f.Function, suffix) })
}

// IsBackground reports whether g is one of the run time's, which act only for other goroutines.
func (g Goroutine) IsBackground() bool {
	return (strings.HasPrefix(g.Creator.Function, module+"libmpi") || strings.HasPrefix(g.Creator.Function, module+"mpitest.")) && roleOf(g.Creator) != user &&
		!slices.ContainsFunc(g.Frames, func(f runtime.Frame) bool {
			// The standard library's import paths have no dot, and neither has main's.
			importPath, _ := packageOf(f.Function)
			return roleOf(f) == user && (importPath == "main" || strings.Contains(importPath, "."))
		})
}

// Stuck reports whether nothing in this process can act until one of the waits in MPI ends.
// inMPI tells the goroutines that are in such a wait, and pollers is the poller's timer, or nil.
// In doubt, the answer is no.
func Stuck(pollers *time.Timer, inMPI func(Goroutine) bool) bool {
	var onChannel, signals bool
	for _, g := range Goroutines() {
		switch {
		case g.IsBackground(), inMPI(g):
		case g.Has("os/signal.loop"):
			signals = true
		case strings.HasPrefix(g.State, "sync."), g.State == "semacquire", g.State == "coroutine", g.State == "select (no cases)":
		case strings.HasPrefix(g.State, "chan "), g.State == "select":
			if len(g.Frames) == 0 || strings.HasPrefix(g.Frames[0].Function, module+"libmpi") && roleOf(g.Frames[0]) != user {
				return false // a wait for MPI that the caller does not know
			}
			// Package testing waits only for its tests.
			onChannel = onChannel || !strings.HasPrefix(g.Frames[0].Function, "testing.")
		default:
			return false
		}
	}
	funcs, channels, known := armedTimers(pollers)
	return !funcs && (!onChannel || known && !channels && !signals)
}
