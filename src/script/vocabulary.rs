//! The words of the language, as tables that the parser, the checker and the inference all read.

use crate::model::{Aggregate, Binary, History, NameForm, Period, Type, Unary};

/// What follows a field's `=`.
#[derive(Clone, Copy)]
pub enum FieldShape {
    /// Plain or localized text.
    Words,
    Value(Type),
    Statements,
    Block(&'static Schema),
    List(&'static Schema),
    /// The name of a kind, with no quotes.
    Kind,
    /// `[name: type, ...]`
    Parameters,
}

/// The fields that a block may have.
pub struct Schema {
    /// As a message names it.
    pub name: &'static str,
    pub fields: &'static [(&'static str, FieldShape)],
}

const NUMBER: FieldShape = FieldShape::Value(Type::Number);
const CONDITION: FieldShape = FieldShape::Value(Type::Boolean);

pub static EVENT: Schema = Schema {
    name: "an event",
    fields: &[
        ("id", FieldShape::Words),
        ("for", FieldShape::Kind),
        ("takes", FieldShape::Parameters),
        ("imageName", FieldShape::Words),
        ("title", FieldShape::Words),
        ("description", FieldShape::Words),
        ("eligibility", CONDITION),
        ("eventRepetitionLimit", NUMBER),
        ("globalRepetitionLimit", NUMBER),
        ("mtth", FieldShape::Block(&MTTH)),
        ("immediate", FieldShape::Statements),
        ("options", FieldShape::List(&OPTION)),
    ],
};

pub static DECISION: Schema = Schema {
    name: "a decision",
    fields: &[
        ("id", FieldShape::Words),
        ("for", FieldShape::Kind),
        ("title", FieldShape::Words),
        ("description", FieldShape::Words),
        ("eligibility", CONDITION),
        ("aiWillDo", CONDITION),
        ("eventRepetitionLimit", NUMBER),
        ("globalRepetitionLimit", NUMBER),
        ("effect", FieldShape::Statements),
        ("secretEffect", FieldShape::Statements),
    ],
};

static MTTH: Schema = Schema {
    name: "an `mtth`",
    fields: &[("months", NUMBER), ("days", NUMBER), ("years", NUMBER), ("modifiers", FieldShape::List(&FACTOR))],
};

static FACTOR: Schema = Schema { name: "a modifier", fields: &[("factor", NUMBER), ("when", CONDITION)] };

static OPTION: Schema = Schema {
    name: "an option",
    fields: &[
        ("id", FieldShape::Words),
        ("text", FieldShape::Words),
        ("hoverText", FieldShape::Words),
        ("when", CONDITION),
        ("weight", NUMBER),
        ("modifiers", FieldShape::List(&FACTOR)),
        ("effect", FieldShape::Statements),
        ("secretEffect", FieldShape::Statements),
    ],
};

/// What the games call a field, and what it is called here.
pub const SYNONYMS: &[(&str, &str)] = &[
    ("trigger", "eligibility"),
    ("trigger", "when"),
    ("potential", "eligibility"),
    ("allow", "eligibility"),
    ("mean_time_to_happen", "mtth"),
    ("fire_only_once", "globalRepetitionLimit"),
    ("effect", "immediate"),
    ("desc", "description"),
    ("picture", "imageName"),
    ("name", "text"),
    ("ai_chance", "weight"),
    ("ai_will_do", "aiWillDo"),
];

impl Schema {
    pub fn field(&self, name: &str) -> Option<(&'static str, FieldShape)> {
        self.fields.iter().copied().find(|field| field.0 == name)
    }
}

/// What an argument must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Of(Type),
    /// The name of an event, an option or a modifier, written out.
    Literal,
    /// Text that names a nation.
    Nation,
    /// Any value; the call gives the same type.
    Anything,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    HasModifier,
    History(History),
    Has,
    This,
    From,
    Nation,
    /// A group can come before its one parameter, or take the place of a condition.
    Aggregate(Aggregate),
    Unary(Unary),
    Binary(Binary),
    Clamp,
    Random,
    Chance,
    Normal,
}

pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// `None` if it is the type of the [`Parameter::Anything`].
    pub gives: Option<Type>,
    pub operation: Operation,
    pub example: &'static str,
}

const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    gives: Option<Type>,
    operation: Operation,
    example: &'static str,
) -> Function {
    Function { name, parameters, gives, operation, example }
}

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = {
    use Parameter::{Anything, Literal, Nation, Of};
    const N: Parameter = Of(Type::Number);
    const B: Parameter = Of(Type::Boolean);
    let (number, boolean) = (Some(Type::Number), Some(Type::Boolean));
    &[
        function("hasModifier", &[Literal], boolean, Operation::HasModifier, r#"hasModifier("atWar")"#),
        function("hasFired", &[Literal], boolean, Operation::History(History::HasFired), r#"hasFired("riot")"#),
        function("timesFired", &[Literal], number, Operation::History(History::TimesFired), r#"timesFired("riot")"#),
        function("firstFired", &[Literal], number, Operation::History(History::FirstFired), r#"firstFired("riot")"#),
        function("lastFired", &[Literal], number, Operation::History(History::LastFired), r#"lastFired("riot")"#),
        function("chose", &[Literal, Literal], boolean, Operation::History(History::Chose(0)), r#"chose("riot", 2)"#),
        function("has", &[Of(Type::Set), Nation], boolean, Operation::Has, r#"has(neighbours, "Austria")"#),
        function("this", &[Anything], None, Operation::This, "this(prestige)"),
        function("from", &[Anything], None, Operation::From, "from(nationId)"),
        function("nation", &[Nation, Anything], None, Operation::Nation, r#"nation("Austria", prestige)"#),
        function("any", &[B], boolean, Operation::Aggregate(Aggregate::Any), "any(unrest > 5)"),
        function("all", &[B], boolean, Operation::Aggregate(Aggregate::All), "all(unrest < 5)"),
        function("count", &[B], number, Operation::Aggregate(Aggregate::Sum), "count(unrest > 5)"),
        function("sum", &[N], number, Operation::Aggregate(Aggregate::Sum), "sum(army)"),
        function("least", &[N], number, Operation::Aggregate(Aggregate::Least), "least(allies, army)"),
        function("greatest", &[N], number, Operation::Aggregate(Aggregate::Greatest), "greatest(allies, army)"),
        function("min", &[N, N], number, Operation::Binary(Binary::Min), "min(army, 10)"),
        function("max", &[N, N], number, Operation::Binary(Binary::Max), "max(army, 1)"),
        function("abs", &[N], number, Operation::Unary(Unary::Abs), "abs(balance)"),
        function("floor", &[N], number, Operation::Unary(Unary::Floor), "floor(army / 2)"),
        function("round", &[N], number, Operation::Unary(Unary::Round), "round(army / 2)"),
        function("sqrt", &[N], number, Operation::Unary(Unary::Sqrt), "sqrt(army)"),
        function("pow", &[N, N], number, Operation::Binary(Binary::Power), "pow(1.02, 10)"),
        function("exp", &[N], number, Operation::Unary(Unary::Exp), "exp(growth)"),
        function("ln", &[N], number, Operation::Unary(Unary::Ln), "ln(army)"),
        function("clamp", &[N, N, N], number, Operation::Clamp, "clamp(army, 0, 10)"),
        function("random", &[], number, Operation::Random, "random()"),
        function("chance", &[N], boolean, Operation::Chance, "chance(0.3)"),
        function("normal", &[N, N], number, Operation::Normal, "normal(0, 1)"),
    ]
};

pub fn find_function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

/// The calls that are statements, each with an example.
pub const COMMANDS: [(&str, &str); 5] = [
    ("addModifier", r#"addModifier("atWar") or addModifier("truce", months = 24)"#),
    ("removeModifier", r#"removeModifier("atWar")"#),
    ("fireEvent", r#"fireEvent("riot"), fireEvent("riot", unrest > 5) or fireEvent("riot", months = 3)"#),
    ("takeDecision", r#"takeDecision("raiseTaxes")"#),
    ("startJournal", r#"startJournal("arctic")"#),
];

pub const BUILT_IN_VALUES: [(&str, Type); 4] =
    [("nationId", Type::String), ("year", Type::Number), ("month", Type::Number), ("day", Type::Number)];

/// After the name of a kind, it makes the word for the id of the entity in scope, as in `provinceId`.
pub const ID_SUFFIX: &str = "Id";

/// The words that begin something in a script, as `{` begins an event. Each has an example.
pub const ITEMS: [(&str, &str); 8] = [
    ("decision", r#"decision { id = "raiseTaxes" ... }"#),
    ("monthly", "monthly { treasury += 1 }"),
    ("daily", "daily { supplies -= 1 }"),
    ("on", "on year { age += 1 }"),
    ("const", "const TRIBUTE = 30"),
    ("function", "function hates(other: nation) { opinion[other] <= -50 }"),
    ("procedure", "procedure pay(amount: number) { treasury -= amount }"),
    ("hook", "hook warDeclared(foe: nation)"),
];

/// The words that begin a statement, each with an example. All but the [`KEYWORDS`] are plain names before `=`, `+=`
/// and its like, `.` or `[`.
pub const STATEMENTS: [(&str, &str); 9] = [
    ("if", "if unrest > 5 { ... } else { ... }"),
    ("every", "every allies where army > 5 { ... }"),
    ("oneOf", "oneOf allies where army > 5 by army { ... }"),
    ("let", "let cost = 2 * army"),
    ("with", "with rival { ... }"),
    ("while", "while treasury < 0 { ... }"),
    ("draw", "draw { weight 3 { ... } weight 1 { ... } }"),
    ("create", "create ruler { ... }"),
    ("raise", "raise warDeclared(rival)"),
];

/// The words that carry on what one of the [`ITEMS`] or [`STATEMENTS`] began. Anywhere else they are plain names.
pub const CLAUSES: [&str; 4] = ["for", "where", "by", "weight"];

/// The types that a parameter can have, besides the name of a kind.
pub const TYPES: [(&str, Type); 3] = [("number", Type::Number), ("boolean", Type::Boolean), ("text", Type::String)];

/// The hooks that the calendar raises.
pub const PERIODS: [(&str, Period); 4] =
    [("start", Period::Start), ("year", Period::Year), ("month", Period::Month), ("day", Period::Day)];

/// What can follow the colon in `{foe:adjective}`.
pub const NAME_FORMS: [(&str, NameForm); 2] = [("name", NameForm::Name), ("adjective", NameForm::Adjective)];

/// The functions, commands and values whose names a variable may take all the same.
const UNRESERVED: [&str; 10] =
    ["least", "greatest", "round", "sqrt", "pow", "exp", "ln", "chance", "startJournal", "day"];

/// What a table has for a word.
pub fn meaning<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

/// Words that never begin a value.
pub const KEYWORDS: [&str; 9] = ["and", "or", "not", "if", "else", "every", "oneOf", "decision", "monthly"];

/// Whether no variable may take a word as its name.
pub fn is_reserved(word: &str) -> bool {
    is_built_in(word) && !UNRESERVED.contains(&word)
}

/// Whether a word is a keyword, or one of the language's own values, functions or commands.
pub fn is_built_in(word: &str) -> bool {
    KEYWORDS.contains(&word)
        || ["true", "false", "world"].contains(&word)
        || BUILT_IN_VALUES.iter().any(|value| value.0 == word)
        || COMMANDS.iter().any(|command| command.0 == word)
        || find_function(word).is_some()
}

pub fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

/// Many alphabets need combining marks, which are not letters themselves.
pub fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || unicode_ident::is_xid_continue(character)
}

/// Whether a script can spell `word` as a name.
pub fn is_name(word: &str) -> bool {
    word.starts_with(starts_name) && word.chars().all(continues_name)
}
