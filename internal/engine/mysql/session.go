package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/base/fault"
	"github.com/paddock/paddock/internal/engine/mysql/rewrite"
	"github.com/paddock/paddock/internal/fence"
)

// connection is what the client library's connections can do.
type connection interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

// session is one connection, with its settings pinned.
type session struct {
	connection
	wire   *meteredConn
	server server
	// id is its number on the server named instance.
	id       uint64
	instance string
	// unpinned says why the settings could not be pinned. The catalogue can still be read.
	unpinned error
	// spoiled keeps it from being used again, and busy says that a statement's rows were left unread.
	spoiled, busy bool
	// steered is what steer last set.
	steered string
	// zone is the time zone that was last set.
	zone string
}

func (s *session) IsValid() bool { return !s.spoiled && s.connection.IsValid() }

const instanceName = "CONCAT_WS(':', @@hostname, @@port, @@server_id)"

// Bounds on what a server would otherwise cut short with only a warning.
const (
	maxRecursion = 1_000_000
	maxWarnings  = 65535
)

// prepare pins what the rewriter relies on: how text is read, and that nothing is cut short in silence.
func (s *session) prepare(ctx context.Context, timeZone string) error {
	if err := s.exec(ctx, "SET NAMES utf8mb4"); err != nil {
		return err
	}
	rows, err := s.texts(ctx, "SELECT CONNECTION_ID(), "+instanceName+", VERSION(), @@sql_mode, @@lower_case_table_names LIMIT 1")
	if err != nil {
		return err
	}
	facts := rows[0]
	s.id, err = strconv.ParseUint(facts[0], 10, 64)
	if err != nil {
		return err
	}
	s.instance, s.server = facts[1], newServer(facts[2], facts[3], facts[4] != "0")
	// A host's max_join_size goes by the planner's estimate, which the barrier makes vast on purpose.
	common := "SET sql_mode = '" + pinnedMode(facts[3]) + "', autocommit = 1, sql_big_selects = 1, " +
		"sql_select_limit = 18446744073709551615"
	if err := s.exec(ctx, common); err != nil {
		return err
	}
	err = s.setZone(ctx, timeZone)
	if isServerError(err, errUnknownTimeZone) {
		return fault.New(fault.Config,
			"the server does not know the DSN's time-zone; give an offset such as +01:00, or set timezone in the config")
	}
	if err != nil {
		return err
	}
	err = s.exec(ctx, fmt.Sprintf("SET sql_auto_is_null = 0, sql_quote_show_create = 1, sql_notes = 0, lc_messages = 'en_US', "+
		"group_concat_max_len = %d, %s, %s", 4*fence.MaxValueBytes, s.server.recursionSettings(), s.server.statementSettings(0)))
	if err != nil && !isLost(err) && ctx.Err() == nil {
		s.unpinned, err = err, nil
	}
	return err
}

// setZone leaves the zone as it is if it is given none.
func (s *session) setZone(ctx context.Context, zone string) error {
	if zone == "" || zone == s.zone {
		return nil
	}
	err := s.exec(ctx, "SET time_zone = "+Dialect.QuoteText(zone))
	if err == nil {
		s.zone = zone
	}
	return err
}

// knownName returns a time zone's name if the server has tables for it, and otherwise "".
func (s *session) knownName(ctx context.Context, zone *time.Location) string {
	if zone == nil || s.setZone(ctx, fence.ZoneName(zone)) != nil {
		return ""
	}
	return fence.ZoneName(zone)
}

// pinnedMode keeps those of the server's modes that change values, and drops all that change how text is read.
func pinnedMode(serverMode string) string {
	kept := []string{
		"ONLY_FULL_GROUP_BY", "STRICT_TRANS_TABLES", "STRICT_ALL_TABLES", "NO_ZERO_DATE", "NO_ZERO_IN_DATE", "ALLOW_INVALID_DATES",
		"ERROR_FOR_DIVISION_BY_ZERO", "NO_UNSIGNED_SUBTRACTION", "TIME_TRUNCATE_FRACTIONAL", "TIME_ROUND_FRACTIONAL",
	}
	isDropped := func(mode string) bool { return !slices.Contains(kept, mode) }
	return strings.Join(slices.DeleteFunc(strings.Split(serverMode, ","), isDropped), ",")
}

// serverGrace lets this process notice a deadline first, so that the server's limit is only the backstop.
const serverGrace = 250 * time.Millisecond

// arm makes the next statements read-only, and gives them ctx's deadline. This is the second wall against writes: a
// guarantee for tables, DDL included, but not for files, locks or settings, which only the rewriter keeps out of reach.
func (s *session) arm(ctx context.Context) error {
	if s.unpinned != nil {
		return nil
	}
	var limit time.Duration
	if deadline, ok := ctx.Deadline(); ok {
		limit = max(time.Until(deadline), 0) + serverGrace
	}
	return s.exec(ctx, "SET "+s.server.statementSettings(limit))
}

// steer turns off what the server would get wrong on this query. MySQL can lose a row filter in a semijoin. MariaDB
// 10.11 can crash on window functions over a merged derived table, and breaks a sort's ties by a row's address in memory.
func (s *session) steer(ctx context.Context, query *rewrite.Query) error {
	unless := map[bool]string{false: "on", true: "off"}
	settings := "optimizer_switch = 'semijoin=" + unless[query.NoSemijoins] + "'"
	if s.server.MariaDB {
		settings = "optimizer_switch = 'derived_merge=" + unless[query.Windowed] + "', tmp_memory_table_size = " +
			map[bool]string{false: "DEFAULT", true: "0"}[query.SortsCopies]
	}
	if settings == s.steered {
		return nil
	}
	if err := s.exec(ctx, "SET "+settings); err != nil {
		return err
	}
	s.steered = settings
	return nil
}

func (s *session) exec(ctx context.Context, sql string) error {
	_, err := s.ExecContext(ctx, sql, nil)
	return err
}

// texts runs one of paddock's own statements, and returns its values as text, with NULL as "".
func (s *session) texts(ctx context.Context, sql string) ([][]string, error) {
	rows, err := s.QueryContext(ctx, sql, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all [][]string
	for values := make([]driver.Value, len(rows.Columns())); ; {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		row := make([]string, len(values))
		for i, value := range values {
			if bytes, ok := value.([]byte); ok {
				row[i] = string(bytes)
			} else if value != nil {
				row[i] = fmt.Sprint(value)
			}
		}
		all = append(all, row)
	}
}
