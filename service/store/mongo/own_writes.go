package mongo

import (
	"slices"

	"grind/service/custom"
)

// tableWrites says how a command picks the documents that it writes, and what it does to them.
func (s *ownStatement) tableWrites() (writes []custom.TableWrite) {
	body := s.step.Body
	for _, document := range itemsOf(body.Get("documents")) {
		id := document.Get("_id")
		writes = append(writes, custom.TableWrite{
			Key: id.Args(), Fresh: id == nil, Overwrites: true, Encode: encodeOnly(document.Args()),
		})
	}
	for _, update := range itemsOf(body.Get("updates")) {
		writes = append(writes, s.updateWrite(update.Get("q"), update.Get("u")))
	}
	if change := body.Get("update"); s.step.Verb == "findAndModify" && change != nil {
		writes = append(writes, s.updateWrite(body.Get("query"), change))
	}
	for i := range writes {
		writes[i].Table = body.Items[0].Value.Text
	}
	return writes
}

func (s *ownStatement) updateWrite(filter, change *custom.Template) custom.TableWrite {
	appended := slices.Concat(change.Get("$push").Args(), change.Get("$addToSet").Args())
	appends := change.Get("$push") != nil || change.Get("$addToSet") != nil
	isPipeline := change == nil || change.Shape == custom.List
	merges := appends || isPipeline || change.Get("$inc") != nil || change.Get("$max") != nil ||
		change.Get("$min") != nil

	write := custom.TableWrite{Key: keyArgs(filter), Overwrites: !merges, Appends: appends}
	write.Encode = encodeOnly(slices.Concat(write.Key, appended))
	write.InEventOrder = slices.ContainsFunc(filter.Args(), func(arg int) bool {
		return s.step.Params[arg].IsEventTime()
	})
	if opensBuckets(filter, change) { // the server, and not the filter, decides when a new document begins
		write.Fresh, write.Appends = true, false
	}
	return write
}

// encodeOnly gives no bytes to the other arguments, which do not make a document larger.
func encodeOnly(args []int) func(int, custom.Value) []byte {
	return func(arg int, v custom.Value) []byte {
		if !slices.Contains(args, arg) {
			return nil
		}
		return []byte(v.String())
	}
}

// keyArgs returns the arguments with which a filter picks its document. The rest of a filter is a guard, which
// decides whether that same document is changed.
func keyArgs(filter *custom.Template) (args []int) {
	if id := filter.Get("_id"); id != nil && !isCondition(id) {
		return id.Args()
	}
	for i, value := range itemsOf(filter) {
		name := filter.Keys[i]
		switch {
		case value == filter.Get("$and"):
			for _, part := range value.Items {
				args = append(args, keyArgs(part)...)
			}
		case len(name[0].Text) > 0 && name[0].Text[0] == '$': // such as $expr or $or
		case isCondition(value):
			args = append(args, value.Get("$eq").Args()...)
		default:
			args = append(args, value.Args()...)
		}
	}
	return args
}

// isCondition tells a field's query operators from a value that the field must equal.
func isCondition(value *custom.Template) bool {
	operators := []string{
		"$ne", "$nin", "$not", "$gt", "$gte", "$lt", "$lte", "$exists", "$type", "$size", "$all", "$elemMatch",
		"$regex", "$mod",
	}
	return slices.ContainsFunc(operators, func(operator string) bool { return value.Get(operator) != nil })
}

// opensBuckets recognises the bucket pattern: the filter has no _id, and puts an upper limit on a field that the update
// counts up.
func opensBuckets(filter, change *custom.Template) bool {
	counters := change.Get("$inc")
	if counters == nil || filter.Get("_id") != nil {
		return false
	}
	return slices.ContainsFunc(counters.Keys, func(name custom.Parts) bool {
		condition := filter.Get(name[0].Text)
		return condition.Get("$lt") != nil || condition.Get("$lte") != nil
	})
}
