package audit

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/textfile"
)

// PrivateKey reads the file that --sign names. It returns nil if that is none.
func PrivateKey(path string) (ed25519.PrivateKey, error) {
	return readKey[ed25519.PrivateKey]("--sign", path, "PRIVATE KEY", x509.ParsePKCS8PrivateKey,
		"make one with: openssl genpkey -algorithm ed25519 -out private.pem")
}

// PublicKey reads the file that --key names. It returns nil if that is none.
func PublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey]("--key", path, "PUBLIC KEY", x509.ParsePKIXPublicKey,
		"get it from the private one with: openssl pkey -in private.pem -pubout -out public.pem")
}

// readKey quotes nothing of the file in its errors, since it may hold a secret.
func readKey[K ~[]byte](flag, path, label string, parse func([]byte) (any, error), remedy string) (K, error) {
	if path == "" {
		return nil, nil
	}
	if strings.Contains(path, "-----") || strings.Contains(path, privateKeyStart) {
		return nil, fault.Input("%s takes the name of a file, and was given a key itself", flag).
			Advise("save it in a file")
	}
	text, err := textfile.Read(path, 1<<20)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, fault.Input("%s %s: %w", flag, path, err).Advise("name a PEM file, or %s", remedy)
	}
	found := "no key in PEM form"
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := parse(block.Bytes)
		if key, ok := parsed.(K); ok && block.Type == label {
			return key, nil
		}
		found = describeKey(block.Type, label)
	}
	return nil, fault.Input("%s %s: it holds %s, and an Ed25519 %s is needed; %s",
		flag, path, found, strings.ToLower(label), remedy)
}

// privateKeyStart opens every Ed25519 private key in base64.
const privateKeyStart = "MC4CAQAwBQYDK2Vw"

func describeKey(label, wanted string) string {
	switch {
	case label == "ENCRYPTED PRIVATE KEY":
		return "an encrypted key, which openssl pkey can decrypt"
	case label == "OPENSSH PRIVATE KEY":
		return "an OpenSSH key"
	case label != wanted && (label == "PRIVATE KEY" || label == "PUBLIC KEY"):
		return "a " + strings.ToLower(label)
	}
	return "a damaged key or one of another kind"
}
