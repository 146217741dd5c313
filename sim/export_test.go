package sim

import (
	"encoding/json"
	"errors"

	"grind/docker/kube"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/load"
)

func Around(around func(variant string, turn load.Turn) load.Turn) Options {
	return Options{around: around}
}

func AsWorker(of team, index, workers int, dataset string) Options {
	return Options{member: member{team: of, index: index, others: workers - 1, dataset: dataset}}
}

// Sent is the scenario as a worker reads it.
func Sent(s *scenarios.Scenario) (*scenarios.Scenario, error) {
	files, err := assign(s, "", kube.Pods{})
	var a assignment
	if err = errors.Join(err, json.Unmarshal(files[assignmentFile], &a)); err != nil {
		return nil, err
	}
	return a.scenario()
}

// Secret is the text that carries it.
func Secret(s *scenarios.Scenario) (string, error) {
	files, err := assign(s, "", kube.Pods{})
	return string(files[assignmentFile]), err
}

// LimitOf is what a search makes of a trial that failed just above 100 a second.
func LimitOf(address store.Address, failed result.Trial) result.Limit {
	s := &search{
		run: &run{}, place: &place{address: address},
		Saturation: config.Saturation{Goal: config.Goal{Under: 20}, MaxRate: 1000},
	}
	failed.Offered = 103
	return s.limit(100, []result.Trial{
		{Offered: 50, GeneratorCores: 1e6}, {Offered: 100, Held: true}, failed, {Offered: 200, GeneratorCores: 1e6},
	})
}
