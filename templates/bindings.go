package templates

import (
	"embed"
	"sync"
	"text/template"
)

//go:embed *.go.tmpl *.c.tmpl names.md.tmpl
var files embed.FS

// Bindings returns the templates for what jennifer does not write: the part of each
// generated package that no page gives, the C prototypes and the table of names.
var Bindings = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(files, "*.tmpl")) })
