package sqlite

import (
	"errors"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"
)

// allowedFunctions read nothing but their arguments, the clock and a source of random numbers.
var allowedFunctions = sync.OnceValue(func() map[string]bool {
	allowed := map[string]bool{}
	for name := range strings.FieldsSeq(`
		abs base64 char coalesce concat concat_ws format glob hex if ifnull iif instr length like likelihood likely lower
		ltrim max min nullif octet_length printf quote random randomblob replace round rtrim sign soundex sqlite_version
		substr substring trim typeof unhex unicode unistr unistr_quote unlikely upper zeroblob
		regexp regexpi regexp_like regexp_replace regexp_substr paddock_date paddock_fold paddock_number
		vec_distance_cosine vec_distance_ip vec_distance_l1 vec_distance_l2 vec_length
		current_date current_time current_timestamp date datetime julianday strftime time timediff unixepoch
		acos acosh asin asinh atan atan2 atanh cbrt ceil ceiling cos cosh cot degrees exp floor ln log log10 log2 mod pi pow
		power radians sin sinh sqrt tan tanh trunc
		decimal decimal_add decimal_cmp decimal_exp decimal_mul decimal_pow2 decimal_sub decimal_sum
		avg count group_concat string_agg sum total every some bit_and bit_or bit_xor
		median mode percentile percentile_cont percentile_disc corr covar_pop covar_samp stddev_pop stddev_samp var_pop var_samp
		kurtosis_pop kurtosis_samp skewness_pop skewness_samp
		regr_avgx regr_avgy regr_count regr_intercept regr_json regr_r2 regr_slope regr_sxx regr_sxy regr_syy
		cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number
		-> ->> json json_array json_array_insert json_array_length json_error_position json_extract json_group_array
		json_group_object json_insert json_object json_patch json_pretty json_quote json_remove json_replace json_set
		json_type json_valid jsonb jsonb_array jsonb_array_insert jsonb_extract jsonb_group_array jsonb_group_object
		jsonb_insert jsonb_object jsonb_patch jsonb_remove jsonb_replace jsonb_set`) {
		allowed[name] = true
	}
	return allowed
})

// functionList is the allow-list, as the operator's additions to allowedFunctions.
type functionList map[string]bool

func newFunctionList(additions []string) functionList {
	list := functionList{}
	for _, name := range additions {
		list[fold(name)] = true
	}
	return list
}

func (l functionList) allows(name string) bool {
	name = fold(name)
	return allowedFunctions()[name] || l[name]
}

const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS

// addFunctions adds what analysts expect and SQLite lacks. The driver's own percentiles, mode and regular expressions
// can take any amount of Go's heap, so those are written here, within the sandbox's limit.
func addFunctions(conn *sqlite3.Conn, b *sandbox) error {
	return errors.Join(stats.Register(conn), addRanked(conn, b), addRegexps(conn), addVectors(conn))
}
