package objects

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestFiles(t *testing.T) {
	mpitest.Run(t, 2, all(
		check{"transfers", transfers},
		check{"open and delete", openAndDelete},
		check{"properties", fileProperties},
		check{"seek", seeking},
		check{"view", views},
		check{"sequential view", sequentialView},
		check{"end of file", endOfFile},
		check{"under way", transfersUnderWay},
		check{"external32", external32},
		check{"truncated", truncatedReads},
		check{"truncated in order", truncatedOrderedReads},
		check{"external forms", externalForms},
		check{"bools", boolsFromAFile},
		check{"default handler", defaultFileHandler},
		check{"datarep", registerDatarep},
		check{"access", forbiddenAccess},
	))
}

func pathFor(t *testing.T) string {
	return filepath.Join(mpitest.SharedDir(t), strings.ReplaceAll(t.Name(), "/", "-"))
}

func openFile(t *testing.T, comm mpi.Comm, mode mpi.AccessMode) mpi.File {
	t.Helper()
	file := expect.Must(comm.FileOpen(pathFor(t), mode, mpi.Info{}))(t)
	t.Cleanup(func() { expect.OK(t, file.Close()) })
	return file
}

func scratchFile(t *testing.T, comm mpi.Comm) mpi.File {
	t.Helper()
	return openFile(t, comm, mpi.ModeCreate|mpi.ModeRdwr)
}

// integerFile is a new file that is viewed as int32 elements.
func integerFile(t *testing.T, comm mpi.Comm) mpi.File {
	t.Helper()
	file := scratchFile(t, comm)
	expect.OK(t, file.SetView(0, mpi.Int32T, mpi.Int32T, "native", mpi.Info{}))
	return file
}

// settled makes all writes visible, and returns the file's elements as the system reads them.
func settled(t *testing.T, world mpi.Comm, file mpi.File, order binary.ByteOrder) []int32 {
	t.Helper()
	expect.OK(t, errors.Join(file.Sync(), world.Barrier(), file.Sync()))
	bytes := expect.Must(os.ReadFile(pathFor(t)))(t)
	elements := make([]int32, len(bytes)/4)
	expect.Must(binary.Decode(bytes, order, elements))(t)
	expect.OK(t, world.Barrier())
	return elements
}

// A transfer moves a buffer to or from an offset of a file.
type transfer = func(mpi.File, mpi.FileOffset, mpi.Buffer) (mpi.Status, error)

func atPointer(move func(mpi.File, mpi.Buffer) (mpi.Status, error)) transfer {
	return func(file mpi.File, at mpi.FileOffset, b mpi.Buffer) (mpi.Status, error) {
		if err := file.Seek(at, mpi.SeekSet); err != nil {
			return mpi.Status{}, err
		}
		return move(file, b)
	}
}

func inOrder(move func(mpi.File, mpi.Buffer) (mpi.Status, error)) transfer {
	return func(file mpi.File, _ mpi.FileOffset, b mpi.Buffer) (mpi.Status, error) {
		if err := file.SeekShared(0, mpi.SeekSet); err != nil {
			return mpi.Status{}, err
		}
		return move(file, b)
	}
}

// inTurn orders the ranks' use of the shared pointer.
func inTurn(move func(mpi.File, mpi.Buffer) (mpi.Status, error)) transfer {
	return inOrder(func(file mpi.File, b mpi.Buffer) (status mpi.Status, err error) {
		for turn := range mpi.CommWorld.Size() {
			if turn == mpi.CommWorld.Rank() {
				status, err = move(file, b)
			}
			err = errors.Join(err, mpi.CommWorld.Barrier())
		}
		return status, err
	})
}

// mostPins is what a transfer may hold: its buffer, and perhaps a datatype that stands in.
var mostPins = 1

// finish ends a transfer that has begun, whose buffer must be pinned meanwhile.
func finish(err error, end func() (mpi.Status, error)) (mpi.Status, error) {
	if err == nil && (pins() < 1 || pins() > mostPins) {
		err = errors.New("the buffer is not pinned")
	}
	if err != nil {
		return mpi.Status{}, err
	}
	return end()
}

