package objects

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

const (
	perItem    = 20_000 // more numbers than a library sends at once
	itemExtent = 2*perItem - 1
)

// A relay moves numbers from out to in, on both of two ranks. Each is two items of every other number.
type relay struct {
	t       *testing.T
	world   mpi.Comm
	peer    int
	out, in []int32
	doomed  []mpi.Datatype
}

// Some libraries forget a datatype's gaps. Others forget to count its use, and if it is freed meanwhile,
// as the standard allows, go on with the next one that is made.
func TestDatatypesInEachTransfer(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		for _, name := range slices.Sorted(maps.Keys(relays)) {
			t.Run(name, func(t *testing.T) {
				r := &relay{t: t, world: world, peer: 1 - world.Rank(), out: make([]int32, 2*itemExtent), in: make([]int32, 2*itemExtent)}
				for k := range 2 * perItem {
					r.out[k/perItem*itemExtent+k%perItem*2] = int32(k + 1)
				}
				if relays[name](r); !slices.Equal(r.in, r.out) {
					t.Error("other numbers arrived")
				}
			})
		}
	})
}

var relays = map[string]func(*relay){
	"Isend": func(r *relay) {
		r.finish(r.begun(r.world.Irecv(r.items(r.in), r.peer, 0)), r.begun(r.world.Isend(r.items(r.out), r.peer, 0)))
	},
	"Imrecv": func(r *relay) {
		sending := r.begun(r.world.Isend(r.items(r.out), r.peer, 0))
		message, _ := expect.Must2(r.world.Mprobe(r.peer, 0))(r.t)
		r.finish(sending, r.begun(message.Imrecv(r.items(r.in))))
	},
	"Isendrecv": func(r *relay) {
		r.finish(r.begun(r.world.Isendrecv(r.items(r.out), r.peer, 0, r.items(r.in), r.peer, 0)))
	},
	"SendInit": func(r *relay) {
		r.finish(r.start(r.begun(r.world.RecvInit(r.items(r.in), r.peer, 0)), r.begun(r.world.SendInit(r.items(r.out), r.peer, 0)))...)
	},
	"PsendInit": func(r *relay) {
		both := r.start(r.begun(r.world.PrecvInit(r.items(r.in), 2, r.peer, 0, mpi.Info{})), r.begun(r.world.PsendInit(r.items(r.out), 2, r.peer, 0, mpi.Info{})))
		expect.OK(r.t, both[1].PreadyRange(0, 1))
		r.finish(both...)
	},
	"Iallgather": func(r *relay) { r.finish(r.begun(r.world.Iallgather(r.ownItem(), r.items(r.in)))) },
	"AllgatherInit": func(r *relay) {
		r.finish(r.start(r.begun(r.world.AllgatherInit(r.ownItem(), r.items(r.in), mpi.Info{})))...)
	},
	"Iallreduce": func(r *relay) {
		keep := expect.Must(mpi.OpCreate(func(_, _ []int32) {}, true))(r.t)
		layout := r.layout()
		request := r.begun(r.world.Iallreduce(mpi.SliceAs(r.out, 2, layout), mpi.SliceAs(r.in, 2, layout), keep))
		expect.OK(r.t, keep.Free())
		r.finish(request)
	},

	"Put and Get": inEpochs(func(r *relay, w mpi.Win) error { return w.Put(r.items(r.out), r.peer, 0, 2, r.layout()) },
		func(r *relay, w mpi.Win) error { return w.Get(r.items(r.in), r.peer, 0, 2, r.layout()) }),
	"Accumulate": inEpochs(func(r *relay, w mpi.Win) error {
		return w.Accumulate(r.items(r.out), r.peer, 0, 2, r.layout(), mpi.Sum)
	},
		func(r *relay, w mpi.Win) error {
			return w.GetAccumulate(r.items(r.out), r.items(r.in), r.peer, 0, 2, r.layout(), mpi.Sum)
		}),

	"RgetAccumulate": func(r *relay) {
		expect.SkipOn(r.t, workaround.OneSidedRequestCrashes) // after AllgatherInit
		win := scoped(r.world.WinCreate(mpi.Slice(slices.Clone(r.out)), mpi.Info{}))(r.t)
		expect.OK(r.t, win.LockAll(0))
		r.finish(r.begun(win.RgetAccumulate(mpi.Buffer{}, r.items(r.in), r.peer, 0, 2, r.layout(), mpi.NoOp)))
		fetched := slices.Clone(r.in) // before the epoch ends
		expect.OK(r.t, win.UnlockAll())
		r.in = fetched
	},

	"Iwrite":      inAFile(mpi.File.Iwrite, mpi.File.Iread),
	"IwriteAll":   inAFile(mpi.File.IwriteAll, mpi.File.IreadAll),
	"IwriteAt":    inAFile(fromTheStart(mpi.File.IwriteAt), fromTheStart(mpi.File.IreadAt)),
	"IwriteAtAll": inAFile(fromTheStart(mpi.File.IwriteAtAll), fromTheStart(mpi.File.IreadAtAll)),
	"WriteAllBegin": func(r *relay) {
		file := r.file()
		expect.OK(r.t, file.WriteAllBegin(r.items(r.out)))
		r.finish()
		expect.Must(file.WriteAllEnd())(r.t)
		expect.OK(r.t, file.ReadAtAllBegin(0, r.items(r.in)))
		r.finish()
		expect.Must(file.ReadAtAllEnd())(r.t)
	},
}

