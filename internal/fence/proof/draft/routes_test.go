package draft_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/engine/mysql"
	"github.com/paddock/paddock/engine/postgres"
	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/fence"
	"github.com/paddock/paddock/internal/fence/proof/draft"
	"github.com/paddock/paddock/internal/testing/mytest"
	"github.com/paddock/paddock/internal/testing/pgtest"
)

// In this application Ann is in organization 1, Bo in 2, and Cy in both. All that only 2 may read says OTHER.
const application = `
CREATE TABLE countries (id integer PRIMARY KEY, name varchar(20), description text);
CREATE TABLE addresses (id integer PRIMARY KEY, town varchar(20), postal_address varchar(20), country_id integer);
CREATE TABLE orgs (id integer PRIMARY KEY, name varchar(20), address_id integer);
CREATE TABLE users (id integer PRIMARY KEY, email varchar(20), current_org integer, FOREIGN KEY (current_org) REFERENCES orgs (id));
CREATE TABLE memberships (user_id integer NOT NULL, org_id integer NOT NULL);
CREATE TABLE invitations (org_id integer NOT NULL, user_id integer);
CREATE TABLE profiles (user_id integer PRIMARY KEY, nickname varchar(20));
CREATE TABLE alerts (user_id integer NOT NULL, body text);
CREATE TABLE tags (id integer PRIMARY KEY, name varchar(20));
CREATE TABLE customers (id integer PRIMARY KEY, org_id integer NOT NULL);
CREATE TABLE cars (id integer PRIMARY KEY, org_id integer NOT NULL, tag_id integer);
CREATE TABLE hires (id integer PRIMARY KEY, customer_id integer NOT NULL, car_id integer NOT NULL,
	FOREIGN KEY (customer_id) REFERENCES customers (id));
CREATE TABLE payments (customer_id integer NOT NULL, hire_id integer, amount integer);
CREATE TABLE audits (user_id integer, item_type varchar(20), item_id integer, what varchar(20));
CREATE TABLE feedback (id integer PRIMARY KEY, message text);
CREATE TABLE waitlist (contact varchar(30));
CREATE TABLE daily_totals (amount integer, counted_on date);
CREATE TABLE banners (title varchar(20), updated_by integer, FOREIGN KEY (updated_by) REFERENCES users (id));
CREATE VIEW takings AS SELECT sum(amount) AS amount FROM payments;
INSERT INTO countries VALUES (1, 'Denmark', 'A small country north of Germany'), (2, 'Peru', NULL);
INSERT INTO addresses VALUES (1, 'Aarhus', NULL, 1), (2, 'OTHER', NULL, 2);
INSERT INTO orgs VALUES (1, 'One', 1), (2, 'OTHER', 2);
INSERT INTO users VALUES (1, 'ann', 1), (2, 'OTHER', 1), (3, 'cy', 2);
INSERT INTO memberships VALUES (1, 1), (2, 2), (3, 1), (3, 2);
INSERT INTO invitations VALUES (1, 2);
INSERT INTO profiles VALUES (1, 'A'), (2, 'OTHER'), (3, 'C');
INSERT INTO alerts VALUES (1, 'hello'), (2, 'OTHER'), (3, 'OTHER');
INSERT INTO tags VALUES (1, 'red'), (2, 'OTHER');
INSERT INTO customers VALUES (1, 1), (2, 2);
INSERT INTO cars VALUES (1, 1, 1), (2, 2, 2);
INSERT INTO hires VALUES (1, 1, 1), (2, 2, 1), (3, 1, 2);
INSERT INTO payments VALUES (1, 1, 1), (2, 2, 10), (1, 3, 100), (1, NULL, 1000), (2, NULL, 10000);
INSERT INTO audits VALUES (1, 'Car', 2, 'OTHER');
INSERT INTO feedback VALUES (1, 'OTHER');
INSERT INTO waitlist VALUES ('OTHER@example.com');
INSERT INTO banners VALUES ('OTHER', 1);`

