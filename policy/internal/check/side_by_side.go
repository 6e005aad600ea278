package check

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// sideBySide does the jobs on several processors, starting them in order. A job's panic becomes the
// caller's, who may contain it.
func sideBySide(jobs []func()) {
	const mostWorkers = 4
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; int(i) < len(jobs); i = next.Add(1) - 1 {
			jobs[i]()
		}
	}
	var helpers sync.WaitGroup
	var failure atomic.Value
	for range min(runtime.GOMAXPROCS(0), mostWorkers) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			work()
		})
	}
	work()
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}
