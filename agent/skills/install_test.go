package skills_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/peep/agent/skills"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/peeptest"
)

type user struct {
	*peeptest.Peep
	t *testing.T
}

func newUser(t *testing.T) user { return user{peeptest.New(t, "", skills.New), t} }

func (u user) add(args ...string) string {
	u.t.Helper()
	return u.Do(append([]string{"skill", "add"}, args...)...)
}

// refused also sees that the home folder's skills are as they were.
func (u user) refused(want string, args ...string) string {
	u.t.Helper()
	before := u.files()
	_, err := u.Try("", append([]string{"skill", "add"}, args...)...)
	rig.WantError(u.t, err, want)
	rig.Equal(u.t, u.files(), before)
	return fmt.Sprint(err)
}

// files lists all under skills/, with a * after a program and a @ after a link.
func (u user) files() string {
	var names []string
	_ = fs.WalkDir(os.DirFS(filepath.Join(u.Home, "skills")), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && (!e.IsDir() || strings.HasPrefix(name, ".scratch")) {
			info, _ := e.Info()
			names = append(names, name+map[fs.FileMode]string{0o700: "*", 0o777: "@"}[info.Mode().Perm()])
		}
		return err
	})
	return strings.Join(names, " ")
}

// folder makes one from pairs of name and text. Only a .sh is a program.
func folder(t *testing.T, name string, pairs ...string) string {
	dir := filepath.Join(t.TempDir(), name)
	for i := 0; i < len(pairs); i += 2 {
		if write(t, filepath.Join(dir, pairs[i]), pairs[i+1]); !strings.HasSuffix(pairs[i], ".sh") {
			rig.Check(t, os.Chmod(filepath.Join(dir, pairs[i]), 0o644))
		}
	}
	return dir
}

func TestAddListReplaceAndRemove(t *testing.T) {
	u := newUser(t)
	u.Start()
	tea := folder(t, "tea-main", "SKILL.md", skill("brew", "name: Tea"), "scripts/boil.sh", "", ".git/config", "")
	rig.Check(t, os.Symlink("scripts/boil.sh", tea+"/boil"))
	rig.Equal(t, u.add(tea), "Added tea: brew\n")
	rig.Equal(t, u.files(), "tea/SKILL.md tea/boil* tea/scripts/boil.sh*")
	check(t, u.Do("ask", "/skill name=tea"), "Steps of brew")

	newer := folder(t, "Tea", "skill.md", skill("steep", "name: ../tea\nrequires: {bins: [no-such-kettle]}"))
	u.refused("tea is already installed: add --replace", newer)
	check(t, u.add(newer+"/skill.md", "--replace"), "Added tea: steep", "is off: it needs the program no-such-kettle")
	rig.Equal(t, u.files(), "tea/skill.md")
	check(t, u.Do("skill", "list"), "quiz", "off: it needs")
	check(t, u.Do("skill", "list", "--json"), `{"name":"tea","from":"home","description":"steep","problem":"is off`)

	rig.Equal(t, u.Do("skill", "remove", "TEA"), "Removed TEA.\n")
	rig.Equal(t, u.files(), "")
	for _, name := range []string{"tea", "quiz", "..", ""} {
		_, err := u.Try("", "skill", "remove", name)
		rig.WantError(t, err, "the home folder has no skill")
	}
}

func TestRemoveLeavesWhatIsLinkedIn(t *testing.T) {
	u, own := newUser(t), folder(t, "own", "tea/SKILL.md", skill("brew", ""), "more/cake/SKILL.md", skill("bake", ""))
	write(t, u.Home+"/skills/drinks/cocoa/SKILL.md", skill("stir", ""))
	rig.Check(t, os.Symlink(own+"/tea", u.Home+"/skills/tea"))
	rig.Check(t, os.Symlink(own+"/more", u.Home+"/skills/more"))
	u.Do("skill", "remove", "tea", "cocoa")
	_, err := u.Try("", "skill", "remove", "cake")
	rig.WantError(t, err, "skills/more only links to")
	check(t, u.Do("skill", "list"), "cake", "!drinks")
	check(t, u.add(own, "tea"), "Added tea")
}

