package words

import (
	"fmt"

	"github.com/jobverdict/jobverdict/policy/internal/incident"
)

// story is a failure and what came of it.
type story struct {
	lead            *member
	followers, ties []*incident.Member
}

func (g *group) storyOf(i *incident.Incident) story {
	return story{lead: g.memberOf(i.Culprit), followers: i.Followers, ties: i.Ties}
}

func (s story) aboutTheOthers() string {
	var ties, followers string
	if len(s.ties) > 0 {
		ties = those(s.ties) + " failed in the same second, so the order of the failures cannot be known. " +
			"Any of them may have been first."
	}
	switch len(s.followers) {
	case 0:
	case 1:
		followers = those(s.followers) + " failed too, but is probably only a follower."
	default:
		followers = those(s.followers) + " failed too, but are probably only followers."
	}
	return sentences(ties, followers)
}

func those(members []*incident.Member) string {
	switch {
	case len(members) > 1:
		return fmt.Sprintf("Another %d Pods", len(members))
	case members[0].Name == "":
		return "A Pod that is gone"
	}
	return "Pod " + members[0].Name
}
