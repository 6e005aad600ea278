package runtest

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"testing"
)

func TestThousandConnectionsAtOnce(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	var arrived atomic.Int32
	all := make(chan struct{})
	server := m.serve(func(w http.ResponseWriter, r *http.Request) {
		if arrived.Add(1) == 1000 {
			close(all)
		}
		select {
		case <-all:
			fmt.Fprint(w, r.URL.Path)
		case <-r.Context().Done():
		}
	})
	m.allowHosts(server.Listener.Addr().String())
	m.write("project/try.py", `
import os, resource, socket, sys, urllib.parse
resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
proxy = urllib.parse.urlparse(os.environ["HTTP_PROXY"])
clients = [socket.create_connection((proxy.hostname, proxy.port)) for _ in range(1000)]
for number, client in enumerate(clients):
    client.sendall(f"GET {sys.argv[1]}/{number} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n".encode())
print(sum(client.makefile().read().endswith(f"\n/{number}") for number, client in enumerate(clients)))
`)
	m.run("python3 try.py " + server.URL).succeeds().prints("1000\n")
}

func TestGibibyteArrivesWhole(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	block := make([]byte, 1<<20)
	must(rand.NewChaCha8([32]byte{}).Read(block))
	var sum uint32
	for range 1024 {
		sum = crc32.Update(sum, crc32.IEEETable, block)
	}
	server := m.serve(func(w http.ResponseWriter, _ *http.Request) {
		for range 1024 {
			_, _ = w.Write(block)
		}
	})
	m.allowHosts(server.Listener.Addr().String())
	m.write("project/sum.py", `
import sys, zlib
size = total = 0
while block := sys.stdin.buffer.read(1 << 20):
    size, total = size + len(block), zlib.crc32(block, total)
print(size, total)
`)
	m.run("curl -sS --noproxy '' " + server.URL + " | python3 sum.py").succeeds().prints(fmt.Sprintln(1<<30, sum))
}
