package tree

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Files is a document's root file and those that references have led to. It is for one goroutine.
type Files struct {
	// All starts with the root.
	All []*File

	read   func(name string) ([]byte, error)
	byName map[string]opened
}

type opened struct {
	file *File
	err  error
}

// NewFiles starts from a parsed root. It calls read once for each other file that is asked for.
func NewFiles(root *File, read func(name string) ([]byte, error)) *Files {
	fs := &Files{read: read, byName: map[string]opened{root.Name: {file: root}}}
	fs.add(root)
	return fs
}

// add also files f under the address that it gives itself with $self.
func (fs *Files) add(f *File) {
	fs.All = append(fs.All, f)
	self, _ := Join(f.Name, f.Root.Get("$self").Text())
	if _, taken := fs.byName[self]; !taken {
		fs.byName[self] = opened{file: f}
	}
}

// besideRoot takes an address in the folder of the root's $self for the file in the same place beside the root.
func (fs *Files) besideRoot(name string) string {
	root := fs.All[0]
	folder, _ := path.Split(root.Root.Get("$self").Text())
	relative, inFolder := strings.CutPrefix(name, folder)
	if !inFolder || !IsURL(folder) {
		return name
	}
	name, _ = Join(root.Name, relative)
	return name
}

// Open returns the named file.
func (fs *Files) Open(name string) (*File, error) {
	o, seen := fs.byName[name]
	if !seen {
		name = fs.besideRoot(name)
		o, seen = fs.byName[name]
	}
	if !seen {
		var data []byte
		if data, o.err = fs.read(name); o.err == nil {
			o.file, o.err = Parse(name, data)
		}
		if o.err == nil {
			fs.add(o.file)
		}
		fs.byName[name] = o
	}
	return o.file, o.err
}

// Unread lists the files that were asked for and could not be opened.
func (fs *Files) Unread() (names []string) {
	for name, o := range fs.byName {
		if o.err != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Location is a node's pointer after "#", led by its file's name unless that is the root.
func (fs *Files) Location(n *Node) string {
	if n == nil || n.File == nil || n.File == fs.All[0] {
		return "#" + n.Pointer()
	}
	return n.File.Name + "#" + n.Pointer()
}

// IsURL reports whether a name or a reference starts with a scheme.
func IsURL(name string) bool {
	u, err := url.Parse(name)
	return err == nil && u.Scheme != ""
}

// Join resolves a reference against the name of the file that holds it, and decodes its fragment.
func Join(base, ref string) (name, fragment string) {
	name, fragment, _ = strings.Cut(ref, "#")
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	switch {
	case name == "":
		return base, fragment
	case IsURL(name):
		return name, fragment
	case IsURL(base):
		b, _ := url.Parse(base)
		if u, err := b.Parse(name); err == nil {
			name = u.String()
		}
		return name, fragment
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) {
		return path.Clean(name), fragment
	}
	return path.Join(path.Dir(base), name), fragment
}

// Target returns what a reference, a string node, points at.
func (fs *Files) Target(ref *Node) (*Node, error) { return fs.Resolve(ref.File, ref.Text()) }

// Resolve returns what a reference that stands in a file points at.
func (fs *Files) Resolve(from *File, ref string) (*Node, error) {
	name, fragment := Join(from.Name, ref)
	f, err := fs.Open(name)
	if err != nil {
		return nil, fmt.Errorf("$ref %q cannot be read: %w", ref, err)
	}
	if fragment == "" || fragment[0] == '/' {
		if n := f.Root.At(fragment); n != nil {
			return n, nil
		}
	}
	return nil, fmt.Errorf("$ref %q points at nothing", ref)
}

// MaxHops is how many references may lead straight to one another.
const MaxHops = 100

// ErrLoop is returned for references that never arrive at a value.
var ErrLoop = fmt.Errorf("$ref leads to a loop of references, or through more than %d", MaxHops)

// Follow returns n or, if n is a reference, what it leads to.
func (fs *Files) Follow(n *Node) (*Node, error) {
	for range MaxHops {
		ref := n.Get("$ref")
		if ref.Kind() != String {
			return n, nil
		}
		var err error
		if n, err = fs.Target(ref); err != nil {
			return nil, err
		}
	}
	return nil, ErrLoop
}
