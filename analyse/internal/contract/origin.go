package contract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// FetchTimeout is how long one file of a document may take to arrive over HTTP.
const FetchTimeout = 60 * time.Second

var errOutside = errors.New("it is outside the document's folder; --allow-outside-refs permits that")

// origin is the folder, on disk or on a server, that a document comes from.
type origin struct {
	Options
	location string
	// address is nil for a document on disk.
	address *url.URL
	// room is how many more bytes may be read.
	room int64
}

func newOrigin(location string, o Options) *origin {
	return &origin{Options: o, location: location, address: webAddress(location), room: MaxSize}
}

func webAddress(location string) *url.URL {
	if u, err := url.Parse(location); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		return u
	}
	return nil
}

// shown is the location without the parts of a URL that may hold a credential.
func (o *origin) shown() string {
	if o.address == nil {
		return o.location
	}
	return o.address.Scheme + "://" + o.address.Host + o.address.EscapedPath()
}

func (o *origin) root(ctx context.Context) (name string, data []byte, err error) {
	if o.address == nil {
		name = filepath.Base(o.location)
		data, err = o.readFile(os.Open(o.location))
	} else {
		var final *url.URL
		if data, final, err = o.fetch(ctx, o.address, nil); err == nil {
			o.address, name = final, path.Base(final.Path)
		}
	}
	if !isInside(name) || name == "." {
		name = "openapi"
	}
	return name, data, err
}

// read returns a file that a reference names, relative to the root's folder.
func (o *origin) read(ctx context.Context, name string) ([]byte, error) {
	address := webAddress(name)
	if address == nil && tree.IsURL(name) {
		return nil, errors.New("it names neither a file nor an http address")
	}
	if address == nil && o.address != nil {
		address = o.address.ResolveReference(&url.URL{Path: name})
	}
	if address != nil {
		if err := o.mayFetch(address); err != nil {
			return nil, err
		}
		data, _, err := o.fetch(ctx, address, o.mayFetch)
		return data, err
	}
	folder, err := filepath.Abs(filepath.Dir(o.location))
	if err != nil {
		return nil, err
	}
	file := filepath.FromSlash(name)
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder, file)
	}
	return o.readReferenced(folder, file)
}

func (o *origin) readReferenced(folder, file string) ([]byte, error) {
	if !o.AllowOutside && !within(folder, file) {
		return nil, errOutside
	}
	real, err := filepath.EvalSymlinks(file)
	if err != nil {
		return nil, withoutPath(err)
	}
	if realFolder, _ := filepath.EvalSymlinks(folder); !o.AllowOutside && !within(realFolder, real) {
		return nil, errOutside
	}
	// Opening a pipe or a device could wait for ever.
	if info, err := os.Stat(real); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	return o.readFile(os.Open(real))
}

func within(folder, file string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}

func (o *origin) mayFetch(u *url.URL) error {
	if o.AllowOutside {
		return nil
	}
	if o.address == nil || u.Scheme != o.address.Scheme || u.Host != o.address.Host {
		return errOutside
	}
	if folder, _ := path.Split(o.address.Path); !strings.HasPrefix(path.Clean(u.Path), folder) {
		return errOutside
	}
	return nil
}

// fetch gets a file and says where it was found. If allowed is set, it vets each redirect.
func (o *origin) fetch(ctx context.Context, u *url.URL, allowed func(*url.URL) error) ([]byte, *url.URL, error) {
	client := http.Client{Timeout: FetchTimeout}
	if allowed != nil {
		client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
			if len(via) >= 10 {
				return errors.New("too many redirects")
			}
			return allowed(next.URL)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, nil, withoutPath(err)
	}
	request.Header.Set("Accept", "application/json, application/yaml, */*;q=0.8")
	reply, err := client.Do(request)
	if err != nil {
		return nil, nil, withoutPath(err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the server answered %d; check the address, or save the document and name the file", reply.StatusCode)
	}
	data, err := o.readAll(reply.Body)
	return data, reply.Request.URL, err
}

func (o *origin) readFile(f *os.File, err error) ([]byte, error) {
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = f.Close() }()
	return o.readAll(f)
}

func (o *origin) readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, o.room+1))
	if o.room -= int64(len(data)); o.room < 0 {
		return nil, fmt.Errorf("the document is larger than %d MiB", MaxSize>>20)
	}
	return data, withoutPath(err)
}

// withoutPath drops the path or URL from an error. The caller names it once, and a report must not
// depend on where the document was kept.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
