package mask_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/internal/mask"
)

var (
	marked   = regexp.MustCompile(`(?s)«.*?»`)
	body     = regexp.MustCompile(`(?s)‹.*?›`)
	numbered = regexp.MustCompile(`MASKED_\d+`)
	unmark   = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")
)

// check masks a text whose secrets are in «» and whose bodies are in ‹›.
func check(t *testing.T, text string, f func(*mask.Masker, string) string) {
	t.Helper()
	want := body.ReplaceAllStringFunc(marked.ReplaceAllString(text, "MASKED"), func(s string) string {
		s, end := unmark.Replace(s), ""
		digest := fmt.Sprintf("[sha256:%x %d bytes]", sha256.Sum256([]byte(s)), len(s))
		if strings.HasPrefix(s, "+") || strings.HasPrefix(s, "@@") {
			digest = "+" + digest
		}
		if strings.HasSuffix(s, "\n") {
			end = "\n"
		}
		return digest + end
	})
	var m mask.Masker
	got := f(&m, unmark.Replace(text))
	if changed := m.Flush(); numbered.ReplaceAllString(got, "MASKED") != want || changed != (want != text) {
		t.Errorf("changed: %v\n got %s\nwant %s", changed, got, want)
	}
	if again := f(&m, got); again != got || m.Flush() {
		t.Errorf("masked twice:\n got %s\nwant %s", again, got)
	}
}

func script(m *mask.Masker, s string) string { return m.Argv([]string{"bash", "-lc", s})[2] }

func scripts(t testing.TB) (lines []string) {
	data, err := os.ReadFile("testdata/scripts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, strings.NewReplacer("␤", "\n", "·", "").Replace(line))
		}
	}
	return lines
}

func TestScripts(t *testing.T) {
	for _, line := range scripts(t) {
		check(t, line, script)
	}
}

func TestArguments(t *testing.T) {
	for _, words := range []string{
		"curl|-u|me:«a b»|-H|Authorization: Bearer «c»|-H|X-Token: «d e»|x",
		"mysql|-p«a b;c»|db", "tool|--password|«a 'b»|--token=«c d»|--secret|-v", "env|TOKEN=«a b»|make",
		"sudo|sh|-c|TOKEN=«a» make all", "docker|login|-p|«$a1»", "aws|configure|set|aws_session_token|«a»",
		"htpasswd|-nb|bob|«a b»", "vault|login|«a»", "mysqladmin|password|«a»",
		"apply_patch|*** Begin Patch\n*** Add File: a\n‹+b\n›*** End Patch",
	} {
		check(t, words, func(m *mask.Masker, s string) string {
			argv := strings.Split(s, "|")
			before := slices.Clone(argv)
			masked := m.Argv(argv)
			if !slices.Equal(argv, before) {
				t.Errorf("argv became %q", argv)
			}
			return strings.Join(masked, "|")
		})
	}
}

func TestBodies(t *testing.T) {
	for _, text := range []string{
		"cat > a <<'EOF'\n‹one\n$(two)\n›EOF\nls",
		"mkdir d && cat <<-END >> d/a\n‹\tone\n›\tEND\ncat <<\"A B\" | sudo tee b\n‹two\n›A B",
		"chpasswd <<EOF\n‹bob:abc\n›EOF",
		"kubectl apply -f - <<EOF\n‹kind: Secret\ndata:\n  db: YWJj\n›EOF",
		"tee a <<EOF\n‹never ends\n›",
		"cat \\\n > a <<EOF\n‹one\n›EOF",
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n‹@@\n-x\n+y\n›*** Delete File: c\n*** End Patch\nEOF",
		"echo '‹one\ntwo›' > a; printf '%s' \"‹" + strings.Repeat("x", 300) + "›\" | tee b",
		"echo 'short' > a; echo 'one\ntwo'",
		"python3 - <<EOF > out\nprint(1)\nEOF", "cat <<EOF | sh > out\nls\nEOF",
		"git commit -m \"$(cat <<'EOF'\nSubject\nEOF\n)\" > log", "cat > a <<< x\nls",
	} {
		check(t, text, script)
	}
	var m mask.Masker
	if got := script(&m, "cat > a <<EOF\nprivate $(rm -r x) text\nEOF"); !strings.HasSuffix(got, " bytes]\n$(rm -r x)\nEOF") {
		t.Errorf("a command in a body must stay: %s", got)
	}
}

