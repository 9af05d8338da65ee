// Package specs holds the project's own man pages. They are the source of
// generated/, and the checked signatures that other pages are compared with.
package specs

import (
	"embed"
	"sync"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser"
)

//go:embed *.md
var pages embed.FS

var parsed = sync.OnceValue(func() parser.Result { return parser.LoadFS(pages) })

var checked = sync.OnceValue(func() map[string]*ir.Procedure {
	byName := map[string]*ir.Procedure{}
	for _, p := range parsed().Procedures {
		byName[p.Name] = p
	}
	return byName
})

// Pages returns what these pages say. All callers share it, so none may change it.
func Pages() parser.Result { return parsed() }

// Checked returns the procedures of these pages by name. All callers share
// them, so none may change them.
func Checked() map[string]*ir.Procedure { return checked() }
