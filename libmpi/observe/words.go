package observe

import (
	"fmt"
	"strings"

	"github.com/mpigen/mpigen/libmpi"
)

func rankText(rank int) string {
	switch rank {
	case libmpi.AnySource:
		return "any"
	case libmpi.ProcNull:
		return "none"
	case libmpi.Root:
		return "self"
	}
	return fmt.Sprint(rank)
}

func tagText(tag int) string {
	if tag == libmpi.AnyTag {
		return "any"
	}
	return fmt.Sprint(tag)
}

// Describe returns "Recv(source 1, tag 18) at solver.go:27".
func (o Origin) Describe(ops []Op) string {
	var parts []string
	for _, op := range ops {
		switch {
		// The messages of a helper's own communicator would mean nothing to its caller.
		case op.Group != nil && !op.Group.Public():
		case op.Action == Send:
			parts = append(parts, "dest "+rankText(op.Peer), "tag "+tagText(op.Tag))
		case op.Receives():
			parts = append(parts, "source "+rankText(op.Peer), "tag "+tagText(op.Tag))
		case op.Action != Collective:
			parts = append(parts, "target "+rankText(op.Peer))
		case o.Shape.Root >= 0 && o.Site.Via == "":
			parts = append(parts, "root "+rankText(op.Peer))
		}
	}
	text := o.Name()
	if parts != nil {
		text += "(" + strings.Join(parts, ", ") + ")"
	}
	if o.Site.File != "" {
		text += " at " + o.Site.String()
	}
	return text
}

// Where returns ", on the communicator made at solver.go:20", or nothing for the world and for nil.
func (g *Group) Where() string {
	switch {
	case g == nil || !g.Public() || g == GroupOf(&commWorld.Object):
		return ""
	case g.Origin.Site == nil:
		return ", on MPI_COMM_SELF"
	}
	return fmt.Sprintf(", on the %s made at %s", g.Kind.Noun(), g.Origin.Site)
}
