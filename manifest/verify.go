package manifest

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"fmt"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// ErrMismatch matches, through errors.Is, the error about a manifest that fails a check.
var ErrMismatch = fault.ErrFailed

// Options say how far [Verify] goes.
type Options struct {
	// Key is the signer to trust. With one, a manifest that it did not sign fails.
	Key ed25519.PublicKey
	// Replay checks the input files, runs the design again with Runner, and compares the figures.
	Replay bool
	Runner opsemu.Runner
}

// A Report says what was checked, and what was found.
type Report struct {
	Verified bool    `json:"verified"` // no check failed
	Signed   bool    `json:"signed"`   // by some key
	Trusted  bool    `json:"trusted"`  // by Options.Key
	Checks   []Check `json:"checks"`   // digest, signature, inputs and figures

	// These are set only if the digest and the signature are sound.
	Digest   string  `json:"digest,omitzero"`
	Version  string  `json:"version,omitzero"`  // of the program that wrote the manifest
	Previous *string `json:"previous,omitzero"` // the digest of the manifest that it amends
}

// A Check is one part of a verification. Its Status is n/a if it was not made.
type Check struct {
	Name   string        `json:"name"`
	Status opsemu.Status `json:"status"`
	Detail string        `json:"detail"`
}

// The places of the checks in a Report.
const (
	digestCheck = iota
	signatureCheck
	inputsCheck
	figuresCheck
)

// Verify checks the manifest at path. If a check fails it returns both the report and an error that
// names what differs.
func Verify(ctx context.Context, path string, o Options) (*Report, error) {
	if o.Key != nil && len(o.Key) != ed25519.PublicKeySize {
		return nil, fault.Input("the key is no Ed25519 public key").
			Advise("give one of %d bytes", ed25519.PublicKeySize)
	}
	m, report, err := open(path, o.Key)
	if err != nil {
		return report, err
	}
	if !o.Replay {
		report.note(inputsCheck, opsemu.NotApplicable, "a replay would hash the files")
		report.note(figuresCheck, opsemu.NotApplicable, "a replay would run the design again")
	} else if err := m.replay(ctx, o.Runner, report); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := report.failure(); err != nil {
		return report, fmt.Errorf("%s: %w", path, err)
	}
	report.Verified = true
	return report, nil
}

func checkSeal(s *seal, body []byte, changed []string, key []byte) *Report {
	r := &Report{}
	for _, name := range []string{"digest", "signature", "inputs", "figures"} {
		r.Checks = append(r.Checks, Check{name, opsemu.NotApplicable, "an earlier check failed"})
	}
	if changed != nil {
		r.note(digestCheck, opsemu.Fail, "changed since the manifest was sealed: %s", some(changed))
		return r
	}
	r.note(digestCheck, opsemu.Pass, "it matches the content")
	r.Signed = s.Algorithm == signed && s.signs(body)
	r.Trusted = r.Signed && bytes.Equal(key, fromBase64(s.PublicKey))
	switch {
	case r.Trusted:
		r.note(signatureCheck, opsemu.Pass, "trusted: it was made with the given key")
	case r.Signed && key != nil:
		r.note(signatureCheck, opsemu.Fail, "the signature was made with another key, %s", s.PublicKey)
	case r.Signed:
		r.note(signatureCheck, opsemu.Pass,
			"valid but not trusted: no key was given to hold against the manifest's own, %s", s.PublicKey)
	case s.Algorithm == signed:
		r.note(signatureCheck, opsemu.Fail, "the signature does not match the content")
	case key != nil:
		r.note(signatureCheck, opsemu.Fail, "the manifest is unsigned, so the key cannot vouch for it")
	default:
		r.note(signatureCheck, opsemu.NotApplicable, "unsigned, so anyone could have written it")
	}
	return r
}

func (r *Report) note(check int, status opsemu.Status, format string, args ...any) {
	r.Checks[check].Status, r.Checks[check].Detail = status, fmt.Sprintf(format, args...)
}

// failure returns the first check that failed as an error, or nil.
func (r *Report) failure() error {
	for _, c := range r.Checks {
		if c.Status == opsemu.Fail {
			return fault.Failed("%s", c.Detail)
		}
	}
	return nil
}

// some lists the first few of some findings.
func some(findings []string) string {
	const most = 6
	if len(findings) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(findings[:most], ", "), len(findings)-most)
	}
	return strings.Join(findings, ", ")
}
