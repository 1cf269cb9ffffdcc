//! How each language spells each function: one row serves reading, writing and the manual.

use super::Dialect;
use super::parse::parse;
use super::term::{Head, Term};
use crate::ir::Function::{self, *};
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

/// The function is written with the operator or keyword that the grammar has for it.
const OP: &str = "#";

/// A function, then its forms in DPE, in BDT, and in Spark SQL where that differs from BDT.
///
/// A form is a name, [`OP`], or a template with holes. The first that fits the arguments is written. A leading `<`
/// marks a form that is only read, `>` one that is only written because `simplify` folds it back with the help of
/// types, and `?` one that no real export confirms.
type Row = (Function, &'static [&'static str], &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (Add,            &[OP], &[OP], &[]),
    (Subtract,       &[OP], &[OP], &[]),
    (Multiply,       &[OP], &[OP], &[]),
    (Divide,         &[OP], &[OP], &[]),
    (Remainder,      &["?MOD"], &[OP, "<mod"], &[]),
    (Negate,         &[">0 - $0"], &[OP, "<negative"], &[]),
    (Equal,          &[OP], &[OP], &[]),
    (NotEqual,       &[OP], &[OP], &[]),
    (Less,           &[OP], &[OP], &[]),
    (LessOrEqual,    &[OP], &[OP], &[]),
    (Greater,        &[OP], &[OP], &[]),
    (GreaterOrEqual, &[OP], &[OP], &[]),
    (And,            &[OP, "<AND"], &[OP], &[]),
    (Or,             &[OP, "<OR"], &[OP], &[]),
    (Not,            &[">$0 == false", "<NOT"], &[OP], &[]),
    (IsNull,         &["ISNULL"], &[OP, "<isnull"], &[]),
    (IsBlank,        &["ISBLANK"], &[">$0 is null or $0 = ''", "<isblank"], &[]),
    (In,             &[">$0 == $1"], &[OP], &[]),
    (InList,         &[], &[], &[]),
    (Case,           &["IF($0, $1, $2)"], &[OP, "<if($0, $1, $2)"], &[]),
    (Switch,         &["CASE"], &[OP], &[]),
    (Coalesce,       &[">IF(ISNULL($0), $1, $0)", "<NULLVALUE($0, $1)", "<COALESCE"],
                     &["coalesce", "<nvl", "<ifnull", "<nullvalue"], &[]),
    (BlankValue,     &["BLANKVALUE"], &[">case when $0 is null or $0 = '' then $1 else $0 end", "<blankvalue"], &[]),
    (Least,          &["MIN($0, $1)", "<MIN"],
                     &["case when $0 is null or $1 < $0 then $1 else $0 end", "<least"], &["least"]),
    (Greatest,       &["?MAX($0, $1)", "<MAX"],
                     &["case when $0 is null or $1 > $0 then $1 else $0 end", "<greatest"], &["greatest"]),
    (Abs,            &["ABS"], &["abs"], &[]),
    (Ceil,           &["IF(CEILING($0) < $0, CEILING($0) + 1, CEILING($0))"], &["ceil", "<ceiling"], &[]),
    (Floor,          &["IF(FLOOR($0) > $0, FLOOR($0) - 1, FLOOR($0))"], &["floor"], &[]),
    (AwayFromZero,   &["CEILING", "<CEIL"], &["case when $0 < 0 then floor($0) else ceil($0) end"], &[]),
    (TowardZero,     &["FLOOR"], &["case when $0 < 0 then ceil($0) else floor($0) end", "<int", "<integer", "<bigint"], &[]),
    (Round,          &["?ROUND"], &["round"], &[]),
    (Truncate,       &["?TRUNC"],
                     &["?case when $0 < 0 then ceil($0 * power(10, $1)) else floor($0 * power(10, $1)) end / power(10, $1)",
                       "<trunc"], &[]),
    (Exp,            &["EXP"], &["?exp"], &[]),
    (Log,            &["?LOG"], &["?log"], &[]),
    (Power,          &["?POWER"], &["?power", "<pow"], &[]),
    (Sqrt,           &["?SQRT"], &["?sqrt"], &[]),
    (Concat,         &["CONCAT"], &["concat"], &[]),
    (Substring,      &["SUBSTR"], &["substr", "<substring"], &[]),
    (Replace,        &["SUBSTITUTE"], &["replace", "<substitute"], &[]),
    (Length,         &["LENGTH", "<LEN"], &["char_length", "<length", "<character_length", "<len"], &[]),
    (Contains,       &["CONTAINS"], &["contains"], &[]),
    (StartsWith,     &["?BEGINS"], &["substr($0, 1, char_length($1)) = $1", "<starts_with", "<startswith", "<begins"],
                     &["startswith"]),
    (EndsWith,       &["?ENDS"],
                     &["substr($0, char_length($0) - char_length($1) + 1) = $1", "<ends_with", "<endswith", "<ends"],
                     &["endswith"]),
    (Upper,          &["?UPPER"], &["upper", "<ucase"], &[]),
    (Lower,          &["?LOWER"], &["?lower", "<lcase"], &[]),
    (Trim,           &["?TRIM"], &["trim"], &[]),
    (TrimStart,      &["?LTRIM"], &["ltrim"], &["ltrim($0)", "ltrim($1, $0)"]),
    (TrimEnd,        &["?RTRIM"], &["rtrim"], &["rtrim($0)", "rtrim($1, $0)"]),
    (Position,       &[], &["instr"], &[]),
    (SplitPart,      &[], &[], &[r"try_element_at(split($0, concat('\\Q', $1, '\\E')), $2)"]),
    (Uuid,           &["UUID"], &["?uuid"], &[]),
    (ToText,         &["TEXT"], &["string", "<text"], &[]),
    (ToNumber,       &["?VALUE"], &["?double", "<float", "<number", "<value"], &[]),
    (ToDate,         &["DATEVALUE"], &["to_date", "<date", "<datevalue"], &[]),
    (ToDateTime,     &["?DATETIMEVALUE"], &["to_timestamp", "<timestamp", "<datetimevalue"], &[]),
    (Today,          &["TODAY"], &["current_date", "<today"], &[]),
    (Now,            &["NOW"], &["current_timestamp", "<now"], &[]),
    (AddDays,        &["ADDDAYS"], &["date_add", "<adddays"], &[]),
    (AddMonths,      &["ADDMONTHS"], &["add_months", "<addmonths"], &[]),
    (DaysBetween,    &["DATEDIFF"], &["datediff", "<date_diff"], &[]),
    (MonthsBetween,  &["MONTHDIFF"], &["months_between", "<monthdiff"], &[]),
    (ShiftDays,      &["?DATETIMEVALUE(CONCAT(ADDDAYS($0, $1), SUBSTR($0, 11)))"], &[OP], &[]),
    (ShiftMonths,    &["?DATETIMEVALUE(CONCAT(ADDMONTHS($0, $1), SUBSTR($0, 11)))"], &[OP], &[]),
    (ShiftSeconds,   &[], &[OP], &[]),
    (Year,           &[">?VALUE(SUBSTR($0, 1, 4))", "<YEAR"], &["year"], &[]),
    (Month,          &[">?VALUE(SUBSTR($0, 6, 2))", "<MONTH"], &["month"], &[]),
    (Day,            &["?DAY"], &["day", "<dayofmonth"], &[]),
    (Weekday,        &["?WEEKDAY"], &["dayofweek"], &[]),
    (Hour,           &[], &["hour"], &[]),
    (Minute,         &[], &["minute"], &[]),
    (Second,         &[], &["second"], &[]),
    (UnixSeconds,    &[], &["to_unix_timestamp", "<unix_timestamp"], &[]),
    (Sequence,       &["?SEQUENCE"], &["sequence"], &[]),
    (Explode,        &["?EXPLODE"], &["explode"], &[]),
    (RowNumber,      &["ROWNUMBER"], &["row_number", "<rownumber"], &[]),
    (Rank,           &["RANK"], &["rank"], &[]),
    (DenseRank,      &["?DENSERANK"], &["dense_rank"], &[]),
    (Lag,            &["LAG"], &["lag"], &[]),
    (Lead,           &["LEAD"], &["lead"], &[]),
    (First,          &["FIRSTVALUE"], &["first_value", "<first"], &[]),
    (Last,           &["LASTVALUE"], &["last_value", "<last"], &[]),
];

