// Package importer writes pages as the Markdown of specs/. Parsing what it
// writes gives the same procedures again.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/templates"
)

var layout = template.Must(template.New("page").Funcs(template.FuncMap{"escape": escape}).Parse(templates.Page))

type list struct {
	Title   string
	Entries []ir.Entry
}

// Markdown returns the page in the layout of specs/.
func Markdown(page *ir.Page) ([]byte, error) {
	var out bytes.Buffer
	first := new(ir.Procedure)
	if !page.IsSide() {
		first = page.Procedures[0]
	}
	err := layout.Execute(&out, struct {
		Name, Callbacks                            string
		Summaries, Description, Properties, Errors []string
		Syntaxes                                   []syntaxBlock
		Lists                                      []list
	}{
		Name:        page.Name,
		Summaries:   summaries(page),
		Syntaxes:    syntaxBlocks(page),
		Lists:       lists(page),
		Description: first.Description,
		Properties:  properties(page),
		Errors:      first.Errors,
		Callbacks:   typedefs(page),
	})
	return out.Bytes(), err
}

// Write puts each page in dir as NAME.md, or NAME.n002.md if that name is taken by
// another of the pages. Imported pages are there to be edited, so it replaces no
// file: one that differs is an error, and the other pages are still written.
func Write(dir string, pages []*ir.Page) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	var errs []error
	taken := map[string]int{}
	for _, page := range pages {
		name, key := page.Name, strings.ToLower(page.Name)
		if taken[key]++; taken[key] > 1 {
			name += fmt.Sprintf(".n%03d", taken[key])
		}
		if err := create(root, name+".md", page); err != nil {
			errs = append(errs, fmt.Errorf("%s/%s.md: %w", dir, name, err))
		}
	}
	return errors.Join(append(errs, root.Close())...)
}

func create(root *os.Root, name string, page *ir.Page) error {
	text, err := Markdown(page)
	if err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		if old, err := root.ReadFile(name); err == nil && bytes.Equal(old, text) {
			return nil
		}
		return errors.New("the file exists and differs; remove it to import the page again")
	}
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}

// summaries returns the lines of NAME. A large-count form is left to take its base's.
func summaries(page *ir.Page) []string {
	const mostNames = 32
	var lines, names []string
	for _, name := range page.About {
		lines = append(lines, "`"+name+"` - more about this procedure")
	}
	texts := map[string]string{}
	for _, p := range page.Procedures {
		texts[p.Name] = p.Summary
	}
	named := slices.DeleteFunc(slices.Clone(page.Procedures), func(p *ir.Procedure) bool {
		base, large := strings.CutSuffix(p.Name, "_c")
		text, ok := texts[base]
		return large && ok && text == p.Summary && p.Has(ir.C)
	})
	for i, p := range named {
		names = append(names, "`"+p.Name+"`")
		if i+1 < len(named) && named[i+1].Summary == p.Summary && len(names) < mostNames {
			continue
		}
		line := strings.Join(names, ", ")
		if p.Summary != "" {
			line += " - " + escape(p.Summary)
		}
		lines, names = append(lines, line), nil
	}
	return lines
}

func properties(page *ir.Page) (lines []string) {
	quoted := func(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
	for _, s := range page.Statements {
		line := quoted(s.Subjects)
		if s.Of != nil {
			line += " of " + quoted(s.Of)
		}
		lines = append(lines, line+": "+escape(strings.Join(s.Phrases, "; "))+".")
	}
	return lines
}

func lists(page *ir.Page) []list {
	var lists []list
	for _, kind := range []struct {
		direction ir.Direction
		title     string
	}{{"", ""}, {ir.In, "INPUT "}, {ir.InOut, "INPUT/OUTPUT "}, {ir.Out, "OUTPUT "}} {
		entries := slices.DeleteFunc(slices.Clone(page.Entries), func(e ir.Entry) bool { return e.Direction != kind.direction })
		if len(entries) > 0 {
			lists = append(lists, list{kind.title + "PARAMETERS", entries})
		}
	}
	return lists
}

// markup matches the character that would make Markdown of plain text, as the last of the match.
var markup = regexp.MustCompile("[\\\\`*\\[<&|]|\\b_+|_+\\b|^[-+#>~=]|^\\d+[.)]")

func escape(text string) string {
	return markup.ReplaceAllStringFunc(text, func(mark string) string {
		if mark[0] == '_' {
			return strings.Repeat(`\_`, len(mark))
		}
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}
