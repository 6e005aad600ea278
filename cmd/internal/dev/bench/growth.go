package main

import (
	"fmt"
	"time"
)

// A cost is what one piece of work took. CPU time says more than the clock on a busy machine.
type cost struct{ clock, cpu time.Duration }

// bothWorkloads gives a small workload and one ten times as large.
func (b bench) bothWorkloads(name string) (both [2]*workload, err error) {
	for i, scale := range []int{1, 10} {
		if both[i], err = b.newWorkload(name, scale); err != nil {
			break
		}
	}
	return both, err
}

// growth prints a row for work that is done by turns on a small input and on a large one.
func growth[Input any](title string, inputs [2]Input, work func(Input) (cost, error)) error {
	var trials []trial
	var cpu [2][]float64
	for i, input := range inputs {
		trials = append(trials, func() (float64, error) {
			spent, err := work(input)
			cpu[i] = append(cpu[i], spent.cpu.Seconds())
			return spent.clock.Seconds(), err
		})
	}
	took, err := medians(3, trials...)
	if err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	smallCPU, largeCPU := percentile(cpu[0][1:], 50), percentile(cpu[1][1:], 50)
	row(title, fmt.Sprintf("%s, CPU %s", ms(took[1]), ms(largeCPU)), fmt.Sprintf("a tenth of the input, %s, CPU %s", ms(took[0]), ms(smallCPU)),
		fmt.Sprintf("%.1fx the time, %.1fx the CPU", took[1]/took[0], largeCPU/smallCPU))
	return nil
}
