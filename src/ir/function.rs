//! Every function and operator of the IR, with its one signature.

use super::Type;

/// What an argument is converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Is(Type),
    /// One type with the other `Compared` arguments, in which text gives way.
    Compared,
    /// One type with the other `Chosen` arguments and the result, in which text wins.
    Chosen,
    Any,
}

const TEXT: Param = Param::Is(Type::Text);
const NUMBER: Param = Param::Is(Type::Number);
const FLAG: Param = Param::Is(Type::Boolean);
const DATE: Param = Param::Is(Type::Date);
const TIME: Param = Param::Is(Type::DateTime);
const MANY: usize = usize::MAX;
use Param::{Any, Chosen, Compared};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident [$($param:expr),*] $least:literal $most:tt $result:ident;)*) => {
        /// Unless its comment says otherwise, a function gives null when any argument is null.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Function { $($(#[$doc])* $name),* }

        impl Function {
            pub const ALL: &[Function] = &[$(Function::$name),*];
            /// The parameters (the last one repeats), the least and most arguments, and the result.
            const SIGNATURES: &[(&[Param], usize, usize, Type)] = &[$((&[$($param),*], $least, $most, Type::$result)),*];
        }
    };
}

functions! {
    Add [NUMBER] 2 2 Number;
    Subtract [NUMBER] 2 2 Number;
    Multiply [NUMBER] 2 2 Number;
    /// Null for a zero divisor.
    Divide [NUMBER] 2 2 Number;
    /// Has the sign of the dividend.
    Remainder [NUMBER] 2 2 Number;
    Negate [NUMBER] 1 1 Number;
    Equal [Compared] 2 2 Boolean;
    NotEqual [Compared] 2 2 Boolean;
    Less [Compared] 2 2 Boolean;
    LessOrEqual [Compared] 2 2 Boolean;
    Greater [Compared] 2 2 Boolean;
    GreaterOrEqual [Compared] 2 2 Boolean;
    /// Three-valued, as in SQL.
    And [FLAG] 2 MANY Boolean;
    Or [FLAG] 2 MANY Boolean;
    Not [FLAG] 1 1 Boolean;
    /// Never null.
    IsNull [Any] 1 1 Boolean;
    /// Null or empty text. Never null.
    IsBlank [Any] 1 1 Boolean;
    /// Whether the first argument equals any other, three-valued.
    In [Compared] 2 MANY Boolean;
    /// Whether the first argument is an item of comma-separated text.
    InList [Any, TEXT] 2 2 Boolean;
    /// Conditions and results in turn, then the result when no condition is true.
    Case [] 3 MANY Unknown;
    /// A subject, values and results in turn, then the result when no value equals the subject.
    Switch [] 4 MANY Unknown;
    /// The first that is not null.
    Coalesce [Chosen] 2 MANY Unknown;
    /// The first unless it is blank.
    BlankValue [Chosen] 2 2 Unknown;
    /// Skips nulls.
    Least [Chosen] 2 MANY Unknown;
    /// Skips nulls.
    Greatest [Chosen] 2 MANY Unknown;
    Abs [NUMBER] 1 1 Number;
    Ceil [NUMBER] 1 1 Number;
    Floor [NUMBER] 1 1 Number;
    AwayFromZero [NUMBER] 1 1 Number;
    TowardZero [NUMBER] 1 1 Number;
    /// Halves go away from zero.
    Round [NUMBER] 1 2 Number;
    Truncate [NUMBER] 1 2 Number;
    Exp [NUMBER] 1 1 Number;
    /// The base, then the number.
    Log [NUMBER] 2 2 Number;
    Power [NUMBER] 2 2 Number;
    Sqrt [NUMBER] 1 1 Number;
    Concat [TEXT] 1 MANY Text;
    /// Counts from 1, takes 0 as 1, and counts a negative start from the end.
    Substring [TEXT, NUMBER] 2 3 Text;
    Replace [TEXT] 3 3 Text;
    Length [TEXT] 1 1 Number;
    Contains [TEXT] 2 2 Boolean;
    StartsWith [TEXT] 2 2 Boolean;
    EndsWith [TEXT] 2 2 Boolean;
    Upper [TEXT] 1 1 Text;
    Lower [TEXT] 1 1 Text;
    /// Strips spaces, or any of the characters of the second argument.
    Trim [TEXT] 1 2 Text;
    TrimStart [TEXT] 1 2 Text;
    TrimEnd [TEXT] 1 2 Text;
    /// From 1, and 0 when absent.
    Position [TEXT] 2 2 Number;
    /// Text, a delimiter and an index from 1. Null when there is no such part.
    SplitPart [TEXT, TEXT, NUMBER] 3 3 Text;
    /// Differs on every call, so a rewrite must never repeat it.
    Uuid [] 0 0 Text;
    ToText [Any] 1 1 Text;
    ToNumber [Any] 1 1 Number;
    ToDate [Any] 1 1 Date;
    ToDateTime [Any] 1 1 DateTime;
    Today [] 0 0 Date;
    Now [] 0 0 DateTime;
    /// A fraction of the count is dropped.
    AddDays [DATE, NUMBER] 2 2 Date;
    AddMonths [DATE, NUMBER] 2 2 Date;
    /// The end, then the start.
    DaysBetween [DATE] 2 2 Number;
    MonthsBetween [TIME] 2 2 Number;
    /// Keeps the time of day.
    ShiftDays [TIME, NUMBER] 2 2 DateTime;
    ShiftMonths [TIME, NUMBER] 2 2 DateTime;
    ShiftSeconds [TIME, NUMBER] 2 2 DateTime;
    Year [DATE] 1 1 Number;
    Month [DATE] 1 1 Number;
    Day [DATE] 1 1 Number;
    /// 1 is Sunday.
    Weekday [DATE] 1 1 Number;
    Hour [TIME] 1 1 Number;
    Minute [TIME] 1 1 Number;
    Second [TIME] 1 1 Number;
    UnixSeconds [TIME] 1 1 Number;
    /// Inclusive, and downward when the end is less than the start.
    Sequence [Compared, Compared, NUMBER] 2 3 MultiValue;
    /// One row per item. It can only be a whole formula.
    Explode [Any] 1 1 Unknown;
    RowNumber [] 0 0 Number;
    Rank [] 0 0 Number;
    DenseRank [] 0 0 Number;
    Lag [Chosen] 1 1 Unknown;
    Lead [Chosen] 1 1 Unknown;
    /// Of the whole partition.
    First [Chosen] 1 1 Unknown;
    Last [Chosen] 1 1 Unknown;
}

