//! What there is to say about one failing part of a condition: its values, and what could change them.

use super::answer::Remark;
use super::blame::{Evidence, FailingPart};
use super::condition::{PartKind, ScopeMembers};
use super::judge::SeenRange;
use super::observations::Observations;
use super::reads::{Holder, Thing, ValueRead, Want};
use super::wording::{AskedAt, Wording};
use super::writers::{Supply, Whose, Writers};
use crate::model::{Expr, ExprKind, History, Owner, Symbol, Type};
use crate::source::{Span, count_of, excerpt, nearest, number};
use crate::study::links::assumptions_in;

#[derive(Default)]
pub struct Description<'m> {
    pub facts: Vec<Remark>,
    /// The one or two that say most.
    pub key_fact: Option<String>,
    /// For each thing that it reads: whose that is, if always the same entity's, and what could change it.
    pub supplies: Vec<(ValueRead, Option<Symbol>, Supply<'m>)>,
}

#[derive(Clone, Copy)]
pub struct PartFacts<'a, 'm>(pub &'a Observations<'m>);

impl<'m> PartFacts<'_, 'm> {
    pub fn describe(self, evidence: Evidence, leaf: FailingPart, asked_at: &AskedAt) -> Description<'m> {
        let (node, count, wording) = (&evidence.condition.nodes[leaf.node], evidence.count(leaf), Wording(self.0));
        let then = if asked_at.when.is_empty() && leaf.is_of_all_months() { "" } else { " then" };
        let quoted = |span: Span| format!("`{}`", excerpt(&self.0.model.sources, span));
        let (mut compared, mut measured) = match node.shape {
            PartKind::Test { compared: Some(compared), .. } if compared.is_the_date(self.0.model) => {
                let days = count.compared.ends().map(|ends| ends.map(|day| crate::model::Day(day as i32).opening()));
                let key_fact = days.map(|[first, last]| format!("It is asked from {first} to {last}."));
                return Description {
                    facts: key_fact.iter().cloned().map(Remark::plain).collect(),
                    key_fact,
                    supplies: Vec::new(),
                };
            }
            PartKind::Test { compared: Some(compared), .. } => {
                let name = compared.span.map_or("What it compares".into(), quoted);
                (self.values(&name, count.compared, compared.of_type, then), Some(compared))
            }
            _ => (None, None),
        };
        let (mut facts, mut key_facts, mut supplies) = (Vec::new(), Vec::new(), Vec::new());
        for &read in &node.reads {
            let absent = self.absentee(evidence, leaf, read);
            key_facts.extend(absent.map(|entity| format!("{} does not exist at the time.", wording.entity(entity))));
            let read = absent.and_then(|entity| self.existence_of(entity)).unwrap_or(read);
            let holders = match read.holder {
                Holder::Own => count.entities,
                Holder::Operand(operand) => count.operands[operand],
                Holder::Named(entity) => SeenRange::of(entity.value()),
                Holder::Unknown => SeenRange::default(),
            };
            let kind = holders.ends().and_then(|ends| wording.kind_of(Symbol::from_value(ends[1])));
            let (entity, measure) =
                (holders.sole().filter(|_| kind.is_some()), measured.take_if(|it| it.thing == Some(read.thing)));
            let mut supply = self.supply(read, Whose { kind, entity, is_measured: measure.is_some() });
            if let Some((measure, name)) = measure.and_then(|it| Some((it, self.name(read.thing, entity)?))) {
                // To say that nothing changes it is to say what it always is.
                let is_said = supply.key_fact.is_some() && supply.is_fixed && count.compared.sole().is_some();
                compared = self.values(&name, count.compared, measure.of_type, then).filter(|_| !is_said);
            }
            if read.thing == Thing::Day && asked_at.when.is_empty() && asked_at.period == "month" {
                supply.state(
                    "It is only asked as a month opens, on the 1st. An MTTH in `days` is rolled every day.".into(),
                );
            }
            // A link that only leads to what is tested is seldom what is wrong.
            let is_a_link =
                matches!(read.thing, Thing::Variable(id) if self.0.model.world.variable(id).refers_to.is_some());
            let only_leads_there =
                is_a_link && read.want == Want::Change && node.reads.len() > 1 && self.0.model.game.is_absent();
            key_facts.extend(supply.key_fact.take().filter(|_| !only_leads_there));
            facts.append(&mut supply.facts);
            supplies.push((read, entity, supply));
        }
        // A word may scale the number that is written with it.
        if let (Some(said), PartKind::Test { want: Want::Comparison(_, limit, _), compared: Some(it), .. }) =
            (&mut compared, node.shape)
            && (it.of_type, it.span) == (Type::Number, None)
            && self
                .0
                .model
                .sources
                .text(node.span)
                .split([' ', '='])
                .filter_map(|word| word.parse::<f64>().ok())
                .any(|written| written != limit)
        {
            *said += &format!(" It is compared with {}.", number(limit));
        }
        let operands = node.operands.iter().zip(&count.operands);
        let operands = operands.filter_map(|(it, &bounds)| self.values(&quoted(it.span?), bounds, it.of_type, " then"));
        let values: Vec<String> = compared.into_iter().chain(operands).collect();
        let assumed = self.assumptions(node.span, &node.reads, asked_at.owner);
        key_facts.truncate(2);
        let key_fact = Some(key_facts.join(" ")).filter(|it| !it.is_empty());
        let key_fact =
            key_fact.or(values.first().cloned()).or(assumed.first().filter(|_| node.reads.is_empty()).cloned());
        let facts = values.into_iter().map(Remark::plain).chain(facts).chain(assumed.into_iter().map(Remark::plain));
        Description { facts: facts.collect(), key_fact, supplies }
    }

    /// The entity that a part asks for by name, if it fails because that one is not among those asked.
    fn absentee(self, evidence: Evidence, leaf: FailingPart, read: ValueRead) -> Option<Symbol> {
        let (Thing::Identity(entity), Some(true)) = (read.thing, read.want.as_truth()) else { return None };
        let scope = evidence.condition.nodes[leaf.scope?].shape;
        let is_among_all = matches!(scope, PartKind::Scope { members: ScopeMembers::Existing(_), .. });
        (is_among_all && evidence.count(leaf).met == 0 && Wording(self.0).kind_of(entity).is_some()).then_some(entity)
    }

    pub fn existence_of(self, entity: Symbol) -> Option<ValueRead> {
        let exists = self.0.model.world.kind(Wording(self.0).kind_of(entity)?).exists?;
        Some(ValueRead { thing: Thing::Variable(exists), holder: Holder::Named(entity), want: Want::truth(true) })
    }

    fn name(self, thing: Thing, holder: Option<Symbol>) -> Option<String> {
        let (world, wording) = (&self.0.model.world, Wording(self.0));
        match thing {
            Thing::Variable(id) if !world.variable(id).is_internal => {
                let variable = world.variable(id);
                let holder = holder.filter(|&it| wording.kind_of(it) == Some(variable.kind));
                let of = holder.map(|it| format!(" of {}", wording.entity(it))).unwrap_or_default();
                Some(format!("`{}`{of}", world.terms.spelling.variable(variable)))
            }
            Thing::Calendar => Some("`year`".into()),
            _ => None,
        }
    }

    fn values(self, name: &str, bounds: SeenRange, of_type: Type, then: &str) -> Option<String> {
        let [least, greatest] = bounds.ends()?.map(|value| Wording(self.0).value(value, of_type));
        Some(match of_type {
            _ if least == greatest => format!("{name} is always {least}{then}."),
            Type::String => format!("{name} has values such as {least} and {greatest}{then}."),
            _ => format!("{name} ranges from {least} to {greatest}{then}."),
        })
    }

    /// A word that a front end answers from a setting reads nothing, and the setting is named after it.
    fn assumptions(self, span: Span, reads: &[ValueRead], owner: Owner) -> Vec<String> {
        let model = self.0.model;
        let read = reads.iter().filter_map(|read| match read.thing {
            Thing::Variable(variable) => Some(ExprKind::Variable(variable)),
            Thing::Calendar => Some(ExprKind::Year),
            _ => None,
        });
        let read = Expr::new(ExprKind::And(read.map(|kind| Expr::new(kind, span)).collect()), span);
        let mut assumed =
            owner.event().map(|event| assumptions_in(model.event(event), &read, model)).unwrap_or_default();
        if reads.is_empty() && span != Span::default() {
            let words = || model.sources.text(span).split(|it: char| !it.is_alphanumeric() && it != '_');
            let is_named = |name: &str| name.split_once('.').is_some_and(|(_, key)| words().any(|word| word == key));
            assumed.extend(
                model
                    .assumptions
                    .iter()
                    .filter(|it| is_named(&it.name))
                    .map(|it| format!("{} = {}", it.name, it.value)),
            );
        }
        assumed.iter().map(|it| format!("This rests on an assumed value: {it}.")).collect()
    }

    pub fn supply(self, read: ValueRead, whose: Whose) -> Supply<'m> {
        let (model, wording, mut supply) = (self.0.model, Wording(self.0), Supply::default());
        match read.thing {
            Thing::Modifier(modifier) => return Writers(self.0).of_modifier(modifier, whose, read.want),
            Thing::Variable(variable) => return Writers(self.0).of_variable(variable, whose, read.want),
            Thing::History(history, id) | Thing::WorldHistory(history, id) => {
                let (event, is_anyones) = (model.event(id), matches!(read.thing, Thing::WorldHistory(..)));
                let whose = Whose { entity: whose.entity.filter(|_| !is_anyones), ..whose };
                let message = match history {
                    History::Chose(option) => {
                        let owners = [Owner::Event(id, Some(option))].into_iter();
                        format!("It asks about {}.", wording.part_of_event(id, owners, whose.entity))
                    }
                    _ => format!("`{}` {}.", event.id, wording.happens(id, whose.entity)),
                };
                supply.facts.push(Remark::at(message, event.span, model));
                let limit = event.limit.filter(|_| !is_anyones).into_iter().chain(event.global_limit).min();
                if let (History::TimesFired, Some(limit), Some(true)) = (history, limit, read.want.rises())
                    && !read.want.accepts(f64::from(limit))
                {
                    supply.state(format!("`{}` is limited to {}.", event.id, count_of(limit as usize, "firing")));
                    supply.is_fixed = true;
                }
            }
            Thing::Identity(entity) if entity != Symbol::NOBODY && wording.kind_of(entity).is_none() => {
                let (text, noun) = (model.world.text(entity), model.world.terms.spelling.nation);
                let hint = nearest(text, model.world.nation_ids()).map(|near| format!(" Did you mean \"{near}\"?"));
                supply.state(format!("There is no {noun} \"{text}\".{}", hint.unwrap_or_default()));
                supply.is_fixed = true;
            }
            Thing::Identity(entity) => {
                let is_absent = wording.kind_of(entity).is_some_and(|kind| !model.world.starts_existing(kind, entity));
                if is_absent && read.want.as_truth() == Some(true) {
                    supply.state(format!("{} does not exist at the start.", wording.entity(entity)));
                }
            }
            Thing::Calendar => {
                supply.state(format!("The campaign {}.", wording.dates()));
                supply.is_fixed = true;
            }
            Thing::Day => {}
            Thing::Journal(None) => {
                supply.facts.push(Remark::plain("It reads a journal, which no event can change.".into()))
            }
            Thing::Journal(Some(start)) => return Writers(self.0).of_journal(start),
            Thing::Chance => supply.state("It rests on a random draw.".into()),
        }
        supply
    }
}
