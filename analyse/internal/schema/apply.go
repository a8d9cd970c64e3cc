package schema

// application is a schema applied to a value that another schema reads too. Only such repeated
// reading can loop or take exponential time, so all of it goes through attempt and apply.
type application struct {
	schema *Schema
	at     int
	// host is the outermost schema that led here through allOf alone.
	host *Schema
}

type outcome struct {
	end   int
	marks marks
}

const (
	// maxActive bounds the stack: ten applications at each level of the deepest body.
	maxActive = 10 * MaxDepth
	// maxRemembered bounds the memory of one validator at about 30 MB.
	maxRemembered = 1 << 18
	// stepCost is what an application adds to the work, beyond the bytes that it reads.
	stepCost = 32
)

func (v *Validator) forget() {
	if len(v.memo) > 1<<10 {
		v.memo = nil
	} else if len(v.memo) > 0 {
		clear(v.memo)
	}
}

// spend counts bytes that are read again, and gives up once they are too many.
func (v *Validator) spend(bytes int) bool {
	if v.work += bytes; v.work > maxWork && v.gaveUp == "" {
		v.gaveUp = tooMuchWork
	}
	return v.gaveUp == ""
}

func (v *Validator) hostAt(i int) *Schema {
	if n := len(v.active); n > 0 && v.active[n-1].at == i {
		return v.active[n-1].host
	}
	return nil
}

// attempt tries a schema and leaves no trace: the caller decides what the outcome means.
func (v *Validator) attempt(s *Schema, i int, host *Schema) outcome {
	a := application{s, i, host}
	// Remembering costs more than it saves until the body has been read several times over, and
	// saves nothing where the schema leads to no other.
	remember := v.work > 8*len(v.body)+4096 && (s.logic != nil || typeAt(at(v.body, i))&(Object|Array) != 0)
	if remember {
		if o, ok := v.memo[a]; ok {
			v.work += stepCost
			return o
		}
	}
	outer, explaining, masked := v.marks, v.explaining, v.masked
	v.marks, v.explaining, v.masked = marks{}, false, false
	end := v.enter(a)
	o := outcome{end, v.marks}
	v.marks, v.explaining, v.masked = outer, explaining, masked
	if remember {
		if v.memo == nil || len(v.memo) >= maxRemembered {
			v.memo = map[application]outcome{}
		}
		v.memo[a] = o
	}
	return o
}

func (v *Validator) enter(a application) int {
	if !v.spend(stepCost) {
		return ^a.at
	}
	if len(v.active) >= maxActive {
		return v.giveUp(a.at, tooMuchWork)
	}
	// A parent that lists its subtypes in a oneOf is a loop by design, since each inherits from it.
	inherits := false
	for k := len(v.active) - 1; k >= 0 && v.active[k].at == a.at; k-- {
		s := v.active[k].schema
		inherits = inherits || s.logic != nil && s.logic.discriminator != nil
		if s != a.schema {
			continue
		}
		if !inherits {
			v.unsure("the schema is a loop of references")
		}
		return v.skip(a.at)
	}
	v.active = append(v.active, a)
	end := v.value(a.schema, a.at)
	v.active = v.active[:len(v.active)-1]
	v.work += max(end, ^end) - a.at
	return end
}

// passes reports whether the value fits a schema, and keeps its marks if so.
func (v *Validator) passes(s *Schema, i int) bool {
	o := v.attempt(s, i, nil)
	if o.end >= 0 {
		v.marks.add(o.marks)
	}
	return o.end >= 0
}

// apply is value for a schema that must hold, on a value that is read more than once.
func (v *Validator) apply(s *Schema, i int, host *Schema) int {
	o := v.attempt(s, i, host)
	if o.end >= 0 {
		v.marks.add(o.marks)
	} else if v.explaining {
		return v.enter(application{s, i, host})
	}
	return o.end
}
