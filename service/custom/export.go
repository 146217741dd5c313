package custom

import (
	"slices"

	"grind/input"
)

// ForExport returns a copy of the design whose requests can be written down beforehand, for another tool to send.
// Each secret, whether typed out or from the environment, is replaced by the stand-in for a variable's name.
// It refuses a design whose requests depend on what happens meanwhile.
func (d *Design) ForExport(standIn func(variable string) string) (*Design, error) {
	if len(d.Job) > 0 {
		return nil, input.Errorf("%w", d.Job[0].Errorf("a job cannot be exported: k6 could not make it wait for the "+
			"writes in flight, which it would then seem to lose. Use grind run, or export the design without its job"))
	}
	for _, step := range slices.Concat(d.Write, d.Read) {
		if step.dependsOnReplies() {
			return nil, input.Errorf("%w", step.Errorf("this step depends on a reply, and an export holds only "+
				"requests that are known beforehand. Use grind run"))
		}
	}
	exported, err := compile(d.spec.WithoutSecrets(), d.Language, d.Fields, d.Expect, standIn)
	if err != nil {
		return nil, err
	}
	exported.Start, exported.End = d.Start, d.End
	return exported, nil
}

// dependsOnReplies reports whether the rows that come back decide what the step sends, or whether it sends anything.
func (s *Step) dependsOnReplies() bool {
	return s.needs != nil || s.unlessRows != nil || s.until > 0 || s.each.source == fromResult ||
		slices.ContainsFunc(s.Params, Param.IsResult)
}
