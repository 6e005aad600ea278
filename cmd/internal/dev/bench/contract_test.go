package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEveryCommandAndMethodIsTimed(t *testing.T) {
	untimed := map[string]string{
		"command sandline connect":       "reads no settings, and copies a stream to the proxy, which download times",
		"command sandline publish":       "waits for a person",
		"command sandline serve":         "is timed by methods",
		"command sandline shim run":      "finds Claude Code, and is then the command claude",
		"command sandline verify inside": "is timed as a part of verify",
		"rpc sandline.endSession":        "sends one signal",
		"rpc sandline/ask":               "waits for a person",
		"rpc sandline/askSession":        "waits for a person",
		"rpc sandline/resize":            "passes on two numbers",
		"rpc sandline/restart":           "starts the sandbox again, as sandline/run does",
		"rpc sandline/signal":            "sends one signal",
		"rpc sandline/stale":             "is one flag, sent after the settings are read as for sandline/run",
	}
	var timed []string
	for _, line := range commandLines() {
		timed = append(timed, "command sandline "+line.arguments+" ")
	}
	for _, c := range calls() {
		for _, method := range c.methods {
			timed = append(timed, "rpc "+method+" ")
		}
	}
	contract, err := os.ReadFile("../../../sandline/internal/cli/testdata/contract.txt")
	if err != nil {
		t.Fatal(err)
	}
	for entry := range strings.SplitSeq(string(contract), "\n") {
		if !strings.HasPrefix(entry, "command ") && !strings.HasPrefix(entry, "rpc ") {
			continue
		}
		isTimed := slices.ContainsFunc(timed, func(use string) bool { return strings.HasPrefix(use, entry+" ") })
		switch reason := untimed[entry]; {
		case !isTimed && reason == "":
			t.Errorf("%s is not timed: add it to commandLines or calls, or give a reason here", entry)
		case isTimed && reason != "":
			t.Errorf("%s is timed, so it needs no reason", entry)
		}
		delete(untimed, entry)
	}
	for entry := range untimed {
		t.Errorf("%s is no longer in the contract", entry)
	}
}