func awaited(start func(mpi.File, mpi.Buffer) (mpi.Request, error)) func(mpi.File, mpi.Buffer) (mpi.Status, error) {
	return func(file mpi.File, b mpi.Buffer) (mpi.Status, error) {
		request, err := start(file, b)
		return finish(err, request.Wait)
	}
}

func awaitedAt(start func(mpi.File, mpi.FileOffset, mpi.Buffer) (mpi.Request, error)) transfer {
	return func(file mpi.File, at mpi.FileOffset, b mpi.Buffer) (mpi.Status, error) {
		request, err := start(file, at, b)
		return finish(err, request.Wait)
	}
}

func split(begin func(mpi.File, mpi.Buffer) error, end func(mpi.File) (mpi.Status, error)) func(mpi.File, mpi.Buffer) (mpi.Status, error) {
	return func(file mpi.File, b mpi.Buffer) (mpi.Status, error) {
		return finish(begin(file, b), func() (mpi.Status, error) { return end(file) })
	}
}

func splitAt(begin func(mpi.File, mpi.FileOffset, mpi.Buffer) error, end func(mpi.File) (mpi.Status, error)) transfer {
	return func(file mpi.File, at mpi.FileOffset, b mpi.Buffer) (mpi.Status, error) {
		return finish(begin(file, at, b), func() (mpi.Status, error) { return end(file) })
	}
}

// An accessForm is one of the ways to write and to read.
type accessForm struct {
	name        string
	write, read transfer
}

func accessForms() []accessForm {
	type file = mpi.File
	return []accessForm{
		{"at", file.WriteAt, file.ReadAt},
		{"at all", file.WriteAtAll, file.ReadAtAll},
		{"individual", atPointer(file.Write), atPointer(file.Read)},
		{"all", atPointer(file.WriteAll), atPointer(file.ReadAll)},
		{"shared", inTurn(file.WriteShared), inTurn(file.ReadShared)},
		{"ordered", inOrder(file.WriteOrdered), inOrder(file.ReadOrdered)},
		{"nonblocking at", awaitedAt(file.IwriteAt), awaitedAt(file.IreadAt)},
		{"nonblocking at all", awaitedAt(file.IwriteAtAll), awaitedAt(file.IreadAtAll)},
		{"nonblocking", atPointer(awaited(file.Iwrite)), atPointer(awaited(file.Iread))},
		{"nonblocking all", atPointer(awaited(file.IwriteAll)), atPointer(awaited(file.IreadAll))},
		{"nonblocking shared", inTurn(awaited(file.IwriteShared)), inTurn(awaited(file.IreadShared))},
		{"split at all", splitAt(file.WriteAtAllBegin, file.WriteAtAllEnd), splitAt(file.ReadAtAllBegin, file.ReadAtAllEnd)},
		{"split all", atPointer(split(file.WriteAllBegin, file.WriteAllEnd)), atPointer(split(file.ReadAllBegin, file.ReadAllEnd))},
		{"split ordered", inOrder(split(file.WriteOrderedBegin, file.WriteOrderedEnd)), inOrder(split(file.ReadOrderedBegin, file.ReadOrderedEnd))},
	}
}

func transfers(t *testing.T, world mpi.Comm) {
	for _, form := range accessForms() {
		t.Run(form.name, func(t *testing.T) {
			f, whole, at := integerFile(t, world), []int32{1, 2, 3, 4, 5, 6}, 3*world.Rank()
			status := expect.Must(form.write(f, int64(at), mpi.Slice(whole[at:at+3])))(t)
			expect.Equal(t, expect.Must(status.GetCount(mpi.Int32T))(t), 3)
			expect.Equal(t, settled(t, world, f, binary.NativeEndian), whole)
			got := make([]int32, 3)
			status = expect.Must(form.read(f, int64(at), mpi.Slice(got)))(t)
			expect.Equal(t, expect.Must(status.GetCount(mpi.Int32T))(t), 3)
			expect.Equal(t, got, whole[at:at+3])
			expect.Equal(t, pins(), 0)
			expect.Is(t, failure(form.read(f, 0, mpi.SliceAs(got, 4, mpi.Int32T))), mpi.ErrBuffer)
		})
	}
}

