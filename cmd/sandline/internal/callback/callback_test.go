package callback

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"sandline/exec/consent"
	"sandline/policy/message"
)

func TestAQuestionGoesBetweenLinesAndItsAnswerStaysWithUs(t *testing.T) {
	for reply, want := range map[string]consent.Answer{
		`"subtype":"success","response":{"behavior":"allow"}`: consent.ForSession,
		`"subtype":"success","response":{"behavior":"deny"}`:  consent.Deny,
		`"subtype":"error","error":"the callback threw"`:      consent.None,
	} {
		synctest.Test(t, func(t *testing.T) {
			in, sdk := io.Pipe()
			var out strings.Builder
			h, got := Attach(in, &out, message.Printer{}), make(chan consent.Answer, 1)
			fmt.Fprint(h, `{"type":`)
			go func() {
				got <- h.Asker(false, nil)(t.Context(), consent.Question{Kind: consent.Host, Subject: "a.example.com", Choices: []consent.Answer{consent.Once, consent.ForSession}})
			}()
			synctest.Wait()
			fmt.Fprint(h, "\"one\"}\n{\"type\":\"two\"}\n")
			lines := strings.Split(out.String(), "\n")
			var request response
			if len(lines) != 4 || lines[0] != `{"type":"one"}` || json.Unmarshal([]byte(lines[1]), &request) != nil || !strings.Contains(lines[1], `"host":"a.example.com"`) {
				t.Fatalf("the host got %q", lines)
			}
			go func() {
				fmt.Fprintf(sdk, "{\"type\":\"control_response\",\"response\":{\"request_id\":%q,%s}}\nnext", request.RequestID, reply)
				sdk.Close()
			}()
			if passed, _ := io.ReadAll(bufio.NewReader(h)); string(passed) != "next" {
				t.Errorf("Claude Code got %q", passed)
			}
			if answer := <-got; answer != want {
				t.Errorf("%s: got %q", reply, answer)
			}
		})
	}
}

func TestOnlyAPersonsCallbackHearsOfMoreThanHosts(t *testing.T) {
	for person, want := range map[bool]string{false: "", true: "control_request control_cancel_request "} {
		in, sdk := io.Pipe()
		var out strings.Builder
		ctx, withdraw := context.WithCancel(t.Context())
		withdraw()
		answer := Attach(in, &out, message.Printer{}).Asker(person, nil)(ctx, consent.Question{Kind: consent.Outside, Choices: consent.YesOrNo()})
		got := ""
		for line := range strings.Lines(out.String()) {
			var frame struct{ Type string }
			if json.Unmarshal([]byte(line), &frame) == nil {
				got += frame.Type + " "
			}
		}
		if sdk.Close(); got != want || answer != consent.None {
			t.Errorf("person %v: sent %q, and took %q", person, got, answer)
		}
	}
}
