package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_requests 1000000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  %s
}`

func nginx(dir string, config func(address string) string) (*server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, strings.ReplaceAll(address, ":", "-")+".conf")
	if err := os.WriteFile(path, fmt.Appendf(nil, nginxConfig, config(address)), 0o600); err != nil {
		return nil, err
	}
	return launch(address, "nginx", "-p", dir, "-c", path)
}

// nginxAPI starts nginx as an API whose replies are 1 KB of JSON, no two alike. It serves the files in
// dir under /files/. If secureAddress is set, it also takes HTTP/2 over TLS there.
func nginxAPI(dir, secureAddress string) (*server, error) {
	var tags []string
	for i := range 14 {
		tags = append(tags, fmt.Sprintf(`{"id":%d,"name":"tag-%x","weight":%d.5,"visible":%t}`, 100+i*37, i*7919, i*13%10, i%3 == 0))
	}
	body := `{"id":"$request_id","self":"$request_uri","updatedAt":$msec,"status":"available","tags":[` + strings.Join(tags, ",") + `],` +
		`"description":"A friendly dog of middling size that likes long walks, and is good with children."}`
	var secure string
	if secureAddress != "" {
		secure = "listen " + secureAddress + " ssl http2; ssl_certificate certificate.pem; ssl_certificate_key key.pem;"
	}
	return nginx(dir, func(address string) string {
		return fmt.Sprintf(`server { listen %s; %s default_type application/json;
    location / { return 200 '%s'; } location /files/ { alias %s/; } location = /count { stub_status; } }`,
			address, secure, body, dir)
	})
}

// nginxProxy starts nginx as a proxy that keeps its connections to the target and records nothing.
func nginxProxy(dir, target string) (*server, error) {
	return nginx(dir, func(address string) string {
		return fmt.Sprintf(`upstream api { server %s; keepalive 256; keepalive_requests 1000000000; }
  server { listen %s; location / { proxy_pass http://api; proxy_http_version 1.1; proxy_set_header Connection ""; } }`, target, address)
	})
}

// countRequests runs work and returns how many requests the API received meanwhile, by its own count.
func countRequests(api *server, work func() error) (int64, error) {
	before, err := received(api)
	if err == nil {
		err = work()
	}
	if err != nil {
		return 0, err
	}
	after, err := received(api)
	return after - before - 1, err
}

func received(api *server) (requests int64, err error) {
	reply, err := http.Get("http://" + api.Address + "/count")
	if err != nil {
		return 0, err
	}
	defer func() { _ = reply.Body.Close() }()
	status, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err
	}
	var accepted, handled int64
	_, counts, _ := strings.Cut(string(status), "requests")
	_, err = fmt.Sscan(counts, &accepted, &handled, &requests)
	return requests, err
}
