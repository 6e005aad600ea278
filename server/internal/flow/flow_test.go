package flow

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestAFullQueueWaitsForASlowReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := NewInput(4, time.Minute)
		go func() {
			for i := range 10 {
				if _, err := in.Add([]byte("abc"), i == 9); err != nil {
					t.Error(err)
				}
			}
		}()
		synctest.Wait()
		if in.received != 6 {
			t.Errorf("%d bytes were queued with nobody reading", in.received)
		}
		if got, err := io.ReadAll(iotest.OneByteReader(in)); err != nil || string(got) != strings.Repeat("abc", 10) {
			t.Errorf("read %q, %v", got, err)
		}
	})
}

func TestAFullQueueThatNobodyReadsIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := NewInput(4, time.Minute)
		if _, err := in.Add([]byte("abcd"), false); err != nil {
			t.Fatal(err)
		}
		if _, err := in.Add([]byte("e"), false); err == nil {
			t.Error("the input was dropped in silence")
		}
		if _, err := in.Add(nil, true); err != nil {
			t.Errorf("the end of the input needs no room, but: %v", err)
		}
	})
}

func TestCloseReleasesThoseWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := NewInput(4, time.Minute)
		mark, _ := in.Add([]byte("ab"), false)
		done := make(chan error)
		go func() { done <- in.Await(t.Context(), mark) }()
		synctest.Wait()
		in.Close()
		if _, err := in.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || <-done != nil {
			t.Errorf("read gave %v", err)
		}
	})
}

func TestAWriterWaitingForRoomCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		window := NewWindow(maxPiece + 1)
		window.Acknowledge(1000) // Nothing was sent, so this makes no room.
		var pieces []int
		n, err := window.Writer(ctx, func(piece []byte) error { pieces = append(pieces, len(piece)); return nil }).Write(make([]byte, 2*maxPiece))
		if n != maxPiece+1 || len(pieces) != 2 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("wrote %d in %v: %v", n, pieces, err)
		}
	})
}

func TestTail(t *testing.T) {
	tail := Tail{Limit: 4}
	for _, step := range []struct {
		write, want string
		truncated   bool
	}{{"abcd", "abcd", false}, {"e", "bcde", true}, {"0123456789", "6789", true}, {"日本", "\uFFFD本", true}} {
		if _, err := io.WriteString(&tail, step.write); err != nil || tail.String() != step.want || tail.Truncated() != step.truncated {
			t.Errorf("after %q: %q, %v", step.write, tail.String(), tail.Truncated())
		}
	}
}
