package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mpigen/mpigen/bench/internal/protocol"
	"github.com/mpigen/mpigen/internal/launcher"
)

const apartDir = "./bench/internal/apart"

// An apartCase is an operation of internal/apart. After an @, its name has the side that it counts as.
type apartCase struct {
	name string
	size int
	// least is the fewest operations to warm up with and to time.
	least int
	peers []string
}

const kib, mib = 1 << 10, 1 << 20

// steady is how many operations take a transfer past the growth of the heap, and the move onto huge pages.
const steady = 40

func apartCases() (cases []apartCase) {
	c, python, both := []string{protocol.C}, []string{protocol.Python}, []string{protocol.C, protocol.Python}
	add := func(names string, peers []string, least int, sizes ...int) {
		for name := range strings.FieldsSeq(names) {
			for _, size := range sizes {
				cases = append(cases, apartCase{name, size, least, peers})
			}
		}
	}
	add("mpi/PingPong mpi/Sendrecv mpi/Allreduce mpi/Alltoall", both, steady, 8)
	add("mpi/Sendrecv mpi/Alltoall", both, steady, 48*kib, 768*kib, 4*mib, 12*mib)
	add("mpi/PingPong mpi/Bcast mpi/Allreduce mpi/Allgather", both, steady, 12*mib)
	add("plain/Alltoall plain/Allgather plain/Gather plain/Scatter plain/Bcast", c, steady, 48*kib, 768*kib, 12*mib)
	add("value/Alltoall value/Allgather value/Bcast", both, steady, 48*kib, 768*kib, 12*mib)
	add("value/Alltoall@cancellable value/Allgather@cancellable value/Bcast@cancellable", nil, steady, 48*kib, 768*kib, 12*mib)
	add("value/Shuffle", python, 10, 10_000)
	add("pool/Trivial", python, 1, 2000)
	add("pool/Uneven pool/Uneven@ideal", nil, 1, 200)
	add("program/Heat", both, 1, 1024)
	add("program/CG", both, 1, 512)
	add("program/Sort program/WordCount", both, 2, 1_000_000)
	add("program/BFS", both, 2, 19)
	return cases
}

func (c apartCase) argument() string { return fmt.Sprintf("%s:%d:%d", c.name, c.size, c.least) }

// describe returns the case as tables have it, with any binding in its label.
func (c apartCase) describe(binding string) protocol.Case {
	name, _, _ := strings.Cut(c.name, "@")
	group, _, _ := strings.Cut(name, "/")
	described := protocol.Case{Name: name, Label: name, Group: protocol.Group(group)}
	if group == "mpi" || group == "plain" || group == "value" && name != "value/Shuffle" {
		described.Bytes, described.Label = c.size, name+"/"+protocol.FormatSize(c.size)
	}
	if binding != "" {
		described.Label += "/" + binding
	}
	return described
}

// A peer is the command of one side.
type peer struct {
	side    string
	command []string
}

func (o options) buildPeers(ctx context.Context, in launcher.Installation, python string) ([]peer, error) {
	ours, c := filepath.Join(o.work, "apart"), filepath.Join(o.work, in.Name+"-c")
	if _, err := o.command(ctx, nil, "go", "build", "-buildvcs=false", "-o", ours, apartDir); err != nil {
		return nil, err
	}
	compiler, err := in.C(ctx)
	if err != nil {
		return nil, err
	}
	sources, _ := filepath.Glob(filepath.Join(o.root, apartDir, "c", "*.c"))
	if err := compiler.Build(ctx, c, append([]string{"-O3"}, sources...)...); err != nil {
		return nil, err
	}
	peers := []peer{{protocol.Ours, []string{ours}}, {protocol.C, []string{c}}}
	if python != "" {
		peers = append(peers, peer{protocol.Python, []string{python, "-B", filepath.Join(o.root, apartDir, "python", "main.py")}})
	}
	return slices.DeleteFunc(peers, func(p peer) bool { return !o.hasSide(p.side) }), nil
}

// bindings are the settings that tie each rank to a core, or leave it free, on all launchers.
var bindings = map[string][]string{
	"bound":   {"OMPI_MCA_hwloc_base_binding_policy=core", "PRTE_MCA_hwloc_default_binding_policy=core", "HYDRA_BINDING=core"},
	"unbound": {"OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none"},
}

// measureApart gives each side a launch for each group of cases, one after the other and
// in an order that rotates, so that the sides of a ratio are seconds apart at most.
func (o options) measureApart(ctx context.Context, in launcher.Installation, peers []peer, progress io.Writer) (t table, err error) {
	chosen := regexp.MustCompile(o.run)
	for round := range o.roundsWithin(65 * time.Second) {
		fmt.Fprintf(progress, "%s: round %d of %d, apart\n", in.Name, round+1, o.rounds)
		for _, group := range []string{"mpi", "plain", "value", "pool", "program bound", "program unbound"} {
			group, binding, _ := strings.Cut(group, " ")
			for k := range peers {
				p := peers[(round+k)%len(peers)]
				cases := slices.DeleteFunc(apartCases(), func(c apartCase) bool {
					d := c.describe(binding)
					return string(d.Group) != group || !chosen.MatchString(d.Label) || p.side != protocol.Ours && !slices.Contains(c.peers, p.side)
				})
				if len(cases) == 0 {
					continue
				}
				samples, err := o.launchApart(ctx, in, launcher.Job{Ranks: 2, Env: append(asInstalled(), bindings[binding]...)}, p, cases)
				if err == nil {
					err = t.add(described(cases, samples, p.side, binding))
				}
				if err != nil {
					return nil, err
				}
			}
		}
	}
	return t, nil
}

func described(cases []apartCase, samples []protocol.Sample, side, binding string) (all []protocol.Case) {
	for k, c := range cases {
		d := c.describe(binding)
		if _, own, found := strings.Cut(c.name, "@"); found {
			d.Samples = map[string]protocol.Sample{own: samples[k]}
		} else {
			d.Samples = map[string]protocol.Sample{side: samples[k]}
		}
		all = append(all, d)
	}
	return all
}

// launchApart returns a sample for each case.
func (o options) launchApart(ctx context.Context, in launcher.Installation, job launcher.Job, p peer, cases []apartCase) ([]protocol.Sample, error) {
	job.Command = append(slices.Clone(p.command), fmt.Sprint(2*o.time.Seconds()))
	for _, c := range cases {
		job.Command = append(job.Command, c.argument())
	}
	// numpy's threads would take the other rank's core.
	job.Env = append(job.Env, "OPENBLAS_NUM_THREADS=1")
	output, err := o.runJob(ctx, in, job)
	if err != nil {
		return nil, err
	}
	samples := make([]protocol.Sample, len(cases))
	for k, c := range cases {
		_, line, _ := strings.Cut(output, "result "+c.argument()+" ")
		samples[k].Times = []float64{0}
		if _, err := fmt.Sscan(line, &samples[k].Times[0], &samples[k].Digest); err != nil {
			return nil, fmt.Errorf("%s has no result for %s: %w\n%s", p.side, c.argument(), err, output)
		}
	}
	return samples, nil
}
