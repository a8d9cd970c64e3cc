package demo

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Document takes the text of testdata/demo/openapi.yaml and returns the document that goes with the
// named switches. Only no-scheme changes it, since F202 is a fault of the document alone.
func Document(original []byte, switches ...string) ([]byte, error) {
	if !slices.Contains(switches, noScheme) {
		return original, nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal(original, &root); err != nil {
		return nil, fmt.Errorf("reading the demo's document: %w", err)
	}
	dropSecurity(&root)
	return yaml.Marshal(&root)
}

func dropSecurity(n *yaml.Node) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if key := n.Content[i].Value; key == "security" || key == "securitySchemes" {
			n.Content = slices.Delete(n.Content, i, i+2)
			i -= 2
		}
	}
	for _, child := range n.Content {
		dropSecurity(child)
	}
}