/// SQL that is read as other SQL with exactly its meaning.
#[rustfmt::skip]
pub const REWRITES: &[(&str, &str)] = &[
    ("$0 between $1 and $2",         "$0 >= $1 and $0 <= $2"),
    ("$0 <=> $1",                    "coalesce($0 = $1, $0 is null and $1 is null)"),
    ("$0 ilike $1",                  "lower($0) like lower($1)"),
    ("current($0)",                  "$0"),
    ("isnotnull($0)",                "$0 is not null"),
    ("nullif($0, $1)",               "case when $0 = $1 then null else $0 end"),
    ("nvl2($0, $1, $2)",             "case when $0 is null then $2 else $1 end"),
    ("to_boolean($0)",               "$0 and true"),
    ("boolean($0)",                  "$0 and true"),
    ("sign($0)",                     "case when $0 > 0 then 1 when $0 < 0 then -1 when $0 = 0 then 0 end"),
    ("ln($0)",                       "log(exp(1), $0)"),
    ("log($0)",                      "log(exp(1), $0)"),
    ("log10($0)",                    "log(10, $0)"),
    ("left($0, $1)",                 "substr($0, 1, $1)"),
    ("right($0, $1)",                "substr($0, -$1, $1)"),
    ("replace($0, $1)",              "replace($0, $1, '')"),
    ("instr($0, $1) > 0",            "contains($0, $1)"),
    ("instr($0, $1) = 0",            "not contains($0, $1)"),
    ("lag($0, 1)",                   "lag($0)"),
    ("lead($0, 1)",                  "lead($0)"),
    ("date_sub($0, $1)",             "date_add($0, -$1)"),
    ("weekday($0)",                  "(dayofweek($0) + 5) % 7"),
    ("quarter($0)",                  "int((month($0) + 2) / 3)"),
    ("dayofyear($0)",                "datediff($0, trunc($0, 'year')) + 1"),
    ("last_day($0)",                 "date_add(add_months(trunc($0, 'month'), 1), -1)"),
    ("trunc($0, 'day')",             "to_date($0)"),
    ("trunc($0, 'week')",            "date_sub($0, weekday($0))"),
    ("trunc($0, 'month')",           "date_add($0, 1 - day($0))"),
    ("trunc($0, 'mm')",              "trunc($0, 'month')"),
    ("trunc($0, 'quarter')",         "add_months(trunc($0, 'month'), -((month($0) - 1) % 3))"),
    ("trunc($0, 'year')",            "add_months(trunc($0, 'month'), 1 - month($0))"),
    ("trunc($0, 'yyyy')",            "trunc($0, 'year')"),
    ("date_trunc($1, $0)",           "to_timestamp(trunc($0, $1))"),
    ("to_date($0, 'yyyy-MM-dd')",    "to_date($0)"),
    ("to_timestamp($0, 'yyyy-MM-dd')", "to_timestamp(to_date($0))"),
    ("to_timestamp($0, 'yyyy-MM-dd HH:mm:ss')", "to_timestamp($0)"),
];

