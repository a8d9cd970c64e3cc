package study

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse"
)

// Shard is share K of N, counted from 1. The zero value is the whole. It is a flag's value.
type Shard struct{ K, N int }

// Set reads "K/N".
func (s *Shard) Set(text string) error {
	k, n, _ := strings.Cut(text, "/")
	s.K, _ = strconv.Atoi(k)
	s.N, _ = strconv.Atoi(n)
	if s.K < 1 || s.K > s.N {
		return errors.New("write it as K/N with K from 1 to N, such as 3/10")
	}
	return nil
}

func (s *Shard) String() string {
	if s.N == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.K, s.N)
}

// Type names the value in a flag's help.
func (*Shard) Type() string { return "K/N" }

// Of takes every Nth input. Neighbours are repetitions of about the same size, so the shares come out even.
func (s Shard) Of(inputs []analyse.Input) (share []analyse.Input) {
	for i, in := range inputs {
		if s.N == 0 || i%s.N == s.K-1 {
			share = append(share, in)
		}
	}
	return share
}
