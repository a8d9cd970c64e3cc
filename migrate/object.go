package migrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// object is a JSON object that keeps the order of its members and the exact text of their values,
// so that what a translation does not touch comes out as it went in.
type object struct {
	keys   []string
	values map[string]json.RawMessage
}

func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("expected an object")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		o.setRaw(fmt.Sprint(key), value)
	}
	return nil
}

func (o *object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, key := range o.keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(key)...), ':'), o.values[key]...)
	}
	return append(out, '}'), nil
}

// encode is for values that cannot fail to encode.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// spelt finds a member as encoding/json does, which reads the counts: whatever its case, the last.
func (o *object) spelt(key string) string {
	for _, own := range slices.Backward(o.keys) {
		if strings.EqualFold(own, key) {
			return own
		}
	}
	return key
}

func (o *object) has(key string) bool { return o.values[o.spelt(key)] != nil }

func (o *object) setRaw(key string, value json.RawMessage) {
	if o.values == nil {
		o.values = map[string]json.RawMessage{}
	}
	if o.values[key] == nil {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) remove(key string) {
	key = o.spelt(key)
	delete(o.values, key)
	o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
}

func (o *object) clone() *object {
	twin := &object{}
	for _, key := range o.keys {
		twin.setRaw(key, o.values[key])
	}
	return twin
}

// child is the object under key, or an empty one. A change to it must be set again.
func (o *object) child(key string) *object {
	if child := get[*object](o, key); child != nil {
		return child
	}
	return &object{}
}

// rows is the list of objects under key; none if the key is missing or null.
func (o *object) rows(key string) ([]*object, error) {
	var rows []*object
	if o.has(key) && (json.Unmarshal(o.values[o.spelt(key)], &rows) != nil || slices.Contains(rows, nil)) {
		return nil, fmt.Errorf("%s is not a list of objects", key)
	}
	return rows, nil
}

// get returns the zero value for a member that is missing or of another type.
func get[T any](o *object, key string) T {
	var value, zero T
	if json.Unmarshal(o.values[o.spelt(key)], &value) != nil {
		return zero
	}
	return value
}

func set[T any](o *object, key string, value T) { o.setRaw(o.spelt(key), encode(value)) }

// replace sets a member only if it is there.
func replace[T any](o *object, key string, value T) {
	if o.has(key) {
		set(o, key, value)
	}
}

func setRows(o *object, key string, rows []*object) { set(o, key, append([]*object{}, rows...)) }
