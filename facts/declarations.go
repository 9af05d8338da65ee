package facts

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/mpigen/mpigen/ir"
)

var valueFacts = []ir.FactName{ir.Value, ir.InMPICH, ir.InOpenMPI, ir.InABI}

// sorts gives, for each sort of declaration, the facts that it may have. It needs one of the first needed of them.
var sorts = map[string]struct {
	facts  []ir.FactName
	needed int
	lack   string
}{
	"handle":      {[]ir.FactName{ir.InC, ir.Null, ir.FreedBy}, 1, `what it is in C, as in "an int in C"`},
	"integer":     {},
	"struct":      {[]ir.FactName{ir.Field}, 1, `its fields, as in "has a field len of type MPI_Aint"`},
	"constant":    {valueFacts, len(valueFacts), `its value, as in "equal to 3"`},
	"error-class": {valueFacts, len(valueFacts), `its value, as in "101 in MPICH"`},
}

// dropIncomplete removes the declarations that say too little or something that cannot be, as faults of their pages.
func dropIncomplete(declared map[string]*ir.Declaration, pages []*ir.Page) {
	// Constants go first, since a handle type names one.
	for _, handles := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			d := declared[name]
			if handles != (d.Facts.Get(ir.Declares) == "handle") {
				continue
			}
			if err := complete(d, declared); err != nil {
				page := pages[slices.IndexFunc(pages, func(page *ir.Page) bool {
					return slices.ContainsFunc(page.Statements, func(s ir.Statement) bool { return s.Pos == d.Pos })
				})]
				page.Faults = append(page.Faults, ir.Diagnostic{Pos: d.Pos, Message: name + ": " + err.Error()})
				delete(declared, name)
			}
		}
	}
}

func complete(d *ir.Declaration, declared map[string]*ir.Declaration) error {
	declares, found := d.Facts.Find(ir.Declares)
	if !found {
		return fmt.Errorf(`no property says what it is, as %q does`, "a handle type")
	}
	sort := sorts[declares.Value]
	for _, f := range d.Facts {
		if f.Name != ir.Declares && !slices.Contains(sort.facts, f.Name) {
			return fmt.Errorf("%q does not suit %s", Phrase(f), Phrase(declares))
		}
		if _, err := strconv.ParseInt(f.Value, 0, 64); err != nil && slices.Contains(valueFacts, f.Name) {
			return fmt.Errorf("%s is not a number", f.Value)
		}
	}
	if sort.needed > 0 && !slices.ContainsFunc(sort.facts[:sort.needed], func(name ir.FactName) bool { return d.Facts.Get(name) != "" }) {
		return fmt.Errorf("no property gives %s", sort.lack)
	}
	if null := d.Facts.Get(ir.Null); null != "" && (declared[null] == nil || declared[null].Facts.Get(ir.Declares) != "constant") {
		return fmt.Errorf("its null handle, %s, is not declared as a constant", null)
	}
	return nil
}
