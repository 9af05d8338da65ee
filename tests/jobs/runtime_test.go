package jobs

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
)

var (
	nowhere *int
	zero    int
)

func checkFaults(t *testing.T) {
	t.Helper()
	for name, fault := range map[string]func(){
		"nil dereference":  func() { zero = *nowhere },
		"division by zero": func() { zero = 1 / zero },
	} {
		func() {
			defer func() {
				if _, ok := recover().(runtime.Error); !ok {
					t.Errorf("no run-time error from a %s", name)
				}
			}()
			fault()
		}()
	}
}

func checkNotify(t *testing.T) {
	t.Helper()
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGABRT} {
		got := make(chan os.Signal, 1)
		signal.Notify(got, sig)
		must(t, syscall.Kill(os.Getpid(), sig))
		select {
		case <-got:
		case <-time.After(10 * time.Second):
			t.Errorf("signal %q was not delivered", sig)
		}
		signal.Stop(got)
	}
}

func checkExec(t *testing.T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "echo hello; exit 7")
	if output, _ := cmd.Output(); string(output) != "hello\n" || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("the child printed %q, and %v", output, cmd.ProcessState)
	}
}

func TestGoWorksDuringAndAfterMPI(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for name, env := range map[string][]string{
			"defaults":          nil,
			"UCX takes signals": {"UCX_ERROR_SIGNALS=ILL,SEGV,BUS,FPE", "UCX_DEBUG_SIGNO=HUP", "UCX_HANDLE_ERRORS=bt"},
		} {
			t.Run(name, func(t *testing.T) {
				wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2, Env: env}, func() {
					for _, step := range []func() error{mpi.Init, mpi.CommWorld.Barrier, mpi.Finalize} {
						must(t, step())
						checkFaults(t)
						checkNotify(t)
						checkExec(t)
					}
					fmt.Println("done")
				}), "done", 2)
			})
		}
	})
}

func TestCPUProfilesSeeMPICalls(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, _ mpi.Comm) {
		in, inout := make([]float64, 1<<20), make([]float64, 1<<20)
		// Samples come with CPU time, so work until there are some; the job's timeout bounds this.
		for found := false; !found; {
			var profile bytes.Buffer
			must(t, pprof.StartCPUProfile(&profile))
			for range 50 {
				must(t, mpi.ReduceLocal(mpi.Slice(in), mpi.Slice(inout), mpi.Sum))
			}
			pprof.StopCPUProfile()
			unzipped, err := gzip.NewReader(&profile)
			must(t, err)
			text, err := io.ReadAll(unzipped)
			must(t, err)
			found = bytes.Contains(text, []byte("mpi.ReduceLocal"))
		}
	})
}

// A handler that is Go's again once Init has returned comes too late for a goroutine that faults meanwhile.
func TestFaultsAreRecoveredWhileMPIStarts(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 1}, func() {
			var started atomic.Bool
			var faulting sync.WaitGroup
			faulting.Go(func() {
				for !started.Load() {
					checkFaults(t)
					time.Sleep(100 * time.Microsecond)
				}
			})
			err := mpi.Init()
			started.Store(true)
			faulting.Wait()
			must(t, errors.Join(err, mpi.Finalize()))
			fmt.Println("done")
		}), "done", 1)
	})
}

func TestWaitingForAllChildrenEnds(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, _ mpi.Comm) {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
			t.Errorf("got %v, want no children", err)
		}
	})
}

func TestDefaultsAreSilentAndReachNoChild(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		got := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"UCX_DEBUG_SIGNO=USR2"}}, func() {
			before := os.Environ()
			mpi.Main(func(mpi.Comm) error {
				for _, row := range workaround.All() {
					for _, s := range row.Set {
						if value, set := os.LookupEnv(s.Name); set && !slices.Contains(before, s.Name+"="+value) {
							t.Errorf("%s is set", s.Name)
						}
					}
				}
				fmt.Println(os.Getenv("UCX_DEBUG_SIGNO"))
				return nil
			})
		})
		if got != (mpitest.Result{Output: "rank 0: USR2\nrank 1: USR2\n"}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAPreloadedToolSeesOurCalls(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/program")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		linked := lib.C(t)
		unlinked := mpitest.Compiler{Command: linked.Command, CompileFlags: linked.CompileFlags}
		for _, cc := range []mpitest.Compiler{linked, unlinked} {
			tool := cc.Build(t, "-shared", "-fPIC", "testdata/tool.c")
			wantSuccess(t, lib.Exec(t, mpitest.Job{Ranks: 2}, "env", "LD_PRELOAD="+tool, program), "the tool saw 1 barriers", 2)
		}
	})
}