var engines = map[string]func(t *testing.T, script string) fence.Source{
	"SQLite": inSQLite,
	"PostgreSQL": func(t *testing.T, script string) fence.Source {
		return postgres.New(pgtest.Start(t, pgtest.Newest).Database(t, script).DSN(), postgres.Options{})
	},
	"MariaDB": func(t *testing.T, script string) fence.Source {
		script = strings.ReplaceAll(script, `\`, `\\`)
		return mysql.New(mytest.Start(t, mytest.MariaDB).Database(t, script).DSN(), mysql.Options{})
	},
}

func TestEachTenantGetsItsOwnRowsAndNoOthers(t *testing.T) {
	for name, source := range engines {
		t.Run(name, func(t *testing.T) {
			d := draw(t, draft.Request{Source: source(t, application), Tenant: "org_id"})
			d.expectHidden("addresses.postal_address audits banners daily_totals feedback waitlist")
			d.expectNoFault("OTHER")
			d.expect(map[string]string{
				"SELECT email FROM users":          "ann cy",
				"SELECT nickname FROM profiles":    "A C",
				"SELECT body FROM alerts":          "hello",
				"SELECT town FROM addresses":       "Aarhus",
				"SELECT name FROM tags":            "red",
				"SELECT name FROM countries":       "Denmark Peru",
				"SELECT sum(amount) FROM payments": "1011",
				"SELECT amount FROM takings":       "1011",

				"SELECT sum(amount) FROM payments JOIN hires ON hires.id = hire_id JOIN cars ON cars.id = car_id": "11",
			})
			if notes := d.findings(false); !slices.Contains(notes, "filters hires.customer_id") {
				t.Errorf("check did not note the hire by another tenant's customer: %q", notes)
			}
			again := draw(t, draft.Request{Source: d.source, Content: d.Content})
			if !bytes.Equal(again.Content, d.Content) {
				t.Errorf("an update with nothing new wrote\n%s", again.Content)
			}
		})
	}
}

func TestCheckFaultsEachLeakThatIsPutBack(t *testing.T) {
	d := draw(t, draft.Request{Source: inSQLite(t, application), Tenant: "org_id"})
	for _, name := range []string{"addresses", "feedback", "waitlist", "tags", "daily_totals"} {
		d.unfiltered(name).expectFault("sharing " + name)
		d.with(name, func(rule *fence.TableRule) { rule.Rows = "1 = 1" }).expectNoFault()
	}
	for _, name := range []string{"users", "orgs", "audits", "alerts", "profiles"} {
		d.unfiltered(name).expectFault("drift " + name)
	}
	d.with("alerts", func(rule *fence.TableRule) { rule.Rows = "body IS NOT NULL" }).expectFault("drift alerts")
	d.with("takings", func(rule *fence.TableRule) { rule.ShowDerived = true }).expectFault("sharing takings")
}

func TestAPersonCanOverruleTheDecisions(t *testing.T) {
	var asked []string
	d := draw(
		t,
		draft.Request{
			Source: inSQLite(t, application),
			Tenant: "org_id",
			Overrule: func(all []draft.Decision) []draft.Decision {
				for _, decision := range all {
					asked = append(asked, decision.Name)
				}
				return slices.DeleteFunc(all, func(d draft.Decision) bool {
					return !slices.Contains([]string{"hires", "countries", "alerts", "tags", "audits"}, d.Name)
				})
			},
		},
	)
	if len(asked) != 12 {
		t.Errorf("it asked about %q", asked)
	}
	d.expect(map[string]string{
		"SELECT sum(amount) FROM payments": "1101",
		"SELECT name FROM countries":       "Denmark",
		"SELECT count(*) FROM alerts":      "2",
		"SELECT count(*) FROM tags":        "2",
		"SELECT count(*) FROM audits":      "1",
	})
	d.expectNoFault()
}

func TestTenantsCanBeAddedToAFence(t *testing.T) {
	source := inSQLite(t, application)
	d := draw(
		t,
		draft.Request{Source: source, Content: draw(t, draft.Request{Source: source}).Content, Tenant: "org_id"},
	)
	d.expectNoFault("OTHER")
	d.expect(map[string]string{"SELECT email FROM users": "ann cy"})

	migrated := inSQLite(
		t,
		application+`CREATE TABLE drafts (user_id integer, body text); CREATE TABLE mails (body text);
		INSERT INTO drafts VALUES (1, 'mine'), (3, 'OTHER')`,
	)
	d = draw(t, draft.Request{Source: migrated, Content: d.Content})
	d.expectHidden("mails")
	d.expect(map[string]string{"SELECT body FROM drafts": "mine"})
}

func TestANamesakeOfTheTenantsColumnIsNotIt(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "account_id", Source: inSQLite(t, `
		CREATE TABLE accounts (id integer PRIMARY KEY);
		CREATE TABLE projects (account_id integer REFERENCES accounts);
		CREATE TABLE bank_accounts (id integer PRIMARY KEY, account_id integer REFERENCES accounts);
		CREATE TABLE transfers (account_id integer REFERENCES bank_accounts, amount integer);
		INSERT INTO accounts VALUES (1), (2);
		INSERT INTO bank_accounts VALUES (1, 2), (2, 1);
		INSERT INTO transfers VALUES (1, 5), (2, 7)`)})
	d.expect(map[string]string{"SELECT amount FROM transfers": "7"})
}

func TestAKeyThatMayBeNullIsNotAllThatCounts(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE payers (id integer PRIMARY KEY, name text, folder_id integer);
		CREATE TABLE orgs (id integer PRIMARY KEY, payer_id integer NOT NULL);
		CREATE TABLE folders (id integer PRIMARY KEY, org_id integer NOT NULL);
		CREATE TABLE files (id integer PRIMARY KEY, folder_id integer, name text);
		CREATE TABLE org_files (org_id integer, file_id integer, PRIMARY KEY (org_id, file_id));
		CREATE TABLE pages (file_id integer NOT NULL, body text);
		INSERT INTO payers VALUES (1, 'ours', NULL), (2, 'OTHER', 1);
		INSERT INTO orgs VALUES (1, 1), (2, 2);
		INSERT INTO folders VALUES (1, 1), (2, 2);
		INSERT INTO files VALUES (1, 1, 'filed'), (2, NULL, 'loose'), (3, NULL, 'OTHER'), (4, 2, 'OTHER'), (5, NULL, 'both');
		INSERT INTO org_files VALUES (2, 1), (1, 2), (2, 3), (1, 4), (1, 5), (2, 5);
		INSERT INTO pages VALUES (1, 'a'), (2, 'b'), (3, 'OTHER'), (4, 'OTHER'), (5, 'OTHER')`)})
	d.expectNoFault("OTHER")
	d.expect(map[string]string{
		"SELECT name FROM payers": "ours", "SELECT name FROM files": "both filed loose", "SELECT body FROM pages": "a b",
	})
}

