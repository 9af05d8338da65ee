package check

import (
	"fmt"

	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// maxRuns bounds a signature. A longer one matches anything.
const maxRuns = 1024

// classNames make the names of Go's types, since MPI_INT, MPI_INT32_T and MPI_INTEGER are the same numbers.
var classNames = map[typemap.Class]string{typemap.Signed: "int", typemap.Unsigned: "uint", typemap.Float: "float"}

func signatureOf(m *typemap.Map) (signature monitor.Signature) {
	runs := m.Sequence(maxRuns)
	if len(runs) == 1 && runs[0].Class == typemap.Bytes {
		return nil
	}
	for _, run := range runs {
		name := "byte"
		if run.Class != typemap.Bytes {
			name = fmt.Sprint(classNames[run.Class], 8*run.Size)
		}
		signature = append(signature, monitor.Run{Type: name, Bytes: int64(run.Bytes), Size: int64(run.Size)})
	}
	return signature
}

// maxTypes bounds the datatypes that are remembered, for a program that makes one for each message.
const maxTypes = 1024

// block gives a block's signature a number, which the monitor learns at its first use.
func (l *log) block(b observe.Block) monitor.Block {
	number, known := l.types[b.Map]
	if !known && b.Map != nil {
		if signature := signatureOf(b.Map); signature != nil {
			key := fmt.Sprint(signature)
			if l.signatures[key] == 0 {
				l.batch.Signatures = append(l.batch.Signatures, signature)
				l.signatures[key] = int32(len(l.signatures) + 1)
			}
			number = l.signatures[key]
		}
		if len(l.types) == maxTypes {
			clear(l.types)
		}
		l.types[b.Map] = number
	}
	return monitor.Block{Signature: number, Bytes: int64(b.Bytes())}
}
