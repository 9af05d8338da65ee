package objects

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// childArgument makes the test binary a spawned process, which reports to its parents.
const childArgument = "spawned"

// A report is what a spawned process knows of itself.
type report struct {
	Rank, Size, Parents, Appnum int
	Argument                    [8]byte
}

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != childArgument {
		os.Exit(m.Run())
	}
	if os.Args[2] == "fortran" {
		fortranChild()
		return
	}
	mpi.Main(func(world mpi.Comm) error {
		parent, err := mpi.CommGetParent()
		if again, _ := mpi.CommGetParent(); err != nil || again != parent {
			return errors.Join(err, errors.New("there is no one parent"))
		}
		r := report{Rank: world.Rank(), Size: world.Size()}
		r.Parents, _ = parent.RemoteSize()
		appnum, _, _ := world.GetAttr(mpi.Appnum)
		r.Appnum, _ = appnum.(int)
		copy(r.Argument[:], os.Args[2])
		if !errors.Is(parent.Send(mpi.Buffer{}, 99, 0), mpi.ErrRank) {
			return errors.New("an error on the parent was not returned")
		}
		err = errors.Join(parent.Send(mpi.Ptr(&r), 0, 0), parent.Disconnect())
		if gone, _ := mpi.CommGetParent(); gone.Valid() {
			return errors.New("the parent outlived Disconnect")
		}
		return err
	})
}

// fortranChild tells its parent whether errors on their communicator are fatal here.
func fortranChild() {
	var ierror int
	mpif.MPI_INIT(&ierror)
	parent, _ := mpi.CommGetParent()
	handler, _ := parent.GetErrhandler()
	_ = errors.Join(parent.Send(mpi.Slice([]bool{handler == mpi.ErrorsAreFatal}), 0, 0), parent.Disconnect())
	mpif.MPI_FINALIZE(&ierror)
}

func parentHasTheInitialHandler(t *testing.T, world mpi.Comm) {
	needPorts(t)
	child, _ := expect.Must2(world.Spawn(os.Args[0], []string{childArgument, "fortran"}, 1, mpi.Info{}, 0))(t)
	if fatal := false; world.Rank() == 0 {
		expect.Must(child.Recv(mpi.Ptr(&fatal), 0, 0))(t)
		expect.Equal(t, fatal, true)
	}
	expect.OK(t, child.Disconnect())
}

func TestProcesses(t *testing.T) {
	expect.RunConnecting(t, 2, func(t *testing.T, world mpi.Comm) {
		expect.Must(mpi.TypeOf[report]())(t) // it lasts, so it is made before the census
		all(check{"refusals", processRefusals}, check{"connect", connect}, check{"names", names}, check{"join", join},
			check{"spawn", spawn}, check{"initial handler", parentHasTheInitialHandler},
			check{"spawn multiple", spawnMultiple}, check{"mpif", mpifSpawn}, check{"mpif08", mpif08Spawn})(t, world)
	})
}

func needPorts(t *testing.T) {
	t.Helper()
	expect.SkipOn(t, workaround.NoPortsOverUCX)
}

func processRefusals(t *testing.T, world mpi.Comm) {
	expect.Equal(t, expect.Must(mpi.CommGetParent())(t).Valid(), false)
	self := mpi.CommSelf
	expect.Is(t, failure2(self.Spawn("x", nil, 0, mpi.Info{}, 0)), mpi.ErrArg)
	expect.Is(t, failure2(self.Spawn("x", []string{"a\x00"}, 1, mpi.Info{}, 0)), mpi.ErrArg)
	expect.Is(t, failure2(world.Spawn("x", nil, 1, mpi.Info{}, 2)), mpi.ErrRoot)
	expect.Is(t, failure2(self.SpawnMultiple([]string{"x", "y"}, nil, []int{1}, nil, 0)), mpi.ErrArg)
	expect.Is(t, failure(self.Connect("", mpi.Info{}, 0)), mpi.ErrPort)
	expect.Is(t, failure(self.Accept(strings.Repeat("p", 2000), mpi.Info{}, 0)), mpi.ErrPort)
	expect.Is(t, failure(mpi.CommJoin(-1)), mpi.ErrArg)
	expect.Is(t, world.Disconnect(), mpi.ErrComm)
}