func TestATenantsUsersNeedNotBeInItsGroups(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE orgs (id integer PRIMARY KEY);
		CREATE TABLE users (id integer PRIMARY KEY, email text);
		CREATE TABLE org_users (org_id integer, user_id integer);
		CREATE TABLE squads (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE squad_members (squad_id integer, user_id integer);
		INSERT INTO users VALUES (1, 'ann'), (2, 'OTHER');
		INSERT INTO org_users VALUES (1, 1), (2, 2)`)})
	d.expect(map[string]string{"SELECT email FROM users": "ann"})
}

func TestMembersAreFoundByATableNamedForThePairAndThroughTheirProfiles(t *testing.T) {
	draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE orgs (id integer PRIMARY KEY);
		CREATE TABLE auth_people (id integer PRIMARY KEY, email text);
		CREATE TABLE consents (org_id integer, who integer REFERENCES auth_people, UNIQUE (org_id, who));
		CREATE TABLE users (id integer PRIMARY KEY REFERENCES auth_people, name text);
		CREATE TABLE users_to_orgs (org_id integer, user_id integer);
		CREATE TABLE crew_members (org_id integer, user_id integer);
		CREATE TABLE user_mentions (org_id integer, user_id integer);
		INSERT INTO auth_people VALUES (1, 'a'), (2, 'OTHER'), (3, 'c');
		INSERT INTO users VALUES (1, 'ann'), (2, 'OTHER'), (3, 'cy');
		INSERT INTO users_to_orgs VALUES (1, 1), (2, 2); INSERT INTO crew_members VALUES (1, 3);
		CREATE TABLE drafts (who integer NOT NULL REFERENCES auth_people, body text);
		INSERT INTO drafts VALUES (1, 'hello'), (2, 'OTHER');
		INSERT INTO user_mentions VALUES (1, 2)`)}).
		expect(map[string]string{
			"SELECT body FROM drafts": "hello", "SELECT name FROM users": "ann cy", "SELECT email FROM auth_people": "a c",
		})
}

