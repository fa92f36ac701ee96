package secret

import "strings"

// meaning is what a name says about the value that goes with it.
type meaning int

const (
	harmless meaning = iota
	// mayBeSecret is the meaning of "key", which is as often the key of a table or of a file in a bucket.
	mayBeSecret
	// credential is the meaning of "token" and "secret". Sentences use those words too.
	credential
	password
	// header is the meaning of Authorization and Cookie, whose values have several words.
	header
)

func isOfName(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// meaningOf reads a name such as hf_token, --api-key, secretAccessKey or PGPASSWORD, word by word.
func meaningOf(name string) (m meaning) {
	var before string
	for start := 0; start < len(name); {
		if !isLetter(name[start]) {
			start++
			continue
		}
		word := name[start:endOfPiece(name, start)]
		switch own := meaningOfWord(word, before); {
		case own != harmless:
			m = max(m, own)
		case !isOneOf(word, "base", "value", "data", "string", "str",
			"b", "hash", "header", "json", "prod", "old", "new", "access"):
			m = harmless // The name is about the credential, as password_file and token_id are.
		}
		before, start = word, start+len(word)
	}
	return m
}

func meaningOfWord(word, before string) meaning {
	endsIn := func(suffix string) bool {
		return len(word) >= len(suffix) && strings.EqualFold(word[len(word)-len(suffix):], suffix)
	}
	switch {
	case endsIn("password"), endsIn("passwd"), endsIn("passphrase"), endsIn("pwd"):
		return password
	case isOneOf(word, "authorization", "cookie"):
		return header
	case endsIn("token"):
		if isOneOf(before, "pad", "eos", "bos", "unk", "sep", "cls", "mask", "per") { // These are a tokenizer's.
			return harmless
		}
		return credential
	case endsIn("secret"), endsIn("apikey"), endsIn("accesskey"), endsIn("secretkey"),
		isOneOf(word, "auth", "pass", "pw", "creds", "credential", "credentials", "sig", "signature", "pat", "jwt"):
		return credential
	case isOneOf(word, "key") && isOneOf(before, "api", "access", "account", "private", "license", "master", "encryption"):
		return credential
	case isOneOf(word, "key", "session", "sessionid", "sas"):
		return mayBeSecret
	}
	return harmless
}

// passwordFlagsOf returns the one-letter flags in which that program takes a password.
// Other programs use them for ports and paths.
func passwordFlagsOf(program string) string {
	switch {
	case strings.HasPrefix(program, "mysql"), strings.HasPrefix(program, "mariadb"), strings.HasPrefix(program, "mongo"),
		isOneOf(program, "sshpass", "login", "cqlsh", "beeline", "7z"):
		return "p"
	case isOneOf(program, "redis-cli", "valkey-cli"):
		return "a"
	case isOneOf(program, "sqlcmd", "bcp", "unzip", "zip"):
		return "P"
	case strings.HasPrefix(program, "ldap"):
		return "w"
	}
	return ""
}
