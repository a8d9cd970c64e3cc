package table

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// recycler is Arrow's allocator for reading. Leaving each page's buffer to the collector costs as much
// as decompressing it. A buffer is not cleared, since a page is read only as far as it was filled.
type recycler struct{ memory.GoAllocator }

// Buffers from leastRecycled bytes on have a power of two as their capacity, and a pool for each.
const leastRecycled = 32 << 10

var idleBuffers [bits.UintSize]sync.Pool

func (r *recycler) Allocate(size int) []byte {
	if size < leastRecycled {
		return r.GoAllocator.Allocate(size)
	}
	class := bits.Len(uint(size - 1))
	if b, found := idleBuffers[class].Get().(*[]byte); found {
		return (*b)[:size]
	}
	return make([]byte, size, 1<<class)
}

func (r *recycler) Reallocate(size int, b []byte) []byte {
	if size <= cap(b) {
		return b[:size]
	}
	grown := r.Allocate(size)
	copy(grown, b)
	r.Free(b)
	return grown
}

func (r *recycler) Free(b []byte) {
	if cap(b) >= leastRecycled {
		idleBuffers[bits.Len(uint(cap(b)))-1].Put(&b)
	}
}
