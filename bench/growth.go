package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/mpigen/mpigen/bench/internal/protocol"
	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// reportGrowth prints how costs grow with the ranks, which share this host's cores.
func (o options) reportGrowth(ctx context.Context, in launcher.Installation, report io.Writer) error {
	peers, err := o.buildPeers(ctx, in, "")
	if err != nil {
		return err
	}
	chosen := regexp.MustCompile(o.run)
	for _, section := range []struct {
		name  string
		print func(context.Context, launcher.Installation, []peer, io.Writer) error
	}{{"Ranks", o.printRanks}, {"Keyvals", o.printKeyvals}, {"Traffic", o.printTraffic}} {
		if chosen.MatchString("growth/" + section.name) {
			if err := section.print(ctx, in, peers, report); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o options) printRanks(ctx context.Context, in launcher.Installation, peers []peer, w io.Writer) error {
	fmt.Fprintf(w, "## %s, with more ranks\n\n| Ranks | Side | An empty job, s | A rank's own memory, MB | Making and freeing a window, ms |\n|--:|---|--:|--:|--:|\n", in.Name)
	for ranks := 2; ranks <= o.growth; ranks *= 2 {
		job := launcher.Job{Ranks: ranks, Env: launcher.LocalEnv()}
		for _, p := range peers {
			began := time.Now()
			memory, err := o.launchApart(ctx, in, job, p, []apartCase{{name: "growth/Memory"}})
			if err != nil {
				return err
			}
			elapsed := time.Since(began)
			window, err := o.launchApart(ctx, in, job, p, []apartCase{{name: "growth/Window", size: 64, least: 3}})
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "| %d | %s | %.2f | %.1f | %.2f |\n", ranks, p.side, elapsed.Seconds(), memory[0].Times[0]/1e6, window[0].Times[0]/1e6)
		}
	}
	fmt.Fprintln(w)
	return nil
}

func (o options) printKeyvals(ctx context.Context, in launcher.Installation, peers []peer, w io.Writer) error {
	fmt.Fprintf(w, "## %s, keyvals on one communicator\n\n| Side | 1,000, ms | 10,000, ms | Ratio |\n|---|--:|--:|--:|\n", in.Name)
	for _, p := range peers {
		got, err := o.launchApart(ctx, in, launcher.Job{Ranks: 1, Env: launcher.LocalEnv()}, p,
			[]apartCase{{name: "growth/Keyvals", size: 1000, least: 1}, {name: "growth/Keyvals", size: 10_000, least: 1}})
		if err != nil {
			return err
		}
		few, many := got[0].Times[0]/1e6, got[1].Times[0]/1e6
		fmt.Fprintf(w, "| %s | %.2f | %.1f | %.0f |\n", p.side, few, many, many/few)
	}
	fmt.Fprintln(w)
	return nil
}

// printTraffic compares value's collectives with the library's own. Only Open MPI 5 can count what those send.
func (o options) printTraffic(ctx context.Context, in launcher.Installation, peers []peer, w io.Writer) error {
	if in.Family != abi.OpenMPI || !o.hasSide(protocol.Ours) {
		return nil
	}
	lines := map[string]string{}
	var order []string
	for ranks := 4; ranks <= max(o.growth, 4); ranks *= 4 {
		var cases []apartCase
		for _, collective := range []string{"Bcast", "Allgather", "Alltoall"} {
			for _, size := range []int{8, 48 * kib} {
				for _, column := range []string{"value/%s/count", "mpi/%s/count", "value/%s/size", "mpi/%s/size"} {
					cases = append(cases, apartCase{name: "traffic/" + fmt.Sprintf(column, collective), size: size})
				}
			}
		}
		env := append(launcher.LocalEnv(), "OMPI_MCA_pml=ob1,monitoring", "OMPI_MCA_pml_monitoring_enable=1")
		got, err := o.launchApart(ctx, in, launcher.Job{Ranks: ranks, Env: env}, peers[0], cases)
		if err != nil || math.IsNaN(got[0].Times[0]) {
			return err
		}
		for k := 0; k < len(cases); k += 4 {
			row := strings.Split(cases[k].name, "/")[2] + " | " + protocol.FormatSize(cases[k].size)
			if lines[row] == "" {
				order = append(order, row)
			}
			lines[row] += fmt.Sprintf("| %s | %d | %.0f | %.0f | %.0f | %.0f |\n", row, ranks, got[k].Times[0], got[k+1].Times[0], got[k+2].Times[0], got[k+3].Times[0])
		}
	}
	fmt.Fprintf(w, "## %s, through the busiest rank\n\n| Collective | A rank's part | Ranks | Messages: value | library | Bytes: value | library |\n|---|--:|--:|--:|--:|--:|--:|\n", in.Name)
	for _, row := range order {
		fmt.Fprint(w, lines[row])
	}
	fmt.Fprintln(w)
	return nil
}
