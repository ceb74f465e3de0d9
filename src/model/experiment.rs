//! What a scenario adds to its mods: the law, scripted history, and the questions to answer.

use serde::{Deserialize, Serialize};

use super::{Date, EventId, Expr, KindId, Statement, Symbol, Tunable, Type, VariableId};
use crate::source::Span;

/// What a mean time to happen of M promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Law {
    /// The wait averages M, so 63.2% have fired by then.
    #[default]
    Mean,
    /// Half have fired by M.
    Median,
    /// As Project Alice plays Victoria 2: a nation's wait averages twice M, and a province's M.
    Alice,
}

impl Law {
    pub(crate) const ALL: [Self; 3] = [Self::Mean, Self::Median, Self::Alice];

    /// As a scenario spells it, such as `median`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Alice => "alice",
        }
    }

    /// A month's hazard when M is 1, for an event of this kind of entity.
    #[doc(hidden)]
    pub fn rate_for(self, kind: KindId) -> f64 {
        if self == Self::Alice && kind != KindId::NATION { Self::Mean.rate() } else { self.rate() }
    }

    /// The same, for a nation's event.
    #[doc(hidden)]
    pub fn rate(self) -> f64 {
        match self {
            Self::Mean => 1.0,
            Self::Alice => 0.5,
            Self::Median => std::f64::consts::LN_2,
        }
    }
}

/// A player's choice, pinned. One for a single nation beats one for all.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Choice {
    pub event: EventId,
    /// Counting from 0.
    pub option: u32,
    pub nation: Option<Symbol>,
}

/// Statements that run at a date.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Action {
    pub date: Date,
    /// `None` for each nation that exists. With [`Symbol::NOBODY`] they need no nation, and run once for the world.
    pub nation: Option<Symbol>,
    pub effect: Vec<Statement>,
}

/// A value of the world that is known in advance for every month, such as a journal's answer to a query.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Series {
    pub name: String,
    pub of_type: Type,
    /// Each month, counting from 0, in which it takes a new value. The first is month 0.
    pub changes: Vec<(u32, f64)>,
    /// For a journal that a script starts: the variable of the world that holds the [`Month`](super::Month) in which
    /// one did, or [`NOT_STARTED`]. The months of `changes` then count from that one, and until it has passed the
    /// value is the first.
    pub started_by: Option<VariableId>,
}

/// See [`Series::started_by`].
#[doc(hidden)]
pub const NOT_STARTED: f64 = -1.0;

/// A value that the scripts give a name to. Each use of it is already a plain value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constant {
    /// As scripts and `--set` spell it.
    pub name: String,
    /// How to read `value`.
    pub of_type: Type,
    /// After any what-if.
    pub value: f64,
    /// Where its value is written.
    pub span: Span,
    /// Every place that names it, each once.
    pub uses: Vec<Span>,
}

/// A step of a journal, for the chronicle to tell.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Annal {
    /// When the step falls in a campaign.
    pub date: Date,
    /// The name that the scenario gives the journal.
    pub journal: String,
    /// Its number in the journal.
    pub step: usize,
    /// What happened in it, in a line.
    pub text: String,
    /// As in a [`Series`]. `date` is then what it would be had the journal started in the campaign's first month.
    #[serde(skip)]
    pub(crate) started_by: Option<VariableId>,
}

/// How a goal's expression is summed up over campaigns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Measure {
    /// The share of campaigns that end with the condition true.
    Chance,
    /// The average of the number that campaigns end with.
    Mean,
    /// The middle one of the numbers that campaigns end with.
    Median,
    /// The share of campaigns in which the condition held at the end of every month.
    Always,
    /// The share of campaigns that end with each value of a text.
    Shares,
}

impl Measure {
    /// The key that asks for it in a scenario, such as `chance`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chance => "chance",
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Always => "always",
            Self::Shares => "shares",
        }
    }
}

/// A question put to every campaign, and the answer that the author wants.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What reports call it.
    pub name: String,
    /// How the campaigns' answers are summed up.
    pub measure: Measure,
    #[doc(hidden)]
    pub expr: Expr,
    /// The nation that it is asked of, if it is about one.
    pub nation: Option<Symbol>,
    /// Only campaigns that end with this true are counted.
    #[doc(hidden)]
    pub given: Option<Expr>,
    /// The least and the greatest answer that meet it; `None` if it only asks.
    pub between: Option<[f64; 2]>,
    /// What may change to meet the goal.
    pub tune: Vec<Tunable>,
}

/// Something that the inputs left unsaid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assumption {
    /// The name by which `--set` changes it, or `nations`.
    pub name: String,
    /// What was taken for it, as a report prints it.
    pub value: String,
}
