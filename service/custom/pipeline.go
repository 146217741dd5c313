package custom

import (
	"slices"
	"strings"
)

// findCount follows an aggregation's stages to the field that says how many rows each document stands for, and reads
// the count from there.
func (s *scope) findCount(pipeline *Node) {
	field := ""
	for _, stage := range pipeline.Each() {
		switch group := stage.Get("$group"); {
		case stage.Get("$count") != nil:
			field = stage.Get("$count").String()
			// each document is then one event, however many copies it had
		case group != nil && s.namesEventID(group.Get("_id")):
			field = ""
		case group != nil:
			field = fieldWhere(group, func(n *Node) bool {
				sum := n.Get("$sum").String()
				return n.Get("$count") != nil || sum == "1" || field != "" && sum == "$"+field
			})
		case stage.Get("$project") != nil && field != "":
			if renamed := fieldWhere(stage.Get("$project"), func(n *Node) bool {
				return n.String() == "$"+field
			}); renamed != "" {
				field = renamed
			}
		}
	}
	// A document that has a field called count has always been read by that.
	if field != "" && !slices.ContainsFunc(pipeline.Each(), namesCount) {
		s.step.Columns[s.step.ValueColumn()].Path = strings.Split(field, ".")
	}
}

func namesCount(stage *Node) bool {
	return slices.ContainsFunc(stage.Items, func(fields *Node) bool { return fields.Get(CountColumn().Name) != nil })
}

// fieldWhere returns the first key whose value passes a test, or "".
func fieldWhere(fields *Node, test func(*Node) bool) string {
	if i := slices.IndexFunc(fields.Items, test); i >= 0 && fields.Shape == Map {
		return fields.Keys[i]
	}
	return ""
}

// namesEventID reports whether an expression uses a field that some write fills with the event's id.
func (s *scope) namesEventID(expression *Node) bool {
	if expression == nil {
		return false
	}
	if path := expression.String(); expression.IsText() && strings.HasPrefix(path, "$") {
		field := path[strings.LastIndexAny(path, "$.")+1:]
		return slices.ContainsFunc(s.Write, func(write *Step) bool { return holdsEventID(write.Node, field) })
	}
	return slices.ContainsFunc(expression.Items, s.namesEventID)
}

func holdsEventID(n *Node, field string) bool {
	value := n.Get(field).String()
	return value == ":event_id" || strings.Contains(value, "{event_id}") ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return holdsEventID(item, field) })
}

// withSimulatedClock returns a command that has :now wherever it asked for the server's time, with $$NOW or
// $currentDate.
func withSimulatedClock(n *Node) *Node {
	now := &Node{Value: TextOf(":now"), File: n.File, Line: n.Line}
	if n.IsText() && n.Value.Text == "$$NOW" {
		return now
	}
	changed := &Node{Shape: n.Shape, Value: n.Value, Keys: slices.Clone(n.Keys), File: n.File, Line: n.Line}
	for i, item := range n.Items {
		if n.Shape != Map || n.Keys[i] != "$literal" {
			item = withSimulatedClock(item)
		}
		changed.Items = append(changed.Items, item)
	}
	dates := changed.Get("$currentDate")
	if dates == nil || dates.Shape != Map || slices.ContainsFunc(dates.Items, isNotDate) {
		return changed
	}
	for i := range dates.Items {
		dates.Items[i] = now
	}
	at := slices.Index(changed.Keys, "$currentDate")
	if set := changed.Get("$set"); set != nil && set.Shape == Map {
		set.Keys = append(set.Keys, dates.Keys...)
		set.Items = append(set.Items, dates.Items...)
		changed.Keys = slices.Delete(changed.Keys, at, at+1)
		changed.Items = slices.Delete(changed.Items, at, at+1)
	} else {
		changed.Keys[at] = "$set"
	}
	return changed
}

// isNotDate reports whether $currentDate asks for something else, such as a BSON timestamp.
func isNotDate(how *Node) bool { return how.Value.Kind != Bool && how.Get("$type").String() != "date" }