/// Functions that BDT has, or probably has, and the IR does not. Some are in the rows with other arguments.
pub const BDT_ONLY: &str = "array array_contains array_join avg collect_list collect_set concat_ws count cume_dist \
    date_format element_at first_value fiscalmonth fiscalquarter fiscalweek fiscalyear format_number from_unixtime initcap lag \
    last_value lead like lpad max min nth_value ntile percent_rank regexp regexp_extract regexp_replace rlike rpad size \
    split sum title to_date to_timestamp to_unix_timestamp trunc unix_timestamp weekofyear";

pub struct Form {
    pub function: Function,
    /// Without its marks.
    pub text: &'static str,
    pub is_read: bool,
    pub is_written: bool,
    pub is_confirmed: bool,
    dialect: Dialect,
    template: OnceLock<Option<(Term, Vec<u32>)>>,
}

impl Form {
    fn new(function: Function, marked: &'static str, dialect: Dialect) -> Form {
        let text = marked.trim_start_matches(['<', '>', '?']);
        let has = |mark| marked[..marked.len() - text.len()].contains(mark);
        let (is_read, is_written, is_confirmed) =
            (!has('>') && text != OP, !has('<'), !has('?') || dialect == Dialect::Spark);
        Form { function, text, is_read, is_written, is_confirmed, dialect, template: OnceLock::new() }
    }

