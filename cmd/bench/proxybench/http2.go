package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// prepareHTTP2 makes the API's certificate, and the list of URLs that h2load goes through.
func prepareHTTP2(dir string) error {
	var urls strings.Builder
	for i := range 4096 {
		fmt.Fprintf(&urls, "/pets/%d?limit=%d\n", i*7919%1_000_000, i%50)
	}
	if err := os.WriteFile(filepath.Join(dir, "urls"), []byte(urls.String()), 0o600); err != nil {
		return err
	}
	openssl := exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost",
		"-keyout", "key.pem", "-out", "certificate.pem")
	openssl.Dir = dir
	return openssl.Run()
}

// h2load sends GETs over HTTP/2 and TLS, atOnce on each connection.
func (b *bench) h2load(address string, atOnce int) *exec.Cmd {
	return exec.Command("h2load", "-c", strconv.Itoa(b.connections), "-m", strconv.Itoa(atOnce),
		"-D", strconv.Itoa(b.seconds), "-H", "authorization: Bearer 6a3e9b221eb250de6e79101239eeac16",
		"-B", "https://"+address, "-i", filepath.Join(b.dir, "urls"))
}
