package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// guard times jobs that change many files, in the sandbox and with none.
func (b bench) guard() error {
	ours, _, err := b.writeSandboxed("guard", nil, nil)
	if err != nil {
		return err
	}
	for _, job := range []struct {
		name, script string
		rounds       int
		prepare      func() error
	}{
		{"Delete and check out 1,000 files", "rm -r tracked && git checkout -q -- tracked", 15, func() error {
			return b.plant("tracked", 1000, "git init -q && git add tracked")
		}},
		{"Unpack and delete 5,000 files", "tar -xf ../tree.tar --no-same-owner && rm -r tree", 9, func() error {
			return b.plant("tree", 5000, "tar -cf ../tree.tar tree && rm -r tree")
		}},
		{"`npm ci` of 400 packages, from npm's cache", "npm ci --offline --cache .npm " + quietNPM, 5, b.lockPackages},
	} {
		if err := job.prepare(); err != nil {
			return err
		}
		took, err := medians(job.rounds, b.timed("guard", 0, append(ours, job.script)...), b.timed("guard", 0, "bash", "-c", job.script))
		if err != nil {
			return err
		}
		row(job.name, ms(took[0]), "no sandbox, "+ms(took[1]), fmt.Sprintf("%.2fx its time", took[0]/took[1]))
	}
	return nil
}

// plant makes a tree of small files, twenty to a folder, and then runs a script beside it.
func (b bench) plant(dir string, files int, script string) error {
	for i := range files {
		if err := b.Write(fmt.Sprintf("guard/%s/%d/%d/%d.txt", dir, i/1000, i/20, i), strings.Repeat("x", 2000)); err != nil {
			return err
		}
	}
	_, err := b.timed("guard", 0, "bash", "-c", script)()
	return err
}

const quietNPM = "--silent --ignore-scripts --no-audit --no-fund"

// lockPackages fills a cache in the project, from the user's own registry. Only `npm ci` itself
// fetches all that it will need offline.
func (b bench) lockPackages() error {
	const flags = " --cache .npm " + quietNPM
	npm := exec.Command("sh", "-ec", `echo '{}' >package.json; echo "registry=$(npm config get registry)" >.npmrc
		npm install express@4 eslint@8 jest@29 prettier@3`+flags+"; npm ci"+flags)
	npm.Dir, npm.Stderr = b.Path("guard"), os.Stderr
	return npm.Run()
}
