package loader

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// A deputy is a shell that speaks to MPICH's launcher for this process once it has
// exited, since Go runs no code at exit. Under any other launcher there is none.
type deputy struct {
	pmi    socket // to the launcher, as it was at load
	shell  *exec.Cmd
	script string
}

func newDeputy(launch launcher.Launch) deputy {
	pmi := pmiSocket()
	if pmi != (socket{}) {
		// A child that kept it open would hide this process's death from the launcher.
		syscall.CloseOnExec(pmi.fd)
	}
	if launch.Family != abi.MPICH {
		return deputy{}
	}
	return deputy{pmi: pmi}
}

// The scripts have the launcher's socket as descriptor 3.
const (
	// Standard input is a pipe that stays open until this process exits. The signals are
	// those that a launcher passes on to a rank's whole group without meaning to end it.
	awaitExit = `trap '' USR1 USR2; read -r _; `

	sayGoodbye = awaitExit + `exec 2>&-; echo cmd=finalize >&3; read -r _ <&3`

	// Left to itself, the launcher does not say why it ends a job, reports success after a status
	// of 0, and in MPICH 5 may leave the other ranks waiting. The status is known until the process
	// is reaped. The pause is for output, since an abort drops what the launcher has yet to read.
	reportFailure = awaitExit + `
		read -r stat 2>/dev/null </proc/$PPID/stat
		status=${stat##* }
		signal=$((status & 127)) code=$((status >> 8))
		how="exited${status:+ with status $code}"
		[ $signal = 0 ] || how="killed by signal $signal" code=$((128 + signal))
		echo "rank $PMI_RANK: $how before Finalize" >&2
		sleep 0.25
		echo "cmd=abort exitcode=$((code ? code : 1))" >&3
		read -r _ <&3`
)

// A program may replace os.Stdout with a pipe whose end it waits for.
var stdout, stderr = os.Stdout, os.Stderr

// instruct replaces what the deputy will do.
func (d *deputy) instruct(script string) {
	if d.script == script {
		return
	}
	if d.dismiss(); d.pmi == (socket{}) || d.pmi != pmiSocket() {
		return
	}
	fd, err := syscall.Dup(d.pmi.fd)
	if err != nil {
		return
	}
	syscall.CloseOnExec(fd)
	connection := os.NewFile(uintptr(fd), "PMI_FD")
	defer connection.Close()
	shell := exec.Command("/bin/sh", "-c", script)
	// While these are open the launcher is not prompted to reap this process.
	shell.Stdout, shell.Stderr, shell.ExtraFiles = stdout, stderr, []*os.File{connection}
	// A profiler or PMPI tool is not meant for the shell.
	shell.Env = append(os.Environ(), "LD_PRELOAD=")
	if _, err := shell.StdinPipe(); err == nil && shell.Start() == nil {
		d.shell, d.script = shell, script
	}
}

func (d *deputy) dismiss() {
	if d.shell != nil {
		_ = d.shell.Process.Kill()
		_ = d.shell.Wait() // the error is the kill
		d.shell, d.script = nil, ""
	}
}

// A socket is an open descriptor, told from a later one of the same number.
type socket struct {
	fd    int
	inode uint64
}

// pmiSocket returns the connection to a PMI launcher, or zero if there is none.
func pmiSocket() socket {
	var stat syscall.Stat_t
	fd, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil || syscall.Fstat(fd, &stat) != nil {
		return socket{}
	}
	return socket{fd, stat.Ino}
}
