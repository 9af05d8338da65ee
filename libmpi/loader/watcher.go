package loader

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// An exitWatcher is a shell that speaks to MPICH's launcher for this process once it has
// exited, since Go runs no code at exit. The zero value does nothing.
type exitWatcher struct {
	pmi    socket   // to the launcher, as it was at load
	orders *os.File // a pipe to the shell, which ends when this process does
}

// An order is what the watcher does at exit. The last one given counts.
type order string

const (
	doNothing     order = ":"
	signOff       order = "sign_off"
	reportFailure order = "report_failure"
)

// The script has the launcher's socket as descriptor 3, the orders as 4, and this process's id as $1.
// It goes to the background, so that it is no child of ours: a loop that waits for all children must end.
// The signals are those that a launcher passes on to a rank's whole group without meaning to end it.
//
// The exit status is known until the process is reaped. The pause is for output, since an abort drops
// what the launcher has yet to read.
const watcherScript = `
pid=$1
sign_off() {
	exec 2>&-
	echo cmd=finalize >&3
	read -r _ <&3
}
report_failure() {
	read -r stat 2>/dev/null </proc/$pid/stat
	status=${stat##* }
	signal=$((status & 127)) code=$((status >> 8))
	how="exited${status:+ with status $code}"
	[ $signal = 0 ] || how="killed by signal $signal" code=$((128 + signal))
	echo "rank $PMI_RANK: $how before Finalize" >&2
	sleep 0.25
	echo "cmd=abort exitcode=$((code ? code : 1))" >&3
	read -r _ <&3
}
trap '' USR1 USR2
{ while read -r line <&4; do order=$line; done; $order; } &`

// A program may replace os.Stdout with a pipe whose end it waits for.
var stdout, stderr = os.Stdout, os.Stderr

// instruct replaces what the watcher will do. It does nothing unless that is needed.
func (w *exitWatcher) instruct(o order, needed bool) {
	connected := w.pmi != socket{} && w.pmi == pmiSocket()
	if !needed || !connected {
		w.dismiss()
		return
	}
	if w.orders == nil {
		w.orders = startWatcher(w.pmi)
	}
	fmt.Fprintln(w.orders, o)
}

func (w *exitWatcher) dismiss() {
	if w.orders != nil {
		fmt.Fprintln(w.orders, doNothing)
		w.orders.Close()
		w.orders = nil
	}
}

// startWatcher returns the pipe for orders, or nil: a job can run without a watcher.
func startWatcher(pmi socket) *os.File {
	fd, err := syscall.Dup(pmi.fd)
	if err != nil {
		return nil
	}
	syscall.CloseOnExec(fd)
	connection := os.NewFile(uintptr(fd), "PMI_FD")
	defer connection.Close()
	reader, orders, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer reader.Close()
	shell := exec.Command("/bin/sh", "-c", watcherScript, "mpigen-exit-watcher", strconv.Itoa(os.Getpid()))
	// While these are open the launcher is not prompted to reap this process.
	shell.Stdout, shell.Stderr, shell.ExtraFiles = stdout, stderr, []*os.File{connection, reader}
	// A profiler or PMPI tool is not meant for the shell.
	shell.Env = append(os.Environ(), "LD_PRELOAD=")
	if shell.Start() != nil {
		orders.Close()
		return nil
	}
	_ = shell.Wait() // a goroutine that reaps all children may come first
	return orders
}