    /// The template, and how often each of its holes occurs.
    pub(super) fn template(&self) -> Option<&(Term, Vec<u32>)> {
        let parsed = || {
            let term = self.text.contains('$').then(|| template(self.text, self.dialect))?;
            let counts = term.hole_counts();
            Some((term, counts))
        };
        self.template.get_or_init(parsed).as_ref()
    }

    pub(super) fn head(&self) -> Head {
        match self.template() {
            Some((term, _)) => term.head.clone(),
            None if self.text == OP => Head::Operator(self.function),
            None => Head::Call(self.text.into()),
        }
    }

    /// The form as the manual shows it.
    #[cfg(test)]
    pub fn spelling(&self) -> String {
        if self.text != OP {
            return self.text.to_owned();
        }
        let holes = (0..*self.function.arity().start()).map(|index| Term::leaf(Head::Hole(index)));
        super::print::print(&Term::operator(self.function, holes.collect::<Vec<_>>()), self.dialect)
    }

    /// The counts of arguments that the form takes, unless it is a template that matches more than a plain call.
    pub(super) fn arity(&self) -> Option<std::ops::RangeInclusive<usize>> {
        match self.template() {
            Some((term, _)) => (term.height <= 2).then_some(term.args.len()..=term.args.len()),
            None => Some(self.function.arity()),
        }
    }
}

/// Parses text of this crate's own. A test parses all of it.
pub(super) fn template(text: &str, dialect: Dialect) -> Term {
    parse(text, dialect, true).map_or_else(|_| Term::call("invalid template", []), |(term, _)| term)
}

static FORMS: LazyLock<[Vec<Vec<Form>>; 3]> = LazyLock::new(|| {
    [Dialect::Dpe, Dialect::Bdt, Dialect::Spark].map(|dialect| {
        let mut forms: Vec<Vec<Form>> = Function::ALL.iter().map(|_| Vec::new()).collect();
        for &(function, dpe, bdt, spark) in ROWS {
            let spellings = [dpe, bdt, if spark.is_empty() { bdt } else { spark }][dialect as usize];
            forms[function as usize] = spellings.iter().map(|marked| Form::new(function, marked, dialect)).collect();
        }
        forms
    })
});

pub fn forms(function: Function, dialect: Dialect) -> &'static [Form] {
    &FORMS[dialect as usize][function as usize]
}

/// What a term with a given head can be read as, most specific first.
#[derive(Default)]
pub(super) struct Readings {
    pub rewrites: Vec<(Term, &'static str)>,
    pub forms: Vec<&'static Form>,
}

pub(super) fn readings(dialect: Dialect) -> &'static FxHashMap<Head, Readings> {
    static INDEXES: [OnceLock<FxHashMap<Head, Readings>>; 3] = [const { OnceLock::new() }; 3];
    INDEXES[dialect as usize].get_or_init(|| {
        let mut index = FxHashMap::<Head, Readings>::default();
        for form in FORMS[dialect as usize].iter().flatten().filter(|form| form.is_read) {
            index.entry(form.head().key()).or_default().forms.push(form);
        }
        index.values_mut().for_each(|readings| readings.forms.sort_by_key(|form| form.arity().is_some()));
        for (from, to) in REWRITES.iter().filter(|_| dialect != Dialect::Dpe) {
            let pattern = template(from, dialect);
            index.entry(pattern.head.key()).or_default().rewrites.push((pattern, to));
        }
        index
    })
}
