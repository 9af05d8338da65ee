package objects

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func committedType(datatype mpi.Datatype, err error) func(*testing.T) mpi.Datatype {
	return scoped(mpi.Committed(datatype, err))
}

func visible(t *testing.T, world mpi.Comm, file mpi.File) {
	expect.OK(t, errors.Join(file.Sync(), world.Barrier(), file.Sync()))
}

// The file has 5 of the 16 numbers of a matrix, of which each rank reads two columns.
func truncatedReads(t *testing.T, world mpi.Comm) {
	mostPins = 2
	defer func() { mostPins = 1 }()
	rank := world.Rank()
	columns := committedType(mpi.Int32T.CreateSubarray([]int{4, 4}, []int{4, 2}, []int{0, 2 * rank}, mpi.OrderC))(t)
	spaced := committedType(mpi.Int32T.Vector(8, 1, 2))(t)
	want := [][]int32{{1, 2, 5}, {3, 4}}[rank]
	for _, form := range accessForms() {
		if strings.Contains(form.name, "shared") || strings.Contains(form.name, "ordered") {
			continue // ranks with different views share no pointer
		}
		t.Run(form.name, func(t *testing.T) {
			file := integerFile(t, world)
			expect.Must(file.WriteAtAll(0, mpi.Slice([]int32{1, 2, 3, 4, 5}[:5*rank])))(t)
			visible(t, world, file)
			expect.OK(t, file.SetView(0, mpi.Int32T, columns, "native", mpi.InfoNull))
			for _, step := range []int{1, 2} {
				got := slices.Repeat([]int32{-1}, 8*step)
				buffer, datatype, whole := mpi.Slice(got), mpi.Int32T, slices.Clone(got)
				if step == 2 {
					buffer, datatype = mpi.SliceAs(got, 1, spaced), spaced
				}
				for k, number := range want {
					whole[k*step] = number
				}
				status := expect.Must(form.read(file, 0, buffer))(t)
				expect.Equal(t, expect.Must(status.GetElements(datatype))(t), len(want))
				expect.Equal(t, got, whole)
			}
		})
	}
}

func externalForms(t *testing.T, world mpi.Comm) {
	interior := committedType(mpi.Int32T.CreateSubarray([]int{5}, []int{3}, []int{1}, mpi.OrderC))(t)
	spaced := committedType(mpi.Int32T.CreateResized(0, 8))(t)
	n, at := int32(3*world.Rank()), int64(3*world.Rank())
	for _, form := range accessForms() {
		t.Run(form.name, func(t *testing.T) {
			file := scratchFile(t, world)
			expect.OK(t, file.SetView(0, mpi.Int32T, mpi.Int32T, "external32", mpi.InfoNull))
			expect.Must(form.write(file, at, mpi.SliceAs([]int32{-1, n + 1, n + 2, n + 3, -1}, 1, interior)))(t)
			expect.Equal(t, settled(t, world, file, binary.BigEndian), []int32{1, 2, 3, 4, 5, 6})
			got := slices.Repeat([]int32{-1}, 6)
			status, err := form.read(file, at, mpi.SliceAs(got, 3, spaced))
			if strings.Contains(form.name, "ordered") && workaround.OrderedReadsUnconverted.On() {
				expect.Is(t, err, mpi.ErrUnsupportedDatarep)
				return
			}
			expect.OK(t, err)
			expect.Equal(t, got, []int32{n + 1, -1, n + 2, -1, n + 3, -1})
			expect.Equal(t, expect.Must(status.GetCount(spaced))(t), 3)
		})
	}
	t.Run("narrower in the file", func(t *testing.T) {
		file, got := scratchFile(t, world), make([]int, 4)
		expect.OK(t, file.SetView(0, mpi.Long, mpi.Long, "external32", mpi.InfoNull))
		expect.Must(file.WriteAtAll(0, mpi.SliceAs([]int{1, 2, 3, 4}, 4*world.Rank(), mpi.Long)))(t)
		visible(t, world, file)
		status := expect.Must(awaitedAt(mpi.File.IreadAt)(file, 0, mpi.SliceAs(make([]int, 6), 6, mpi.Long)))(t)
		expect.Equal(t, expect.Must(status.GetCount(mpi.Long))(t), 4)
		expect.Must(awaitedAt(mpi.File.IreadAt)(file, 0, mpi.SliceAs(got, 4, mpi.Long)))(t)
		expect.Equal(t, got, []int{1, 2, 3, 4})
	})
	t.Run("structs", func(t *testing.T) {
		type sample struct {
			ID    int16
			Value float64
		}
		file, sent, got := scratchFile(t, world), []sample{{1, 0.5}, {2, 1.5}}, make([]sample, 2)
		expect.OK(t, file.SetView(0, mpi.Byte, mpi.Byte, "external32", mpi.InfoNull))
		_, err := file.WriteAt(20*int64(world.Rank()), mpi.Slice(sent))
		if workaround.ExternalMixedCrashes.On() {
			expect.Is(t, err, mpi.ErrType)
			return
		}
		expect.OK(t, err)
		visible(t, world, file)
		expect.Must(file.ReadAt(0, mpi.Slice(got)))(t)
		expect.Equal(t, got, sent)
	})
}

func bytesOf(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&flags[0])), len(flags))
}

