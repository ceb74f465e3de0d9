//! Sentences about the parts of a condition, and about those who write what it reads.

use super::answer::Remark;
use super::blame::{Evidence, FailingPart, Failure};
use super::condition::{ClauseRole, Part, PartKind};
use super::observations::Observations;
use crate::model::{EventId, KindId, Owner, StatementKind, Symbol, Type};
use crate::source::{Span, excerpt, grouped, list_of, number, percent};
use crate::study::links::{Recipient, WriteSite};

/// More than this many are counted, not named.
pub const MAX_NAMED: usize = 4;

/// `a, b and c`, or `a, b, c, d and 5 more`.
pub fn some_of(mut names: Vec<String>) -> String {
    if names.len() > MAX_NAMED + 1 {
        let more = names.split_off(MAX_NAMED).len();
        names.push(format!("{} more", grouped(more as u64)));
    }
    list_of(names, "and")
}

/// Where a condition is asked.
#[derive(Clone)]
pub struct AskedAt {
    pub owner: Owner,
    /// The one entity that is of interest, if not all.
    pub whom: Option<Symbol>,
    /// When it is asked, unless that is at every roll; with a space in front.
    pub when: &'static str,
    /// `month`, or `day` for a daily clock.
    pub period: &'static str,
    /// What comes of its failing, as the end of a sentence.
    pub outcome: String,
}

#[derive(Clone, Copy)]
pub struct Wording<'a, 'm>(pub &'a Observations<'m>);

impl Wording<'_, '_> {
    pub fn kind_of(self, entity: Symbol) -> Option<KindId> {
        self.0.model.world.kind_of(entity)
    }

    /// A nation goes by its id alone.
    pub fn entity(self, entity: Symbol) -> String {
        let world = &self.0.model.world;
        match self.kind_of(entity).filter(|&kind| kind != KindId::NATION) {
            Some(kind) if world.kind(kind).spares.as_ref().is_some_and(|it| it.members.contains(&entity.0)) => {
                world.text(entity).to_owned()
            }
            Some(kind) if world.kind(kind).is_passive && !self.0.model.game.is_absent() => {
                format!("one {}", world.kind(kind).noun)
            }
            Some(kind) => format!("{} {}", world.kind(kind).noun, world.text(entity)),
            None => world.text(entity).to_owned(),
        }
    }

    pub fn entities(self, entities: impl Iterator<Item = Symbol>) -> String {
        let distinct: indexmap::IndexSet<Symbol> = entities.collect();
        some_of(distinct.into_iter().map(|entity| self.entity(entity)).collect())
    }

    pub fn for_whom(self, whom: Option<Symbol>) -> String {
        whom.filter(|&it| it != Symbol::NOBODY).map(|it| format!(" for {}", self.entity(it))).unwrap_or_default()
    }

    pub fn value(self, value: f64, of_type: Type) -> String {
        match of_type {
            Type::String if value == Symbol::NOBODY.value() => "empty".into(),
            Type::String => format!("\"{}\"", self.0.model.world.text(Symbol::from_value(value))),
            _ => number(value),
        }
    }

    /// Says of the campaign when it runs.
    pub fn dates(self) -> String {
        format!("runs from {} until just before {}", self.0.model.calendar.start, self.0.model.calendar.end_text())
    }

    pub fn owner(self, owner: Owner) -> String {
        match owner {
            Owner::Event(event, None) => format!("`{}`", self.0.model.event(event).id),
            Owner::Event(event, Some(_)) if self.0.model.event(event).options.len() == 1 => {
                self.owner(Owner::Event(event, None))
            }
            Owner::Event(event, Some(option)) => format!("option {} of `{}`", option + 1, self.0.model.event(event).id),
            Owner::Action(action) => format!("the scenario's action of {}", self.0.model.actions[action].date),
            Owner::Rules | Owner::Unplayed(_) => self.0.model.rule_noun().to_owned(),
        }
    }

    /// False only if the statement is known never to have run, as its event never happened.
    pub fn owner_ran(self, site: &WriteSite) -> bool {
        site.owner.event().is_none_or(|event| self.0.has_happened(event, None))
    }

