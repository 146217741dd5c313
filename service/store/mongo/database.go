package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"grind/input"
	"grind/service/store"
	"grind/service/xp"
)

// Create makes a database for each variant. Whether or not it fails, Drop removes what it made.
func (s *Server) Create(ctx context.Context, variants []store.Variant) error {
	if err := s.Reopen(ctx, variants); err != nil {
		return err
	}
	for _, d := range s.databases {
		// The server makes a database on first use, so only this look can tell that it is new.
		existing, err := d.ListCollectionNames(ctx, bson.D{})
		if len(existing) > 0 {
			return fmt.Errorf("the database %s exists already", d.Namespace)
		}
		if err == nil {
			s.created = append(s.created, d)
		}
		for _, command := range schemaOf(d.variantSpec) {
			err = cmp.Or(err, ctx.Err())
			if err == nil {
				// Never cut short, or a database could appear after it was dropped.
				err = d.RunCommand(context.WithoutCancel(ctx), command).Err()
			}
		}
		if refusal, answered := errors.AsType[driver.CommandError](err); answered && refusal.Code != 0 {
			return input.Errorf("%s refused to make the database %s: %w\nIf that is for want of a right, "+
				"log in as a user who may make and drop databases", s.version, d.Namespace, err)
		} else if err == nil && d.Own != nil {
			err = s.createOwn(ctx, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Reopen uses the databases that an earlier run kept.
func (s *Server) Reopen(_ context.Context, variants []store.Variant) error {
	for _, given := range variants {
		v := specOf(given)
		// The variant's choice comes first, then the URL's.
		read := readconcern.Majority()
		write := writeconcern.Majority()
		if fromURL := s.config.ReadConcern; fromURL != nil {
			read.Level = fromURL.Level
		}
		if fromURL := s.config.WriteConcern; fromURL != nil {
			write = &writeconcern.WriteConcern{W: cmp.Or(fromURL.W, write.W), Journal: fromURL.Journal}
		}
		v.ReadConcern = cmp.Or(v.ReadConcern, read.Level)
		v.WriteConcern = cmp.Or(v.WriteConcern, fmt.Sprint(write.W))
		read.Level, write.W = v.ReadConcern, v.WriteConcern
		if count, err := strconv.Atoi(v.WriteConcern); err == nil {
			write.W = count
			if s.nodes > 0 && count > s.nodes {
				return input.Errorf("write concern %d cannot be met by a %s", count, s.topology)
			}
		}
		d := &database{
			variantSpec: v, collections: map[string]*driver.Collection{}, acknowledged: write,
			Database: s.client.Database(v.Namespace, options.Database().SetReadConcern(read).SetWriteConcern(write)),
		}
		for _, name := range collectionsOf(v) {
			d.collections[name] = d.Collection(name)
		}
		s.databases = append(s.databases, d)
	}
	return nil
}

// Adopt implements store.Server.
func (s *Server) Adopt() { s.created = s.databases }

// Account returns a player's rows in one variant's database. MongoDB takes no timestamp from its clients.
func (s *Server) Account(variant int, player string, _ xp.Clock) xp.Account {
	return account{s.databases[variant], player}
}

// Drop removes the databases that Create made, and no others.
func (s *Server) Drop(ctx context.Context) error {
	for i, d := range s.created {
		if err := d.Drop(ctx); err != nil {
			var left string
			for _, d := range s.created[i:] {
				left += " " + s.HowToDrop(d.Namespace)
			}
			return fmt.Errorf("could not clean up (%w); when the server is back, run:%s", err, left)
		}
	}
	s.created = nil
	return nil
}

// HowToDrop is what a person would type to remove a database.
func (*Server) HowToDrop(namespace string) string {
	return `db.getSiblingDB("` + namespace + `").dropDatabase();`
}

type manifest struct {
	Text string `bson:"text"`
}

func (s *Server) manifests(namespace string) *driver.Collection {
	return s.client.Database(namespace,
		options.Database().SetWriteConcern(writeconcern.Majority())).Collection("manifest")
}

// SaveManifest stores a text beside the first variant's rows.
func (s *Server) SaveManifest(ctx context.Context, text string) error {
	_, err := s.manifests(s.databases[0].Namespace).ReplaceOne(ctx, bson.D{}, manifest{text},
		options.Replace().SetUpsert(true))
	return err
}

// Manifest returns the text that was saved in a database, or "" if there is none.
func (s *Server) Manifest(ctx context.Context, namespace string) (string, error) {
	var saved manifest
	err := s.manifests(namespace).FindOne(ctx, bson.D{}).Decode(&saved)
	if errors.Is(err, driver.ErrNoDocuments) {
		err = nil
	}
	return saved.Text, err
}