func TestABadSourceAddsNothing(t *testing.T) {
	secret := folder(t, "private", "key", "hunter2")
	for want, spoil := range map[string]func(dir string) error{
		`"key" is neither a file nor a link`:  func(dir string) error { return os.Symlink(secret+"/key", dir+"/key") },
		`"up" is neither a file nor a link`:   func(dir string) error { return os.Symlink("../a/SKILL.md", dir+"/up") },
		`"loop" is neither a file nor a link`: func(dir string) error { return os.Symlink(".", dir+"/loop") },
		`"pipe" is neither a file nor a link`: func(dir string) error { return syscall.Mkfifo(dir+"/pipe", 0o600) },
		"larger than 16 MiB":                  func(dir string) error { write(t, dir+"/big", ""); return os.Truncate(dir+"/big", 17<<20) },
		"b: SKILL.md has no front matter":     func(dir string) error { write(t, dir+"/SKILL.md", "Steps"); return nil },
		"two skills named a, in a and b":      func(dir string) error { write(t, dir+"/SKILL.md", skill("b", "name: a")); return nil },
		"more than 1000 files": func(dir string) error {
			for i := range 1000 {
				rig.Check(t, os.Mkdir(fmt.Sprint(dir, "/", i), 0o700))
			}
			return nil
		},
	} {
		source := folder(t, "two", "a/SKILL.md", skill("a", ""), "b/SKILL.md", skill("b", ""))
		rig.Check(t, spoil(source+"/b"))
		newUser(t).refused(want, source, "--all")
	}
	u := newUser(t)
	u.refused("has no SKILL.md", secret)
	u.refused("there is no folder", secret+"/key")
	u.refused("--ref is for a git URL", secret, "--ref", "main")
	check(t, u.refused("there is no folder", "ada:hunter2@example.invalid/skills"), "!hunter2")
	check(t, u.refused("give one folder or URL", secret, "https://ada:hunter2@example.invalid/skills"), "!hunter2")
	t.Setenv("PATH", "")
	u.refused("git is not installed", "file://"+secret)
}

// forge serves the repository ada/skills to ada, whose password has to be escaped in a URL.
func forge(t *testing.T) (dir, host, first string) {
	program := rig.Program(t, "git", "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	dir = folder(t, "ada/skills", "README.md", "", "drinks/tea/SKILL.md", skill("brew", ""), "drinks/tea/boil.sh", "",
		".claude/skills/sponge [cake]/SKILL.md", skill("bake", "name: cake"))
	git := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), program, append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...).Output()
		rig.Check(t, err)
		return strings.TrimSpace(string(out))
	}
	commit := func(name, text string) {
		write(t, filepath.Join(dir, name), text)
		git("add", ".")
		git("commit", "-m", "A change")
	}
	git("init", "-b", "main")
	git("config", "uploadpack.allowFilter", "true")
	commit("README.md", "first")
	first = git("rev-parse", "HEAD")
	git("checkout", "-b", "try/green")
	commit("drinks/tea/SKILL.md", skill("green", ""))
	git("checkout", "-b", "single")
	commit("SKILL.md", skill("all in one", ""))
	git("checkout", "main")
	rig.Check(t, os.Symlink("/", dir+"/root"))
	commit("README.md", "second")

	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Join(dir, "../..")}, Stderr: t.Output()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); name != "ada" || password != "hunter2/x" {
			w.Header().Set("WWW-Authenticate", "Basic")
			http.Error(w, "wrong password "+password, http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return dir, server.Listener.Addr().String(), first
}

func TestAddFromGit(t *testing.T) {
	dir, host, first := forge(t)
	url := "http://ada:hunter2%2Fx@" + host + "/ada/skills"
	for args, want := range map[string]string{
		"file://" + dir + " --all":                        "Added cake: bake\nAdded tea: brew\n",
		url + "?tab=readme#top tea":                       "Added tea: brew\n",
		url + " --path drinks/ --ref try/green":           "Added tea: green\n",
		url + " --ref single":                             "Added skills: all in one\n",
		url + "/tree/try/green/drinks/tea/":               "Added tea: green\n",
		url + "/-/tree/" + first + "/drinks":              "Added tea: brew\n",
		url + "/blob/main/drinks/tea/SKILL.md":            "Added tea: brew\n",
		url + "/tree/main/.claude/skills/sponge%20[cake]": "Added cake: bake\n",
	} {
		rig.Equal(t, newUser(t).add(strings.Fields(args)...), want)
	}
	u := newUser(t)
	for args, want := range map[string]string{
		url:                      "it has 2 skills: add --all, or the names of those that you want: cake, tea",
		url + " coffee":          `no skill "coffee": choose from cake, tea`,
		url + " --path ../..":    "not inside a repository",
		url + " --path root":     `no folder "root"`,
		url + "/tree/main/foods": `no folder "foods"`,
		url + " --ref=--help":    "git says: ",
		url + "-gone":            "cannot fetch http://" + host + "/ada/skills-gone: git says: ",

		"http://ada:hunter2@" + host + "/ada/skills": "Authentication failed",
		"http://hunter2@" + host + "/ada/skills":     "git says: ",
	} {
		check(t, u.refused(want, strings.Fields(args)...), "!hunter2")
	}
	u.add(url, "tea")
	rig.Equal(t, u.files(), "tea/SKILL.md tea/boil.sh*")
}
