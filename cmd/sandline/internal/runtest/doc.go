// Package runtest holds the tests of "sandline run" and "sandline shell", which
// use the whole program, real bubblewrap and real tools, on scratch machines.
package runtest
