package table

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// recycler is the allocator that Arrow is given. Leaving each page's buffer to the garbage collector
// costs as much as decompressing the page.
type recycler struct{}

// Buffers from leastRecycled bytes on have a power of two as their capacity, and a pool for each.
const leastRecycled = 32 << 10

var idleBuffers [bits.UintSize]sync.Pool

// Allocate returns zeros, as Arrow's own allocator does.
func (recycler) Allocate(size int) []byte {
	if size < leastRecycled {
		return memory.DefaultAllocator.Allocate(size)
	}
	class := bits.Len(uint(size - 1))
	idle, found := idleBuffers[class].Get().(*[]byte)
	if !found {
		return make([]byte, size, 1<<class)
	}
	buffer := (*idle)[:size]
	clear(buffer)
	return buffer
}

func (r recycler) Reallocate(size int, buffer []byte) []byte {
	if size <= len(buffer) {
		return buffer[:size]
	}
	if size <= cap(buffer) {
		clear(buffer[len(buffer):size])
		return buffer[:size]
	}
	grown := r.Allocate(size)
	copy(grown, buffer)
	r.Free(buffer)
	return grown
}

func (recycler) Free(buffer []byte) {
	if cap(buffer) >= leastRecycled {
		idleBuffers[bits.Len(uint(cap(buffer)))-1].Put(&buffer)
	}
}
