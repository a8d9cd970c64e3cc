package wire

import "testing"

func FuzzMessagesAreCountedAlikeInAnyPieces(f *testing.F) {
	f.Add([]byte("\x81\x01a\x82\xfe\x00\x01maskb\x81\x7f\x00\x00\x00\x00\x00\x00\x00\x01c"))
	f.Fuzz(func(t *testing.T, b []byte) {
		var whole, byByte MessageCounter
		var sum int
		for i := range b {
			sum += byByte.Feed(b[i : i+1])
		}
		if want := whole.Feed(b); sum != want {
			t.Errorf("%d messages byte by byte, and %d at once", sum, want)
		}
	})
}
