package unique

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// BenchmarkBuckets shows how RESTgym's bucketing grows. Its usual case is a few messages, each with an id of its own.
// Its worst is unlike messages from few words, since each opens a bucket and shares a word with most others.
func BenchmarkBuckets(b *testing.B) {
	for name, message := range map[string]func(*rand.Rand) string{"usual": withAnID, "worst": fromFewWords} {
		for _, size := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				messages := make([]string, size)
				for i := range messages {
					messages[i] = message(random)
				}
				for b.Loop() {
					sorted := newBuckets(RuleFor("", false).Threshold)
					for _, m := range messages {
						sorted.add(m)
					}
				}
			})
		}
	}
}

func withAnID(random *rand.Rand) string {
	return fmt.Sprintf("request %d failed in handler%d at line%[2]d of file%[2]d", random.Int64(), random.IntN(20))
}

func fromFewWords(random *rand.Rand) string {
	words := make([]string, 12)
	for i := range words {
		words[i] = fmt.Sprint("word", random.IntN(200))
	}
	return strings.Join(words, " ")
}
