package schema

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton matches ASCII text with one table look-up a byte, about ten times as fast as package
// regexp. It exists only for patterns that need few states.
type automaton struct {
	next [][utf8.RuneSelf]uint16
	// accepts says whether text that ends in each state matches.
	accepts []bool
}

const maxStates = 300

// match has no answer for text that is not ASCII.
func (a *automaton) match(text []byte) (matched, answered bool) {
	var state uint16
	for _, c := range text {
		if c >= utf8.RuneSelf {
			return false, false
		}
		state = a.next[state][c]
	}
	return a.accepts[state], true
}

// programOf takes only what package regexp has compiled, and so cannot fail.
func programOf(re2 string) *syntax.Prog {
	parsed, _ := syntax.Parse(re2, syntax.Perl)
	program, _ := syntax.Compile(parsed.Simplify())
	return program
}

// newAutomaton is the subset construction over the program that package regexp would run.
func newAutomaton(program *syntax.Prog) *automaton {
	if len(program.Inst) > 2*maxStates || slices.ContainsFunc(program.Inst, looksAround) {
		return nil
	}
	a, start := &automaton{}, uint32(program.Start)
	states := [][]uint32{closure(program, []uint32{start}, syntax.EmptyBeginText)}
	numbers := map[string]uint16{}
	for i := 0; i < len(states); i++ {
		if len(states) > maxStates {
			return nil
		}
		end := syntax.EmptyEndText
		if i == 0 {
			end |= syntax.EmptyBeginText
		}
		a.accepts = append(a.accepts, slices.ContainsFunc(closure(program, states[i], end), func(pc uint32) bool {
			return program.Inst[pc].Op == syntax.InstMatch
		}))
		var row [utf8.RuneSelf]uint16
		var previous []uint32
		for c := range row {
			// A match may begin at any character.
			moved := append(step(program, states[i], rune(c)), start)
			if slices.Equal(moved, previous) {
				row[c] = row[c-1]
				continue
			}
			state := closure(program, moved, 0)
			key := fmt.Sprint(state)
			if numbers[key] == 0 {
				numbers[key], states = uint16(len(states)), append(states, state)
			}
			row[c], previous = numbers[key], moved
		}
		a.next = append(a.next, row)
	}
	return a
}

// looksAround reports an assertion other than the two ends of the text.
func looksAround(in syntax.Inst) bool {
	return in.Op == syntax.InstEmptyWidth && syntax.EmptyOp(in.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
}

// step reads one character. A match that has been found stays found.
func step(program *syntax.Prog, state []uint32, c rune) (moved []uint32) {
	for _, pc := range state {
		switch in := &program.Inst[pc]; {
		case in.Op == syntax.InstMatch:
			return []uint32{pc}
		case in.Op != syntax.InstEmptyWidth && in.MatchRune(c):
			moved = append(moved, in.Out)
		}
	}
	return moved
}

// closure follows the instructions that read nothing, and keeps those that wait for something.
func closure(program *syntax.Prog, from []uint32, holds syntax.EmptyOp) (state []uint32) {
	seen := make([]bool, len(program.Inst))
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		pc := queue[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch in := &program.Inst[pc]; {
		case in.Op == syntax.InstAlt || in.Op == syntax.InstAltMatch:
			queue = append(queue, in.Out, in.Arg)
		case in.Op == syntax.InstNop || in.Op == syntax.InstCapture,
			in.Op == syntax.InstEmptyWidth && syntax.EmptyOp(in.Arg)&^holds == 0:
			queue = append(queue, in.Out)
		case in.Op != syntax.InstFail:
			state = append(state, pc)
		}
	}
	slices.Sort(state)
	return state
}
