package wire

import "io"

// ReadEach shows use every piece that in gives, read into buffer. It returns nil if use returns
// false, and otherwise the error that ended in. If in came from Quick, use must neither read nor
// close the connection, and closing it elsewhere waits for use to return.
func ReadEach(in io.Reader, buffer []byte, use func([]byte) bool) error {
	if quick, ok := in.(interface {
		readEach([]byte, func([]byte) bool) error
	}); ok {
		return quick.readEach(buffer, use)
	}
	for {
		n, err := in.Read(buffer)
		if n > 0 && !use(buffer[:n]) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
