package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// SelfSigned returns the content of a TLS Secret. Its certificate suits a server or a client, and is its own authority.
func SelfSigned(dnsName string) map[string]string {
	key := testkit.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{dnsName}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: testkit.Get(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}))
	return map[string]string{"tls.crt": certificate, "ca.crt": certificate, "tls.key": string(testkit.Get(keyutil.MarshalPrivateKeyToPEM(key)))}
}