func openAndDelete(t *testing.T, world mpi.Comm) {
	path := pathFor(t)
	open := func(mode mpi.AccessMode) (mpi.File, error) { return world.FileOpen(path, mode, mpi.Info{}) }
	expect.Is(t, failure(open(mpi.ModeRdonly)), mpi.ErrNoSuchFile)
	expect.Is(t, failure(open(mpi.ModeRdonly)), fs.ErrNotExist)
	for _, mode := range []mpi.AccessMode{0, mpi.ModeRdonly | mpi.ModeCreate, mpi.ModeRdwr | mpi.ModeWronly, mpi.ModeRdwr | mpi.ModeSequential, 1 << 20} {
		expect.Is(t, failure(open(mode)), mpi.ErrAmode)
	}
	expect.Is(t, failure(world.FileOpen(strings.Repeat("x", 5000), mpi.ModeRdonly, mpi.Info{})), mpi.ErrBadFile)
	for _, length := range []int{238, 250, 2000} {
		long := path + ".d" + strings.Repeat("/", length-len(path)-3) + "f"
		expect.OK(t, os.MkdirAll(filepath.Dir(long), 0o700))
		file, err := world.FileOpen(long, mpi.ModeCreate|mpi.ModeRdwr, mpi.Info{})
		if length > 238 && workaround.FileNameLimits.On() {
			expect.Is(t, err, mpi.ErrBadFile)
		} else {
			expect.OK(t, expect.Must(file, err)(t).Close())
		}
	}

	file := expect.Must(open(mpi.ModeCreate | mpi.ModeExcl | mpi.ModeWronly))(t)
	expect.Equal(t, expect.Must(file.GetAmode())(t), mpi.ModeCreate|mpi.ModeExcl|mpi.ModeWronly)
	expect.OK(t, file.SetSize(5))
	expect.OK(t, file.Close())
	expect.Is(t, file.Close(), mpi.ErrFile)
	expect.Is(t, failure(mpi.CommSelf.FileOpen(path, mpi.ModeCreate|mpi.ModeExcl|mpi.ModeWronly, mpi.Info{})), mpi.ErrFileExists)
	expect.Is(t, failure(mpi.CommSelf.FileOpen(path, mpi.ModeCreate|mpi.ModeExcl|mpi.ModeWronly, mpi.Info{})), fs.ErrExist)

	file = expect.Must(open(mpi.ModeRdwr | mpi.ModeAppend | mpi.ModeDeleteOnClose))(t)
	expect.Equal(t, expect.Must(file.GetPosition())(t), 5)
	expect.OK(t, errors.Join(file.Close(), world.Barrier()))
	expect.Is(t, failure(os.Stat(path)), os.ErrNotExist)

	t.Chdir(t.TempDir())
	const own = "s"
	expect.OK(t, os.WriteFile(own, nil, 0o600))
	expect.OK(t, expect.Must(mpi.CommSelf.FileOpen(own, mpi.ModeRdonly, mpi.Info{}))(t).Close())
	expect.OK(t, mpi.FileDelete(own, mpi.Info{}))
	expect.Is(t, failure(os.Stat(own)), os.ErrNotExist)
	expect.Is(t, mpi.FileDelete(own, mpi.Info{}), mpi.ErrNoSuchFile)
}

func fileProperties(t *testing.T, world mpi.Comm) {
	file := scratchFile(t, world)
	sized := func(err error, want mpi.FileOffset) {
		t.Helper()
		expect.OK(t, errors.Join(err, file.Sync(), world.Barrier()))
		expect.Equal(t, expect.Must(file.GetSize())(t), want)
		expect.OK(t, world.Barrier())
	}
	sized(file.SetSize(5<<30), 5<<30) // sparse
	sized(file.SetSize(10), 10)
	sized(file.Preallocate(64), 64)
	sized(file.Preallocate(8), 64)
	for _, atomic := range []bool{true, false} {
		expect.OK(t, file.SetAtomicity(atomic))
		expect.Equal(t, expect.Must(file.GetAtomicity())(t), atomic)
	}
	expect.Equal(t, expect.Must(scoped(file.GetGroup())(t).Compare(scoped(world.Group())(t)))(t), mpi.Ident)
	expect.Equal(t, expect.Must(file.GetTypeExtent(mpi.Double))(t), 8)
	strided := scoped(mpi.Double.Vector(2, 1, 3))(t)
	expect.OK(t, strided.Commit())
	expect.Equal(t, expect.Must(file.GetTypeExtent(strided))(t), 32)

	hints := newInfo(t, "cb_buffer_size", "65536")
	hinted := expect.Must(world.FileOpen(pathFor(t), mpi.ModeRdonly, hints))(t)
	expect.OK(t, hinted.SetInfo(mpi.Info{}))
	expect.OK(t, hinted.SetInfo(hints))
	if used := entries(t, scoped(hinted.GetInfo())(t)); !expect.From(identity.OpenMPI) { // which does not report this hint
		expect.Equal(t, used["cb_buffer_size"], "65536")
	}
	expect.OK(t, hinted.Close())
}

