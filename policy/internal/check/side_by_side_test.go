package check

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestEachJobIsDoneOnce(t *testing.T) {
	done := make([]int, 100)
	var jobs []func()
	for i := range done {
		jobs = append(jobs, func() { done[i]++ })
	}
	if sideBySide(jobs); slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Errorf("the jobs were done %v times", done)
	}
}

// A panic on another goroutine would end the language server, which contains only its own.
func TestAJobsPanicIsTheCallers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for failing := range 2 {
		var bothStarted sync.WaitGroup
		bothStarted.Add(2)
		job := func(i int) func() {
			return func() {
				bothStarted.Done()
				if bothStarted.Wait(); i == failing {
					panic("a fault")
				}
			}
		}
		func() {
			defer func() {
				if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "a fault") {
					t.Errorf("job %d: recovered %s", failing, cause)
				}
			}()
			sideBySide([]func(){job(0), job(1)})
		}()
	}
}
