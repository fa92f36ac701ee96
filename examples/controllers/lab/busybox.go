//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
)

// blob is one part of a container image.
type blob struct {
	MediaType, Digest string
	Size              int
	data              []byte
}

func newBlob(kind string, data []byte) blob {
	return blob{"application/vnd.oci.image." + kind, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data), data}
}

// descriptor returns the JSON fields by which a manifest refers to the blob.
func (b blob) descriptor() string {
	return fmt.Sprintf(`"mediaType":%q,"digest":%q,"size":%d`, b.MediaType, b.Digest, b.Size)
}

// busyboxImage returns the parts of an image, with the one that its tag points to last.
// One layer holds the image's name, so that every image has something of its own to download.
func busyboxImage(name string, busybox []byte) []blob {
	programs := []file{{tar.Header{Name: "bin/busybox", Mode: 0o755}, busybox}, {tar.Header{
		Name: "bin/garbage", Mode: 0o755,
	}, []byte("\x7fELF for another machine")}}
	for program := range strings.FieldsSeq("sh sleep tail dd true false") {
		programs = append(programs,
			file{Header: tar.Header{Name: "bin/" + program, Typeflag: tar.TypeSymlink, Linkname: "busybox"}})
	}
	shared, own := layer(programs...), layer(file{tar.Header{Name: "name", Mode: 0o644}, []byte(name)})
	command := "null"
	if name == "pause" {
		command = `["sleep","2147483647"]`
	}
	config := newBlob("config.v1+json", fmt.Appendf(nil,
		`{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin"],"Cmd":%s},`+
			`"rootfs":{"type":"layers","diff_ids":[%q,%q]}}`,
		command, shared.Digest, own.Digest))
	manifest := newBlob("manifest.v1+json", fmt.Appendf(nil,
		`{"schemaVersion":2,"config":{%s},"layers":[{%s},{%s}]}`, config.descriptor(), shared.descriptor(), own.descriptor()))
	blobs := []blob{shared, own, config, manifest}
	if name == "arm-only" {
		blobs = append(blobs, newBlob("index.v1+json", fmt.Appendf(nil,
			`{"schemaVersion":2,"manifests":[{%s,"platform":{"os":"linux","architecture":"arm64"}}]}`, manifest.descriptor())))
	}
	return blobs
}

type file struct {
	tar.Header
	content []byte
}

// layer ignores errors, because it writes well-formed headers to memory.
func layer(files ...file) blob {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, f := range files {
		f.Size = int64(len(f.content))
		_ = archive.WriteHeader(&f.Header)
		_, _ = archive.Write(f.content)
	}
	_ = archive.Close()
	return newBlob("layer.v1.tar", data.Bytes())
}