impl Function {
    pub fn arity(self) -> std::ops::RangeInclusive<usize> {
        let (_, least, most, _) = Self::SIGNATURES[self as usize];
        least..=most
    }

    /// Unknown where the result has the type of the `Chosen` arguments.
    pub fn result(self) -> Type {
        Self::SIGNATURES[self as usize].3
    }

    pub fn param(self, index: usize, count: usize) -> Param {
        match self {
            Function::Case | Function::Switch if index + 1 == count => Chosen,
            Function::Case => [FLAG, Chosen][index % 2],
            Function::Switch if index == 0 => Compared,
            Function::Switch => [Chosen, Compared][index % 2],
            _ => {
                let params = Self::SIGNATURES[self as usize].0;
                params.get(index).or(params.last()).copied().unwrap_or(Any)
            }
        }
    }

    pub fn is_window(self) -> bool {
        self >= Function::RowNumber
    }

    pub fn is_ordering(self) -> bool {
        (Function::Less..=Function::GreaterOrEqual).contains(&self)
    }

    pub fn is_comparison(self) -> bool {
        (Function::Equal..=Function::GreaterOrEqual).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Function::ToText..=Function::ToDateTime).contains(&self)
    }

    pub fn cast_to(ty: Type) -> Option<Function> {
        Self::ALL[Function::ToText as usize..=Function::ToDateTime as usize]
            .iter()
            .copied()
            .find(|cast| cast.result() == ty)
    }

    /// The comparison that is true exactly when this one is false.
    pub fn opposite(self) -> Option<Function> {
        use Function::*;
        Self::partner(self, &[[Equal, NotEqual], [Less, GreaterOrEqual], [Greater, LessOrEqual], [And, Or]])
    }

    /// The comparison that means the same with its arguments swapped.
    pub fn mirrored(self) -> Option<Function> {
        use Function::*;
        Self::partner(self, &[[Equal, Equal], [NotEqual, NotEqual], [Less, Greater], [LessOrEqual, GreaterOrEqual]])
    }

    fn partner(self, pairs: &[[Function; 2]]) -> Option<Function> {
        pairs.iter().find_map(|pair| pair.iter().position(|member| *member == self).map(|index| pair[1 - index]))
    }
}
