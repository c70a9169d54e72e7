package secrets

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// generate makes a credential from a description such as "hex 32", so that none is kept in the repository.
func generate(random *rand.Rand, description string) string {
	kind, size, _ := strings.Cut(description, " ")
	switch kind {
	case "human":
		words := []string{"Winter", "tiger", "Palmeiras", "blueSky", "marina", "Rocket"}
		word := words[random.IntN(len(words))]
		return word + []string{"", "@", "_"}[random.IntN(3)] + strconv.Itoa(10+random.IntN(2000))
	case "uuid":
		hex := generate(random, "hex 32")
		return strings.Join([]string{hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:]}, "-")
	}

	alphabet := map[string]string{
		"hex": digits + "abcdef", "HEX": digits + "ABCDEF", "base32": upper + "234567",
		"base62": digits + lower + upper,
		"base64": digits + lower + upper + "+/", "password": digits + lower + upper + "!#%*-_@",
	}[kind]
	length, _ := strconv.Atoi(size)
	value := make([]byte, length)
	for i := range value {
		value[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(value)
}

// fill replaces each «description» in a shape with a credential.
func fill(random *rand.Rand, shape string) (text string, values []string) {
	for {
		before, rest, found := strings.Cut(shape, "«")
		text += before
		if !found {
			return text, values
		}

		var description string
		description, shape, _ = strings.Cut(rest, "»")
		values = append(values, generate(random, description))
		text += values[len(values)-1]
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func armour(body string) string {
	const label = "RSA PRIVATE" + " KEY-----"
	return "-----BEGIN " + label + body + "-----END " + label
}

func TestRedactHidesTheValueAndNothingElse(t *testing.T) {
	for _, shape := range []string{
		"Authorization: ApiKey V", "Authorization: V", `-H "Proxy-Authorization: Basic V" -v`, "authorization: token V",
		`{"Authorization": "Bearer V"}`, "send Bearer V along", "x-api-key: V",
		"DB_PASSWORD_PROD=V", "DB_PASSWORD='V' make", "PGPASSWORD=V psql", "STRIPE_KEY=V", "API_KEY_2=V",
		"dbPass = 'V'",
		`{"api_key": "V"}`, `{\"password\":\"V\"}`, "'password' => 'V'", `token := "V"`, "secret_key_base: V\r\n",
		`os.environ["API_KEY"] = "V"`, `setenv("API_KEY", "V")`, `const token: string = "V"`, "<token>V</token>",
		"- name: DB_PASSWORD\n  value: V\n", "**Password:** V", "password:\tV", "\ufeffTOKEN=V",
		"https://V@host/x", "postgres://me:V@db/x", "redis://:V@db", "https://V:x-oauth-basic@host",
		"https://host/a?key=V", "https://host/a?x=1&access_token=V&y=2", "https://hooks.example.com/services/T1/B1/V",
		"Server=db;Pwd=V;", "Server=db;Pwd=V;User Id=me", "Pwd=V;Port=1",
		"Cookie: sid=V; theme=dark; other=V", "Set-Cookie: id=V; Path=/account; HttpOnly", "curl --cookie 'a=V' host",
		"curl -u V: host", "curl -u me:V host", "curl --user='me:V' host", "curl -s \\\n  -ume:V host",
		"app --client-secret V --verbose", "app --token=V", "app -Password 'V'",
		"aws configure set aws_secret_access_key V",
		"mysql -u root -pV db", "docker login -u me -p V host", "sshpass -p V ssh -p 2222 host", "redis-cli -a V ping",
		"echo V | docker login -u me --password-stdin", `printf '%s' "V"|gh auth login`, "echo V | sudo -S true",
		"gh auth login --with-token <<< V", "openssl rsa -passin pass:V",
		"my api key is V", "My password is V.", "the password for staging is V, thanks", "senha: V", "a senha é V",
		"SENHA_DO_BANCO=V", "set the password to V please", "the wifi password's V", "TOTP_SEED=V",
		"etcdctl --user root:V get", "lftp -u ana,V host", "smbclient -U ana%V", "env.API_SECRET || 'V'",
	} {
		random := seeded()
		for _, description := range []string{"base62 24", "hex 32", "base62 150"} {
			template := strings.ReplaceAll(shape, "V", "«"+description+"»")
			text, _ := fill(random, template)
			if got, want := Redact(text), strings.ReplaceAll(shape, "V", Mask); got != want {
				t.Errorf("with %s: got %q, want %q", description, got, want)
			}
		}
	}
}

func TestRedactHidesWholeValues(t *testing.T) {
	for shape, want := range map[string]string{
		"password: swordfish":                         "password: V",
		"PASSWORD='two words' run":                    "PASSWORD='V' run",
		`{"password": "a\"b c"}`:                      `{"password": "V"}`,
		"DB_PWD=a&b;«human» kept":                     "DB_PWD=V kept",
		"TOKEN=«base62 900»; curl -u «base62 900»: x": "TOKEN=V; curl -u V: x",
		"PASSWORD=supersecret":                        "PASSWORD=V",
		"api_key=onlyletters":                         "api_key=V",
		`{"token": "onlyletters"}`:                    `{"token": "V"}`,
		"--password '-«human»'":                       "--password 'V'",
		`the passphrase is "«human» on the hill"`:     `the passphrase is "V"`,
		"senha: 314159":                               "senha: V",
		"my password is «human»":                      "my password is V",
		"Authorization: ApiKey «human»":               "Authorization: ApiKey V",
		"ftp://me:p@ss@host":                          "ftp://me:V@host",
		"use ghp_«base62 36».":                        "use V.",
		`"one\nghp_«base62 36»"`:                      `"one\nV"`,
		"use AKIA«base32 16»":                         "use V",
		"use acme_«base62 40»":                        "use V",
		"use acme_api_«hex 32»":                       "use V",
		"use «base62 40»":                             "use V",
		"eyJ«base62 20».«base62 40».«base62 9»":       "V",
		armour("\n«base64 64»\nAB==\n") + " ok":       "V ok",
		armour("")[:31] + `\n«base64 64» was cut`:     "V was cut",
	} {
		text, _ := fill(seeded(), shape)
		if got := Redact(text); got != strings.ReplaceAll(want, "V", Mask) {
			t.Errorf("%q: got %q, want %q", shape, got, want)
		}
	}
}

func TestHarmlessTextIsKept(t *testing.T) {
	for _, shape := range []string{
		"the password is case-sensitive: add a --token flag to mysql --protocol=tcp, first_pass = http://x:80?to=a@b.c",
		"API_KEY=$API_KEY", `TOKEN="${TOKEN:-}"`, "TOKEN=$(gh auth token)", "token: ${{ secrets.TOKEN }}",
		"API_KEY= make", "go get rsc.io/needgo121@latest golang.org/fips140@v1.2.3", "uses: acme/setupk8s2024@v4",
		"Buffer.from(password, 'base64')",
		`-H "Authorization: Bearer $TOKEN"`, "Authorization: Bearer <token>", "https://me:${PASS}@host",
		"API_KEY=your-key-here",
		"echo $TOKEN | docker login --password-stdin", "echo hello | grep login.go", "echo done; docker login",
		"PASSWORD_FILE=/run/db", "MAX_TOKENS=4096", "TOKEN_LIMIT=100000000", "PWD=/home/me", "PASS: TestLongName",
		"password = getpass()", "token := lexer.Next()", "password: string;", "self.password = password",
		"if token == other1 {",
		`input("Password: ") + other("x")`, "api_key=os.environ['KEY']", `credentials: "include"`, "id-token: write",
		"git checkout «hex 40»", "image@sha256:«hex 64»", "sha512-«base62 86»==", "id «uuid»", "h1:«base62 43»=",
		"ssh://git@host/x", "docker run -u 1000:1000 -p 8080:80 image", "mysql -p database", "mkdir -p login/page",
		"https://host/?key=name&sort=1", "sk-learn-is-a-python-library", "npm_config_registry_url",
		"toolu_01«base62 22»", "docker run --user app:staff image", "ps -u root,www-data", "SEED=20260131",
		`the password is "too short to use"`, "token || readToken2()", "the token's lifetime",
		"http://localhost:3000/@ana", "http://localhost:5173/node_modules/@vite/client", "scp a.txt deploy1@host:/srv",
		"npm i @types/node22@latest", "htpasswd -c /etc/nginx/users2024 ana", "openssl enc -aes-256-cbc -in backup2024",
		`connect("db01.example.com", "utf8mb4")`, "the token is signed with sha256", "uses: actions/checkout@v4",
		"TestParseHTTP2FrameWithInvalidUTF8Header", "dist/main.«base62 24».js", armour(`" + body + "`), "token=" + Mask,
	} {
		if text, _ := fill(seeded(), shape); Redact(text) != text {
			t.Errorf("%q became %q", text, Redact(text))
		}
	}
}

func TestConfidence(t *testing.T) {
	for shape, want := range map[string]Confidence{
		armour("\n«base64 64»\n"):           Certain,
		"x = 'ghp_«base62 36»'":             Certain,
		"sk-ant-api03-«base62 90»":          Certain,
		"AGE-SECRET-KEY-1«base32 58»":       Certain,
		"acme_sk_«base62 40»":               Likely,
		`apiKey = "«hex 32»"`:               Likely,
		"postgres://me:«base62 20»@db":      Likely,
		"POSTGRES_PASSWORD: postgres":       Possible,
		"postgres://me:postgres@localhost":  Possible,
		`password = "hunter2"`:              Possible,
		`token = "test-«base62 20»"`:        Possible,
		"AKIA«base32 9»EXAMPLE":             Possible,
		"ghp_" + strings.Repeat("a1B2", 9):  Possible,
		`key = "«hex 32»"`:                  Possible,
		"order_«base62 24»":                 Possible,
		armour("\n" + upper[:20] + "123\n"): Possible,
	} {
		text, _ := fill(seeded(), "one\n"+shape)
		found := Find(text)
		if len(found) != 1 || found[0].Confidence != want || strings.Count(text[:found[0].Start], "\n") != 1 {
			t.Errorf("%q: got %+v, want one finding of confidence %d on line 2", shape, found, want)
		}
	}
}

func TestInValue(t *testing.T) {
	for _, test := range []struct {
		key, value string
		want       Confidence
	}{
		{"ANTHROPIC_AUTH_TOKEN", "«hex 32»", Likely},
		{"env.DB_PASSWORD", "swordfish", Possible},
		{"Authorization", "Bearer «base62 30»", Possible},
		{"DATABASE_URL", "postgres://me:«base62 20»@db", Likely},
		{"command", "notify ghp_«base62 36»", Certain},
		{"GITHUB_TOKEN", "${GITHUB_TOKEN}", none},
		{"API_KEY", "", none},
		{"apiKeyHelper", "bin/key2.sh", none},
		{"MAX_THINKING_TOKENS", "31999", none},
		{"COMMIT", "«hex 40»", none},
	} {
		value, _ := fill(seeded(), test.value)
		got, found := InValue(test.key, value)
		if got.Confidence != test.want || found != (test.want != none) {
			t.Errorf("%s = %q: got %+v, want confidence %d", test.key, test.value, got, test.want)
		}
	}
}

func FuzzFindingsAreOrderedAndInsideTheText(f *testing.F) {
	for _, seed := range []string{`curl -u`, `token="`, `a://b:c@`, "Cookie: a=", "echo ' | login -p", armour("")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for _, found := range Find(text) {
			if found.Start < done || found.End <= found.Start || found.End > len(text) {
				t.Fatalf("%+v after %d in %d bytes", found, done, len(text))
			}
			done = found.End
		}
	})
}

// BenchmarkRedact repeats what would make a careless scan quadratic. The speed must not fall with the size.
func BenchmarkRedact(b *testing.B) {
	for _, unit := range []string{
		"go test ./... && git commit -m 'Fix the parser' ", "token=", "token ", `token="$`, "a://", "cookie:a=",
		"echo '",
		"-----BEGIN PRIVATE" + " KEY", "authorization:", "curl -u", "aB3", "login -p$",
	} {
		for _, size := range []int{100_000, 1_000_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(unit[:min(len(unit), 10)]+"/"+strconv.Itoa(size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Redact(text)
				}
			})
		}
	}
}
