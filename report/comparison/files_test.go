package comparison

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// filesOf returns the contents of a comparison's files, by name.
func filesOf(t *testing.T, c *Comparison) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	safe := regexp.MustCompile(`^[\w-]{1,200}\.(svg|pdf|tex)$`)
	for _, f := range c.Files() {
		var out bytes.Buffer
		if err := f.Write(&out); err != nil || files[f.Name] != nil || !safe.MatchString(f.Name) {
			t.Fatalf("%s is named twice, unsafe or not written: %v", f.Name, err)
		}
		files[f.Name] = out.Bytes()
	}
	return files
}

func TestFiguresAreSoundAndSafelyNamed(t *testing.T) {
	figures := 0
	for name, svg := range filesOf(t, example(strings.Repeat(hostile, 3), hostile)) {
		if filepath.Ext(name) != ".svg" {
			continue
		}
		figures++
		if bytes.Contains(svg, []byte("NaN")) {
			t.Errorf("%s has a NaN", name)
		}
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			start, isStart := token.(xml.StartElement)
			if err != nil || isStart && !strings.Contains(" svg g path text ", " "+start.Name.Local+" ") {
				t.Fatalf("%s: %v, %v", name, token, err)
			}
		}
	}
	if figures != 7 {
		t.Errorf("%d figures", figures)
	}
}

func TestEmptyPlotsAreLeftOutAndBandsExplained(t *testing.T) {
	c := example("shop", "fuzz")
	zeros := []Number{0, 0}
	c.Curves[1].Lines = []Line{{"fuzz", zeros, zeros, zeros}}
	c.Metrics[0].Cells[2].Values = zeros
	c.Metrics[0].Ranking.P = Unknown()
	files := filesOf(t, c)
	isNoPDF := func(name string) bool { return filepath.Ext(name) != ".pdf" }
	drawn := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), isNoPDF)
	want := []string{"boxes-faults-shop.pdf", "curve-faults-seconds-shop.pdf", "overlap-shop.pdf", "overlap-shop_.pdf"}
	if !slices.Equal(drawn, want) {
		t.Errorf("got %q", drawn)
	}
	if !bytes.Contains(files["curve-faults-seconds-shop.svg"], []byte("band spans the lowest to the highest run")) {
		t.Error("the band is not explained")
	}
}

// needLaTeX skips a test unless the packages that the tables need are installed. Debian ships them apart from pdflatex.
func needLaTeX(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	for _, name := range []string{"lmodern", "booktabs", "float", "geometry", "graphicx"} {
		if err := exec.CommandContext(t.Context(), "kpsewhich", name+".sty").Run(); err != nil {
			t.Skipf("LaTeX's package %s is not installed", name)
		}
	}
}

func pdfLaTeX(t *testing.T, dir, name string) (log string) {
	t.Helper()
	arguments := []string{"-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", name}
	compile := exec.CommandContext(t.Context(), "pdflatex", arguments...)
	compile.Dir = dir
	out, err := compile.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestAPaperCompilesFromTheFiles(t *testing.T) {
	needLaTeX(t)
	files := filesOf(t, example(hostile, hostile))
	paper := `\documentclass[twocolumn]{article}\usepackage{lmodern}\usepackage[T1]{fontenc}` +
		`\usepackage{booktabs,graphicx}\begin{document}`
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch filepath.Ext(name) {
		case ".pdf":
			paper += `\par\includegraphics[width=\linewidth]{` + name + "}\n"
		case ".tex":
			label := strings.TrimSuffix(strings.Replace(name, "table-", "tab:", 1), ".tex")
			paper += `\par\input{` + name + `} See \ref{` + label + "}.\n"
		}
	}
	files["paper.tex"] = []byte(paper + `\end{document}`)
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	pdfLaTeX(t, dir, "paper.tex")
	log := pdfLaTeX(t, dir, "paper.tex")
	if strings.Contains(log, "undefined references") || strings.Contains(log, "multiply") {
		t.Errorf("a label is missing, or given twice:\n%s", log)
	}
}
