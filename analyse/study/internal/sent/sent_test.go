package sent

import (
	"fmt"
	"net/url"
	"reflect"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

func ExampleForm() {
	Form(&run.Message{
		Headers: run.Headers("Content-Type: multipart/form-data; boundary=x\r\n"),
		Body:    []byte("--x\r\nContent-Disposition: form-data; name=\"size\"\r\n\r\nlarge\r\n--x--\r\n"),
	}, func(name, value string) { fmt.Println(name, value) })
	// Output: size large
}

func FuzzFields(f *testing.F) {
	f.Add("a=1&a=b+c&empty=&bare&%C3%A9=%2B")
	f.Add("bad=%zz&&=")
	f.Fuzz(func(t *testing.T, query string) {
		got := url.Values{}
		Fields(query, got.Add)
		if want, err := url.ParseQuery(query); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%v, want %v", got, want)
		}
	})
}
