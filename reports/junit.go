package reports

import (
	"encoding/xml"
	"io"
	"maps"
	"slices"

	"grind/reports/result"
)

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// add makes an error, and never a skip, of what could not be judged, since a skip would show as a pass.
func (s *junitSuite) add(v result.Verdict) {
	c := junitCase{Class: s.Name, Name: v.Threshold}
	s.Tests++
	switch v.Outcome {
	case result.Passed:
	case result.Failed:
		s.Failures++
		c.Failure = &junitMessage{failure(v)}
	default:
		s.Errors++
		c.Error = &junitMessage{"cannot be judged: " + v.Reason}
	}
	s.Cases = append(s.Cases, c)
}

// JUnit writes a suite for each variant, with its figures as properties and a case for each threshold.
func JUnit(out io.Writer, r *result.Result) error {
	var suites []junitSuite
	suiteOf := func(name string) *junitSuite {
		if !slices.ContainsFunc(suites, func(s junitSuite) bool { return s.Name == name }) {
			suites = append(suites, junitSuite{Name: name})
		}
		return &suites[slices.IndexFunc(suites, func(s junitSuite) bool { return s.Name == name })]
	}
	completed := result.Verdict{Threshold: "the run is complete", Outcome: result.Passed}
	if r.Partial {
		completed.Outcome = result.Unjudged
		completed.Reason = "the run is partial"
	}
	for _, v := range variantsOf(r) {
		suite := suiteOf(v.Name)
		numbers := numbersAt(v, len(v.Ages))
		for _, path := range slices.Sorted(maps.Keys(numbers)) {
			suite.Properties = append(suite.Properties, junitProperty{path, exactly(*numbers[path])})
		}
		suite.add(completed)
	}
	for _, verdict := range r.Thresholds {
		suiteOf(verdict.Variant).add(verdict)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name     `xml:"testsuites"`
		Name    string       `xml:"name,attr"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Name: r.Name, Suites: suites}, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