func seeking(t *testing.T, world mpi.Comm) {
	file := integerFile(t, world)
	expect.OK(t, errors.Join(file.SetSize(40), world.Barrier()))
	for _, step := range []struct {
		offset mpi.FileOffset
		whence mpi.Whence
		want   mpi.FileOffset
	}{{4, mpi.SeekSet, 4}, {-1, mpi.SeekCur, 3}, {-2, mpi.SeekEnd, 8}, {1 << 33, mpi.SeekSet, 1 << 33}} {
		expect.OK(t, file.Seek(step.offset, step.whence))
		expect.Equal(t, expect.Must(file.GetPosition())(t), step.want)
		expect.OK(t, file.SeekShared(step.offset, step.whence))
		expect.Equal(t, expect.Must(file.GetPositionShared())(t), step.want)
		expect.OK(t, world.Barrier())
	}
	expect.Equal(t, file.Seek(-1, mpi.SeekSet) != nil, true)
	expect.Is(t, file.Seek(0, 99), mpi.ErrArg)
	expect.Is(t, failure(file.ReadAt(-1, mpi.Buffer{})), mpi.ErrArg)
}

func views(t *testing.T, world mpi.Comm) {
	file, rank := scratchFile(t, world), int32(world.Rank())
	disp, etype, filetype, datarep, err := file.GetView()
	expect.Equal(t, []any{disp, etype == mpi.Byte, filetype == mpi.Byte, datarep, err}, []any{int64(0), true, true, "native", nil})

	alternate := scoped(mpi.Int32T.CreateResized(0, 8))(t)
	expect.Is(t, file.SetView(0, mpi.Int32T, alternate, "native", mpi.Info{}), mpi.ErrType)
	expect.OK(t, alternate.Commit())
	empty := scoped(mpi.Int32T.Contiguous(0))(t)
	expect.OK(t, empty.Commit())
	expect.Is(t, file.SetView(0, empty, empty, "native", mpi.Info{}), mpi.ErrType)
	expect.Is(t, file.SetView(0, mpi.Double, alternate, "native", mpi.Info{}), mpi.ErrType)
	expect.OK(t, file.SetView(0, mpi.Int32T, empty, "native", mpi.Info{}))
	expect.Is(t, file.SetView(-2, mpi.Int32T, alternate, "native", mpi.Info{}), mpi.ErrArg)
	expect.Is(t, file.SetView(0, mpi.Int32T, alternate, "unheard of", mpi.Info{}), mpi.ErrUnsupportedDatarep)
	expect.OK(t, file.SetView(int64(4*rank), mpi.Int32T, alternate, "native", mpi.Info{}))
	expect.Equal(t, expect.Must(file.GetByteOffset(2))(t), int64(16+4*rank))
	expect.Must(file.WriteAll(mpi.Slice([]int32{rank, 10 + rank, 20 + rank})))(t)
	expect.Equal(t, settled(t, world, file, binary.NativeEndian), []int32{0, 1, 10, 11, 20, 21})

	disp, etype, filetype, _, err = file.GetView()
	expect.Equal(t, []any{disp, etype == mpi.Int32T, err}, []any{int64(4 * rank), true, nil})
	expect.OK(t, file.SetView(0, etype, scoped(filetype, nil)(t), "native", mpi.Info{}))
	got := make([]int32, 3)
	expect.Must(file.ReadAtAll(0, mpi.Slice(got)))(t)
	expect.Equal(t, got, []int32{0, 10, 20})
}

