// Package claudetest holds the tests of "sandline claude". They run the published Claude Code against
// a mock API, as an ordinary user. Each start takes seconds, so they are few, and each checks much.
package claudetest
