package config

import (
	"encoding/json"

	"grind/sim/traffic"
)

// MarshalJSON leaves out the settings of the other domains. It writes events as a list only if there are several files.
func (s Scenario) MarshalJSON() ([]byte, error) {
	type plain Scenario
	domain := s.Domain
	if domain != XPDomain {
		s.XP = XP{}
	}
	if domain != Leaderboards {
		s.Leaderboards = traffic.LeaderboardConfig{}
	}
	if domain != Profiles {
		s.Profiles = traffic.ProfileConfig{}
	}
	if len(s.MoreEvents) == 0 {
		return json.Marshal(plain(s))
	}
	return json.Marshal(struct {
		plain
		Events []string `json:"events"`
	}{plain(s), s.EventFiles()})
}

// MarshalJSON leaves out the credentials that were typed in the variant's headers and steps.
func (v Variant) MarshalJSON() ([]byte, error) {
	type fields Variant
	v.Spec = v.WithoutSecrets()
	return json.Marshal(fields(v))
}
