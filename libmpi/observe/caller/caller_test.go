package caller

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

func here() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprint("caller_test.go:", line)
}

func TestFind(t *testing.T) {
	check := func(want string) func(*Site, Caller) {
		return func(site *Site, id Caller) {
			if site.String() != want || !site.Direct() || id != (Caller{Goroutine: slowID()}) {
				t.Errorf("got %+v on %+v, want %s on %d", site, id, want, slowID())
			}
		}
	}
	check(here())(Find())
	var other sync.WaitGroup
	other.Go(func() { check(here())(Find()) })
	other.Wait()
	check(here())(sync.OnceValues(Find)())
	if idWord() < 0 {
		t.Error("the goroutine's number was not found in its record")
	}
}

func TestSitesInADump(t *testing.T) {
	for want, functions := range map[Site][]string{
		{"f.go", 3, ""}:              {module + "libmpi.(*Call).Invoke", "example.com/own/mpix.Stream.Send", "main.solve"},
		{"f.go", 4, "value.Send"}:    {module + "generated/mpi.Comm.Isend", module + "value.start", module + "value.Send[...]", "main.solve"},
		{"f.go", 2, "pool.Pool.Map"}: {module + "pool.(*Pool[...]).Map.func1", module + "examples/sweep.run"},
		{}:                           {module + "libmpi.poll"},
	} {
		var g Goroutine
		for i, function := range functions {
			g.Frames = append(g.Frames, runtime.Frame{Function: function, File: "f.go", Line: i + 1})
		}
		if got := g.Site(0); *got != want {
			t.Errorf("got %#v, want %#v", *got, want)
		}
	}
}

func TestStuck(t *testing.T) {
	if flag.Lookup("test.timeout").Value.String() != "0s" { // the timeout is a timer too
		if printed, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestStuck$").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, printed)
		}
		return
	}
	self := slowID()
	for name, c := range map[string]struct {
		wait  func(release chan struct{})
		stuck bool
	}{
		"a channel": {func(release chan struct{}) { <-release }, true},
		"a timer's channel": {func(release chan struct{}) {
			select {
			case <-release:
			case <-time.After(time.Hour):
			}
		}, false},
		"a deadline": {func(release chan struct{}) {
			_, cancel := context.WithTimeout(context.Background(), time.Hour)
			defer cancel()
			<-release
		}, false},
		"a stopped timer": {func(release chan struct{}) { time.AfterFunc(time.Hour, func() {}).Stop(); <-release }, true},
		"a sleep":         {func(chan struct{}) { time.Sleep(time.Second) }, false},
	} {
		release := make(chan struct{})
		var other sync.WaitGroup
		other.Go(func() { c.wait(release) })
		for slices.ContainsFunc(Goroutines(), func(g Goroutine) bool { return g.ID != self && (g.State == "runnable" || g.State == "running") }) {
			runtime.Gosched()
		}
		if got := Stuck(nil, func(g Goroutine) bool { return g.ID == self }); got != c.stuck {
			t.Errorf("%s: got %v", name, got)
		}
		close(release)
		other.Wait()
	}
}

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find()
	}
}
