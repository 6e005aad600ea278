package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

const madeUpToken = "Vq83hunter4417Zx81kPw5521mTe8830"

// secrets measures a download for which the proxy opens TLS to put a token in, and what secrets add to a start.
func (b bench) secrets() error {
	block := make([]byte, 1<<20)
	for i := range block {
		block[i] = byte(i * i >> 7) // varied, so that the search for the token has work to do
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != madeUpToken {
			http.Error(w, "the token was not put in", http.StatusUnauthorized)
			return
		}
		size, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.Header().Set("Content-Length", strconv.Itoa(size))
		for range size / len(block) {
			_, _ = w.Write(block)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host, authority := server.Listener.Addr().String(), b.Path("authority.pem")
	masked := func(host string) object {
		return object{"envVars": []object{{"name": "API_TOKEN", "mode": "mask", "injectHosts": []string{host}}}}
	}
	ours, theirs, err := b.writeSandboxed("secrets", []string{host}, nil)
	err = errors.Join(err,
		b.Write("authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
		b.Write("masking/settings.json", jsonText(object{"sandbox": object{"credentials": masked(host)}})),
		b.Write("secrets.json", jsonText(object{
			"network":     object{"allowedDomains": []string{"127.0.0.1"}, "deniedDomains": []string{}, "tlsTerminate": object{}},
			"filesystem":  object{"allowWrite": []string{"."}, "denyWrite": []string{}, "denyRead": []string{}},
			"credentials": masked("127.0.0.1"),
		})))
	if err != nil {
		return err
	}
	plain := []string{"env", "NODE_EXTRA_CA_CERTS=" + authority, "CURL_CA_BUNDLE=" + authority, "CLAUDE_CONFIG_DIR=" + b.Path("masking")}
	env := append(slices.Clip(plain), "API_TOKEN="+madeUpToken)
	fetch := func(size int) []string {
		return []string{fmt.Sprintf(`sleep 0.3; curl -sSf --noproxy '' -H "Authorization: $API_TOKEN" -o /dev/null -w '%%{size_download} %%{speed_download}' %s/%d`, server.URL, size)}
	}
	speed, err := medians(3, b.speed("secrets", slices.Concat(env, ours, fetch(downloadSize))), b.speed("secrets", slices.Concat(env, theirs, fetch(downloadSize))))
	if err != nil {
		return err
	}
	row("1 GiB through opened TLS", fmt.Sprintf("%.2f GB/s", speed[0]), fmt.Sprintf("sandbox-runtime, %.2f GB/s", speed[1]), fmt.Sprintf("%.1fx faster", speed[0]/speed[1]))
	memory, err := medians(1, b.peakMB(env, ours, fetch(downloadSize)[0]), b.peakMB(env, ours, fetch(16 << 20)[0]))
	if err != nil {
		return err
	}
	row("Peak memory for that", fmt.Sprintf("%.0f MB", memory[0]), fmt.Sprintf("for 16 MiB, %.0f MB", memory[1]), fmt.Sprintf("%.1fx", memory[0]/memory[1]))
	took, err := medians(60, b.timed("secrets", 0, slices.Concat(env, ours, []string{"true"})...), b.timed("secrets", 0, slices.Concat(plain, ours, []string{"true"})...))
	if err == nil {
		row("`run -c true` with a token to lend", ms(took[0]), "without, "+ms(took[1]), fmt.Sprintf("%.2fx its time", took[0]/took[1]))
	}
	return err
}

// peakMB is a trial of the most memory that sandline has held by the end of a script.
func (b bench) peakMB(env, sandline []string, script string) trial {
	return func() (float64, error) {
		cmd := b.Command("secrets", slices.Concat(env, sandline, []string{script + " && echo && read"})...)
		input, inputErr := cmd.StdinPipe()
		output, err := cmd.StdoutPipe()
		if err = errors.Join(inputErr, err, cmd.Start()); err != nil {
			return 0, err
		}
		var size, speed, kilobytes float64
		_, err = fmt.Fscanln(output, &size, &speed)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, scanErr := fmt.Sscan(peak, &kilobytes)
		fmt.Fprintln(input)
		return kilobytes / 1e3, errors.Join(err, scanErr, cmd.Wait())
	}
}
