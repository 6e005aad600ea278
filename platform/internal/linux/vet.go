//go:build linux

package linux

import (
	"context"
	"strconv"
	"sync"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/internal/nested"
	"sandline/platform/plan"
	"sandline/policy/message"
)

// vetting is the host's side of what the guard vets. Only listen's goroutine uses it once init runs.
type vetting struct {
	reviews  sync.WaitGroup
	withdraw map[int]context.CancelFunc
	// searchAgain is set where there is no guard to tell of new nested names.
	searchAgain func()
	leftovers   map[string]string // see findLeftovers
}

// searchNested adds a rule for each nested name, which only the guard can do without.
func (s *Sandbox) searchNested(n plan.Nested) (rules []layout.Rule) {
	if s.guarded || len(n.Roots) == 0 {
		return nil
	}
	var denials []plan.Path
	denials, s.vetting.searchAgain = nested.Search(n, s.hooks.OnNewSettings)
	for _, denial := range denials {
		rules = append(rules, layout.Rule{Kind: layout.Added, Path: denial.Path, Tag: denial.Tag})
	}
	return rules
}

func (s *Sandbox) hearVet(m link.Message) {
	switch v := &s.vetting; {
	case m.Kind == link.KindReview:
		review, _ := m.Review() // init is this same program
		ctx, withdraw := context.WithCancel(context.Background())
		if v.withdraw == nil {
			v.withdraw = map[int]context.CancelFunc{}
		}
		v.withdraw[review.ID] = withdraw
		v.reviews.Go(func() {
			answer := link.Numbered(link.KindReviewed, review.ID)
			answer.Fields = append(answer.Fields, strconv.FormatBool(s.review(ctx, review.Review)))
			_ = s.link.Send(answer) // init may have ended
		})
	case m.Kind == link.KindWithdrawn:
		v.withdraw[m.Number(0)]()
	case m.Kind == link.KindHiddenInGit && s.hooks.OnHiddenInGit != nil:
		s.hooks.OnHiddenInGit(m.Field(0))
	case m.Kind == link.KindNewSettings && s.hooks.OnNewSettings != nil:
		s.hooks.OnNewSettings(m.Field(0))
	}
}

// finishVetting comes when nothing runs any more.
func (s *Sandbox) finishVetting() {
	for _, withdraw := range s.vetting.withdraw {
		withdraw()
	}
	if s.vetting.reviews.Wait(); s.vetting.searchAgain != nil && s.started.Load() {
		s.vetting.searchAgain()
	}
	s.removeLeftovers()
}

// review writes the files if the caller accepts them.
func (s *Sandbox) review(ctx context.Context, review plan.Review) (installed bool) {
	changes, err := compare(review.Files)
	if err == nil && len(changes) > 0 {
		if s.hooks.Review == nil || !s.hooks.Review(ctx, plan.Review{Config: review.Config, Files: changes}) || ctx.Err() != nil {
			return false
		}
	}
	if err == nil && review.Config {
		err = installConfig(review.Files[0])
	} else if err == nil {
		err = installFiles(changes)
	}
	if err != nil && s.hooks.OnNote != nil {
		s.hooks.OnNote(message.New("git.not-installed", message.Part("cause", message.Of(err))))
	}
	return err == nil
}
