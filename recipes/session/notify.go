package session

import (
	"cmp"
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
	"sentinela/internal/toolchain"
)

// Notify is the recipe that raises a desktop notification when the agent is done or waits for the user.
var Notify = &engine.Recipe{
	Name:          "notify",
	Summary:       "Notifies you when the agent is done or waiting",
	Job:           engine.Informs,
	Story:         "The agent finishes or needs an answer, and your desktop tells you.",
	DetectPattern: `^(Stop|Notification) .*(notify-send|terminal-notifier|display notification|afplay|paplay|ntfy)`,
	Details: "The notification names the project. It comes once, and not while background tasks run or a gate is " +
		"sending the agent back. It goes through notify-send, osascript or PowerShell; under SSH, with no desktop " +
		"or if that fails, it goes through the terminal.",
	Default: &notify{Message: "Claude has finished", Sound: true, On: engine.NameList{onDone, onWaiting}},
	Example: &notify{
		Message: "Your turn",
		On:      engine.NameList{onWaiting},
		After:   20,
		Command: `my-pager "$PROJECT: $MESSAGE"`,
	},
}

// notify holds the options of [Notify].
type notify struct {
	Message string          `help:"The notification's text when the agent is done"`
	Sound   bool            `help:"Play a sound"`
	On      engine.NameList `required:"true" help:"When to notify: done, waiting (for you), or both"`
	After   int             `min:"0" help:"No notification for a turn shorter than this many seconds"`
	Command string          `help:"Also run this, with MESSAGE and PROJECT set; nothing waits for it"`
}

// These are the values of the option on.
const (
	onDone    = "done"
	onWaiting = "waiting"
)

func (o *notify) Hooks() (hooks []engine.Hook) {
	if slices.Contains(o.On, onDone) {
		// The timeout leaves time to wait for a gate in another entry, which may yet send the agent back.
		hooks = append(hooks, engine.Hook{Event: hook.Stop, Stage: engine.Announce, Timeout: turn.MaxGateWait})
	}
	if slices.Contains(o.On, onWaiting) {
		const prompts = "permission_prompt|elicitation_dialog|idle_prompt"
		hooks = append(hooks, engine.Hook{Event: hook.Notification, Matcher: prompts, Stage: engine.Announce})
	}
	if slices.Contains(o.On, onDone) && o.After > 0 {
		hooks = append(hooks, engine.Hook{Event: hook.UserPromptSubmit, Stage: engine.Verify})
	}
	return hooks
}

func (o *notify) Validate() error {
	for _, occasion := range o.On {
		if occasion != onDone && occasion != onWaiting {
			return engine.Unknown("occasion", occasion, []string{onDone, onWaiting})
		}
	}
	return nil
}

// Missing names a program that the option command needs and the machine lacks, or returns "".
func (o *notify) Missing(name, dir string) string {
	return toolchain.MissingProgram(name, []string{o.Command}, dir)
}

// Run starts the user's command and raises the banner, if a notification is due. Where notify is on in several scopes,
// each scope's command runs, but only one banner is shown.
func (o *notify) Run(pass *engine.Pass) (hook.Reply, error) {
	if pass.Event == hook.UserPromptSubmit {
		if pass.FromUser() {
			_ = turnStart(pass).Set(time.Now()) // At worst a short turn is announced.
		}
		return hook.Reply{}, nil
	}

	message, due := o.message(pass)
	if !due {
		return hook.Reply{}, nil
	}

	if o.Command != "" {
		command := toolchain.Script(pass.Context, o.Command, pass.Root(), 0)
		command.Env = append(command.Env, "MESSAGE="+text.Plain(message), "PROJECT="+filepath.Base(pass.Project))
		command.Detach()
	}
	if !claimBanner(pass) {
		return hook.Reply{}, nil
	}
	return hook.Reply{Terminal: alert.Raise(pass.Project, message, o.Sound)}, nil
}

// turnStart is the time of the user's latest prompt. It is zero if that is not known, so the turn counts as long.
func turnStart(pass *engine.Pass) store.Value[time.Time] {
	return engine.SessionValue[time.Time](pass, "turn start")
}

// message returns the notification's text, and reports whether one is due. None is due at a Stop after which the agent
// goes on, because a gate has sent it back or a background task will wake it.
func (o *notify) message(pass *engine.Pass) (message string, due bool) {
	// The client reports idleness a minute after the end of a turn, of which the user may have heard already.
	announced := engine.SessionValue[bool](pass, "announced")
	if pass.Event == hook.Notification {
		idle := gjson.Get(pass.Raw, "notification_type").Str == "idle_prompt"
		repeats := idle && slices.Contains(o.On, onDone) && announced.Get()
		return cmp.Or(gjson.Get(pass.Raw, "message").Str, "Claude is waiting for you"), !repeats
	}

	// After a short turn the user is still looking. If not, the report of idleness tells them.
	goesOn := turn.SentBackElsewhere(pass) || len(pass.RunningTasks()) > 0
	if goesOn || o.After > 0 && time.Since(turnStart(pass).Get()) < engine.Seconds(o.After) {
		_ = announced.Set(false) // At worst one notification is missed or repeated.
		return "", false
	}
	_ = announced.Set(true)
	return o.Message, true
}

// claimBanner reports whether this check should show the banner for the event, and if so records that it has. It
// reports false if the notify of another scope has just shown one for the same event.
func claimBanner(pass *engine.Pass) bool {
	const sameMoment = 5 * time.Second
	// The client starts the entries of all scopes at the same moment.
	unlock, _ := store.Lock("the banners of "+pass.Session, time.Second)
	defer unlock()

	type banner struct {
		Event string // This is a hash of the payload.
		Scope settings.Scope
		Shown time.Time
	}
	lastBanner := store.SessionValue[banner](pass.Session, "last banner")
	last := lastBanner.Get()

	own := banner{Event: store.Key(pass.Raw), Scope: pass.Check.Scope, Shown: time.Now()}
	if last.Event == own.Event && last.Scope != own.Scope && own.Shown.Sub(last.Shown) < sameMoment {
		return false
	}
	_ = lastBanner.Set(own) // At worst the banner is shown twice.
	return true
}

func (*notify) LimitIn(client hook.Client) string {
	if client == hook.Codex {
		return "it raises no banner through the terminal, and none when the agent waits for you"
	}
	return "it raises no banner through the terminal"
}
