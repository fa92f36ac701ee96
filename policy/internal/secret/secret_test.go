package secret_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/internal/secret"
)

// The credentials are made up. Most are plain words, so that only their place in the text can give them away.
func TestMaskHides(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a URL's user and password", "postgres://me:sesame@db:5432/runs", "postgres://***@db:5432/runs"},
		{"a URL's user alone", "'https://sesame@git.example/r'", "'https://***@git.example/r'"},
		{"a password with a slash", "amqp://me:se/same@mq/x", "amqp://***@mq/x"},
		{"a password with an at", "amqp://me:se@same@mq/x", "amqp://***@mq/x"},
		{"a password with an at and then a slash", "amqp://me:se@sa/me@mq/x", "amqp://***@mq/x"},
		{"an address after the quoted URL", `{"u":"amqp://me:sesame@mq","by":"me@x"}`, `{"u":"amqp://***@mq","by":"me@x"}`},
		{"the second of two URLs", "http://a:80/x,redis://:sesame@b", "http://a:80/x,redis://***@b"},
		{"an address with no scheme", "dial app:sesame@tcp(db:3306)/x", "dial app:***@tcp(db:3306)/x"},
		{"a long flag", "train --api-key sesame --lr 0.1", "train --api-key *** --lr 0.1"},
		{"a flag in a list", "['--hf_token', 'open sesame', '--lr']", "['--hf_token', '***', '--lr']"},
		{"a user and a password in a flag", "curl -u app:sesame http://a", "curl -u app:*** http://a"},
		{"a password that clings to its flag", "['mysql', '-uapp', '-psesame', 'db']", "['mysql', '-uapp', '-p***', 'db']"},
		{"a one-letter flag of a login", "docker login -u me -p sesame r.example", "docker login -u me -p *** r.example"},
		{"one of Redis", "redis-cli -p 6379 -a sesame ping", "redis-cli -p 6379 -a *** ping"},
		{"one of SQL Server", "sqlcmd -P sesame", "sqlcmd -P ***"},
		{"one of LDAP", "ldapsearch -w sesame", "ldapsearch -w ***"},
		{"a variable", "PGPASSWORD=a&sesame psql", "PGPASSWORD=*** psql"},
		{"a name that goes on", "SECRET_KEY_BASE=sesame rails", "SECRET_KEY_BASE=*** rails"},
		{"a name in camel case", `{"secretAccessKey": "a b:c", "user": "me"}`, `{"secretAccessKey": "***", "user": "me"}`},
		{"an escaped quote", `{"password":"se\"same"}`, `{"password":"***"}`},
		{"JSON inside JSON", `"{\"token\": \"sesame\"}"`, `"{\"token\": \"***\"}"`},
		{"bytes", "Config(password=b'sesame')", "Config(password=b'***')"},
		{"a wrapper", "password=SecretStr('sesame') x", "password=SecretStr(***) x"},
		{"a tuple", "{'auth': ('app', 'sesame')}", "{'auth': (***)}"},
		{"brackets inside a password", "password=(se)same x", "password=(*** x"},
		{"a struct of Go", "{User:app Password:sesame}", "{User:app Password:***}"},
		{"a hash of Ruby", `{:password=>"sesame"}`, `{:password=>"***"}`},
		{"an assignment with spaces", `os.environ["HF_TOKEN"] = "sesame"`, `os.environ["HF_TOKEN"] = "***"`},
		{"YAML", "client_secret: sesame", "client_secret: ***"},
		{"XML", "<password>sesame</password>", "<password>***</password>"},
		{"a container's variable", `{"name":"DB_PASSWORD","value":"sesame"}`, `{"name":"DB_PASSWORD","value":"***"}`},
		{"a query", "/w?X-Amz-Signature=sesame&part=2", "/w?X-Amz-Signature=***&part=2"},
		{"a connection string", "Uid=app;Pwd=sesame;Server=db", "Uid=app;Pwd=***;Server=db"},
		{"SQL", "CREATE USER a WITH PASSWORD 'sesame'", "CREATE USER a WITH PASSWORD '***'"},
		{"MySQL's SQL", "CREATE USER a IDENTIFIED BY 'sesame'", "CREATE USER a IDENTIFIED BY '***'"},
		{"a header", "Authorization: Token sesame sent", "Authorization: *** sent"},
		{"cookies", "Cookie: a=sesame; b=sesame sent", "Cookie: *** sent"},
		{"a scheme alone", "sent Bearer opensesameplease", "sent Bearer ***"},
		{"a sentence", "the API key hunter2 is wrong", "the API key *** is wrong"},
		{"a sentence with a verb", "the password is hunter2", "the password is ***"},
		{"a key that is no word", "wandb_key='hunter2'", "wandb_key='***'"},
		{"colours", "\x1b[36mtoken\x1b[0m=\x1b[35msesame\x1b[0m", "token=***"},
		{"a random word", "mc alias set admin Kx4pQz9wLm2V", "mc alias set admin ***"},
		{"a token in a path", "'/work/hf_QmZtXkPwRbVnLcJdHsGf/a'", "'/work/***'"},
		{"base64 with slashes", "got Qx/9fK2mZpW7vB4nRt/Hj3 back", "got *** back"},
		{"hexadecimal", "bad 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b", "bad ***"},
		{"a private key", "-----BEGIN EC PRIVATE KEY-----\nab\ncd\n-----END EC PRIVATE " +
			"KEY----- x", "-----BEGIN EC PRIVATE KEY-----***-----END EC PRIVATE KEY----- x"},
		{"one that is cut short", `bad -----BEGIN PRIVATE KEY-----\nab`, "bad -----BEGIN PRIVATE KEY-----***"},
		{"a URL after a word that opens with an at", "@bot amqp://me:sesame@mq", "@bot amqp://***@mq"},
		{"a quoted URL with no host", `{"u":"amqp://me:sesame@","by":"me@x"}`, `{"u":"amqp://***@","by":"me@x"}`},
		{"a user in a long flag", "curl --user app:sesame", "curl --user app:***"},
		{"a proxy's user", "curl --proxy-user app:sesame", "curl --proxy-user app:***"},
		{"a scheme before a word longer than any in a sentence", "Bearer opensesameagain", "Bearer ***"},
		{"a garbled value of six characters", "the token is abc123", "the token is ***"},
		{"a random word at the root", "GET /Kx4pQz9wLm2V", "GET /***"},
		{"a random word in a folder", "GET hooks/Kx4pQz9wLm2V", "GET hooks/***"},
		{"twenty random characters of one case", "got x7k2q9zp4w8m3v6b5n1c", "got ***"},
		{"a long word of which under three quarters can be spoken", "got SesameOpenWide7x9Qz4", "got ***"},
		{"a random word of which no more than half is one letter", "got Xq7Zk9aaaaaa", "got ***"},
		{"long runs of consonants", "got XakrtzvoPemnbvcu", "got ***"},
		{"a quote that is never closed", `password="open sesame`, `password="***`},
		{"an apostrophe in a password", "password=l'ami user=app", "password=*** user=app"},
		{"a list", "password=[open sesame] x", "password=[***] x"},
		{"brackets that end the text", "password=(sesame)", "password=(***)"},
		{"a sign before a bracket inside a password", "password=(se-)same x", "password=(*** x"},
		{"an equals sign inside a value", "token=open=sesame x", "token=*** x"},
		{"padding at the end of a value", "password=se&same=", "password=***"},
		{"an ampersand before no name", "password=se&=same x", "password=*** x"},
		{"a value late in the text", strings.Repeat(". ", 200) + "token=sesame x", strings.Repeat(". ", 200) + "token=*** x"},
		{"the longest value whose end is found", "token=" + strings.Repeat("a", 256) + " x", "token=*** x"},
		{"a very long value", "token=" + strings.Repeat("a", 999) + " x", "token=***"},
	} {
		if diff := cmp.Diff(c.want, secret.Mask(c.text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMaskLeavesWhatIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"", "\x1b[31mred\x1b[0m",
		`secret "db-creds2" not found`, "couldn't find key password in Secret ml/creds2", "failed to fetch token: timed out",
		"failed to fetch oauth token: 401 Unauthorized",
		`password authentication failed for user "app"`, "Basic authentication failed",
		"openat etc/passwd: path escapes", "GetSecret: Failure responding",
		"KeyError: 'token'", "key='labels'", "object_key='ckpt/100.pt'",
		"columns ['password', 'email']", "key=layer_10.weight",
		"pad_token='<pad>' max_tokens=512 token_id=7 tokenizer=gpt2",
		"password_file=/etc/pw", "token=None", "PWD=/app", "token == x",
		"password= user=app", "mkdir -p data", "docker run -u 1000:1000", "train --use-auth --lr 1", "mysql -p -h db",
		"http://db:5432/runs", "http://r.example:5000/app@sha256:0",
		"http://[::1]:80/a@b", "git@git.example:org/repo", "me@example.com",
		"app:1.2@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
		"/hub/snapshots/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b/config.json", "9f86d081884c7d659a2feaa0c55ad015.parquet",
		"hf_datasets_cache_directory", "meta-llama/Llama-3.1-8B-Instruct",
		"Qwen2ForCausalLM", "Py4JJavaError", "Wav2Vec2ForCTC",
		"GPT2LMHeadModel", "HTTPSConnectionPool", "CUDAOOMError",
		"Wav2Vec2ConformerForCTC", "Qwen2VLForConditionalGeneration",
		"cudaErrorMemoryAllocation", "ProcessGroupNCCL", "MixtralSparseMoeBlock",
		"NoClassDefFoundError", "ConvolutionBackward0", "libtorchdistributedbackend",
		"HTTPSSLError", "ImageNetV3x0750", "ImageNetSearchV3x750", "SqueezeQuantizer", "StringSwitch", "ThreadChannel",
		"file:///home/me@example", "docker run -v data:cache", "wrong password, attempt2 follows", "token[layer12]",
		"train-7d9f8b6c54-x2k4p", "i-0abc123def4567890", "GPU-8f6d2c1e-4b3a-4f5e-9c7d-1a2b3c4d5e6f", "0x00007f3a2b4c5d6e",
		"undefined symbol: _ZN3c104cuda9SetDeviceEi", "20260110120000123456789", "-----BEGIN CERTIFICATE----- x",
	} {
		if got := secret.Mask(text); got != text {
			t.Errorf("%q has no credential, but became %q", text, got)
		}
	}
}

// A few random words can be spoken by chance, so each sort of token has a floor.
func TestMaskHidesNearlyEveryRandomToken(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const tries = 2000
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name, alphabet string
		length         int
		floor          float64
	}{
		{"a short password", lower + upper + digits, 16, 0.9},
		{"a token", lower + upper + digits, 36, 0.99},
		{"a token of letters", lower + upper, 34, 0.97},
		{"a token of small letters", lower + digits, 32, 0.97},
		{"base64", lower + upper + digits + "+/", 40, 0.97},
		{"hexadecimal", digits + "abcdef", 32, 1},
	} {
		hidden := 0
		for range tries {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[random.IntN(len(c.alphabet))]
			}
			if len(secret.Mask(string(token))) <= c.length/2 {
				hidden++
			}
		}
		t.Logf("%s: %d of %d", c.name, hidden, tries)
		if float64(hidden) < c.floor*tries {
			t.Errorf("%s: only %d of %d are hidden", c.name, hidden, tries)
		}
	}
}

func TestMaskKeepsAPasswordHiddenWhateverStandsBeforeIt(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"token", "-u", "-p", "mysql", "://", "@", ":", "=", " ", "a", "Bearer", "Cookie", ";", "\x1b[", "/",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "before"), "") + " . . password=sesame"
		if masked := secret.Mask(text); strings.Contains(masked, "sesame") {
			t.Fatalf("%q became %q", text, masked)
		}
	})
}

func FuzzMask(f *testing.F) {
	f.Add(`a://b:c@d token="e\"" -u f:g Cookie: h; i Kx4pQz9wLm2V/j -----BEGIN PRIVATE KEY-----`)
	f.Fuzz(func(t *testing.T, text string) {
		if masked := secret.Mask(text); masked != text && !strings.Contains(masked, "***") {
			t.Errorf("%q lost text without a sign of it: %q", text, masked)
		}
	})
}

// BenchmarkMask has the texts on which a careless search would take quadratic time.
func BenchmarkMask(b *testing.B) {
	for _, unit := range []string{"step 1 loss 0.5 ", "key:", "key='", "a://b@", "a://", "-u ", "key ("} {
		text := strings.Repeat(unit, 64<<10/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				secret.Mask(text)
			}
		})
	}
}
