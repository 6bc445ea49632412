package filetext

import (
	"strings"
	"testing"
)

// In each text, the lines that hold CANARY must be withheld, and no other.
func TestHoldsSecret(t *testing.T) {
	for _, text := range []string{
		"db_password = \"CANARY\"\nname = \"external-secrets\"\nenable_secrets = true\ntoken = var.token",
		"env:\n- name: DB_PASSWORD\n  value: CANARY\n- name: PORT\n  value: \"80\"\n- value: CANARY\n  name: API_KEY",
		"env: [{name: TOKEN, value: CANARY}]\nsecretName: tls\nautomountServiceAccountToken: true",
		"args:\n  - --verbose\n  - --password\n  - CANARY\n  - --port\n  - --db-password=CANARY\n  - --token-file\n  - /run/token",
		"command: [run, --token, CANARY]\nimage: example.com/app@sha256:00",
		"run: |\n  login --password \\\n    CANARY\n  echo done",
		"private_key = <<EOT\n  CANARY\n  key: CANARY\nEOT\nport = 1",
		"password: |\n  CANARY\nexternal-secrets:\n  webhook:\n    port: 10250",
		"url: postgres://app:CANARY@db/shop\nsource: ssh://git@example.com/a.git\nrepo: https://CANARY@example.com/a.git",
		"PassPhrase: CANARY\nDB_PWD=CANARY\ndb.pass: CANARY\nCredentials: CANARY\nlicenseKey: CANARY\nSENTRY_DSN: CANARY\nkey: zone",
		"header: Bearer CANARY1234\nline: Authorization: Basic CANARY1234",
		`{"kind": "Secret", "data": {"a": "CANARY"}}`,
	} {
		source := NewSource("a", []byte(text))
		for i, line := range strings.Split(text, "\n") {
			if got := source.HoldsSecret(i + 1); got != strings.Contains(line, "CANARY") {
				t.Errorf("HoldsSecret is %t for %q in\n%s", got, line, text)
			}
		}
	}
}
