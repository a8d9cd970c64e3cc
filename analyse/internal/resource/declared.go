package resource

import (
	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
)

// declaration is what the document says of one member.
type declaration struct {
	schema.Member
	name *Name
	// hasMembers is true of an object whose own members are declared.
	hasMembers bool
}

// declarations are flattened as bodies are, and go by path.
type declarations map[string]declaration

func declaredIn(content contract.Content) declarations {
	type object struct {
		declaration
		members []schema.Member
	}
	d := declarations{}
	// Going level by level keeps the limit from being spent on one recursive member.
	var queue []object
	for _, media := range content {
		queue = append(queue, object{declaration{name: &Name{}}, media.Schema.Members()})
	}
	for ; len(queue) > 0 && len(d) < maxMembers; queue = queue[1:] {
		parent := queue[0]
		for _, m := range parent.members {
			name := describe(parent.name, m.Name)
			if _, found := d[name.Path]; found {
				continue
			}
			m.ReadOnly = m.ReadOnly || parent.ReadOnly
			m.WriteOnly = m.WriteOnly || parent.WriteOnly
			within := m.Schema.Members()
			d[name.Path] = declaration{m, name, len(within) > 0}
			if len(within) > 0 && name.depth < maxDepth {
				queue = append(queue, object{d[name.Path], within})
			}
		}
	}
	return d
}

func declaredRequest(operation *contract.Operation) declarations {
	if operation == nil || operation.Body == nil {
		return nil
	}
	return declaredIn(operation.Body.Content)
}

func declaredReply(get *contract.Operation) declarations {
	if get == nil || get.Response(200) == nil {
		return nil
	}
	return declaredIn(get.Response(200).Content)
}

// omits reports whether the document lists the members around this one, and not this one.
func (d declarations) omits(name *Name) bool {
	if _, found := d[name.Path]; found || len(d) == 0 {
		return false
	}
	if name.Parent == "" {
		return true
	}
	parent, found := d[name.Parent[:len(name.Parent)-1]]
	return !found || parent.hasMembers
}

func (d declarations) addTo(s sightings) sightings {
	for path, member := range d {
		if !member.hasMembers && s[path] == nil {
			s[path] = map[string]bool{}
		}
	}
	return s
}
