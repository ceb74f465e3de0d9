//! Follows a clause back to whatever sets, or fails to set, the things that it reads.

use super::answer::Remark;
use super::clauses::{bare, gauged};
use crate::model::{
    Event, EventId, Expr, ExprKind, History, KindId, Model, ModifierId, Symbol, Type, Value, VariableId,
};
use crate::source::{Span, excerpt, grouped, list_of, nearest, number, percent};
use crate::study::links::{Deed, Links, Owner, assumptions_in};
use crate::study::tally::Tally;

/// More than this many who could do something are counted, not named.
const MAX_DOERS: usize = 4;
/// Of a variable that more than this many change, no four say anything.
const CROWD: usize = 100;

pub struct Tracer<'a> {
    pub model: &'a Model,
    /// The one that is being explained.
    pub event: &'a Event,
    pub links: &'a Links,
    /// Of all nations.
    pub tally: &'a Tally,
    /// The entity whose months were looked at, if not all.
    pub entity: Option<Symbol>,
    /// Whether to note the events that are waited for in vain.
    pub follows: bool,
    /// Those events.
    pub awaited: Vec<EventId>,
}

impl Tracer<'_> {
    fn at(&self, message: String, span: Span) -> Remark {
        Remark { message, position: (span != Span::default()).then(|| self.model.sources.position(span)) }
    }

    fn campaigns(&self, event: EventId) -> u64 {
        self.tally.events[event.index()].firings.non_zero
    }

    /// How often an event happens, as the end of a sentence.
    fn happens(&mut self, event: EventId, is_wanted: bool) -> String {
        let share = |campaigns: u64| percent(campaigns as f64 / self.tally.campaigns as f64);
        let members = &self.model.world.kind(self.model.event(event).kind).members;
        let own = self.entity.filter(|entity| members.contains(&entity.0)).map(|entity| {
            (self.model.world.text(entity), self.tally.events[event.index()].of_entity(entity.0).campaigns)
        });
        match (self.campaigns(event), own) {
            (0, _) => {
                self.awaited.extend(Some(event).filter(|_| self.follows && is_wanted));
                "never happens".into()
            }
            (_, Some((nation, 0))) => format!("happens only to others than {nation}"),
            _ if self.tally.campaigns == 1 => "happened".into(),
            (campaigns, _) => format!("happens in {} of campaigns", share(campaigns)),
        }
    }

    /// A sentence for each event, rule or action that does something. `is_wanted` says that the clause needs it done.
    pub fn doers(&mut self, deed: Deed, opening: &str, is_wanted: bool) -> Vec<Remark> {
        let mut groups: Vec<&[(Owner, Span)]> = self
            .links
            .doers(deed)
            .chunk_by(|a, b| a.0 == b.0 || (a.0.event().is_some() && a.0.event() == b.0.event()))
            .collect();
        if groups.len() > CROWD && matches!(deed, Deed::Sets(_)) {
            return vec![plain(format!("{opening} {} events and decisions.", grouped(groups.len() as u64)))];
        }
        let campaigns = |group: &[(Owner, Span)]| group[0].0.event().map_or(u64::MAX, |event| self.campaigns(event));
        groups.sort_by_key(|group| std::cmp::Reverse(campaigns(group)));
        // While something does do it, those that never happen are a side issue.
        let is_wanted =
            is_wanted && groups.first().is_none_or(|group| campaigns(group) == 0 || group[0].0.event().is_none());
        let mut remarks = Vec::new();
        for group in groups.iter().take(MAX_DOERS) {
            let who = match group[0].0 {
                Owner::Rule => self.model.world.terms.rule.to_string(),
                Owner::Action(action) => format!("the scenario's action of {}", self.model.actions[action].date),
                Owner::Event(event, _) => self.within_event(event, group, is_wanted),
            };
            remarks.push(self.at(format!("{opening} {who}."), group[0].1));
        }
        if let Some(rest) = groups.len().checked_sub(MAX_DOERS).filter(|&rest| rest > 0) {
            remarks
                .push(Remark { message: format!("{opening} {} more besides.", grouped(rest as u64)), position: None });
        }
        remarks
    }

    fn within_event(&mut self, id: EventId, statements: &[(Owner, Span)], is_wanted: bool) -> String {
        let (event, sums) = (self.model.event(id), &self.tally.events[id.index()]);
        let options = statements.iter().map(|it| if let Owner::Event(_, option) = it.0 { option } else { None });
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
        let chosen = match picks {
            _ if !is_some_of_them || sums.firings.sum == 0 => String::new(),
            0 => "; but that is never chosen".into(),
            _ => format!("; that is chosen {} of the time", percent(picks as f64 / sums.firings.sum as f64)),
        };
        format!("{part}`{}`, which {}{chosen}", event.id, self.happens(id, is_wanted))
    }

    /// Explains a condition that has no `and` or `or` at its top. `range` is that of the number which it compares.
    pub fn leaf(&mut self, clause: &Expr, wanted: bool, range: Option<[f64; 2]>, reasons: &mut Vec<Remark>) {
        let (inner, negated) = bare(clause);
        let mut found = Vec::new();
        if let (Some((gauge, _)), Some([least, greatest])) = (gauged(inner, self.model), range) {
            // One word can hold both the number and the comparison.
            let text = format!("`{}`", excerpt(&self.model.sources, gauge.span));
            let text = if gauge.span == inner.span { format!("What {text} compares") } else { text };
            found.push(plain(match least == greatest {
                true => format!("{text} is always {}.", number(least)),
                false => format!("{text} ranges from {} to {}.", number(least), number(greatest)),
            }));
        }
        self.reads(inner, wanted != negated, &mut found);
        found.extend(
            assumptions_in(self.event, clause, self.model)
                .iter()
                .map(|it| plain(format!("This rests on an assumed value: {it}."))),
        );
        for remark in found {
            if !reasons.contains(&remark) {
                reasons.push(remark);
            }
        }
    }

    fn reads(&mut self, expr: &Expr, wanted: bool, found: &mut Vec<Remark>) {
        match (&expr.kind, bare(expr)) {
            (_, (inner, true)) => self.reads(inner, !wanted, found),
            (&ExprKind::HasModifier(modifier), _) => self.modifier(modifier, wanted, found),
            (&ExprKind::Variable(variable), _) if !self.model.world.variable(variable).is_internal => {
                self.variable(variable, found)
            }
            (&ExprKind::History(history, id), _) => {
                let message = match history {
                    History::Chose(option) => format!(
                        "It asks about {}.",
                        self.within_event(id, &[(Owner::Event(id, Some(option)), expr.span)], wanted)
                    ),
                    _ => format!("`{}` {}.", self.model.event(id).id, self.happens(id, wanted)),
                };
                found.push(self.at(message, self.model.event(id).span));
            }
            (ExprKind::Year, _) => {
                let calendar = self.model.calendar;
                found.push(plain(format!(
                    "The campaign runs from {} until just before {}.",
                    calendar.start,
                    calendar.end()
                )));
            }
            _ => expr.parts().into_iter().for_each(|part| self.reads(part, wanted, found)),
        }
    }

    fn entities(&self, kind: KindId) -> impl Iterator<Item = Symbol> {
        let only = self.entity.filter(|entity| self.model.world.kind(kind).members.contains(&entity.0));
        self.model.world.kind(kind).members().filter(move |&entity| only.is_none_or(|only| only == entity))
    }

    fn modifier(&mut self, modifier: ModifierId, wanted: bool, found: &mut Vec<Remark>) {
        let (world, name) = (&self.model.world, self.model.world.modifiers.name(modifier.index()));
        let holders =
            self.entities(KindId::NATION).filter(|it| world.entities[it.index()].modifiers.contains(&modifier));
        let holders: Vec<&str> = holders.take(MAX_DOERS).map(|nation| world.text(nation)).collect();
        if !holders.is_empty() {
            found.push(plain(format!("`{name}` is there from the start, for {}.", list_of(&holders, "and"))));
        }
        let added = self.doers(Deed::Adds(modifier), &format!("`{name}` is added by"), wanted);
        let removed = self.doers(Deed::Removes(modifier), &format!("`{name}` is removed by"), !wanted);
        if added.is_empty() && holders.is_empty() {
            let known = (0..)
                .map(ModifierId)
                .zip(world.modifiers.iter())
                .filter(|it| !self.links.doers(Deed::Adds(it.0)).is_empty());
            let hint = nearest(name, known.map(|it| it.1)).map(|near| format!(" Did you mean `{near}`?"));
            found.push(plain(format!("Nothing adds `{name}`.{}", hint.unwrap_or_default())));
        }
        let is_never_removed = removed.is_empty() && !wanted;
        found.extend(
            added
                .into_iter()
                .chain(removed)
                .chain(is_never_removed.then(|| plain(format!("No {} takes `{name}` away.", world.terms.remover)))),
        );
    }

    fn variable(&mut self, id: VariableId, found: &mut Vec<Remark>) {
        let (world, variable) = (&self.model.world, self.model.world.variable(id));
        let name = variable.full_name();
        let changers = self.doers(Deed::Sets(id), &format!("`{name}` is changed by"), true);
        let mut starts = self.entities(variable.kind).map(|entity| world.starting_value(entity, id));
        let first = starts.next().unwrap_or(&variable.default);
        let start = match (first, variable.of_type) {
            _ if starts.any(|other| other != first) => None,
            (Value::Set(members), _) => members.is_empty().then(|| "empty".to_owned()),
            (&Value::Scalar(truth), Type::Boolean) => Some((truth != 0.0).to_string()),
            (&Value::Scalar(symbol), Type::String) => {
                Some(format!("as \"{}\"", world.text(Symbol::from_value(symbol))))
            }
            (&Value::Scalar(amount), _) => Some(format!("at {}", number(amount))),
        };
        let bounds = [("min", variable.min), ("max", variable.max)].into_iter().filter(|bound| bound.1.is_finite());
        let facts = start.map(|start| format!("starts {start}")).into_iter();
        let facts = facts.chain(
            bounds.filter(|_| !changers.is_empty()).map(|(side, bound)| format!("has a `{side}` of {}", number(bound))),
        );
        let facts = list_of(facts.chain(changers.is_empty().then(|| "is never changed by anything".to_owned())), "and");
        found.extend((!facts.is_empty()).then(|| plain(format!("`{name}` {facts}."))).into_iter().chain(changers));
    }
}

fn plain(message: String) -> Remark {
    Remark { message, position: None }
}