func sequentialView(t *testing.T, world mpi.Comm) {
	file := openFile(t, world, mpi.ModeCreate|mpi.ModeWronly|mpi.ModeSequential)
	expect.Must(file.WriteOrdered(mpi.Ptr(new(int32(7)))))(t)
	expect.OK(t, world.Barrier())
	expect.OK(t, file.SetView(mpi.DisplacementCurrent, mpi.Int32T, mpi.Int32T, "native", mpi.Info{}))
	disp, _, _, _, err := file.GetView()
	expect.Equal(t, []any{disp, err}, []any{int64(8), nil})
}

func endOfFile(t *testing.T, world mpi.Comm) {
	file := integerFile(t, world)
	expect.Must(file.WriteOrdered(mpi.Ptr(new(int32(7)))))(t)
	settled(t, world, file, binary.NativeEndian)
	got := []int32{-1, -1, -1}
	status := expect.Must(file.ReadAt(1, mpi.Slice(got)))(t)
	expect.Equal(t, expect.Must(status.GetCount(mpi.Int32T))(t), 1)
	expect.Equal(t, got, []int32{7, -1, -1})
	status = expect.Must(file.Write(mpi.Buffer{}))(t)
	expect.Equal(t, expect.Must(status.GetCount(mpi.Int32T))(t), 0)
}

func transfersUnderWay(t *testing.T, world mpi.Comm) {
	file, data := integerFile(t, world), mpi.Ptr(new(int32(7)))
	expect.Is(t, failure(file.ReadAllEnd()), mpi.ErrOther)
	expect.OK(t, file.WriteAtAllBegin(int64(world.Rank()), data))
	expect.Is(t, file.ReadAllBegin(data), mpi.ErrOther)
	expect.Is(t, failure(file.ReadOrderedEnd()), mpi.ErrOther)
	expect.Is(t, file.Close(), mpi.ErrPending)
	expect.Must(file.WriteAtAllEnd())(t)
	request := expect.Must(file.IwriteAt(int64(world.Rank()), data))(t)
	expect.Is(t, file.Close(), mpi.ErrPending)
	expect.Must(request.Wait())(t)
	expect.Equal(t, settled(t, world, file, binary.NativeEndian), []int32{7, 7})
}

func external32(t *testing.T, world mpi.Comm) {
	file, mine := scratchFile(t, world), []int32{int32(world.Rank() + 1)}
	expect.OK(t, file.SetView(0, mpi.Int32T, mpi.Int32T, "external32", mpi.Info{}))
	_, _, _, datarep, err := file.GetView()
	expect.Equal(t, []any{datarep, err}, []any{"external32", nil})
	expect.Must(file.WriteAt(int64(world.Rank()), mpi.Slice(slices.Clone(mine))))(t)
	expect.Equal(t, settled(t, world, file, binary.BigEndian), []int32{1, 2})
	got := make([]int32, 1)
	expect.Must(file.ReadAt(int64(world.Rank()), mpi.Slice(got)))(t)
	expect.Equal(t, got, mine)
}

// No library here calls a representation's functions, so TestConversionsOfAMock does.
func registerDatarep(t *testing.T, _ mpi.Comm) {
	expect.Is(t, mpi.RegisterDatarep("plain", nil, nil, nil), mpi.ErrArg)
	expect.Is(t, mpi.RegisterDatarep(strings.Repeat("x", 200), nil, nil, mpi.Datatype.Size), mpi.ErrArg)
	convert := func(unsafe.Pointer, mpi.Datatype, int, unsafe.Pointer, int64) error { return nil }
	expect.Is(t, mpi.RegisterDatarep("converted", convert, convert, mpi.Datatype.Size), errors.ErrUnsupported)
	expect.Supported(t, mpi.RegisterDatarep("plain", nil, nil, mpi.Datatype.Size))
	expect.Is(t, mpi.RegisterDatarep("plain", nil, nil, mpi.Datatype.Size), mpi.ErrDupDatarep)
}

func forbiddenAccess(t *testing.T, world mpi.Comm) {
	writer, data := openFile(t, world, mpi.ModeCreate|mpi.ModeWronly), mpi.Ptr(new(int32))
	expect.Is(t, failure(writer.Read(data)), mpi.ErrAccess)
	expect.Is(t, failure(openFile(t, world, mpi.ModeRdonly).WriteAt(0, data)), mpi.ErrReadOnly)
}
