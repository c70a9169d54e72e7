package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
)

// responsesModel is the scripted model behind OpenAI's Responses API.
type responsesModel struct{ scriptedModel }

func (m *responsesModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/responses" || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	m.Lock()
	defer m.Unlock()

	request := gjson.ParseBytes(body)
	for _, item := range request.Get("input").Array() {
		if item.Get("role").Str != "assistant" {
			m.hear(item.Get("content"))
			m.hear(item.Get("output"))
		}
	}

	next := say("done")
	if len(request.Get("tools").Array()) > 0 { // a side request has none
		m.seen.Requests++
		if len(m.turns) > 0 {
			next = m.turns[0]
			m.turns = m.turns[1:]
		}
	}
	respond(w, request, outputItems(next, request.Get("tools.#.name").Raw))
}

func outputItems(next turn, offered string) (items []string) {
	if next.Tools == nil {
		return []string{fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","status":"completed",`+
			`"content":[{"type":"output_text","text":%s,"annotations":[]}]}`, rand.Text(), quote(next.Text))}
	}

	for _, tool := range next.Tools {
		form := `"type":"function_call","id":"fc_%s","arguments":%s`
		switch {
		case tool.Name == hook.PatchTool:
			form = `"type":"custom_tool_call","id":"ctc_%s","input":%s`
		case tool.Name == "Bash" && strings.Contains(offered, `"bash"`):
			tool.Name = "bash"
			tool.Input, _ = sjson.Set(tool.Input, "description", "Run a command")
		case tool.Name == "Bash":
			tool = use("exec_command", "cmd", gjson.Get(tool.Input, "command").Str).Tools[0]
		}

		call := fmt.Sprintf(form, rand.Text(), quote(tool.Input))
		items = append(items, fmt.Sprintf(`{%s,"call_id":"call_%s","name":%q,"status":"completed"}`, call, rand.Text(), tool.Name))
	}
	return items
}

func respond(w http.ResponseWriter, request gjson.Result, items []string) {
	id := rand.Text()
	response := func(status string, output []string) string {
		return fmt.Sprintf(`{"id":"resp_%s","object":"response","created_at":1,"model":%s,"status":%q,"output":[%s],`+
			`"usage":{"input_tokens":10,"output_tokens":1,"total_tokens":11}}`,
			id, request.Get("model").Raw, status, strings.Join(output, ","))
	}
	if !request.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, response("completed", items))
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	sent := 0
	send := func(kind, fields string) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q,\"sequence_number\":%d,%s}\n\n", kind, kind, sent, fields)
		sent++
	}

	send("response.created", `"response":`+response("in_progress", nil))
	for i, item := range items {
		fields := fmt.Sprintf(`"output_index":%d,"item":%s`, i, item)
		send("response.output_item.added", fields)
		send("response.output_item.done", fields)
	}
	send("response.completed", `"response":`+response("completed", items))
}
