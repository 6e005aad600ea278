package exec

import (
	"errors"

	"sandline/platform"
	"sandline/policy/message"
)

// Translate gives a problem in a language such as "ja". One without facts stays as it is.
func Translate(problem platform.Problem, language string) platform.Problem {
	if facts := problem.Facts; facts.Cause != "" {
		printer := message.Printer{Language: message.LanguageOf(language)}
		if problem.Message = printer.Text(word(facts.Cause, facts)); facts.Advice != "" {
			problem.Remedy = printer.Text(word(facts.Advice, facts))
		}
	}
	return problem
}

func word(entry string, facts platform.Facts) message.Message {
	return message.Keyed("problem", entry, message.Text("path", facts.Path), message.Text("detail", facts.Detail), message.Text("command", facts.Command))
}

// worded lets an error of the sandbox be shown in any language.
func worded(err error) error {
	problem, ok := errors.AsType[*platform.Problem](err)
	if !ok || problem.Facts.Cause == "" {
		return err
	}
	facts := problem.Facts
	if facts.Advice == "" {
		return word(facts.Cause, facts).Wrap(err)
	}
	return message.New("linux.with-remedy", message.Part("problem", word(facts.Cause, facts)), message.Part("remedy", word(facts.Advice, facts))).Wrap(err)
}

func (l *launch) noteProblem(problem platform.Problem) {
	l.report.note(word(problem.Facts.Cause, problem.Facts))
}
