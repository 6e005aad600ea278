// Command bench measures a sandline binary beside its peers in one run, on Linux, and prints a
// Markdown table. Names after the binary choose among the measurements.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sandline/cmd/internal/dev/scratch"
)

type bench struct {
	scratch.Machine
	sandline string
	peers    string
}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: bench BINARY [start|claude|download|secrets|check|sources|server|edit|recursive|scale|glob|git|undo|guard|idle|beside|history|commands|methods]...")
		os.Exit(2)
	}
	if err := measure(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measure(binary string, chosen []string) (err error) {
	var b bench
	if b.sandline, err = filepath.Abs(binary); err != nil {
		return err
	}
	if b.peers, err = installPeers(); err != nil {
		return err
	}
	if b.Machine, err = scratch.New(); err != nil {
		return err
	}
	defer b.Remove()
	if err := b.writeProject("project", 30); err != nil {
		return err
	}
	fmt.Println("| Work | sandline | Beside | Ratio |\n|---|---|---|---|")
	for _, m := range []struct {
		name string
		take func() error
	}{
		{"start", b.start}, {"claude", b.claude}, {"download", b.download}, {"secrets", b.secrets}, {"check", b.check}, {"sources", b.sources}, {"server", b.server},
		{"edit", b.edit}, {"recursive", b.recursive}, {"scale", b.scale}, {"glob", b.glob}, {"git", b.git}, {"undo", b.undo}, {"guard", b.guard}, {"idle", b.idle}, {"beside", b.beside}, {"history", b.history},
		{"commands", b.commands}, {"methods", b.methods},
	} {
		if len(chosen) > 0 && !slices.Contains(chosen, m.name) {
			continue
		}
		if err := m.take(); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}

// installPeers keeps them in the user's cache, outside the checkout.
func installPeers() (bin string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "sandline", "peers")
	npm := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--prefer-offline", "--prefix", dir,
		"@anthropic-ai/sandbox-runtime@0.0.78", "ecc-agentshield@1.6.0", "vscode-langservers-extracted@4.10.0")
	npm.Stderr = os.Stderr
	return filepath.Join(dir, "node_modules", ".bin"), npm.Run()
}

func (b bench) peer(name string) string { return filepath.Join(b.peers, name) }

func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func ms(seconds float64) string {
	if seconds >= 0.1 {
		return fmt.Sprintf("%.0f ms", seconds*1000)
	}
	return fmt.Sprintf("%.1f ms", seconds*1000)
}

func percentile(samples []float64, percent int) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)*percent/100]
}

// A trial gives one sample.
type trial func() (float64, error)

// medians takes turns between the trials, so that a busy moment costs them all alike. The first
// round only warms caches.
func medians(rounds int, trials ...trial) ([]float64, error) {
	samples := make([][]float64, len(trials))
	for range rounds + 1 {
		for i, take := range trials {
			sample, err := take()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	results := make([]float64, len(trials))
	for i := range trials {
		results[i] = percentile(samples[i][1:], 50)
	}
	return results, nil
}

// timed is a trial of a whole command, which must end with a status of at most worstStatus.
func (b bench) timed(dir string, worstStatus int, argv ...string) trial {
	return func() (float64, error) {
		cmd := b.Command(dir, argv...)
		began := time.Now()
		err := cmd.Run()
		took := time.Since(began).Seconds()
		if status := cmd.ProcessState.ExitCode(); status < 0 || status > worstStatus {
			output, _ := b.Command(dir, argv...).CombinedOutput()
			return 0, fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, output)
		}
		return took, nil
	}
}
