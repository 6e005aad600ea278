// Package consent is the one way in which a session asks a person. It knows nothing of terminals or
// editors: each of those supplies an [Asker].
package consent

import (
	"context"

	"sandline/policy/message"
)

// Kind is what a question is about.
type Kind string

// The kinds of question.
const (
	Host    Kind = "host"    // a connection to an unlisted host
	Port    Kind = "port"    // serving a port of the sandbox on this machine
	Outside Kind = "outside" // running one command outside the sandbox
	Push    Kind = "push"    // a git push
	Secret  Kind = "secret"  // a request that writes with the user's token
	Change  Kind = "change"  // a change to a protected file
	Folder  Kind = "folder"  // a further working directory
	Restart Kind = "restart" // a new sandbox, for changed settings
)

// Answer is a person's choice. The values are those of the editor's protocol.
type Answer string

// The answers.
const (
	// None means that there was nobody to ask, or that the question was dismissed or withdrawn.
	None       Answer = ""
	Once       Answer = "once"
	ForSession Answer = "run"
	// Always also stores the grant, by Question.Save.
	Always Answer = "always"
	Deny   Answer = "deny"
)

// Allows reports whether the answer is a yes.
func (a Answer) Allows() bool { return a == Once || a == ForSession || a == Always }

// A Question names one exact thing.
type Question struct {
	Kind Kind
	// Subject is what an answer covers, such as a host or a command. Source is the program that
	// wants it, as in an event. Questions that agree in these three fields share an answer.
	Subject, Source string
	// Host and Port are the target of a question about a host.
	Host string
	Port int
	// Text is the question, in one sentence.
	Text message.Message
	// Detail is shown whole above the choices, as for a command or a diff. It may span lines, and
	// comes from the sandbox: escape it.
	Detail string
	// Choices are offered in this order. The last is Deny.
	Choices []Answer
	// Labels replace the usual words for some choices.
	Labels map[Answer]message.Message
	// KeepDenial makes a no last until [Broker.ForgetDenials], for what programs retry by themselves.
	KeepDenial bool
	// Standing marks an offer that may stay open for long, and so holds up no other question.
	Standing bool
	// Save stores the grant. The broker calls it on Always. An Asker calls it only if that answer
	// comes after the question was withdrawn.
	Save func() error
}

// YesOrNo are the choices of a question whose answer is never remembered.
func YesOrNo() []Answer { return []Answer{Once, Deny} }

// An Asker puts a question to a person, in a place that no sandboxed program can reach. It must
// return once ctx ends, which means that nothing waits for the answer any more.
type Asker func(ctx context.Context, q Question) Answer

type key struct {
	kind            Kind
	subject, source string
}

func (q Question) key() key { return key{q.Kind, q.Subject, q.Source} }
