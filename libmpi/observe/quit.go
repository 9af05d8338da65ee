package observe

/*
#include <errno.h>
#include <signal.h>
#include <unistd.h>

static struct sigaction go_action;
static int quit_pipe;

// The handler steps aside at once, so a second signal works even if Go cannot answer the first.
static void on_quit(int sig) {
	int saved = errno;
	sigaction(SIGQUIT, &go_action, NULL);
	if (write(quit_pipe, "", 1) != 1) kill(getpid(), SIGQUIT);
	errno = saved;
}

static void intercept_quit(int fd) {
	struct sigaction now, ours = {.sa_handler = on_quit, .sa_flags = SA_ONSTACK | SA_RESTART};
	if (sigaction(SIGQUIT, NULL, &now) != 0 || now.sa_handler == SIG_IGN || now.sa_handler == on_quit) return;
	go_action = now;
	quit_pipe = fd;
	sigfillset(&ours.sa_mask);
	sigaction(SIGQUIT, &ours, NULL);
}
*/
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/proc"
)

func init() { libmpi.AtLoad(answerQuit) }

// answerQuit prints the calls in progress at each SIGQUIT, and then passes the signal on to Go. With
// signal.Notify, it could not know whether to end the program or whether that has a use for the signal.
func answerQuit() {
	signals, signalled, err := os.Pipe()
	if err != nil {
		return
	}
	fd := C.int(signalled.Fd())
	C.intercept_quit(fd)
	go func() {
		defer runtime.KeepAlive(signalled)
		for {
			if _, err := signals.Read(make([]byte, 1)); err != nil {
				return
			}
			fmt.Fprint(os.Stderr, callsInProgress())
			_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
			time.Sleep(100 * time.Millisecond) // for that one to arrive
			C.intercept_quit(fd)
		}
	}()
}

// callsInProgress reads the calls from a dump of the stacks, so a call pays nothing for it.
func callsInProgress() string {
	who := "mpigen: this process"
	if commWorld.Is(libmpi.KindComm) {
		who = fmt.Sprint("mpigen: rank ", commWorld.Rank)
	}
	var lines strings.Builder
	for _, g := range caller.Goroutines() {
		for i := range g.Frames {
			if c := callInFrame(g, i); c != nil {
				// The poller's calls, and those of the main thread, are made for another goroutine.
				if c.Site = g.Site(i); !g.IsBackground() {
					fmt.Fprintf(&lines, "%s is in %s\n", who, c.Describe(c.Ops))
				}
				break
			}
		}
	}
	return lines.String()
}

// waitsInGo names the functions in which a goroutine waits for MPI outside the library.
var waitsInGo = map[string]string{
	"/libmpi/wait.PollInBackground": "Poll", "/libmpi/completion.WaitContext": "WaitContext", "/libmpi.Finalize": "Finalize",
}

// callInFrame returns what a frame waits in, or nil. The call may have ended since the dump, so it follows no pointer of it.
//
//go:norace
func callInFrame(g caller.Goroutine, i int) *Call {
	function := g.Frames[i].Function
	for suffix, name := range waitsInGo {
		if strings.HasSuffix(function, suffix) {
			return &Call{Origin: Origin{Shape: newShape(&proc.Proc{Name: name})}}
		}
	}
	if !strings.HasSuffix(function, "/libmpi._Cfunc_mpigen_invoke") {
		return nil
	}
	first, _, _ := strings.Cut(g.Arguments[i], ",")
	frame, _ := strconv.ParseUint(strings.TrimSuffix(first, "?"), 0, 64)
	raw := libmpi.CallAt(uintptr(frame))
	if raw == nil {
		return nil
	}
	c := &Call{Call: &libmpi.Call{Frame: &libmpi.Frame{Arg: raw.Arg}}, Origin: Origin{Shape: newShape(raw.Proc)}}
	s := c.Shape
	if s.Dest >= 0 && s.SendTag >= 0 {
		c.Ops = append(c.Ops, Op{Action: Send, Peer: c.rank(s.Dest), Tag: c.tag(s.SendTag)})
	}
	if s.RecvTag >= 0 {
		c.Ops = append(c.Ops, Op{Action: Receive, Peer: c.rank(s.Source), Tag: c.tag(s.RecvTag)})
	}
	if s.Root >= 0 {
		c.Ops = append(c.Ops, Op{Action: Collective, Peer: c.rank(s.Root)})
	}
	return c
}
