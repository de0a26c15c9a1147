package providertest

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/paddock/paddock/provider/internal/gguf"
)

// AsSmolLM3 lays a tiny model out as SmolLM3 is published: its architecture, its way of cutting text, no opening token
// among its settings, and a chat template in a file of its own. The template fails if the model is to think.
func (f Files) AsSmolLM3() Files {
	change := func(name string, changes Object) {
		var settings Object
		if err := json.Unmarshal(f[name], &settings); err != nil {
			panic(err) // TinyModel wrote it
		}
		maps.Copy(settings, changes)
		f[name] = []byte(JSON(settings))
	}
	change("config.json", Object{"model_type": "smollm3", "no_rope_layers": []int{1}, "bos_token_id": 257})
	change("tokenizer_config.json", Object{"bos_token": nil, "chat_template": nil})
	change("tokenizer.json", Object{"pre_tokenizer": Object{"pretokenizers": []Object{
		{"type": "Split", "pattern": Object{"Regex": gguf.Llama3Pattern}}, {"type": "ByteLevel"},
	}}})
	f["tokenizer.json"] = bytes.Replace(f["tokenizer.json"], []byte(`"model":{`), []byte(`"model":{"ignore_merges":true,`), 1)
	f[gguf.TemplateFile] = []byte(`{% if enable_thinking is not defined or enable_thinking %}{{ raise_exception('it thinks') }}{% endif %}` + chatTemplate)
	return f
}
