package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
)

func (b bench) start() error {
	ours, theirs, err := b.writeSandboxed("start", nil, nil)
	if err != nil {
		return err
	}
	took, err := medians(40, b.timed("start", 0, append(ours, "true")...), b.timed("start", 0, append(theirs, "true")...),
		b.timed("start", 0, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "bash", "-c", "true"))
	if err != nil {
		return err
	}
	row("`run -c true`", ms(took[0]), "sandbox-runtime, "+ms(took[1]), fmt.Sprintf("%.1fx faster", took[1]/took[0]))
	row("", "", "bare bwrap with bash, "+ms(took[2]), fmt.Sprintf("%.1fx its time", took[0]/took[2]))
	return nil
}

func (b bench) glob() error {
	ours, theirs, err := b.writeSandboxed("tree", nil, []string{"**/.env"})
	for i := 0; i < 100000 && err == nil; i++ {
		name := fmt.Sprintf("file%d.js", i%20)
		if i%5000 == 0 {
			name = ".env"
		}
		err = b.Write(fmt.Sprintf("tree/package%d/folder%d/%s", i/1000, i/20, name), "secret")
	}
	if err != nil {
		return err
	}
	const hidden = "! grep -q secret package5/folder250/.env"
	if _, err := medians(1, b.timed("tree", 0, append(ours, hidden)...), b.timed("tree", 0, append(theirs, hidden)...)); err != nil {
		return err
	}
	took, err := medians(9, b.timed("tree", 0, append(ours, "true")...), b.timed("tree", 0, append(theirs, "true")...))
	if err != nil {
		return err
	}
	row("`run -c true` with `Read(**/.env)`, 100,000 files", ms(took[0]), "sandbox-runtime, "+ms(took[1]), fmt.Sprintf("%.1fx faster", took[1]/took[0]))
	return nil
}

const downloadSize = 1 << 30

func (b bench) download() error {
	block := make([]byte, 1<<20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(downloadSize))
		for range downloadSize / len(block) {
			_, _ = w.Write(block)
		}
	}))
	defer server.Close()
	ours, theirs, err := b.writeSandboxed("download", []string{server.Listener.Addr().String()}, nil)
	if err != nil {
		return err
	}
	// The peer's relay is not always listening when the command starts.
	curl := "sleep 0.3; curl -sSf --noproxy '' -o /dev/null -w '%{size_download} %{speed_download}' " + server.URL
	speed, err := medians(5, b.speed("download", append(ours, curl)), b.speed("download", append(theirs, curl)), b.speed("download", []string{"sh", "-c", curl}))
	if err != nil {
		return err
	}
	row("1 GiB through the proxy", fmt.Sprintf("%.2f GB/s", speed[0]), fmt.Sprintf("sandbox-runtime, %.2f GB/s", speed[1]), fmt.Sprintf("%.1fx faster", speed[0]/speed[1]))
	row("", "", fmt.Sprintf("direct, %.2f GB/s", speed[2]), fmt.Sprintf("%.0f%% of it", 100*speed[0]/speed[2]))
	return nil
}

// speed is a trial that takes curl's own figure, so the sandbox's start-up does not count.
func (b bench) speed(dir string, argv []string) trial {
	return func() (float64, error) {
		output, err := b.Command(dir, argv...).Output()
		if err != nil {
			return 0, fmt.Errorf("%s: %w", argv[0], err)
		}
		var size, perSecond float64
		if _, err := fmt.Sscan(string(output), &size, &perSecond); err != nil || size != downloadSize {
			return 0, fmt.Errorf("%s: curl reported %q", argv[0], output)
		}
		return perSecond / 1e9, nil
	}
}
