package templates

import _ "embed"

// Page is the layout of a page in specs/, as a text/template.
//
//go:embed page.md.tmpl
var Page string
