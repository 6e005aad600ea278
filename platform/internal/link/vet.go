//go:build linux

package link

import "sandline/platform/plan"

// Review is a [plan.Review], less what the files hold now, which the host reads for itself.
type Review struct {
	ID int
	plan.Review
}

func (r *Review) describe(c *codec) {
	number(c, &r.ID)
	c.flag(&r.Config)
	list(c, &r.Files, func(file *plan.FileChange) {
		c.text(&file.Path, &file.After.Text)
		number(c, &file.After.Mode)
	})
}

// Message encodes the review.
func (r Review) Message() Message { return encode(KindReview, r.describe) }

// Review decodes a message of KindReview.
func (m Message) Review() (review Review, err error) {
	err = m.decode(KindReview, review.describe)
	return review, err
}
