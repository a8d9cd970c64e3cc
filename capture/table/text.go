package table

import (
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// fewWords is how many distinct values a textBuffer numbers by itself.
const fewWords = 1024

// textBuffer holds a column of strings. Most such columns have a few values, over and over, so it
// numbers them as they come, which is far cheaper than Arrow's hashing of every row. A column that
// turns out to have many is left to Arrow.
type textBuffer[R any, S ~string] struct {
	values[parquet.ByteArray]
	arena
	at     func(*R) *S
	isText bool

	many    bool
	numbers map[string]int32
	words   []string
	last    int32
	// rows has a word's number for every row, NULL or not.
	rows []int32
}

func (b *textBuffer[R, S]) Add(row *R) int {
	s := string(*b.at(row))
	switch {
	case s == "":
		b.putNull()
		b.rows = append(b.rows, 0)
	case !b.many && (len(b.words) > 0 && b.words[b.last] == s || b.number(s)):
		b.defined = append(b.defined, 1)
		b.rows = append(b.rows, b.last)
	default:
		s = b.clean(s)
		b.put(append(b.take(len(s)), s...))
	}
	return len(s)
}

func (b *textBuffer[R, S]) clean(s string) string {
	if b.isText && !utf8.ValidString(s) {
		return strings.ToValidUTF8(s, "\uFFFD")
	}
	return s
}

// number sets last to the number of s, or gives up on numbering and returns false.
func (b *textBuffer[R, S]) number(s string) (found bool) {
	if b.last, found = b.numbers[s]; found {
		return true
	}
	if len(b.words) < fewWords && b.clean(s) == s {
		if b.numbers == nil {
			b.numbers = map[string]int32{}
		}
		s = strings.Clone(s)
		b.last, b.numbers[s], b.words = int32(len(b.words)), int32(len(b.words)), append(b.words, s)
		return true
	}
	stored := make([]parquet.ByteArray, len(b.words))
	for i, word := range b.words {
		stored[i] = append(b.take(len(word)), word...)
	}
	for i, number := range b.rows {
		if b.defined[i] == 1 {
			b.present = append(b.present, stored[number])
		}
	}
	b.many = true
	return false
}

func (b *textBuffer[R, S]) Write(chunk file.ColumnChunkWriter) error {
	if b.many || len(b.words) == 0 {
		return writeStrings(chunk, b.values)
	}
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(b.words, nil)
	if err := chunk.CurrentEncoder().(interface{ PutDictionary(arrow.Array) error }).PutDictionary(builder.NewArray()); err != nil {
		return err
	}
	valid := make([]byte, (len(b.rows)+7)/8)
	for i, defined := range b.defined {
		valid[i/8] |= byte(defined) << (i % 8)
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(b.rows))}
	numbers := array.NewData(arrow.PrimitiveTypes.Int32, len(b.rows), buffers, nil, array.UnknownNullCount, 0)
	return chunk.WriteDictIndices(array.NewInt32Data(numbers), b.defined, nil)
}

func (b *textBuffer[R, S]) Reset() {
	b.values.Reset()
	b.rewind()
	clear(b.numbers)
	b.many, b.words, b.rows, b.last = false, b.words[:0], b.rows[:0], 0
}