func boolsFromAFile(t *testing.T, world mpi.Comm) {
	for _, form := range accessForms() {
		t.Run(form.name, func(t *testing.T) {
			file, at, got := scratchFile(t, world), 3*int64(world.Rank()), make([]bool, 3)
			expect.Must(file.WriteAtAll(at, mpi.Slice([]byte{0, 200, 2})))(t)
			visible(t, world, file)
			expect.Must(form.read(file, at, mpi.Slice(got)))(t)
			expect.Equal(t, bytesOf(got), []byte{0, 1, 1})
		})
	}
}

func defaultFileHandler(t *testing.T, world mpi.Comm) {
	heard := 0
	handler := scoped(mpi.FileCreateErrhandler(func(mpi.File, error) { heard++ }))(t)
	for _, h := range []mpi.Errhandler{handler, mpi.ErrorsAreFatal} {
		expect.OK(t, mpi.FileNull.SetErrhandler(h))
		for range 5 {
			t.Run("open", func(t *testing.T) {
				file := openFile(t, world, mpi.ModeCreate|mpi.ModeWronly)
				if h == handler {
					expect.Is(t, failure(file.ReadAt(0, mpi.Ptr(new(int32)))), mpi.ErrAccess)
					expect.Is(t, failure(file.ReadAll(mpi.Ptr(new(int32)))), mpi.ErrAccess)
				}
			})
		}
	}
	expect.OK(t, mpi.FileNull.SetErrhandler(mpi.ErrorsReturn))
	expect.Equal(t, heard, 10)
}

func TestFileAccessBesideAWaitingGoroutine(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, world mpi.Comm) {
		file := expect.Must(world.FileOpen(filepath.Join(t.TempDir(), "data"), mpi.ModeCreate|mpi.ModeRdwr, mpi.InfoNull))(t)
		waiting := expect.Must(world.Irecv(mpi.Buffer{}, 0, 0))(t)
		done := waiting.Done()
		var polling sync.WaitGroup
		polling.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					_, _, _ = world.Iprobe(0, 1)
				}
			}
		})
		for i := range 2000 {
			got := -1
			expect.Must(expect.Must(file.IwriteAt(0, mpi.Ptr(&i)))(t).Wait())(t)
			expect.OK(t, file.ReadAtAllBegin(0, mpi.Ptr(&got)))
			expect.Must(file.ReadAtAllEnd())(t)
			expect.Equal(t, got, i)
		}
		expect.OK(t, world.Send(mpi.Buffer{}, 0, 0))
		polling.Wait()
		expect.Must(waiting.Wait())(t)
		expect.OK(t, file.Close())
	})
}

func TestExternalAccessBesideThePoller(t *testing.T) {
	for name, main := range map[string]func(func(mpi.Comm) error){"multiple": mpi.Main, "serialized": mpi.MainSerialized} {
		t.Run(name, func(t *testing.T) {
			mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
				call(t, lib, mpitest.Job{Ranks: 1}, func() {
					main(func(world mpi.Comm) error {
						file := expect.Must(world.FileOpen(filepath.Join(t.TempDir(), "data"), mpi.ModeCreate|mpi.ModeRdwr, mpi.InfoNull))(t)
						expect.OK(t, file.SetView(0, mpi.Int32T, mpi.Int32T, "external32", mpi.InfoNull))
						// The poller does not sleep while a long message may be on its way.
						waiting := expect.Must(world.Irecv(mpi.Slice(make([]byte, 256<<20)), 0, 0))(t)
						done := waiting.Done()
						for i := range int32(5000) {
							var got int32
							expect.Must(file.WriteAt(0, mpi.Ptr(&i)))(t)
							expect.Must(file.ReadAt(0, mpi.Ptr(&got)))(t)
							expect.Equal(t, got, i)
						}
						expect.OK(t, world.Send(mpi.Buffer{}, 0, 0))
						<-done
						return errors.Join(failure(waiting.Wait()), file.Close())
					})
				})
			})
		})
	}
}

// The file has 7 numbers, and each rank reads two at a time. A count is right, or the read fails.
func truncatedOrderedReads(t *testing.T, world mpi.Comm) {
	mostPins = 2
	defer func() { mostPins = 1 }()
	rank, spaced := int32(world.Rank()), committedType(mpi.Int32T.Vector(2, 1, 2))(t)
	for k, read := range []func(mpi.File, mpi.Buffer) (mpi.Status, error){mpi.File.ReadOrdered, split(mpi.File.ReadOrderedBegin, mpi.File.ReadOrderedEnd)} {
		t.Run([]string{"blocking", "split"}[k], func(t *testing.T) {
			file, got := integerFile(t, world), make([]int32, 3)
			expect.Must(file.WriteAtAll(0, mpi.Slice([]int32{1, 2, 3, 4, 5, 6, 7}[:7*rank])))(t)
			visible(t, world, file)
			status := expect.Must(read(file, mpi.SliceAs(got, 1, spaced)))(t)
			expect.Equal(t, expect.Must(status.GetElements(spaced))(t), 2)
			expect.Equal(t, got, []int32{1 + 2*rank, 0, 2 + 2*rank})
			expect.OK(t, world.Barrier())
			if status, err := read(file, mpi.SliceAs(got, 1, spaced)); err == nil {
				expect.Equal(t, expect.Must(status.GetElements(spaced))(t), 2-int(rank))
			} else {
				expect.Is(t, err, mpi.ErrIo)
				expect.Equal(t, workaround.OrderedReadsCountInFull.On(), true)
			}
		})
	}
}