func TestARowThatNamesItsTenantGoesByThat(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "owner", Source: inSQLite(t, `
		CREATE TABLE orgs (id integer PRIMARY KEY);
		CREATE TABLE sites (id integer PRIMARY KEY, owner integer NOT NULL REFERENCES orgs);
		CREATE TABLE bills (site_id integer NOT NULL, org_id integer NOT NULL, what text);
		CREATE TABLE parts (supplier_org_id integer NOT NULL REFERENCES orgs, site_id integer NOT NULL, what text);
		CREATE TABLE visits (org_id integer, site_id integer);
		INSERT INTO orgs VALUES (1), (2); INSERT INTO sites VALUES (1, 1), (2, 2);
		INSERT INTO bills VALUES (1, 2, 'OTHER'), (2, 1, 'ours'); INSERT INTO parts VALUES (1, 2, 'OTHER'), (2, 1, 'ours');
		INSERT INTO visits VALUES (NULL, NULL)`)})
	d.expect(map[string]string{"SELECT what FROM bills": "ours", "SELECT what FROM parts": "ours"})
	if !bytes.Contains(d.Content, []byte("rows with no org_id or site_id")) {
		t.Errorf("the review does not say which rows are nobody's:\n%s", d.Content)
	}
}

func TestAUsersFavouriteIsNotItsOnlyChild(t *testing.T) {
	draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE users (id integer PRIMARY KEY, usual_card integer REFERENCES cards);
		CREATE TABLE memberships (org_id integer, user_id integer);
		CREATE TABLE wallets (id integer PRIMARY KEY, user_id integer NOT NULL);
		CREATE TABLE cards (id integer PRIMARY KEY, wallet_id integer NOT NULL, label text);
		INSERT INTO memberships VALUES (1, 1), (2, 2);
		INSERT INTO wallets VALUES (1, 1), (2, 2);
		INSERT INTO cards VALUES (1, 1, 'usual'), (2, 1, 'spare'), (3, 2, 'OTHER');
		INSERT INTO users VALUES (1, 1), (2, 3)`)}).
		expect(map[string]string{"SELECT label FROM cards": "spare usual"})
}

func TestAParentWithTooManyReferrersIsStillShown(t *testing.T) {
	script := "CREATE TABLE depots (id integer PRIMARY KEY); INSERT INTO depots VALUES (1), (2);"
	for i := range 80 {
		script += fmt.Sprintf(`CREATE TABLE loads%d (org_id integer, depot_id integer);
			INSERT INTO loads%[1]d VALUES (1, 1), (2, 2);`, i)
	}
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, script)})
	d.expect(map[string]string{"SELECT id FROM depots": "1"})
}

func TestCheckFaultsTenantsThatAreNamedLikeAList(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "region_id", Source: inSQLite(t, `
		CREATE TABLE regions (id integer PRIMARY KEY, name text); CREATE TABLE sales (region_id integer)`)})
	d.unfiltered("regions").expectFault("sharing regions")
}

func TestPartitionsAreOneTable(t *testing.T) {
	script := `CREATE TABLE events (org_id integer, day integer) PARTITION BY LIST (day);
		CREATE TABLE bills (org_id integer); CREATE TABLE bills_2020 () INHERITS (bills);
		CREATE TABLE late_bills (days integer) INHERITS (bills);`
	for day := range 30 {
		script += fmt.Sprintf(
			"CREATE TABLE day%d PARTITION OF events FOR VALUES IN (%[1]d); INSERT INTO events VALUES (1, %[1]d), (2, %[1]d);",
			day,
		)
	}
	db := pgtest.Start(t, pgtest.Newest).Database(t, script)
	d := draw(t, draft.Request{Source: postgres.New(db.DSN(), postgres.Options{}), Tenant: "org_id"})
	db.MustExec(t, "CREATE TABLE day30 PARTITION OF events FOR VALUES IN (30)")
	again := draw(t, draft.Request{Source: d.source, Content: d.Content})
	if !bytes.Equal(again.Content, d.Content) || strings.Join(d.Shown, " ") != "bills events" || len(d.Hidden) > 0 {
		t.Errorf("got\n%s", again.Content)
	}
	d.expect(map[string]string{"SELECT count(*) FROM events": "30"})
	if notes := d.findings(false); len(notes) > 0 || !slices.Equal(d.Derived, []string{"late_bills"}) {
		t.Errorf("the notes are %q", notes)
	}
	d.policy = fence.Policy{ShowUnlisted: true}
	if catalog, err := d.open().Schema(t.Context()); err != nil || len(catalog.Tables) != 3 {
		t.Errorf("with no fence, got %v, %v", catalog, err)
	}
}

func TestProfilesStandInForAccountsThatTheLoginCannotRead(t *testing.T) {
	db := pgtest.Start(t, pgtest.Newest).Database(t, `CREATE TABLE logins (id integer PRIMARY KEY);
		CREATE TABLE profiles (id integer PRIMARY KEY REFERENCES logins, nickname text);
		CREATE TABLE members (org_id integer, login integer REFERENCES logins);
		INSERT INTO logins VALUES (1), (2);
		INSERT INTO profiles VALUES (1, 'A'), (2, 'OTHER');
		INSERT INTO members VALUES (1, 1), (2, 2)`)
	db.MustExec(t, "REVOKE pg_read_all_data FROM "+pgtest.Reader+"; GRANT SELECT ON profiles, members TO "+pgtest.Reader)
	d := draw(t, draft.Request{Source: postgres.New(db.DSN(), postgres.Options{}), Tenant: "org_id"})
	d.expect(map[string]string{"SELECT nickname FROM profiles": "A"})
	if slices.Contains(d.Shown, "logins") {
		t.Error("the login can read the accounts, so this shows nothing")
	}
}

func TestACatalogueThatTenantsShareIsOnlyNoted(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE products (id integer PRIMARY KEY, name text); CREATE TABLE depots (id integer PRIMARY KEY, name text);
		CREATE TABLE sales (org_id integer, product_id integer, depot_id integer);
		INSERT INTO products VALUES (1, 'pen'); INSERT INTO depots VALUES (1, 'north'), (2, 'south');
		INSERT INTO sales VALUES (1, 1, 1), (2, 1, 2)`)})
	if notes := d.unfiltered("products").findings(false); !slices.Contains(notes, "sharing products") {
		t.Errorf("the notes are %q", notes)
	}
	d.unfiltered("depots").expectFault("sharing depots")
}

