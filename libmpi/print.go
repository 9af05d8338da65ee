package libmpi

import (
	"cmp"
	"fmt"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// Describe is the String of a handle of kind k. It does not call the library, so it is safe at any time.
func Describe(k Kind, h Handle) string {
	noun := k.Noun()
	switch {
	case h.obj == nil:
		return cmp.Or(nullNames[k], "null "+noun)
	case h.obj == &errorsPanic.Object:
		return "ErrorsPanic"
	}
	for _, constant := range abi.Constants {
		if predefined[constant.Name] == h.obj {
			return constant.Name
		}
	}
	if !h.Valid() {
		noun = "freed " + noun
	}
	return fmt.Sprintf("%s %p", noun, h.obj)
}

func (s Status) String() string {
	return fmt.Sprintf("{Source:%d Tag:%d Error:%v}", s.Source, s.Tag, s.Error)
}
