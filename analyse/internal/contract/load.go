package contract

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/run"
)

// The limits on a document. The tree package has those on nesting and YAML aliases.
const (
	// MaxSize is the most bytes that all the files of a document may hold together.
	MaxSize = 128 << 20
	// MaxFiles is the most files that a document may refer to.
	MaxFiles = 20_000
)

// Options say how a document may be read.
type Options struct {
	// AllowOutside lets a $ref reach the network, and files outside the document's folder.
	AllowOutside bool
}

// Load reads the document at a path or an http(s) URL, with the files that it refers to.
func Load(ctx context.Context, location string, o Options) (*Document, error) {
	from := newOrigin(location, o)
	name, data, err := from.root(ctx)
	if err != nil {
		return nil, fmt.Errorf("document %s: %w", from.shown(), err)
	}
	source := &run.Document{Root: name, Files: map[string][]byte{name: data}}
	d, err := build(source, func(name string) ([]byte, error) {
		if len(source.Files) > MaxFiles {
			return nil, fmt.Errorf("the document has more than %d files", MaxFiles)
		}
		data, err := from.read(ctx, name)
		if err == nil && worthStoring(name, data) {
			source.Files[storedName(name)] = data
		}
		return data, err
	})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("document %s: %w", from.shown(), err)
	}
	// One that a run has stored must still open, and there this is only an issue.
	for _, f := range d.files.All {
		if f.GarbledAt > 0 {
			return nil, fmt.Errorf("document %s: line %d of %s is not UTF-8; save the file as UTF-8", from.shown(), f.GarbledAt, path.Base(f.Name))
		}
	}
	return d, nil
}

// Parse reads a document that a run has stored. It opens no file and no socket.
func Parse(source *run.Document) (*Document, error) {
	d, err := build(source, func(name string) ([]byte, error) {
		data, ok := source.Files[storedName(name)]
		switch {
		case ok:
			return data, nil
		case isInside(name):
			return nil, errors.New("the file could not be read when the document was stored")
		}
		return nil, errOutside
	})
	if err != nil {
		return nil, fmt.Errorf("document %s: %w", source.Root, err)
	}
	return d, nil
}

// worthStoring keeps a reference to a neighbouring .env or key file from copying it into a run.
func worthStoring(name string, data []byte) bool {
	if isDocumentName(name) {
		return true
	}
	f, err := tree.Parse(name, data)
	return err == nil && f.Root.Len() > 0
}

func isDocumentName(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".json" || ext == ".yaml" || ext == ".yml"
}

func isInside(name string) bool { return fs.ValidPath(name) && !tree.IsURL(name) }

// storedName gives a file from outside the document's folder a name inside it.
func storedName(name string) string {
	if isInside(name) {
		return name
	}
	return fmt.Sprintf("outside/%.8x", sha256.Sum256([]byte(name)))
}

func build(source *run.Document, read func(name string) ([]byte, error)) (*Document, error) {
	root, err := tree.Parse(source.Root, source.Files[source.Root])
	if err != nil {
		return nil, err
	}
	r, err := newReader(tree.NewFiles(root, read))
	if err != nil {
		return nil, err
	}
	r.document.Source, r.document.files, r.document.schemas = source, r.files, r.schemas
	r.read()
	// Rules need less than the document refers to, but a run stores all of it.
	for i := 0; i < len(r.files.All); i++ {
		f := r.files.All[i]
		openReferences(r.files, f.Root)
		if f.GarbledAt > 0 {
			r.issue(f.Root, nil, WholeDocument, fmt.Sprintf("line %d is not UTF-8, so names and values like it can give false faults; give a UTF-8 copy with --spec", f.GarbledAt))
		}
	}
	return r.document, nil
}

// openReferences opens every JSON or YAML file named below n. Only a rule's need for one makes it an issue.
func openReferences(files *tree.Files, n *tree.Node) {
	for _, item := range n.Items() {
		openReferences(files, item)
	}
	for key, member := range n.Members {
		if key == "$ref" && member.Kind() == tree.String && !strings.HasPrefix(member.Text(), "#") {
			if name, _ := tree.Join(member.File.Name, member.Text()); isDocumentName(name) {
				_, _ = files.Open(name)
			}
		}
		openReferences(files, member)
	}
}
