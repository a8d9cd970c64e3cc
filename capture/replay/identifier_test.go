package replay

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// carry says what becomes of a later request, once creation has had the reply now in place of then.
func carry(creation, then, now string, later *run.Exchange) (j *job, complete bool) {
	var c carried
	j = new(job)
	j.load(exchange(creation, then))
	j.given = handouts(nil, exchange(creation, now))
	c.learn(j)
	j.load(later)
	return j, c.apply(j)
}

func TestIdentifiersAreCarried(t *testing.T) {
	const a, b = "aaaaaaaa-1111-2222-3333-444444444444", "bbbbbbbb-1111-2222-3333-444444444444"
	const one, nine = `201 {"id":1}`, `201 {"id": 99}`
	for _, c := range [][5]string{
		{"POST /v1/pets", one, nine, "GET /v1/pets/1/toys/1?limit=1&petId=1&pet_ids=2,1&id=1", "/v1/pets/99/toys/1?limit=1&petId=99&pet_ids=2,99&id=1"},
		{"POST /pets", one, nine, `PUT /pets/1.json { "id" : 1, "age":1, "owner":{"id":1}}`, `/pets/99.json { "id" : 99, "age":1, "owner":{"id":1}} stale`},
		{"POST /pets", one, nine, `POST /orders {"id":1,"petId":"1","pet":{"id":1},"pets":[1,11],`, `/orders {"id":1,"petId":"99","pet":{"id":99},"pets":[99,11],`},
		{"POST /pets", one, nine, "POST /orders HTTP/1.1|Content-Type: application/x-www-form-urlencoded||n=1&pet=1", "/orders n=1&pet=99"},
		{"POST /categories/create", `200 {"data":{"id":1}}`, `200 {"data":{"id":"x y"}}`, `PUT /category/1 {"id":1}`, `/category/x%20y {"id":"x y"}`},
		{"POST /silences", `200 {"silenceID":"` + a + `"}`, `200 {"silenceID":"` + b + `"}`, "PUT /any/" + a + `?q=` + a + ` ["` + a + `"]`, "/any/" + b + `?q=` + b + ` ["` + b + `"]`},
		{"POST /register", "201 Location: http://h/users/1||", "201 Location: /users/5||", "GET /users/1", "/users/5"},
		{"POST /indexes", `202 {"taskUid":1}`, `202 {"taskUid":5}`, "GET /tasks/1/indexes/1", "/tasks/5/indexes/1"},
		{"POST /pets", `201 [{"id":1},{"id":2}]`, `201 [{"id":2},{"id":3}]`, "GET /pets/1/pets/2", "/pets/2/pets/3"},
		{"POST /pets", "201 1", "201 5", "GET /pets/1", "/pets/5"},
		{"POST /pets", `201 {"name":"a/b"}`, `201 {"name":"a/b"}`, "GET /pets/a%2fb", "/pets/a%2fb"},
		{"POST /pets", `200 {"code":200,"paid":1}`, `200 {"code":201,"paid":2}`, "GET /pets/200?pa=1", "/pets/200?pa=1"},
		{"GET /pets", `200 [{"id":1}]`, `200 [{"id":2}]`, "DELETE /pets/1", "/pets/1"},
		{"POST /pets", `201 {"id":1,"name":"1"}`, `201 {"id":99,"name":"1"}`, `PUT /pets/1 {"name":"1","petName":"1"}`, `/pets/99 {"name":"1","petName":"1"}`},
		{"POST /pets", one, nine, `POST /adoptions {"animalId":1}`, `/adoptions {"animalId":1} stale`},
		{"POST /pets", one, one, `POST /adoptions {"animalId":1}`, `/adoptions {"animalId":1}`},
		{"POST /pets", one, "400", "GET /pets/1", "/pets/1 incomplete"},
	} {
		j, complete := carry(c[0], c[1], c[2], exchange(c[3], ""))
		got := strings.TrimSpace(string(j.target) + " " + string(j.body))
		if !complete {
			got += " incomplete"
		}
		if j.result.MayBeStale {
			got += " stale"
		}
		if got != c[4] {
			t.Errorf("after %s, %s became %s", c[1], c[3], got)
		}
	}
}

func TestAnETagIsCarried(t *testing.T) {
	j, _ := carry("GET /pets/1", `200 ETag: "a"||`, `200 ETag: W/"bb"||`, exchange(`PUT /pets/1 HTTP/1.1|A: "a"|if-match: "a"|B: 1||`, ""))
	if string(j.headers) != written(`A: "a"|if-match: W/"bb"|B: 1|`) {
		t.Errorf("the headers became %q", j.headers)
	}
}

func TestNeeds(t *testing.T) {
	s := sequence(t,
		exchange("POST /owners", `201 {"id":1}`),
		exchange("POST /owners", `201 {"id":2}`),
		exchange(`POST /pets {"ownerId":1}`, `201 {"id":1,"owner":{"id":1}}`),
		exchange(`POST /pets {"ownerId":2}`, `201 {"id":2}`),
		exchange("PATCH /pets/1", ""), // 5
		exchange("PATCH /pets/1", "400"),
		exchange("POST /pets/1/toys", "201"),
		exchange("GET /pets/1", "500"),
		exchange("DELETE /pets/2", "204"),
		exchange("GET /pets/2/toys", "500"), // 10
		exchange("POST /pets {}", "500"),
		exchange("GET /search", `200 {"hits":[{"ownerId":2}]}`),
		exchange("PUT /notes/a", "201"),
		exchange("GET /notes/a", "500"),
		exchange("GET /owners/1", "500"), // 15
		exchange("GET /owners/stats", "500"),
	)
	for wanted, want := range map[int64][]int64{8: {1, 3, 5, 7, 8}, 10: {2, 4, 9, 10}, 11: {11}, 12: {2, 12}, 14: {13, 14}, 15: {1, 15}, 16: {1, 2, 16}} {
		if got, err := s.Needs([]int64{wanted}, Options{}); err != nil || !slices.Equal(got[wanted], want) {
			t.Errorf("exchange %d needs %v, %v; want %v", wanted, got, err, want)
		}
	}
}

func FuzzCarry(f *testing.F) {
	f.Add(`{"id":1,"a":[{"name":"b\""}]}`, "/pets/1.x?id=1,1&", `{"id":1,"pets":[1,"1"]}`)
	f.Fuzz(func(t *testing.T, reply, target, body string) {
		later := &run.Exchange{Method: "PUT", Target: target, Request: run.Message{Body: []byte(body)}}
		if j, _ := carry("POST /pets", "201 "+reply, "201 "+reply, later); string(j.body) != body {
			t.Errorf("with the same reply, %q became %q", body, j.body)
		}
		j, _ := carry("POST /pets", `201 {"id":1}`, `201 {"id":"x"}`, later)
		if json.Valid([]byte(body)) && !json.Valid(j.body) {
			t.Errorf("%q became %q", body, j.body)
		}
	})
}

func TestAForeignKeyOfAnyNameMayBeStale(t *testing.T) {
	for reply, want := range map[string]bool{
		`400 Invalid pk "1" - object does not exist.`: true, "404 Couldn't find Section": true, "422 SECTION_DOES_NOT_EXIST": true,
		"400 Section 1 could not be found": true, "422 The selected section is invalid.": true, "400 the title is too long": false,
	} {
		j, _ := carry("POST /shelves", `201 {"id":1}`, `201 {"id":51}`, exchange(`POST /books {"section":1}`, "500"))
		if j.heed(exchange("POST /books", reply)); j.result.MayBeStale != want {
			t.Errorf("%s: got %t", reply, !want)
		}
	}
}