func TestRowsAboutRowsOfAnyTableGoByTheirType(t *testing.T) {
	const script = `
		CREATE TABLE cars (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE shop_orders (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE users (id integer PRIMARY KEY);
		CREATE TABLE memberships (org_id integer, user_id integer);
		CREATE TABLE tags (id integer PRIMARY KEY, name varchar(20));
		CREATE TABLE taggings (tag_id integer, item_type varchar(30), item_id integer);
		CREATE TABLE versions (item_type varchar(30), item_id integer);
		CREATE TABLE trail (item_type varchar(30), item_id integer, old_values text);
		INSERT INTO cars VALUES (1, 1), (2, 2);
		INSERT INTO shop_orders VALUES (1, 2), (2, 1);
		INSERT INTO memberships VALUES (1, 1), (1, 2), (2, 2);
		INSERT INTO users VALUES (1), (2);
		INSERT INTO tags VALUES (1, 'car'), (2, 'order'), (3, 'user'), (4, 'OTHER');
		INSERT INTO taggings VALUES (1, 'App\Models\Car', 1), (4, 'App\Models\Car', 2), (2, 'Shop::Order', 2),
			(4, 'Shop::Order', 1), (3, 'user', 1), (4, 'user', 2), (4, 'Boat', 1), (4, 'Old::Car', 1), (4, NULL, 1);
		INSERT INTO versions VALUES ('Car', 1);
		INSERT INTO trail VALUES ('Car', 1, NULL)`
	for name, source := range engines {
		t.Run(name, func(t *testing.T) {
			d := draw(t, draft.Request{Source: source(t, script), Tenant: "org_id"})
			d.expectHidden("trail versions")
			d.expectNoFault("OTHER")
			d.expect(map[string]string{
				"SELECT tag_id FROM taggings": "1 2 3", "SELECT name FROM tags": "car order user",
			})
			d.unfiltered("taggings").expectFault("drift taggings")
			d.unfiltered("tags").expectFault("sharing tags")
		})
	}
}

