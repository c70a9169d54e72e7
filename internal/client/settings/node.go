// Package settings knows Claude Code's settings files: where they are, and what the client makes of their content.
//
// A [Scope] names a file. [Parse] reads its text into a tree of [Node] values, which keep their byte offsets, so that a
// caller can point to a line or edit the text in place. Nothing here writes a file. [Handlers] lists the hooks.
//
// The client reports few mistakes: it drops a whole file for one wrong value, and ignores a misspelt key. [Faults]
// lists what the client would reject. [Check] adds what it would load but not follow. Both rest on [Keys], the table of
// the client's keys, and on experiments with the real client.
package settings

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/sys/lists"
)

// Node is a JSON value and its place in the text. The zero Node stands for a missing value.
type Node struct {
	gjson.Result        // Its Index is the value's offset in the whole text.
	Key          string // Set for a member of an object.
	Start        int    // The offset of the key, or of the value if it has no key.
}

// Root returns the top value of text, which must be valid JSON after an optional byte-order mark.
func Root(text string) Node {
	body := strings.TrimLeft(text, bom+whitespace)
	value := gjson.Parse(strings.TrimRight(body, whitespace))
	value.Index = len(text) - len(body)
	return Node{Result: value, Start: value.Index}
}

// End is the offset just past the value.
func (n Node) End() int { return n.Index + len(n.Raw) }

// Children lists an object's members, duplicates included, or an array's elements.
func (n Node) Children() []Node {
	if n.Type != gjson.JSON {
		return nil
	}

	var children []Node
	for key, value := range n.ForEach {
		child := Node{Result: value, Start: value.Index}
		if key.Type == gjson.String {
			child.Key = key.Str
			child.Start = key.Index
		}
		children = append(children, child)
	}
	return children
}

// Members lists the members of an object that the client reads. Where a key is repeated, only the last one counts.
func (n Node) Members() []Node {
	if !n.IsObject() {
		return nil
	}

	children := n.Children()
	last := lists.Index(children, func(child Node) string { return child.Key })

	return slices.DeleteFunc(children, func(child Node) bool { return last[child.Key].Start != child.Start })
}

// Elements lists the elements of an array.
func (n Node) Elements() []Node {
	if !n.IsArray() {
		return nil
	}
	return n.Children()
}

// Member returns the value that the client reads for key.
func (n Node) Member(key string) (member Node) {
	if n.IsObject() {
		for _, child := range n.Children() {
			if child.Key == key {
				member = child
			}
		}
	}
	return member
}

// Handler is one hook, with the containers that hold it.
type Handler struct {
	Node
	Event Node // The event's list of groups. Its Key is the event's name.
	Group Node // The object that holds the matcher and the list of handlers.
}

// EventName is the name of the event under which the handler stands. The client may not know it.
func (h Handler) EventName() hook.EventName { return hook.EventName(h.Event.Key) }

// Command is the handler's command line.
func (h Handler) Command() string { return h.Member("command").Str }

// Matcher is the matcher of the handler's group.
func (h Handler) Matcher() string { return h.Group.Member("matcher").Str }

// Handlers lists the properly nested handlers under the value of a file's "hooks" key.
func Handlers(hooks Node) (handlers []Handler) {
	for _, event := range hooks.Members() {
		for _, group := range event.Elements() {
			for _, handler := range group.Member("hooks").Elements() {
				handlers = append(handlers, Handler{handler, event, group})
			}
		}
	}
	return handlers
}

// Words returns the handler's command followed by its "args".
func (h Handler) Words() []string {
	args := lists.Map(h.Member("args").Elements(), func(arg Node) string { return arg.Str })
	return append([]string{h.Command()}, args...)
}

// Line returns [Handler.Words] as one line, which is also how a transcript names the handler.
func (h Handler) Line() string { return strings.Join(h.Words(), " ") }
