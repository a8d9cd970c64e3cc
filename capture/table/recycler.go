package table

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// recycler is Arrow's allocator for writing. A dictionary is built and copied in buffers of several
// times a row group's size, and leaving those to the collector costs as much as compressing them.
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
		clear((*b)[:size])
		return (*b)[:size]
	}
	return make([]byte, size, 1<<class)
}

func (r *recycler) Reallocate(size int, b []byte) []byte {
	if size <= cap(b) {
		clear(b[min(len(b), size):size])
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