func TestATypeThatMayMeanAnotherTableIsNotFollowed(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE orders (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE purchase_orders (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE cars (id integer PRIMARY KEY, org_id integer); CREATE TABLE rentals (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE notes (item_type text, item_id integer, body text);
		INSERT INTO orders VALUES (1, 1), (2, 2); INSERT INTO purchase_orders VALUES (1, 2), (2, 1);
		INSERT INTO cars SELECT * FROM orders; INSERT INTO rentals SELECT * FROM purchase_orders;
		INSERT INTO notes VALUES ('App\Models\Order', 1, 'ours'), ('App\Models\Purchasing\Order', 1, 'OTHER'),
			('App\Models\Car', 2, 'OTHER'), ('App\Models\Rented\Car', 1, 'OTHER')`)})
	d.expect(map[string]string{"SELECT body FROM notes": "ours"})
}

func TestAChildIsHeldBackOnALooserNameThanARouteNeeds(t *testing.T) {
	source := inSQLite(t, `
		CREATE TABLE shows (id integer PRIMARY KEY); CREATE TABLE show_tickets (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE billing_accounts (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE scans (ticket_id integer); CREATE TABLE dues (bill_account_id integer)`)
	own := fence.TableRule{Rows: "org_id = :tenant"}
	f, err := fence.Open(t.Context(), source, fence.Policy{Tables: map[string]fence.TableRule{
		"show_tickets": own, "billing_accounts": own, "scans": {}, "dues": {},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for _, child := range []string{"scans", "dues"} {
		if _, err := f.Query(t.Context(), viewer("1"), "SELECT * FROM "+child, fence.Limits{}); !fault.Is(err, fault.Refused) {
			t.Errorf("%s gave %v", child, err)
		}
	}
}

func TestOrgIsShortForOrganisation(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE organisations (id integer PRIMARY KEY, name text); CREATE TABLE books (id integer PRIMARY KEY, org_id integer);
		INSERT INTO organisations VALUES (1, 'ours'), (2, 'OTHER'); INSERT INTO books VALUES (1, 1), (2, 2)`)})
	d.expect(map[string]string{"SELECT name FROM organisations": "ours"})
}

func TestKeysThatOnlyANameSuggests(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, `
		CREATE TABLE books (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE bookings (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE shows (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE book_prints (id integer PRIMARY KEY, org_id integer);
		CREATE TABLE guests (booking_id integer); CREATE TABLE seats (show_id integer);
		CREATE TABLE book_flaws (print_id integer);
		INSERT INTO books VALUES (1, 2), (2, 1); INSERT INTO bookings VALUES (1, 1), (2, 2);
		INSERT INTO shows SELECT * FROM bookings; INSERT INTO book_prints SELECT * FROM bookings;
		INSERT INTO guests VALUES (1), (2); INSERT INTO seats VALUES (1), (2); INSERT INTO book_flaws VALUES (1), (2)`)})
	d.expect(map[string]string{"SELECT * FROM guests": "1", "SELECT * FROM seats": "1", "SELECT * FROM book_flaws": "1"})
}