// greet exchanges world ranks over an intercommunicator of the two ranks, and parts.
func greet(t *testing.T, world, link mpi.Comm) {
	t.Helper()
	mine, theirs := world.Rank(), -1
	expect.Must(link.Sendrecv(mpi.Ptr(&mine), 0, 0, mpi.Ptr(&theirs), 0, 0))(t)
	expect.Equal(t, theirs, 1-mine)
	expect.OK(t, link.Disconnect())
	expect.Is(t, link.Barrier(), mpi.ErrComm)
}

// fromFirst gives every rank the text of rank 0.
func fromFirst(t *testing.T, world mpi.Comm, text string) string {
	bytes := make([]byte, mpi.MaxPortName)
	copy(bytes, text)
	expect.OK(t, world.Bcast(mpi.Slice(bytes), 0))
	return strings.TrimRight(string(bytes), "\x00")
}

func connect(t *testing.T, world mpi.Comm) {
	needPorts(t)
	if world.Rank() == 0 {
		port := fromFirst(t, world, expect.Must(mpi.OpenPort(mpi.Info{}))(t))
		greet(t, world, expect.Must(mpi.CommSelf.Accept(port, mpi.Info{}, 0))(t))
		expect.OK(t, mpi.ClosePort(port))
	} else {
		greet(t, world, expect.Must(mpi.CommSelf.Connect(fromFirst(t, world, ""), mpi.Info{}, 0))(t))
	}
}

func names(t *testing.T, world mpi.Comm) {
	const service, port = "objects-service", "a-port"
	if world.Rank() == 0 {
		expect.OK(t, mpi.PublishName(service, mpi.Info{}, port))
	}
	expect.OK(t, world.Barrier())
	expect.Equal(t, expect.Must(mpi.LookupName(service, mpi.Info{}))(t), port)
	expect.OK(t, world.Barrier())
	if world.Rank() == 0 {
		expect.OK(t, mpi.UnpublishName(service, mpi.Info{}, port))
		expect.Is(t, failure(mpi.LookupName(service, mpi.Info{})), mpi.ErrName)
	}
}

// join uses system calls, since the sockets of package net do not block.
func join(t *testing.T, world mpi.Comm) {
	needPorts(t)
	socket := expect.Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0))(t)
	defer syscall.Close(socket)
	address := &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}
	if world.Rank() == 0 {
		expect.OK(t, errors.Join(syscall.Bind(socket, address), syscall.Listen(socket, 1)))
		address = expect.Must(syscall.Getsockname(socket))(t).(*syscall.SockaddrInet4)
	}
	expect.OK(t, world.Bcast(mpi.Ptr(&address.Port), 0))
	connection := socket
	if world.Rank() == 0 {
		connection, _ = expect.Must2(syscall.Accept(socket))(t)
		defer syscall.Close(connection)
	} else {
		expect.OK(t, syscall.Connect(socket, address))
	}
	greet(t, world, expect.Must(mpi.CommJoin(connection))(t))
}

// hear checks the reports of the spawned processes, which were given the arguments, and parts.
func hear(t *testing.T, children mpi.Comm, arguments ...string) {
	t.Helper()
	expect.Equal(t, expect.Must(children.RemoteSize())(t), len(arguments))
	for rank, argument := range arguments {
		want := report{Rank: rank, Size: len(arguments), Parents: 2, Appnum: slices.Index(arguments, argument)}
		copy(want.Argument[:], argument)
		if got := (report{}); children.Rank() == 0 {
			expect.Must(children.Recv(mpi.Ptr(&got), rank, 0))(t)
			expect.Equal(t, got, want)
		}
	}
	expect.OK(t, children.Disconnect())
}

func spawn(t *testing.T, world mpi.Comm) {
	needPorts(t)
	command, codes := "counts only at the root", []mpi.ErrorCode(nil)
	if world.Rank() == 1 {
		command, codes = os.Args[0], []mpi.ErrorCode{mpi.Success, mpi.Success}
	}
	children, got := expect.Must2(world.Spawn(command, []string{childArgument, "twin"}, 2, mpi.Info{}, 1))(t)
	expect.Equal(t, got, codes)
	hear(t, children, "twin", "twin")
}

func spawnMultiple(t *testing.T, world mpi.Comm) {
	needPorts(t)
	children, codes := expect.Must2(world.SpawnMultiple([]string{os.Args[0], os.Args[0]},
		[][]string{{childArgument, "one"}, {childArgument, "two"}}, []int{1, 1}, []mpi.Info{{}, newInfo(t)}, 0))(t)
	expect.Equal(t, codes, make([]mpi.ErrorCode, 2-2*world.Rank()))
	hear(t, children, "one", "two")
}