func (r *relay) layout() mpi.Datatype {
	r.doomed = append(r.doomed, expect.Must(mpi.Committed(mpi.Int32T.Vector(perItem, 1, 2)))(r.t))
	return r.doomed[len(r.doomed)-1]
}

func (r *relay) items(numbers []int32) mpi.Buffer { return mpi.SliceAs(numbers, 2, r.layout()) }

func (r *relay) ownItem() mpi.Buffer {
	return mpi.SliceAs(r.out[r.world.Rank()*itemExtent:], 1, r.layout())
}

func (r *relay) begun(request mpi.Request, err error) mpi.Request {
	return expect.MustIfSupported(request, err)(r.t)
}

// freeLayouts also makes datatypes that can take their places.
func (r *relay) freeLayouts() {
	for _, layout := range r.doomed {
		expect.OK(r.t, layout.Free())
		scoped(mpi.Committed(mpi.Int32T.Vector(3, 2, 3)))(r.t)
	}
	r.doomed = nil
}

func (r *relay) start(persistent ...mpi.Request) []mpi.Request {
	r.freeLayouts()
	for _, request := range persistent {
		expect.OK(r.t, scoped(request, nil)(r.t).Start())
	}
	return persistent
}

func (r *relay) finish(requests ...mpi.Request) {
	r.freeLayouts()
	expect.OK(r.t, mpi.Waitall(requests, nil))
}

func inEpochs(accesses ...func(*relay, mpi.Win) error) func(*relay) {
	return func(r *relay) {
		win := scoped(r.world.WinCreate(mpi.Slice(make([]int32, len(r.out))), mpi.Info{}))(r.t)
		for _, access := range accesses {
			expect.OK(r.t, errors.Join(win.Fence(0), access(r, win)))
			r.finish()
		}
		expect.OK(r.t, win.Fence(0))
	}
}

// file has the ranks take turns, by a view whose datatype is freed at once.
func (r *relay) file() mpi.File {
	file := expect.Must(r.world.FileOpen(mpitest.SharedDir(r.t)+"/relay", mpi.ModeCreate|mpi.ModeRdwr|mpi.ModeDeleteOnClose, mpi.Info{}))(r.t)
	r.t.Cleanup(func() { expect.OK(r.t, errors.Join(file.Close(), r.world.Barrier())) })
	view := expect.Must(mpi.Committed(mpi.Int32T.Vector(4, perItem/2, perItem)))(r.t)
	r.doomed = append(r.doomed, view)
	expect.OK(r.t, file.SetView(int64(2*perItem*r.world.Rank()), mpi.Int32T, view, "native", mpi.Info{}))
	r.finish()
	return file
}

type fileAccess func(mpi.File, mpi.Buffer) (mpi.Request, error)

func fromTheStart(access func(mpi.File, mpi.FileOffset, mpi.Buffer) (mpi.Request, error)) fileAccess {
	return func(file mpi.File, buffer mpi.Buffer) (mpi.Request, error) { return access(file, 0, buffer) }
}

func inAFile(write, read fileAccess) func(*relay) {
	return func(r *relay) {
		file := r.file()
		r.finish(r.begun(write(file, r.items(r.out))))
		expect.OK(r.t, errors.Join(file.Sync(), r.world.Barrier(), file.Sync(), file.Seek(0, mpi.SeekSet)))
		r.finish(r.begun(read(file, r.items(r.in))))
	}
}
