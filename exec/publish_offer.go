package exec

import (
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"sandline/exec/consent"
	"sandline/policy/message"
)

// A port is published in mid-run only by a key, which the command cannot press.
// The key is the command's own again once anything else has been typed.
const (
	publishKey = "\x1d" // Ctrl-]
	// publishKeyEncoded is the same key under the kitty keyboard protocol.
	publishKeyEncoded = "\x1b[93;5u"

	// maxOffered bounds the notes, and what one key can publish.
	maxOffered       = 5
	listenerPollTime = time.Second
	// firstEphemeralPort is where Linux's ports for "any port" begin. Tests open many of them.
	firstEphemeralPort = 32768
)

// A portOffer holds the ports that the next key may publish.
type portOffer struct {
	ports  []int
	closed chan struct{}
}

// addOffer lets the next key publish a port. The channel is closed after that key.
func (p *ports) addOffer(port int) (closed <-chan struct{}, isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.offer == nil {
		p.offer = &portOffer{closed: make(chan struct{})}
	}
	if isNew = len(p.offer.ports) < maxOffered && !slices.Contains(p.offer.ports, port); isNew {
		p.offer.ports = append(p.offer.ports, port)
	}
	return p.offer.closed, isNew
}

func (p *ports) takeOffer() *portOffer {
	p.mu.Lock()
	defer p.mu.Unlock()
	offer := p.offer
	p.offer = nil
	return offer
}

// canPublishLater tells whether there is a person to press the key, and a loopback to publish.
func (l *launch) canPublishLater() bool {
	return l.program.Terminal != nil && l.options.OnEvent != nil && l.program.Role == nil && l.ownLoopback()
}

// followKeys publishes the offered ports each time that their key is pressed.
func (l *launch) followKeys(ctx context.Context, pressed <-chan *portOffer) {
	for {
		select {
		case <-ctx.Done():
			return
		case offer := <-pressed:
			for _, port := range offer.ports {
				l.note(l.ports.publishAnywhere(port))
				l.publishedLater = append(l.publishedLater, port)
			}
			close(offer.closed)
		}
	}
}

// keyFilter takes the key for an open offer out of what is typed.
type keyFilter struct {
	ctx     context.Context
	to      io.Writer
	ports   *ports
	pressed chan<- *portOffer
}

func (f keyFilter) Write(keys []byte) (int, error) {
	isKey := string(keys) == publishKey || string(keys) == publishKeyEncoded
	// The terminal's own reports, of focus or the cursor, are no keys.
	if !isKey && (len(keys) == 0 || strings.HasPrefix(string(keys), "\x1b[")) {
		return f.to.Write(keys)
	}
	switch offer := f.ports.takeOffer(); {
	case offer == nil:
	case !isKey:
		close(offer.closed)
	default:
		select {
		case f.pressed <- offer:
		case <-f.ctx.Done():
		}
		return len(keys), nil
	}
	return f.to.Write(keys)
}

// offerPorts says how to reach each server that starts to listen. It returns where to send keys.
func (l *launch) offerPorts(ctx context.Context, terminal *os.File) io.Writer {
	if !l.canPublishLater() {
		return terminal
	}
	pressed := make(chan *portOffer)
	l.tasks.Go(func() { l.followKeys(ctx, pressed) })
	l.tasks.Go(func() { l.followListeners(ctx) })
	return keyFilter{ctx, terminal, l.ports, pressed}
}

func (l *launch) followListeners(ctx context.Context) {
	announced := map[int]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(listenerPollTime):
		}
		for _, port := range l.box.Ports() {
			if published, ours := l.ports.state(port); published || ours || announced[port] || port >= firstEphemeralPort {
				continue
			}
			announced[port] = true
			advice := message.New("publish.listening", message.Number("port", port))
			if l.program.isShell() {
				advice = message.New("publish.listening-in-shell", message.Number("port", port))
			}
			l.offerPort(port, advice)
		}
	}
}

// offerPort tells the user of a port, and lets the next key publish it.
func (l *launch) offerPort(port int, advice message.Message) (closed <-chan struct{}) {
	closed, isNew := l.ports.addOffer(port)
	if isNew {
		l.note(advice)
	}
	return closed
}

// requestPublish answers "sandline publish", which anything inside may run.
func (l *launch) requestPublish(ctx context.Context, port int) bool {
	if l.joined != nil && l.ownLoopback() {
		return l.askToPublish(ctx, port)
	}
	switch published, ours := l.ports.state(port); {
	case ours:
		l.note(cannotPublish(port, message.New("publish.leads-out").Err()))
		return false
	case published:
		l.note(l.ports.publishAnywhere(port)) // to say where
		return true
	case !l.canPublishLater():
		l.noteOnce("publish", message.New("publish.needs-flag", message.Number("port", port)))
		return false
	}
	select {
	case <-l.offerPort(port, message.New("publish.confirm", message.Number("port", port))):
	case <-ctx.Done():
	}
	published, _ := l.ports.state(port)
	return published
}

// askToPublish is requestPublish for Claude Code's programs, which have no keyboard.
func (l *launch) askToPublish(ctx context.Context, port int) bool {
	shared := l.joined.ports
	if published, _ := shared.state(port); !published && !l.Ask(ctx, consent.Question{
		Kind: consent.Port, Source: l.source, Subject: strconv.Itoa(port), Choices: consent.YesOrNo(),
		Text:   message.New("publish.ask", message.Number("port", port)),
		Labels: map[consent.Answer]message.Message{consent.Once: message.New("claude.for-this-session")},
	}).Allows() {
		l.note(message.New("publish.not-approved", message.Number("port", port)))
		return false
	}
	l.note(shared.publishAnywhere(port))
	published, _ := shared.state(port)
	return published
}
