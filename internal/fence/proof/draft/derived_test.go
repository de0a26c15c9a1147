package draft_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/paddock/paddock/engine/postgres"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

const contacts = `CREATE TABLE contacts (org_id integer, email text, api_key text); CREATE TABLE mails (org_id integer, body text);
	CREATE VIEW addresses AS SELECT email FROM contacts;
	INSERT INTO contacts VALUES (1, 'ann.lee@one.example', 'abcdef123456');`

func masked(t *testing.T, script string) drawn {
	d := draw(t, draft.Request{Source: inSQLite(t, contacts), Tenant: "org_id"})
	content := bytes.Replace(d.Content, []byte("columns: [org_id, email]"),
		[]byte("columns: [org_id]\n          mask: {email: domain}"), 1)
	return draw(t, draft.Request{Source: inSQLite(t, script), Content: content})
}

func TestWhatIsUnderAMaskCountsAsHidden(t *testing.T) {
	d := masked(t, contacts)
	d.expect(map[string]string{"SELECT email FROM contacts": "one.example", "SELECT email FROM addresses": "one.example"})
	d = d.with("contacts", func(rule *fence.TableRule) {
		rule.Hide, rule.Mask = nil, map[string]fence.Mask{"email": fence.MaskDomain, "api_key": fence.MaskLast4}
	})
	for _, who := range []fence.Attributes{nil, viewer("1")} {
		subject := proof.Subject{Fence: d.open(), Source: d.source, Policy: d.policy, Viewer: who}
		report, err := proof.Check(t.Context(), subject, proof.Options{Markers: []string{"ann.lee"}})
		if err != nil || len(report.Findings) > 0 {
			t.Errorf("got %+v, %v", report, err)
		}
		subject.Fence = d.with("contacts", func(rule *fence.TableRule) { rule.Columns, rule.Mask = nil, nil }).
			with("contacts", func(rule *fence.TableRule) { rule.Harmless = []string{"api_key"} }).open()
		report, err = proof.Check(t.Context(), subject, proof.Options{})
		if err != nil || report.OK || report.Findings[0].Check != proof.Structure {
			t.Errorf("a fence without its masks gave %+v, %v", report, err)
		}
	}
	masked(t, contacts+"INSERT INTO mails VALUES (1, 'Sent to ann.lee@one.example')").expectFault("copies mails.body")
}

func TestAMaskedColumnThatIsRenamedStaysHidden(t *testing.T) {
	masked(t, contacts+"DROP VIEW addresses; ALTER TABLE contacts RENAME email TO contact").expectHidden("contacts.contact")
}

func TestAViewThatCannotRunBehindTheFenceIsLeftOut(t *testing.T) {
	db := pgtest.Start(t, pgtest.Newest).Database(t, `CREATE TABLE sales (org_id integer, amount integer);
		CREATE FUNCTION everyones() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(amount) FROM sales); END';
		CREATE VIEW shares AS SELECT amount, everyones() FROM sales;
		CREATE VIEW best AS SELECT max(amount) FROM shares;
		CREATE VIEW total AS SELECT sum(amount) FROM sales;
		INSERT INTO sales VALUES (1, 5), (2, 7)`)
	d := draw(t, draft.Request{Source: postgres.New(db.DSN(), postgres.Options{}), Tenant: "org_id"})
	d.expect(map[string]string{"SELECT * FROM total": "5"})
	if !slices.Equal(d.Derived, []string{"best", "shares"}) {
		t.Errorf("it left out %q", d.Derived)
	}
}

func TestCheckHasNothingToSayOfAFreshFence(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, `
		CREATE TABLE users (id text PRIMARY KEY, salary integer, monthly integer AS (salary / 12));
		CREATE TABLE reset_tokens (user_uid text, token text);
		CREATE VIEW costs AS SELECT sum(salary) FROM users;
		INSERT INTO users VALUES ('01hx4k2w8r5t1y7u3i9o4', 12); INSERT INTO reset_tokens VALUES ('01hx4k2w8r5t1y7u3i9o4', 'a')`)})
	d.expectNoFault()
	if notes := d.findings(false); len(notes) > 0 {
		t.Errorf("check noted %q", notes)
	}
}