func TestJSON(t *testing.T) {
	for _, text := range []string{
		`{"a":[1,null,{"apiKey":"«x»","on":true}],"headers":{"Authorization":"«Bearer y»"},"max_tokens":5}`,
		`{"credentials":{"id":"«x»","more":["«y»"]},"url":"https://a:«z»@h/","key":"name"}`,
		`{"env":[{"name":"DB_PASSWORD","value":"«x»"},{"name":"PORT","value":"80"}]}`,
		`[{"selector":"input[type=password]","text":"«x»"},{"element":"Password field","text":"«y»"},{"selector":"#search","text":"z"}]`,
		`{"ParameterKey":"DBPassword","ParameterValue":"«x»","api_keys":["«y»"],"key":"«Zq81hd0aXv»","id":"Xv81hd0aZq"}`,
		`{"file_path":"a","content":"‹one›","edits":[{"oldText":"‹two›","newText":"‹three›"}]}`,
		`{"command":"mysql -p«x»","args":["--token","«y»"],"note":"«Zq81hd0a»","secret":"«Zq81hd0a»"}`,
	} {
		check(t, text, func(m *mask.Masker, s string) string { return string(m.JSON([]byte(s))) })
	}
}

func TestNumbers(t *testing.T) {
	var m mask.Masker
	first := m.Text("TOKEN=a PASSWORD=b")
	m.Flush()
	if got := first + " " + m.Text("--secret b"); got != "TOKEN=MASKED_1 PASSWORD=MASKED_2 --secret MASKED_2" {
		t.Errorf("got %s", got)
	}
}

func FuzzMask(f *testing.F) {
	for _, line := range scripts(f) {
		f.Add(unmark.Replace(line))
	}
	f.Add(`{"token":"a","content":["b"],"patch":"c"}`)
	f.Fuzz(func(t *testing.T, s string) {
		var m mask.Masker
		if got := script(&m, s); got != s && !m.Flush() {
			t.Errorf("%q became %q unannounced", s, got)
		}
		// Whatever comes before, a secret is found. Text adds nothing but placeholders.
		const planted = "Zq81hd0a"
		if got := script(&m, s+"\n\nexport API_TOKEN="+planted); strings.Contains(got, planted) && !strings.Contains(s, planted) {
			t.Errorf("%q keeps the secret", got)
		}
		if m.Flush(); utf8.ValidString(s) {
			rest := s
			for _, kept := range strings.Split(m.Text(s), "MASKED_") {
				var found bool
				if _, rest, found = strings.Cut(rest, strings.TrimLeft(kept, "0123456789")); !found {
					t.Fatalf("%q gained %q", s, kept)
				}
			}
		}
		m.Argv(strings.Fields(s))
		if got := m.JSON([]byte(s)); s != "" && (!json.Valid(got) || slices.Contains(got, '\n')) {
			t.Errorf("%q became %q, which is no line of JSON", s, got)
		}
	})
}

// BenchmarkRepeated shows that no text takes more than linear time.
func BenchmarkRepeated(b *testing.B) {
	for _, unit := range []string{
		"word ", "token=", "token: ", "'token=", `"token":"`, "a://", "sk-", "eyJ.", "-----BEGIN PRIVATE KEY-----", "echo '", "echo ",
		"cat >a <<E\n", "`", "curl -u ", "${token:-", "<token>", "token=$(", "'cookie: ", "curl -u '", `token="$(`, "npm_a_", "cookie: $(", "token: a\n", "token='$A", "a://b:c",
		"token=(", "<<<", "mkpasswd '", "htpasswd $a ", "a://b:'", "a:b@", `token=a"`,
		"send ", "login(", "set password for ", "value=", "%3A%2F%2F", "token%3D", "conn a/", "sqlplus a/'", "echo >", "net use ", "a://b/key/", "?t=", "hc-ping.com/",
		"Zq81hd0aXv ", "Zq8/", "token: |\n ", "token: a = '", "kubectl apply <<E\n",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				script(new(mask.Masker), text)
			}
		})
	}
}
