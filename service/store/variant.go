package store

// Variant is what a store must know to hold one variant's rows.
type Variant struct {
	// Namespace is the variant's own keyspace or database. It needs no quoting.
	Namespace string
	// Schemas has at most one for each domain. A run's variant has one, and the service has one for each of its
	// designs.
	Schemas []Schema
	Options
}

// Schema is what a design needs a store to make for it. Each domain has its own type, such as xp.Requests.
type Schema interface{ Domain() Domain }

// Holding returns a variant with some schemas, and as yet no namespace or options.
func Holding(schemas ...Schema) Variant { return Variant{Schemas: schemas} }

// SchemaOf returns a variant's schema of one type, or the zero value if it holds nothing of that domain.
func SchemaOf[S Schema](v Variant) (schema S) {
	for _, held := range v.Schemas {
		if found, matches := held.(S); matches {
			return found
		}
	}
	return schema
}
