package jsonscan

// AppendPairs reads as many elements of an array as are {"name": N, "value": V} (or "key") with no
// escapes and with names that begin with no colon, and appends each as "N: V" and CRLF. It reports
// whether the cursor is at a further element. Header lists are most of a recording's tokens, and so
// have a path of their own.
func (c *Cursor) AppendPairs(out []byte) (_ []byte, more bool) {
	data := c.data
	for {
		i := SkipSpace(data, c.at)
		if i == len(data) || data[i] != '{' {
			return out, true
		}
		switch i = SkipSpace(data, i+1); {
		case i+16 > len(data):
			return out, true
		case string(data[i:i+7]) == `"name":`:
			i += 7
		case string(data[i:i+6]) == `"key":`:
			i += 6
		default:
			return out, true
		}
		name, i := plainString(data, i)
		if len(name) == 0 || name[0] == ':' || data[i] != ',' {
			return out, true
		}
		if i = SkipSpace(data, i+1); i+16 > len(data) || string(data[i:i+8]) != `"value":` {
			return out, true
		}
		value, i := plainString(data, i+8)
		if i = SkipSpace(data, i); value == nil || i == len(data) || data[i] != '}' {
			return out, true
		}
		out = append(append(append(append(out, name...), ':', ' '), value...), '\r', '\n')
		if c.at = i + 1; !c.Next() {
			return out, false
		}
	}
}

// plainString reads a string with no escapes, after at most one space and before at least one byte.
func plainString(data []byte, i int) (text []byte, next int) {
	if data[i] == ' ' {
		i++
	}
	if end := nextSpecial(data, i+1); data[i] == '"' && end+1 < len(data) && data[end] == '"' {
		return data[i+1 : end], end + 1
	}
	return nil, i
}
