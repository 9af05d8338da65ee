package fileio

import (
	"errors"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A Conversion converts count items, from item position on, between a user's
// buffer of a datatype and their contiguous form in a file.
type Conversion[H libmpi.AnyHandle] = func(userbuf unsafe.Pointer, datatype H, count int, filebuf unsafe.Pointer, position int64) error

// A datarep holds the functions of a data representation. MPI has no way to remove one.
type datarep struct {
	read, write Conversion[libmpi.Handle]
	extent      func(libmpi.Handle) (int, error)
	large       bool
}

var datareps tokens.Table[*datarep]

// Datarep passes the two conversions, which may be nil, the extent function and their extra state.
func Datarep[H libmpi.AnyHandle](c *libmpi.Call, i int, read, write Conversion[H], extent func(H) (int, error)) {
	c.Function(extent != nil)
	c.PreferLarge()
	d := &datarep{large: c.Large, extent: func(h libmpi.Handle) (int, error) { return extent(H(h)) }}
	pass := func(i int, which libmpi.Callback, convert Conversion[H]) Conversion[libmpi.Handle] {
		c.Arg[i] = which.EntryIf(convert != nil)
		return func(userbuf unsafe.Pointer, h libmpi.Handle, count int, filebuf unsafe.Pointer, position int64) error {
			return convert(userbuf, H(h), count, filebuf, position)
		}
	}
	d.read, d.write = pass(i, onReadData, read), pass(i+1, onWriteData, write)
	token := datareps.Add(d)
	c.Arg[i+2], c.Arg[i+3] = onFileExtent.Entry(), token
	c.Defer(func() {
		if c.Err != nil {
			datareps.Drop(token)
		}
	})
}

// InvokeRegisterDatarep is Invoke for MPI_Register_datarep. Libraries that have the
// procedure, and not the feature, say so in ways of their own.
func InvokeRegisterDatarep(c *libmpi.Call) bool {
	if c.Invoke() {
		return true
	}
	if c.LibraryFailed && (c.Err.Class == std.ErrConversion || c.Err.Class == std.ErrUnsupportedDatarep || c.Err.Class == errs.ErrOther && workaround.VagueDatarepError.On()) {
		c.Err.Text = libmpi.Library.Version + " does not support this data representation: " + c.Err.Text
		errs.SetCause(c.Err, errors.ErrUnsupported)
	}
	return false
}

var onReadData, onWriteData, onFileExtent libmpi.Callback

func init() {
	convert := func(pick func(*datarep) Conversion[libmpi.Handle]) func(*libmpi.Frame, *libmpi.CallbackArgs) error {
		return func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
			d, _ := datareps.Get(args[5])
			count := args.Int(2)
			if d.large {
				count = int(args[2])
			}
			return libmpi.HandleFor(libmpi.KindDatatype, args[1], func(h libmpi.Handle) error {
				return pick(d)(unsafe.Pointer(libmpi.PointerTo[byte](args[0])), h, count, unsafe.Pointer(libmpi.PointerTo[byte](args[3])), int64(args[4]))
			})
		}
	}
	onReadData = libmpi.NewCallback(convert(func(d *datarep) Conversion[libmpi.Handle] { return d.read }))
	onWriteData = libmpi.NewCallback(convert(func(d *datarep) Conversion[libmpi.Handle] { return d.write }))
	onFileExtent = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
		d, _ := datareps.Get(args[2])
		return libmpi.HandleFor(libmpi.KindDatatype, args[0], func(h libmpi.Handle) (err error) {
			*libmpi.PointerTo[int](args[1]), err = d.extent(h)
			return err
		})
	})
}
