package libmpi

import (
	"errors"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Conversion converts count items, from item position on, between a user's
// buffer of a datatype and their contiguous form in a file.
type Conversion[H AnyHandle] = func(userbuf unsafe.Pointer, datatype H, count int, filebuf unsafe.Pointer, position int64) error

// A datarep holds the functions of a data representation. MPI has no way to remove one.
type datarep struct {
	read, write Conversion[Handle]
	extent      func(Handle) (int, error)
	large       bool
}

var datareps tokens[*datarep]

// Datarep passes the two conversions, which may be nil, the extent function and their extra state.
func Datarep[H AnyHandle](c *Call, i int, read, write Conversion[H], extent func(H) (int, error)) {
	c.Function(extent != nil)
	c.PreferLarge()
	d := &datarep{large: c.large, extent: func(h Handle) (int, error) { return extent(H(h)) }}
	pass := func(i int, which callback, convert Conversion[H]) Conversion[Handle] {
		c.arg[i] = which.entryIf(convert != nil)
		return func(userbuf unsafe.Pointer, h Handle, count int, filebuf unsafe.Pointer, position int64) error {
			return convert(userbuf, H(h), count, filebuf, position)
		}
	}
	d.read, d.write = pass(i, onReadData, read), pass(i+1, onWriteData, write)
	token := datareps.add(d)
	c.arg[i+2], c.arg[i+3] = onFileExtent.entry(), token
	c.later(func() {
		if c.err != nil {
			datareps.drop(token)
		}
	})
}

const (
	errConversion         Code = 25
	errUnsupportedDatarep Code = 54
)

// InvokeRegisterDatarep is Invoke for MPI_Register_datarep. Libraries that have the
// procedure, and not the feature, say so in ways of their own.
func (c *Call) InvokeRegisterDatarep() bool {
	if c.Invoke() {
		return true
	}
	if c.crossed && (c.err.Class == errConversion || c.err.Class == errUnsupportedDatarep || c.err.Class == ErrOther && lib.Family == abi.OpenMPI) {
		c.err.Text, c.err.cause = lib.Version+" does not support this data representation: "+c.err.Text, errors.ErrUnsupported
	}
	return false
}

func init() {
	convert := func(pick func(*datarep) Conversion[Handle]) func(*frame, *callbackArgs) error {
		return func(_ *frame, args *callbackArgs) error {
			d, _ := datareps.get(args[5])
			count := args.int(2)
			if d.large {
				count = int(args[2])
			}
			return handleFor(KindDatatype, args[1], func(h Handle) error {
				return pick(d)(unsafe.Pointer(foreign[byte](args[0])), h, count, unsafe.Pointer(foreign[byte](args[3])), int64(args[4]))
			})
		}
	}
	callbacks[onReadData] = convert(func(d *datarep) Conversion[Handle] { return d.read })
	callbacks[onWriteData] = convert(func(d *datarep) Conversion[Handle] { return d.write })
	callbacks[onFileExtent] = func(_ *frame, args *callbackArgs) error {
		d, _ := datareps.get(args[2])
		return handleFor(KindDatatype, args[0], func(h Handle) (err error) {
			*foreign[int](args[1]), err = d.extent(h)
			return err
		})
	}
}
