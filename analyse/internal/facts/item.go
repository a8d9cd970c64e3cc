package facts

import (
	"cmp"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/capture/httptext"
)

type itemFacts struct {
	resource, collection, beside, names, mentions string
	created, item                                 int64
	namesItem, renames, grants                    truth
}

type itemReader struct {
	itemFacts
	places
	list nameList
}

// itemProbe says which item a step is about, and which others a write may reach.
func itemProbe(*setting) ([]column, func(*subject)) {
	r := &itemReader{}
	return []column{
		text("resource", "For a step, its path in a form that is the same for every spelling. "+
			"For a POST that created an item, the path of that item.", &r.resource),
		text("collection", "The template of that path, with {} for each parameter.", &r.collection),
		flag("names_item", "Whether the path ends in the name of one item; NULL if that is not known.", &r.namesItem),
		integer("created_key", "The address_key of what a POST made, or failed to make, below its path, "+
			"going by its Location or else by the member that names the items.", &r.created),
		integer("item_key", "A hash of the item's id, which is the same at each of its addresses.", &r.item),
		text("item_names", "For a read, the names that the item goes by, as a JSON list.", &r.names),
		flag("renames", "Whether a write gave another value to a member that names the item.", &r.renames),
		text("mentions", "For a write, the names in its path and body that may be those of other items.", &r.mentions),
		text("beside", "For a write such as POST /pets/reset, the collection whose items it may change.", &r.beside),
		flag("may_change_rights", "Whether a write's path is about users, roles, permissions or the like.", &r.grants),
	}, r.observe
}

func (r *itemReader) observe(s *subject) {
	r.itemFacts = itemFacts{}
	if s.step == "" {
		return
	}
	path, name := s.path, s.itemName()
	r.collection, r.namesItem = s.site.template, s.site.namesItem
	if r.namesItem == unknown && (s.shown.Spells(name) || s.collection.IsNamed() && s.action != resource.Create) {
		r.namesItem = yes
	}
	labels, id := s.collection.Labels(s.shown)
	if s.Method == "POST" && s.step != pending {
		if made := r.findCreated(s, id); made != "" {
			path, name = made, httptext.Decoded(lastSegment(made))
			r.collection, r.namesItem = s.itemSite.template, yes
		}
	}
	r.resource = r.resourceOf(s, path)
	if r.namesItem == yes {
		r.item = itemKey(s, name, id)
	}
	switch s.step {
	case reading:
		r.names = r.list.ofItem(s, name, labels)
	case writing, pending:
		r.describeReach(s, name, labels, path != s.path)
	}
}

// findCreated returns the path of what a POST made or failed to make, or "" if that is not known.
func (r *itemReader) findCreated(s *subject, id string) string {
	collection := strings.TrimSuffix(s.path, "/") + "/"
	if len(s.location) > len(collection) && strings.HasPrefix(s.location, collection) {
		r.created = r.address(s, s.location)
		path, _, _ := strings.Cut(s.location, "?")
		return path
	}
	switch {
	case s.action != resource.Create || r.namesItem == yes:
	case s.site.items != nil:
		if name := s.collection.NewName(s.itemSite.parameter, s.sent, s.shown); name != "" {
			// Django and others end every path in a slash.
			path := collection + httptext.Encoded(name) + s.itemSite.closing
			r.created = r.address(s, path)
			return path
		}
	default:
		// The item is read elsewhere, as /users/7 is for POST /signup. Its id ties the two addresses together.
		if id = cmp.Or(id, s.collection.NewName("id", s.sent, s.shown)); id != "" {
			return collection + httptext.Encoded(id)
		}
	}
	return ""
}

// itemKey takes the id from the reply or, where the items go by their ids, from the path.
func itemKey(s *subject, name, id string) int64 {
	pathHoldsID := s.collection.GoesByID() || !s.collection.IsNamed() && resource.IsID(name)
	if id == "" && pathHoldsID {
		id = name
	}
	switch {
	case id == "":
		return 0
	case resource.IsID(id) && !resource.IsNumber(id):
		return key([]byte(s.SourceFile + id))
	}
	// A short id is unique only among the items of one sort.
	return key([]byte(s.SourceFile + s.itemSite.noun + "/" + id))
}

func (r *itemReader) describeReach(s *subject, name string, labels []string, created bool) {
	r.mentions = r.list.ofWrite(s, labels)
	r.grants = known(mayChangeRights(s.site.template, created || s.Status == 201))
	if s.action != resource.Create && !created {
		moved := s.location != "" && r.resourceOf(s, s.location) != r.resource
		r.renames = known(moved || s.collection.Renames(name, s.site.parameter, s.sent, s.shown))
	}
	// A write by another address of a known item, such as /pets/name/rex, reaches only that item.
	isOneItem := r.created != 0 || r.namesItem == yes && s.collection.IsNamed()
	if s.site.beside > 0 && !isOneItem {
		segments := segmentsOf(s.path)
		r.beside = r.resourceOf(s, strings.Join(segments[:max(0, len(segments)-s.site.beside)], "/"))
	}
}

// mayChangeRights goes by words, since no traffic shows which resources hold the rights. A new user or group changes
// nobody's.
func mayChangeRights(template string, creates bool) bool {
	if holdsWord(template, "role", "permission", "polic", "/acl", "member", "grant", "share", "collaborat", "access") {
		return true
	}
	return !creates && holdsWord(template, "user", "account", "group", "team", "token", "session")
}
