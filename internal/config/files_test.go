package config

import (
	"encoding/json"
	"testing"
)

func TestSettingsForFilesAddUp(t *testing.T) {
	var files Files
	for _, setting := range []string{
		"dates=month-first", "dates=day-first", "types.No. of pets=integer", "nulls=", "tables.a.b.csv.delimiter==", "tables.a.b.csv.types.x.y=text",
	} {
		if err := files.Set(setting); err != nil {
			t.Fatal(err)
		}
	}
	const want = `{"dates":"day-first","nulls":[],"tables":{"a.b.csv":{"delimiter":"=","types":{"x.y":"text"}}},"types":{"No. of pets":"integer"}}`
	if got, _ := json.Marshal(files.Written()); string(got) != want {
		t.Errorf("got %s", got)
	}
	for _, wrong := range []string{"dates", "types.x=money", "tables.a=1", "ignore=true", "footer=-1", "delimiter=||"} {
		if files.Set(wrong) == nil {
			t.Errorf("%s was accepted", wrong)
		}
	}
}
