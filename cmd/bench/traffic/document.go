package traffic

import (
	"fmt"
	"strings"
)

// Origin and basePath are where the imagined API is served.
const (
	Origin   = "http://127.0.0.1:3000"
	basePath = "/api/v1"
)

const collectionPaths = `
"/c%[1]d": {
  "get": {"operationId": "list%[1]d", "parameters": [{"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 50}}, {"name": "q", "in": "query", "schema": {"type": "string"}}],
    "responses": {"200": {"description": "Items", "content": {"application/json": {"schema": {"type": "array", "items": {"$ref": "#/components/schemas/Item%[1]d"}}}}}, %[2]s}},
  "post": {"operationId": "add%[1]d", %[3]s, "responses": {"201": %[4]s, %[2]s}}},
"/c%[1]d/{id}": {
  "parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}],
  "get": {"operationId": "get%[1]d", "responses": {"200": %[4]s, %[2]s}},
  "put": {"operationId": "put%[1]d", %[3]s, "responses": {"200": %[4]s, %[2]s}},
  "delete": {"operationId": "delete%[1]d", "responses": {"204": {"description": "Deleted"}, %[2]s}}}`

const itemSchema = `
"Item%d": {"type": "object", "required": ["id", "title", "state"], "properties": {
  "id": {"type": "integer", "minimum": 1}, "title": {"type": "string", "maxLength": 80}, "body": {"type": "string"},
  "state": {"type": "string", "enum": ["open", "closed"]}, "rank": {"type": "number"}, "locked": {"type": "boolean"},
  "created_at": {"type": "string", "format": "date-time"}, "due": {"type": "string", "nullable": true},
  "colour": {"type": "string", "pattern": "^[0-9a-f]{6}$"}, "tags": {"type": "array", "items": {"type": "string"}},
  "owner": {"$ref": "#/components/schemas/Owner"}, "part": {"$ref": "#/components/schemas/Part%d"}}}`

const sharedSchemas = `
"Owner": {"type": "object", "required": ["login"], "properties": {"login": {"type": "string"}, "url": {"type": "string"}, "admin": {"type": "boolean"}}},
"Input": {"type": "object", "required": ["title"], "properties": {"title": {"type": "string", "maxLength": 80}, "rank": {"type": "number"}, "tags": {"type": "array", "items": {"type": "string"}}}},
"Problem": {"type": "object", "required": ["message"], "properties": {"message": {"type": "string"}, "url": {"type": "string"}}},
"Part0": {"type": "integer"}`

// The branches differ only in their last member, so that a validator cannot tell them apart early.
const partSchema = `{"type": "object", "required": ["part", "sort"], "properties": {"part": {"$ref": "#/components/schemas/Part%d"}, "sort": {"enum": ["%c"]}}}`

// Document returns the OpenAPI document of the shape's API, as JSON.
func (s Shape) Document() []byte {
	const problem = `{"description": "Refused", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}}`
	refusals := `"401": ` + problem + `, "404": ` + problem + `, "422": ` + problem
	input := `"requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Input"}}}}`
	paths, schemas := []string{}, []string{sharedSchemas}
	for i := range s.Collections {
		item := fmt.Sprintf(`{"description": "An item", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Item%d"}}}}`, i)
		paths, schemas = append(paths, fmt.Sprintf(collectionPaths, i, refusals, input, item)), append(schemas, fmt.Sprintf(itemSchema, i, s.OneOfDepth))
	}
	for depth := 1; depth <= s.OneOfDepth; depth++ {
		schemas = append(schemas, fmt.Sprintf(`"Part%d": {"oneOf": [`+partSchema+", "+partSchema+", "+partSchema+"]}", depth, depth-1, 'a', depth-1, 'b', depth-1, 'c'))
	}
	return fmt.Appendf(nil, `{"openapi": "3.0.3", "info": {"title": "Generated", "version": "1"}, "servers": [{"url": %q}], "security": [{"token": []}],
"paths": {%s},
"components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": {%s}}}
`, Origin+basePath, strings.Join(paths, ","), strings.Join(schemas, ","))
}
