package postgres

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"grind/service/custom"
)

// index is one of a variant's.
type index struct {
	name, table string
	isPrimary   bool
	// firstColumn is "" if the key begins with an expression. columns has the key's numbers in the table, from 1.
	firstColumn string
	columns     []int64
}

func (s *schema) indexes(ctx context.Context) (all []index, _ error) {
	const list = `SELECT i.relname::text, t.relname::text, indisprimary,
		coalesce((SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = t.oid AND attnum = indkey[0]), ''),
		indkey[0 : indnkeyatts - 1]::bigint[]
		FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
		WHERE t.relnamespace = quote_ident($1)::regnamespace`
	err := s.pool.query(ctx, list, values{}.text(s.name), func(r *row) {
		found := index{name: r.text(), table: r.text(), isPrimary: r.bool(), firstColumn: r.text()}
		for numbers := r.array(); len(numbers) > 0; {
			found.columns = append(found.columns, numbers.int())
		}
		all = append(all, found)
	})
	return all, err
}

// Inspect runs nothing. It looks at the plan for any arguments, with every index used that can be, so that what it
// finds does not depend on how full the tables are.
func (s *ownStatement) Inspect(ctx context.Context, args []custom.Value) (facts custom.Facts, _ error) {
	indexes, err := s.indexes(ctx)
	if err != nil {
		return facts, err
	}
	generic, err := s.genericPlan(ctx, args)
	if err != nil {
		return facts, err
	}
	facts.Scans = wholeScan(generic, indexes, false)
	facts.ScansAll = facts.Scans != ""
	for _, change := range generic.changes() {
		if write, isKnown := s.tableWrite(change, indexes); isKnown {
			facts.Writes = append(facts.Writes, write)
		}
	}
	return facts, nil
}

func (s *ownStatement) genericPlan(ctx context.Context, args []custom.Value) (generic *plan, _ error) {
	var literals []string
	for i, arg := range args {
		literals = append(literals, typeOf(s.described.ParamOIDs[i]).literal(arg))
	}
	var arguments string
	if literals != nil {
		arguments = "(" + strings.Join(literals, ", ") + ")"
	}
	err := s.pool.with(ctx, func(c *connection) error {
		in := s.sessionFor(0, false)
		statement, err := c.prepare(ctx, in, s.step.SQL)
		if err := cmp.Or(err, c.enter(ctx, in)); err != nil {
			return err
		}
		results, err := c.Exec(ctx, "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off; "+
			"EXPLAIN (VERBOSE, FORMAT JSON) EXECUTE "+statement.Name+arguments).ReadAll()
		if err == nil {
			generic, err = parsePlan(results[len(results)-1].Rows[0][0])
		}
		return err
	})
	return generic, err
}

// wholeScan says how a plan goes through all of a table, or returns "".
// isLimited is set below a LIMIT that can stop it.
func wholeScan(p *plan, indexes []index, isLimited bool) string {
	if p.Type == "Seq Scan" {
		return "is a sequential scan of " + p.Table
	}
	for _, used := range indexes {
		stopsEarly := isLimited && p.Filter == "" && p.IndexCondition == ""
		if used.name == p.Index && !stopsEarly && !used.isEnteredBy(p.IndexCondition) {
			return "scans all of " + used.table + ", because no index begins with a column that it looks for"
		}
	}
	isLimited = p.Type == "Limit" || isLimited && !slices.Contains([]string{"Sort", "Aggregate", "Hash"}, p.Type)
	for i := range p.Children {
		if scan := wholeScan(&p.Children[i], indexes, isLimited); scan != "" {
			return scan
		}
	}
	return ""
}

// isEnteredBy reports whether a condition picks a part of the index, which takes its first column.
func (i index) isEnteredBy(condition string) bool {
	// The index's own columns come first in each comparison, after any name of their table and before any cast.
	leading := regexp.MustCompile(`\((\w+\.|"[^"]*"\.)?` + regexp.QuoteMeta(i.firstColumn) + `[ ,)]`)
	return condition != "" && (i.firstColumn == "" || leading.MatchString(condition))
}

var (
	argumentNumber = regexp.MustCompile(`\$(\d+)`)
	madeUpValue    = regexp.MustCompile(`nextval\(|gen_random_uuid\(|uuidv[47]\(|random\(`)
	// combining matches the DO UPDATE of an upsert that does more than put its row in the place of another.
	combining = regexp.MustCompile(` do update set .*(\+|-|\||\(| where | case )`)
)

// tableWrite follows the key of an INSERT of one row back to its arguments.
func (s *ownStatement) tableWrite(change *plan, indexes []index) (_ custom.TableWrite, isKnown bool) {
	key := slices.IndexFunc(indexes, func(i index) bool {
		return slices.Contains(change.ArbiterIndexes, i.name) ||
			change.ArbiterIndexes == nil && i.table == change.Table && i.isPrimary
	})
	source := slices.IndexFunc(change.Children, func(child plan) bool {
		return child.Type == "Result" && child.Children == nil && child.Role != "InitPlan"
	})
	if change.Operation != "Insert" || key < 0 || source < 0 {
		return custom.TableWrite{}, false
	}
	words := strings.Join(custom.SQLWords(s.step.SQL), " ")
	write := custom.TableWrite{
		Table: change.Table, Unit: "row", Overwrites: change.OnConflict != "UPDATE" || !combining.MatchString(words),
		Encode: func(arg int, v custom.Value) []byte {
			text, _ := typeOf(s.described.ParamOIDs[arg]).encode(v) // Prepare has tried the extremes
			return text
		},
	}
	expressions := change.Children[source].Output
	for _, column := range indexes[key].columns {
		if column < 1 || int(column) > len(expressions) || strings.Contains(expressions[column-1], "grind.now") {
			return custom.TableWrite{}, false
		}
		write.Fresh = write.Fresh || madeUpValue.MatchString(expressions[column-1])
		for _, found := range argumentNumber.FindAllStringSubmatch(expressions[column-1], -1) {
			if number, _ := strconv.Atoi(found[1]); number >= 1 && number <= len(s.step.Params) {
				write.Key = append(write.Key, number-1)
			}
		}
	}
	return write, true
}
