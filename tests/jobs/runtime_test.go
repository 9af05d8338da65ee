package jobs

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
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

func TestDefaultsAreSilentAndYieldToTheUser(t *testing.T) {
	printCaches := func() {
		mpi.Main(func(mpi.Comm) error {
			var values []string
			for _, name := range []string{"UCX_RCACHE_ENABLE", "FI_MR_CACHE_MAX_COUNT", "OMPI_MCA_mpi_leave_pinned"} {
				values = append(values, os.Getenv(name))
			}
			fmt.Println(strings.Join(values, ","))
			return nil
		})
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for want, env := range map[string][]string{
			"n,0,0":    nil,
			"try,64,1": {"UCX_RCACHE_ENABLE=try", "FI_MR_CACHE_MAX_COUNT=64", "OMPI_MCA_mpi_leave_pinned=1"},
		} {
			t.Run(want, func(t *testing.T) {
				got := lib.Call(t, mpitest.Job{Ranks: 2, Env: env}, printCaches)
				if got != (mpitest.Result{Output: "rank 0: " + want + "\nrank 1: " + want + "\n"}) {
					t.Errorf("got %+v", got)
				}
			})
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
