package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func manyRules(count int) string {
	shapes := []string{"Bash(npm run task%d *)", "Bash(tool%d *)", "Bash(git show v%d)", "Edit(/src/%d/**)", "WebFetch(domain:host%d.example.com)"}
	var allow, deny []string
	for i := range count - 1 {
		if i%11 == 0 {
			deny = append(deny, fmt.Sprintf(`"Read(./secrets/%d/**)"`, i))
		} else {
			allow = append(allow, fmt.Sprintf(`"`+shapes[i%len(shapes)]+`"`, i))
		}
	}
	return fmt.Sprintf("{\"sandbox\": {\"enabled\": true, \"failIfUnavailable\": true},\n\"permissions\": {\"allow\": [%s,\n%s],\n\"deny\": [%s]}}",
		curlRule, strings.Join(allow, ",\n"), strings.Join(deny, ",\n"))
}

// manySkills are two kilobytes each. One in five grants tools.
func manySkills(count int) files {
	skills := files{}
	for i := range count {
		text := fmt.Sprintf("---\nname: job%d\ndescription: Does a job\n", i)
		if i%5 == 0 {
			text += fmt.Sprintf("allowed-tools: Read, Bash(make job%d *)\n", i)
		}
		skills[fmt.Sprintf("app/.claude/skills/job%d/SKILL.md", i)] = text + "---\n" + strings.Repeat("Do the next step, and check its result.\n", 50)
	}
	return skills
}

// The times include those of the test's client, which shares the process.
func BenchmarkEditToDiagnostics(b *testing.B) {
	for _, size := range []struct{ rules, skills int }{{330, 0}, {330, 100}, {3300, 0}} {
		b.Run(fmt.Sprintf("%d rules, %d skills", size.rules, size.skills), func(b *testing.B) {
			all := manySkills(size.skills)
			all[projectFile] = manyRules(size.rules)
			e := start(b, setup{files: all})
			e.open(projectFile)
			e.awaitDiagnostic(projectFile, retryCheck)
			var times []time.Duration
			// Every text is new, since the server keeps the findings of the saved one and the last.
			for old := "task5 "; b.Loop(); {
				next := fmt.Sprintf("task5-%d ", len(times))
				began := time.Now()
				e.replace(projectFile, old, next)
				old = next
				e.awaitDiagnostic(projectFile, retryCheck)
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

// An editor asks about each file that it shows. That must not slow the edits that come after.
func BenchmarkEditAfterAccessTo10000Files(b *testing.B) {
	all, paths := files{projectFile: manyRules(330)}, make([]string, 10_000)
	for i := range paths {
		paths[i] = fmt.Sprint("records/", i, ".csv")
		all["app/"+paths[i]] = ""
	}
	e := start(b, setup{files: all})
	e.open(projectFile)
	old, edits := "task5 ", 0
	medianEdit := func() time.Duration {
		times := make([]time.Duration, 51)
		for i := range times {
			next, began := fmt.Sprintf("task5-%d ", edits), time.Now()
			e.replace(projectFile, old, next)
			e.awaitDiagnostic(projectFile, retryCheck)
			times[i], old, edits = time.Since(began), next, edits+1
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	before := medianEdit()
	for b.Loop() {
		e.call("sandline/access", object{"paths": paths}, nil)
	}
	b.ReportMetric(float64(medianEdit())/float64(before), "edit-after/before")
}

func BenchmarkInitializeToFirstDiagnostics(b *testing.B) {
	for b.Loop() {
		e := start(b, setup{files: files{projectFile: risky}})
		e.awaitDiagnostic(projectFile, retryCheck)
		e.vanish()
	}
}
