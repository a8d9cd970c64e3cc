package curve

import (
	"fmt"
	"testing"
)

func TestRESTgymsAreas(t *testing.T) {
	checkpoints := []Point{{10, 1}, {20, 3}, {50, 3}}
	if area, defined := Trapezoids(checkpoints); area != 110 || !defined {
		t.Errorf("over time: %v", area)
	}
	if area, _ := Trapezoids([]Point{{50, 3}, {10, 1}, {20, 3}}); area != 110 {
		t.Errorf("out of order: %v", area)
	}
	if _, defined := Trapezoids(checkpoints[:1]); defined {
		t.Error("one checkpoint has no area")
	}
	for requests, want := range map[int64]float64{99: 0, 299: 4, 300: 7, 900: 7} {
		if got := Heights(checkpoints, requests); got != want {
			t.Errorf("over %d requests: %v, want %v", requests, got, want)
		}
	}
}

func TestSteps(t *testing.T) {
	s := Steps{{-2, 1}, {4, 2}, {8, 5}}
	got := fmt.Sprint(s.At(-3), s.At(4), s.At(7.9), s.Nearest(-9), s.Nearest(6), s.Nearest(6.1), s.Nearest(99), s.Area(6), s.Area(10))
	if want := "0 2 2 1 2 5 5 8 22"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func ExampleCounting() {
	faults := Counting([]float64{20, 10, 20}, 1)
	fmt.Println(faults.At(15), faults.At(20), faults.Area(50))
	// Output: 1 3 100
}
