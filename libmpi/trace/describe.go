package trace

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

var flows = [...]tracefile.Flow{
	observe.Send: tracefile.Send, observe.Collective: tracefile.Collective, observe.Put: tracefile.Put, observe.Get: tracefile.Get,
}

// describe gives a record what an operation asks for. A receive has no flow until it is known to have a message.
func describe(record *tracefile.Record, op *observe.Op) {
	peer, tag := op.Peer, op.Tag
	if op.Matched {
		peer, tag = op.From, op.Under
	}
	record.Flow, record.Peer, record.Tag = flows[op.Action], -1, int32(tag)
	if op.Group != nil {
		if record.Comm = uint32(op.Group.ID); peer >= 0 && op.Action != observe.Collective {
			record.Peer = op.Group.Peers[peer]
		}
	}
	if !op.Receives() {
		record.Bytes += int64(op.Data.Bytes())
	}
}

// describeArrival is describe for a receive that has ended.
func describeArrival(record *tracefile.Record, op *observe.Op) {
	describe(record, op)
	if record.Flow = tracefile.Receive; op.Status != 0 {
		record.Bytes = int64(observe.AskSize(&std.GetElements, op.Status, libmpi.ByteType.Raw))
	}
}

// describeCall fills in what the arguments tell. Of the two messages of Sendrecv, the send becomes a part.
func describeCall(record *tracefile.Record, c *observe.Call) {
	s := c.Shape
	if len(c.Ops) == 1 && !s.Persistent {
		describe(record, &c.Ops[0])
	}
	if s.Persistent || c.Subject == nil || !s.Collective && c.Subject.Kind != libmpi.KindFile {
		return
	}
	// A collective counts the block that this rank gives, or else the one that it takes.
	side := s.In
	if !c.Uses(side) || s.Has(side.Buffer, proc.RootOnly) {
		side = s.Out
	}
	switch {
	case !c.Uses(side):
	case c.Varies(side):
		for _, block := range c.AppendBlocks(nil, side) {
			record.Bytes += int64(block.Bytes())
		}
	default:
		record.Bytes = int64(c.Block(side).Bytes())
	}
}

// arrived reports whether an operation of the call itself has taken in a message. A
// matched probe that returns no message has received it too.
func arrived(c *observe.Call, op *observe.Op) bool {
	return c.Request == nil && op.Matched && op.Action != observe.Probe && op.Receives()
}

// describeOutcome completes the record, and adds a part for each message that it has no room for.
func (n *note) describeOutcome(c *observe.Call) {
	add := func(origin observe.Origin, start int64) *tracefile.Record {
		n.parts = append(n.parts, part{tracefile.Record{Kind: tracefile.Part, Start: start, Goroutine: n.Goroutine}, origin})
		return &n.parts[len(n.parts)-1].Record
	}
	for i := range c.Ops {
		switch op := &c.Ops[i]; {
		case arrived(c, op):
			describeArrival(&n.Record, op)
		case len(c.Ops) == 1 && op.Matched:
			describe(&n.Record, op)
		case len(c.Ops) > 1 && op.Action == observe.Send:
			describe(add(c.Origin, n.Start), op)
		}
	}
	for _, r := range c.Started {
		if r.Shape.Persistent && len(r.Ops) > 0 && !r.Ops[0].Receives() {
			describe(add(r.Origin, n.Start), &r.Ops[0])
		}
	}
	for _, r := range c.Finished {
		for i := range r.Ops {
			if op := &r.Ops[i]; op.Action == observe.Receive && op.Matched && !r.Freed {
				describeArrival(add(r.Origin, n.Start), op)
			} else if op.Action == observe.Collective {
				describe(add(r.Origin, n.Start), op)
			}
		}
	}
	n.shareWaiting()
}

// shareWaiting divides the call's time among the messages that it received. Each share ends with the call.
func (n *note) shareWaiting() {
	received := int64(0)
	for i := range n.parts {
		if n.parts[i].Flow == tracefile.Receive {
			received++
		}
	}
	for i := range n.parts {
		if p := &n.parts[i]; p.Flow == tracefile.Receive {
			p.Duration = n.Duration / received
			p.Start += n.Duration - p.Duration
		}
	}
}
