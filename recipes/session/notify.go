package session

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/alert"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain/script"
)

// Notify declares the recipe.
var Notify = &engine.Recipe{
	Name:          "notify",
	Summary:       "Notifies you when the agent is done or waiting",
	Job:           engine.Informs,
	Story:         "The agent finishes or needs an answer, and your desktop tells you.",
	DetectPattern: `^(Stop|Notification) .*(notify-send|terminal-notifier|display notification|afplay|paplay|ntfy)`,
	Details: "The notification names the project. It comes once, and not while background tasks run or a gate is " +
		"sending the agent back. It goes through notify-send, osascript or PowerShell; under SSH, with no desktop " +
		"or if that fails, it goes through the terminal.",
	Default: &notify{Message: "Claude has finished", Sound: true, On: engine.NameList{done, waiting}},
	Example: &notify{Message: "Your turn", On: engine.NameList{waiting}, Command: `my-pager "$PROJECT: $MESSAGE"`},
}

type notify struct {
	Message string          `help:"The notification's text when the agent is done"`
	Sound   bool            `help:"Play a sound"`
	On      engine.NameList `required:"true" help:"When to notify: done, waiting (for you), or both"`
	Command string          `help:"Also run this, with MESSAGE and PROJECT set; nothing waits for it"`
}

// The occasions.
const (
	done    = "done"
	waiting = "waiting"
)

func (o *notify) Hooks() (hooks []engine.Hook) {
	if slices.Contains(o.On, done) {
		hooks = append(hooks, engine.Hook{Event: hook.Stop, Stage: engine.Announce, Timeout: turn.MaxGateWait})
	}
	if slices.Contains(o.On, waiting) {
		const prompts = "permission_prompt|elicitation_dialog|idle_prompt"
		hooks = append(hooks, engine.Hook{Event: hook.Notification, Matcher: prompts, Stage: engine.Announce})
	}
	return hooks
}

func (o *notify) Validate() error {
	for _, occasion := range o.On {
		if occasion != done && occasion != waiting {
			return engine.Unknown("occasion", occasion, []string{done, waiting})
		}
	}
	return nil
}

func (o *notify) Missing(name, dir string) string {
	if o.Command == "" {
		return ""
	}
	return script.MissingProgram(name, []string{o.Command}, dir)
}

func (o *notify) Run(pass *engine.Pass) (hook.Reply, error) {
	message, due := o.message(pass)
	if !due {
		return hook.Reply{}, nil
	}

	if o.Command != "" {
		command := script.Command(pass.Context, o.Command, pass.Root(), 0)
		command.Env = append(command.Env, "MESSAGE="+text.Plain(message), "PROJECT="+filepath.Base(pass.Project))
		command.Detach()
	}
	if !isFirstScope(pass) {
		return hook.Reply{}, nil
	}
	return hook.Reply{Terminal: alert.Raise(pass.Project, message, o.Sound)}, nil
}

func (o *notify) message(pass *engine.Pass) (message string, due bool) {
	// The client reports idleness a minute after the end of a turn, of which the user may have heard already.
	announced := pass.SessionNote("announced")
	if pass.Event == hook.Notification {
		idle := gjson.Get(pass.Raw, "notification_type").Str == "idle_prompt"
		repeats := idle && slices.Contains(o.On, done) && announced.Get() != ""
		return cmp.Or(gjson.Get(pass.Raw, "message").Str, "Claude is waiting for you"), !repeats
	}

	if turn.SentBackElsewhere(pass) || len(pass.RunningTasks()) > 0 {
		_ = announced.Set("") // at worst the user is told twice
		return "", false
	}
	_ = announced.Set(done)
	return o.Message, true
}

// isFirstScope reports whether no other scope's notify has just shown a banner for this same event.
func isFirstScope(pass *engine.Pass) bool {
	const sameMoment = 5 * time.Second
	if unlock, err := store.Lock("the banners of "+pass.Session, false, time.Second); err == nil {
		defer unlock()
	}

	type banner struct {
		Event string
		Scope settings.Scope
		Shown time.Time
	}
	var last banner
	note := store.SessionNote(pass.Session, "last banner")
	_ = json.Unmarshal([]byte(note.Get()), &last) // without a note, the banner is shown

	own := banner{Event: store.Key(pass.Raw), Scope: pass.Check.Scope, Shown: time.Now()}
	if last.Event == own.Event && last.Scope != own.Scope && own.Shown.Sub(last.Shown) < sameMoment {
		return false
	}
	data, _ := json.Marshal(own)
	_ = note.Set(string(data))
	return true
}

func (*notify) LimitIn(client hook.Client) string {
	if client == hook.Codex {
		return "it raises no banner through the terminal, and none when the agent waits for you"
	}
	return "it raises no banner through the terminal"
}
