package postgres

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
)

// plan is a node of what EXPLAIN (FORMAT JSON) returns.
type plan struct {
	Type     string `json:"Node Type"`
	Children []plan `json:"Plans"`
	// Role is "Outer" for the child that supplies a node's rows.
	Role string `json:"Parent Relationship"`

	Table          string `json:"Relation Name"`
	Index          string `json:"Index Name"`
	IndexCondition string `json:"Index Cond"`
	Filter         string `json:"Filter"`
	// Output has the expression for each column.
	Output []string `json:"Output"`

	// These are for a node that changes a table.
	Operation      string   `json:"Operation"`
	OnConflict     string   `json:"Conflict Resolution"`
	ArbiterIndexes []string `json:"Conflict Arbiter Indexes"`

	// Rows are averages for one loop. Blocks and WAL are totals, and include the children's.
	Loops           float64 `json:"Actual Loops"`
	Rows            float64 `json:"Actual Rows"`
	RowsFiltered    float64 `json:"Rows Removed by Filter"`
	RowsRechecked   float64 `json:"Rows Removed by Index Recheck"`
	ConflictingRows float64 `json:"Conflicting Tuples"`
	BlocksHit       int64   `json:"Shared Hit Blocks"`
	BlocksRead      int64   `json:"Shared Read Blocks"`
	PageImages      int64   `json:"WAL FPI"`
	WALBytes        int64   `json:"WAL Bytes"`
}

func parsePlan(text []byte) (*plan, error) {
	var explained []struct{ Plan plan }
	if err := json.Unmarshal(text, &explained); err != nil {
		return nil, fmt.Errorf("reading what EXPLAIN returned: %w", err)
	}
	if len(explained) == 0 {
		return nil, errors.New("EXPLAIN returned no plan")
	}
	return &explained[0].Plan, nil
}

// all goes through a node and every one below it.
func (p *plan) all() iter.Seq[*plan] {
	return func(yield func(*plan) bool) { p.walk(yield) }
}

func (p *plan) walk(yield func(*plan) bool) bool {
	wanted := yield(p)
	for i := 0; wanted && i < len(p.Children); i++ {
		wanted = p.Children[i].walk(yield)
	}
	return wanted
}

func (p *plan) isChange() bool { return p.Type == "ModifyTable" }

// changes returns the nodes that change a table.
func (p *plan) changes() (nodes []*plan) {
	for node := range p.all() {
		if node.isChange() {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// rowsExamined counts the rows of tables that a statement looked at, whether or not it kept them.
func (p *plan) rowsExamined() int64 {
	rows := 0.0
	for node := range p.all() {
		switch {
		case node.isChange():
			rows += node.ConflictingRows
		case node.Table != "":
			rows += node.Loops * (node.Rows + node.RowsFiltered + node.RowsRechecked)
		}
	}
	return int64(math.Round(rows))
}
