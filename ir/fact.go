package ir

import (
	"encoding/json"
	"slices"
)

// A FactName says what a fact is about. docs/facts.md lists the values of each.
type FactName string

// The facts about a parameter.
const (
	Kind        FactName = "kind"
	Role        FactName = "role"
	Enum        FactName = "enum"
	Type        FactName = "type"
	Item        FactName = "item"
	Length      FactName = "length"
	Filled      FactName = "filled"
	Per         FactName = "per"
	Limit       FactName = "limit"
	Allows      FactName = "allows"
	Significant FactName = "significant"
	Kept        FactName = "kept"
	AfterError  FactName = "after-error"
	GoName      FactName = "go-name"
)

// The facts about a procedure.
const (
	Scope      FactName = "scope"
	When       FactName = "when"
	Result     FactName = "result"
	Persistent FactName = "persistent"
	Needs      FactName = "needs"
	Requests   FactName = "requests"
	Epoch      FactName = "epoch"
	Pointer    FactName = "pointer"
	Handler    FactName = "handler"
	Chapter    FactName = "chapter"
	Basic      FactName = "basic"
)

// The facts about a vendor's type or constant.
const (
	Declares  FactName = "declares"
	InC       FactName = "in-c"
	Null      FactName = "null"
	FreedBy   FactName = "freed-by"
	Field     FactName = "field"
	Value     FactName = "value"
	InMPICH   FactName = "mpich"
	InOpenMPI FactName = "openmpi"
	InABI     FactName = "abi"
)

// Repeats reports whether one subject can have several facts of this name.
func (n FactName) Repeats() bool { return n == Basic || n == Field }

// A Fact is one thing that is known beyond a signature.
type Fact struct {
	Name  FactName
	Value string
	// Pos is where a page states it. It is zero for a fact that a name or a type implies.
	Pos Pos
}

// Stated reports whether a page says it in words.
func (f Fact) Stated() bool { return f.Pos != Pos{} }

// Facts are those of one subject.
type Facts []Fact

// Find returns the first fact of a name.
func (facts Facts) Find(name FactName) (Fact, bool) {
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name }); i >= 0 {
		return facts[i], true
	}
	return Fact{}, false
}

// Get returns the value of the first fact of a name, or "".
func (facts Facts) Get(name FactName) string {
	f, _ := facts.Find(name)
	return f.Value
}

// All returns the values of a fact that repeats.
func (facts Facts) All(name FactName) (values []string) {
	for _, f := range facts {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return values
}

// MarshalJSON gives an object by name, with a list for a fact that repeats.
func (facts Facts) MarshalJSON() ([]byte, error) {
	object := make(map[FactName]any, len(facts))
	for _, f := range facts {
		if object[f.Name] = f.Value; f.Name.Repeats() {
			object[f.Name] = facts.All(f.Name)
		}
	}
	return json.Marshal(object)
}

// A Statement is an item of a page's PROPERTIES: "recvbuf of MPI_Gather: a buffer; significant only at the root".
type Statement struct {
	Subjects []string
	// Of limits parameters to those of some procedures.
	Of      []string
	Phrases []string
	Pos     Pos
}

// A Declaration is a vendor's type, constant or error class.
type Declaration struct {
	Name  string `json:"name"`
	Facts Facts  `json:"facts"`
	Pos   Pos    `json:"pos"`
}