func TestATenantsIdIsNotEveryTablesId(t *testing.T) {
	const script = `CREATE TABLE orgs (pk integer PRIMARY KEY, id text UNIQUE);
		CREATE TABLE sales (org_id text REFERENCES orgs (id)); CREATE TABLE regions (pk integer PRIMARY KEY, id text);`
	d := draw(t, draft.Request{Tenant: "org_id", Source: inSQLite(t, script)})
	d.expectNoFault()
	migrated := inSQLite(t, script+"CREATE TABLE mails (id text, body text)")
	draw(t, draft.Request{Source: migrated, Content: d.Content}).expectHidden("mails")
}

func TestTablesThatNoKeyLeadsFrom(t *testing.T) {
	d := draw(t, draft.Request{Tenant: "blog_id", Source: inSQLite(t, `
		CREATE TABLE wp_blogmeta (blog_id integer);
		CREATE TABLE wp_categories (name text); CREATE TABLE wp_2_categories (name text);
		CREATE TABLE sync_state (name text); CREATE TABLE us_states (name text);
		CREATE TABLE cache_locks (name text); CREATE TABLE us_state (name text);
		CREATE TABLE level_1_categories (name text); CREATE TABLE level_2_categories (name text);
		CREATE TABLE export_statuses (id integer, export_id text); CREATE TABLE plans (plan_id integer, stripe_id text);
		CREATE TABLE django_migrations (name text, applied datetime)`)})
	d.expectHidden("wp_categories wp_2_categories sync_state cache_locks export_statuses django_migrations")
	d.unfiltered("cache_locks").expectFault("sharing cache_locks")
	d.unfiltered("export_statuses").expectFault("sharing export_statuses")
	d.unfiltered("wp_categories").expectFault("sharing wp_categories")
	d.unfiltered("django_migrations").expectNoFault()
	if slices.ContainsFunc(d.Decisions, func(d draft.Decision) bool { return d.Name == "django_migrations" }) {
		t.Error("a person was asked about a framework's bookkeeping")
	}
}

func TestAnotherDatabaseOfTheServerDecidesNothing(t *testing.T) {
	server := mytest.Start(t, mytest.MariaDB)
	server.Database(t, `CREATE TABLE firms (id integer PRIMARY KEY);
		CREATE TABLE desks (firm_id integer); CREATE TABLE rooms (firm_id integer); CREATE TABLE vans (firm_id integer);
		CREATE TABLE app_bills (id integer PRIMARY KEY)`)
	db := server.Database(t, `CREATE TABLE firms (id integer PRIMARY KEY); CREATE TABLE sales (firm_id integer);
		CREATE TABLE app_bills (id integer PRIMARY KEY, firm_id integer); CREATE TABLE fees (bill_id integer);
		INSERT INTO firms VALUES (1), (2); INSERT INTO sales VALUES (1), (2)`)
	source := mysql.New("mysql://root@"+server.Addr+"/"+db.Name, mysql.Options{})
	d := draw(t, draft.Request{Source: source, Tenant: "firm_id"})
	d.expect(map[string]string{"SELECT id FROM firms": "1", "SELECT firm_id FROM sales": "1"})
	_, err := d.unfiltered("fees").open().Query(t.Context(), viewer("1"), "SELECT * FROM fees", fence.Limits{})
	if !fault.Is(err, fault.Refused) {
		t.Errorf("a child with no filter gave %v", err)
	}
}