    /// How often an event happens, as the end of a sentence.
    pub fn happens(self, event: EventId, whom: Option<Symbol>) -> String {
        let (tally, kind) = (&self.0.tally, self.0.model.event(event).kind);
        match (tally.events[event.index()].firings.non_zero, whom.filter(|&it| self.kind_of(it) == Some(kind))) {
            (0, _) if !self.0.model.past(event).is_empty() => "happened only before the save".into(),
            (0, _) => "never happens".into(),
            (_, Some(whom)) if !self.0.has_happened(event, Some(whom)) => {
                format!("happens, but never to {}", self.entity(whom))
            }
            _ if tally.campaigns == 1 => "happened".into(),
            (campaigns, _) => format!("happens in {} of campaigns", percent(campaigns as f64 / tally.campaigns as f64)),
        }
    }

    /// A sentence for each event, rule or action among some writers, the busiest first.
    pub fn sites(self, sites: &[WriteSite], opening: &str, whom: Option<Symbol>) -> Vec<Remark> {
        let is_same = |a: &WriteSite, b: &WriteSite| {
            a.owner == b.owner || (a.owner.event().is_some() && a.owner.event() == b.owner.event())
        };
        let mut groups: Vec<&[WriteSite]> = sites.chunk_by(is_same).collect();
        let campaigns = |event: EventId| self.0.tally.events[event.index()].firings.non_zero;
        groups.sort_by_key(|group| std::cmp::Reverse(group[0].owner.event().map_or(u64::MAX, campaigns)));
        let sentence = |group: &&[WriteSite]| {
            let who = match group[0].owner {
                Owner::Event(event, _) => {
                    let whom = whom.filter(|_| group.iter().all(|site| site.recipient == Recipient::Own));
                    self.part_of_event(event, group.iter().map(|site| site.owner), whom)
                }
                owner => self.owner(owner),
            };
            let is_timed = group.iter().all(|it| matches!(it.statement.kind, StatementKind::AddModifier(_, Some(_))));
            let lasts = if is_timed { " It lasts only for a time." } else { "" };
            Remark::at(format!("{opening} {who}.{lasts}"), group[0].span, self.0.model)
        };
        let rest = groups.len().checked_sub(MAX_NAMED).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| Remark::plain(format!("{opening} {} more besides.", grouped(rest as u64))));
        groups.iter().take(MAX_NAMED).map(sentence).chain(rest).collect()
    }

    /// Some options of an event or all of it, and how often that is chosen and happens.
    pub fn part_of_event(self, id: EventId, owners: impl Iterator<Item = Owner>, whom: Option<Symbol>) -> String {
        let (event, sums) = (self.0.model.event(id), &self.0.tally.events[id.index()]);
        let options = owners.map(|owner| if let Owner::Event(_, option) = owner { option } else { None });
        let mut options: Vec<u32> = options.collect::<Option<_>>().unwrap_or_default();
        options.dedup();
        let is_some_of_them = !options.is_empty() && options.len() < event.options.len();
        let part = match options.len() {
            1 if is_some_of_them => format!("option {} of ", options[0] + 1),
            _ if is_some_of_them => {
                format!("options {} of ", list_of(options.iter().map(|option| (option + 1).to_string()), "and"))
            }
            0 | 1 => String::new(),
            2 => "both options of ".into(),
            _ => "every option of ".into(),
        };
        let picks: u128 = options.iter().map(|&option| sums.options[option as usize].part.sum).sum();
        let they = if options.len() == 1 { "that option is" } else { "those options are" };
        let chosen = match picks {
            _ if !is_some_of_them || sums.firings.sum == 0 => String::new(),
            0 if self.0.model.resumed.is_some() => format!("; but {they} never chosen after the save"),
            0 => format!("; but {they} never chosen"),
            _ => format!("; {they} chosen {} of the time", percent(picks as f64 / sums.firings.sum as f64)),
        };
        format!("{part}`{}`, which {}{chosen}", event.id, self.happens(id, whom))
    }

    /// A node as it is written. A scope is cut down to its head, as its parts are told by themselves.
    pub fn text(self, node: &Part) -> String {
        let text = excerpt(&self.0.model.sources, node.span);
        match node.shape {
            PartKind::Scope { .. } => head(&text),
            _ => unbracketed(&text).to_owned(),
        }
    }

    /// What is wrong with a part, as a sentence with no capital and no full stop.
    pub fn verdict(
        self,
        evidence: Evidence,
        failing_part: FailingPart,
        role: ClauseRole,
        asked_at: &AskedAt,
    ) -> String {
        let (nodes, count) = (&evidence.condition.nodes, evidence.count(failing_part));
        let node = &nodes[failing_part.node];
        if let (PartKind::Not, ClauseRole::Veto | ClauseRole::Branch) = (node.shape, role) {
            return self.verdict(evidence, FailingPart { node: node.parts[0], ..failing_part }, role, asked_at);
        }
        let text = self.text(node);
        let whom = if failing_part.scope.is_some() { count.entities.sole() } else { asked_at.whom };
        let (mut whom, when) = (self.for_whom(whom), asked_at.when);
        let is_empty = matches!(node.shape, PartKind::Scope { .. })
            && count.skipped == 0
            && evidence.counts.of(node.parts[0], failing_part.occasions).judged == 0;
        let is_a_statement = role == ClauseRole::Scope && failing_part.scope.is_none();
        let is_a_number = role == ClauseRole::Weight && (text.is_empty() || text.parse::<f64>().is_ok());
        let [always, fails] = match (node.wanted, role) {
            _ if is_a_number => {
                return format!(
                    "the weight is 0{}",
                    if asked_at.outcome.is_empty() { ", so the AI never takes it" } else { "" }
                );
            }
            _ if is_a_statement && let Some(sought) = asked_at.whom => {
                whom.clear();
                ["never leads", "does not lead"].map(|verb| format!("{verb} to {}", self.entity(sought)))
            }
            _ if is_empty || is_a_statement => ["finds nobody"; 2].map(String::from),
            (_, ClauseRole::Weight) => ["is always 0", "is 0"].map(String::from),
            (true, _) => ["never holds", "fails"].map(String::from),
            (false, _) => ["always holds", "holds"].map(String::from),
        };
        let subject = format!("{}`{text}`", if role == ClauseRole::Weight { "the weight " } else { "" });
        let how = match failing_part.failure {
            Failure::Always => format!("{always}{whom}{when}"),
            Failure::WhenDecisive => format!("{fails}{whom} whenever the other clauses hold"),
            Failure::WhenAlone => format!("{fails}{whom} whenever nothing beside it is in the way"),
            Failure::Together if node.wanted => format!("is one of several that never hold together{whom}"),
            Failure::Together => format!("is one of several that are never as needed together{whom}"),
            Failure::Sometimes if whom.is_empty() => format!("{fails} for some"),
            Failure::Sometimes => format!("{fails}{whom}"),
        };
        let within = failing_part
            .scope
            .map(|scope| &nodes[scope])
            .filter(|scope| scope.span != node.span && scope.span != Span::default());
        let within = within.map(|scope| format!(", within `{}`", self.text(scope))).unwrap_or_default();
        let call =
            failing_part.call.map(|call| format!(", in the call `{}`", self.text(&nodes[call]))).unwrap_or_default();
        let sampled =
            if failing_part.is_sampled { format!(" (in the {}s sampled)", asked_at.period) } else { String::new() };
        let harm = match role {
            ClauseRole::Veto => ", and brings a factor of 0",
            ClauseRole::Branch => ", and an earlier branch is taken",
            _ if !node.wanted && !is_empty && failing_part.failure != Failure::Together => ", where it must not",
            _ => "",
        };
        format!("{subject} {how}{within}{call}{sampled}{harm}")
    }
}

/// A block or a call with its contents left out.
pub fn head(text: &str) -> String {
    let text = unbracketed(text);
    match (text.split_once('{'), text.split_once('(')) {
        (Some((head, _)), _) => format!("{head}{{ ... }}"),
        (_, Some((head, _))) => format!("{head}(...)"),
        _ => text.to_owned(),
    }
}

/// Takes off brackets that enclose the whole.
fn unbracketed(text: &str) -> &str {
    let stays_open = |inner: &&str| {
        let step =
            |depth: u32, it: char| if it == ')' { depth.checked_sub(1) } else { Some(depth + u32::from(it == '(')) };
        inner.chars().try_fold(0, step).is_some()
    };
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(stays_open);
    inner.map_or(text, |inner| unbracketed(inner.trim()))
}

/// Makes a sentence of a verdict.
pub fn sentence(verdict: &str) -> String {
    let mut letters = verdict.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
