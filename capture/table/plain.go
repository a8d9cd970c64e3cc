package table

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/zeebo/xxh3"
)

// plainBatch is how many bytes Arrow is given at once. It ends a page only between batches.
const plainBatch = 64 << 10

// writeStrings stores byte strings in a dictionary only if enough of them repeat. A dictionary is
// copied whole several times, while plain pages are small enough to stay in the processor's cache.
func writeStrings(chunk file.ColumnChunkWriter, v values[parquet.ByteArray]) error {
	if repeats(v.present) {
		return v.Write(chunk)
	}
	chunk.FallbackToPlain()
	for len(v.defined) > 0 {
		var rows, present, size int
		for ; rows < len(v.defined) && size < plainBatch; rows++ {
			if v.defined[rows] == 1 {
				size += len(v.present[present])
				present++
			}
		}
		batch := values[parquet.ByteArray]{v.present[:present], v.defined[:rows]}
		if err := batch.Write(chunk); err != nil {
			return err
		}
		v.present, v.defined = v.present[present:], v.defined[rows:]
	}
	return nil
}

// repeats estimates whether an eighth of the bytes are in values that came before.
func repeats(all []parquet.ByteArray) bool {
	var total, repeated int
	for _, value := range all {
		total += len(value)
	}
	seen := make([]uint32, 2<<bits.Len(uint(len(all))))
	for _, value := range all {
		hash := xxh3.Hash(value)
		slot, mark := &seen[hash&uint64(len(seen)-1)], uint32(hash>>32)
		if *slot != mark {
			*slot = mark
		} else if repeated += len(value); repeated >= total/8 {
			return true
		}
	}
	return total == 0
}
