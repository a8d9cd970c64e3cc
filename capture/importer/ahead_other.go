//go:build !linux

package importer

import "os"

func willRead(*os.File) {}
