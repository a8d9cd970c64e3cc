package table

import (
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// quickSnappy writes the same format as Arrow's own codec, which takes three times as long to make
// it a little smaller. Snappy is used only where speed matters more than size.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) []byte { return s2.EncodeSnappy(dst, src) }

func (quickSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return s2.EncodeSnappy(dst, src) }

// DecodeWithError keeps a damaged page from becoming a panic.
func (quickSnappy) DecodeWithError(dst, src []byte) ([]byte, error) { return s2.Decode(dst, src) }

func init() {
	if arrows, err := compress.GetCodec(compress.Codecs.Snappy); err == nil {
		compress.RegisterCodec(compress.Codecs.Snappy, quickSnappy{arrows})
	}
}
