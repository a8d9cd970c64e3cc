package table

import (
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// quickSnappy is Arrow's Snappy codec with the quickest of the library's encoders. Arrow always takes a
// slower one, whatever level it is given, and only Quick files use Snappy.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return s2.EncodeSnappy(dst, src) }

func init() {
	usual, err := compress.GetCodec(compress.Codecs.Snappy)
	if err != nil {
		panic(err) // Arrow registers it in every build.
	}
	compress.RegisterCodec(compress.Codecs.Snappy, quickSnappy{usual})
}
