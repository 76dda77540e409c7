package pull

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
)

const maxRedirects = 10

// A Tag lets a host say that the bundle at a URL has not changed.
type Tag struct {
	URL      string `json:"url_sha256,omitempty"` // the URL itself may hold a token
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
}

// HTTPS returns the source at an address. Its errors do not repeat the address.
func HTTPS(transport http.RoundTripper, address string) Source {
	client := &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	id := bundle.Digest(sha256.Sum256([]byte(address))).String()
	return func(ctx context.Context, have Tag) (*bundle.Bundle, Tag, error) {
		if have.URL != id {
			have = Tag{URL: id}
		}
		b, tag, err := fetch(ctx, client, address, have)
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the download timed out")
		}
		return b, tag, err
	}
}

func checkRedirect(r *http.Request, via []*http.Request) error {
	r.Header.Del("Referer")
	switch {
	case r.URL.Scheme != "https":
		return errors.New("the host redirects to an address that is not https")
	case len(via) > maxRedirects:
		return errors.New("the host redirects too often")
	}
	return nil
}

func fetch(ctx context.Context, client *http.Client, address string, have Tag) (*bundle.Bundle, Tag, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, have, err
	}
	if have.ETag != "" {
		request.Header.Set("If-None-Match", have.ETag)
	} else if have.Modified != "" {
		request.Header.Set("If-Modified-Since", have.Modified)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, have, err
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && have.ETag+have.Modified != "":
		return nil, have, nil
	case code != http.StatusOK:
		return nil, have, fmt.Errorf("the host answers %d %s", code, http.StatusText(code))
	}
	b, err := readBundle(response)
	return b, Tag{have.URL, response.Header.Get("ETag"), settledTime(response.Header)}, err
}

func readBundle(r *http.Response) (*bundle.Bundle, error) {
	if r.ContentLength > abi.MaxBundleBytes {
		return nil, fmt.Errorf("the download is over the limit of %d MiB", abi.MaxBundleBytes>>20)
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, abi.MaxBundleBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the download was cut short: %w", err)
	}
	return bundle.Open(data)
}

// settledTime returns when the file was modified, unless that was in this very
// second: another change within it would have the same time, and be missed.
func settledTime(h http.Header) string {
	modified, err := http.ParseTime(h.Get("Last-Modified"))
	if now, _ := http.ParseTime(h.Get("Date")); err != nil || !modified.Before(now) {
		return ""
	}
	return h.Get("Last-Modified")
}
