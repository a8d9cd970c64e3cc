package wire_test

import (
	"fmt"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func ExampleParseReply() {
	var x run.Exchange
	wire.ParseRequest([]byte("GET /a b%zz HTTP/1.1\r\nHost: api\r\n\r\n"), &x)
	wire.ParseReply([]byte("HTTP/1.1 600 Odd\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"), &x)
	fmt.Println(x.Target, x.Status, string(x.Reply.Body))
	// Output: /a b%zz 600 ok
}
