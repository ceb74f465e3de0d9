//! Puts the cause of impossible events into words.

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};

use super::causes::{Root, RootCause};
use super::facts::Fact;
use super::problems::{Draft, Warnings, events_note};
use super::shape::Wanted;
use super::solve::Solver;
use super::values::Values;
use super::writes::Awaited;
use crate::model::{Expr, ExprKind, Model, Role, Symbol, Type, Urgency};
use crate::source::{Diagnostic, count_of, excerpt, list_of, number};

const CODE: &str = "impossible";
/// Longer lists of values or nations say nothing.
const MAX_NAMED: usize = 6;

/// Causes that one edit would mend, such as an undefined name in several tests, are told as one.
pub fn describe_all<'m>(causes: Vec<RootCause<'m>>, warnings: &Warnings, solver: &mut Solver<'m>) -> Vec<Draft> {
    let model = solver.evaluator.model;
    let mut by_key: IndexMap<String, (RootCause, Option<usize>)> = IndexMap::new();
    for cause in causes {
        let warning = warning_behind(&cause, warnings, model);
        match by_key.entry(warning.map_or_else(|| key(&cause, warnings, model), |it| warnings.causes[it].clone())) {
            Entry::Vacant(entry) => _ = entry.insert((cause, warning)),
            Entry::Occupied(mut entry) => {
                entry.get_mut().0.tests.extend(cause.tests);
                entry.get_mut().0.events.extend(cause.events);
            }
        }
    }
    let draft = |(key, (mut cause, warning)): (String, (RootCause<'m>, Option<usize>))| {
        cause.events = cause.events.into_iter().collect::<IndexSet<_>>().into_iter().collect();
        let (diagnostic, urgency) = describe(&cause, warning.map(|it| &warnings.all[it]), solver);
        Draft { cause: format!("{CODE}: {key}"), urgency, diagnostic, events: cause.events, absorbs: warning }
    };
    by_key.into_iter().map(draft).collect()
}

/// The front end's warning about the same mistake, if it gave one.
fn warning_behind(cause: &RootCause, warnings: &Warnings, model: &Model) -> Option<usize> {
    let within_a_test = || cause.tests.iter().find_map(|test| warnings.within(test.expr.span));
    match cause.root {
        Root::Unsent(_) | Root::Cycle(_) => cause.events.iter().find_map(|&it| warnings.of_unsent(model.event(it))),
        Root::NeverWritten(awaited) => within_a_test().or_else(|| warnings.of_unset(awaited.fact.name(model))),
        Root::Test(_) => within_a_test(),
        Root::Conflict(..) | Root::NoRecipient(_) | Root::Nobody(_) => None,
    }
}

/// Names a cause without its line.
fn key(cause: &RootCause, warnings: &Warnings, model: &Model) -> String {
    let text = |span| excerpt(&model.sources, span);
    match cause.root {
        Root::NeverWritten(Awaited { fact: Fact::Assigned(id), .. })
            if let (Type::String, Some(test)) = (model.world.variable(id).of_type, cause.tests.first()) =>
        {
            text(test.expr.span)
        }
        Root::NeverWritten(Awaited { fact: fact @ Fact::Removed(_), .. }) => {
            format!("never removed: {}", fact.name(model))
        }
        Root::NeverWritten(awaited) => format!("never given: {}", awaited.fact.name(model)),
        Root::Test(span) => format!("`{}` in {}", text(span), warnings.whereabouts(span)),
        Root::Conflict(a, b) => format!("`{}` and `{}` in {}", text(a), text(b), warnings.whereabouts(b)),
        Root::Nobody(kind) => format!("no {}", model.world.kind(kind).noun),
        Root::Unsent(id) | Root::NoRecipient(id) | Root::Cycle(id) => format!("no way to {}", model.event(id).id),
    }
}

fn describe<'m>(cause: &RootCause<'m>, warning: Option<&Diagnostic>, solver: &mut Solver<'m>) -> (Diagnostic, Urgency) {
    let model = solver.evaluator.model;
    let quoted = |span| format!("`{}`", excerpt(&model.sources, span));
    let (first, terms) = (model.event(cause.events[0]), &model.world.terms);
    let test = cause.tests.iter().min_by_key(|test| test.expr.span).copied();
    let said = |message: String| Diagnostic::warning(CODE, message);
    let (mut diagnostic, urgency) = match (cause.root, test) {
        (Root::Conflict(earlier, later), _) => (
            said(match [earlier, later].map(quoted) {
                [earlier, later] if earlier == later => format!("{later} has to both hold and fail"),
                [earlier, later] => format!("the tests {earlier} and {later} contradict each other"),
            })
            .at(later)
            .label("this is ruled out")
            .related(earlier, "by this")
            .help(&*terms.cure_for_conflict),
            Urgency::Certain,
        ),
        (Root::Unsent(_), _) if first.role == Role::Focus => (
            said(format!("no focus tree has `{}`", first.id))
                .at(first.span)
                .help("name it as a `shared_focus` of a tree"),
            Urgency::Minor,
        ),
        (Root::Unsent(_), _) => (
            said(format!("nothing sends `{}`, and {}", first.id, terms.has_no_clock))
                .at(first.span)
                .help(format!("send it from another event, or have it come by its own {}", terms.mtth)),
            // A game's mod keeps many events for its console, or for the base game to send.
            if model.game.lacks_base { Urgency::Minor } else { Urgency::Certain },
        ),
        (Root::Cycle(_), test) => {
            let others =
                cause.events[1..cause.in_cycle].iter().take(MAX_NAMED).map(|&it| format!("`{}`", model.event(it).id));
            let (id, others) =
                (&first.id, list_of(others.chain((cause.in_cycle > MAX_NAMED + 1).then(|| "others".into())), "and"));
            let awaited = test.map_or("to be sent".into(), |test| format!("for {}", quoted(test.expr.span)));
            let message = match cause.in_cycle {
                1 => format!("`{id}` waits {awaited}, which only it could bring about"),
                2 => format!("`{id}` waits {awaited}, which takes {others}, and that waits for `{id}`"),
                _ => format!("`{id}` waits {awaited}, but it and {others} all wait for one another"),
            };
            let help = "check that it waits for the right thing, or give the chain another way to start";
            (said(message).at(test.map_or(first.span, |test| test.expr.span)).help(help), Urgency::Certain)
        }
        (Root::Nobody(kind), _) => (
            said(format!("no {} ever exists", model.world.kind(kind).noun))
                .at(first.span)
                .help("give the scenario one that does, or have a script make one"),
            Urgency::Certain,
        ),
        (Root::Test(_) | Root::NeverWritten(_), Some(test)) if model.drawn_below(test.expr).is_some() => {
            let outcome = if test.holds { "never takes" } else { "never gets past" };
            let message = format!("a `draw` {outcome} the branch whose weight is {}", quoted(test.expr.span));
            (said(message).at(test.expr.span).help("give each branch a weight that can be above 0"), Urgency::Certain)
        }
        (Root::Test(_) | Root::NeverWritten(_), Some(test)) => {
            let outcome = match test.expr.kind {
                ExprKind::Variable(id) if model.world.variable(id).of_type == Type::String => "names nobody",
                _ if test.holds => "never holds",
                _ => "always holds",
            };
            let (reason, help) = reason(test, solver);
            let diagnostic = match warning {
                Some(warning) => said(warning.message.clone()).help(warning.help.clone().unwrap_or(help)),
                None => {
                    let call = test.call.map(|call| format!(" in {}", quoted(call.span))).unwrap_or_default();
                    said(format!("{} {outcome}{call}{reason}", quoted(test.expr.span))).help(help)
                }
            };
            let diagnostic = test.call.into_iter().fold(diagnostic, |it, call| it.related(call.span, "in this call"));
            let is_in_the_base = warning.is_some_and(|it| it.code.starts_with("undefined"));
            let urgency = if is_in_the_base && model.game.lacks_base { Urgency::Likely } else { Urgency::Certain };
            (diagnostic.at(test.expr.span).label(format!("this {outcome}")), urgency)
        }
        _ => (
            said(format!("no {} that could have `{}` ever exists", model.world.kind(first.kind).noun, first.id))
                .at(first.span)
                .help("check whom it is meant for"),
            Urgency::Certain,
        ),
    };
    let cost = match cause.events[..] {
        [only] => model.event(only).named(),
        _ if cause.events.iter().all(|&it| model.event(it).is_decision()) => count_of(cause.events.len(), "decision"),
        _ if cause.events.iter().all(|&it| model.event(it).role == Role::Focus) => {
            count_of(cause.events.len(), "focus")
        }
        _ => count_of(cause.events.len(), "event"),
    };
    let files = if model.game.lacks_base { " in these files" } else { "" };
    diagnostic.message = format!("{}, so {cost} can never happen{files}", diagnostic.message);
    diagnostic.notes.extend((cause.events.len() > 1).then(|| events_note(&cause.events, model)));
    (diagnostic, urgency)
}

/// Why a test cannot come out right, to follow what it does; and what to do about it.
fn reason<'m>(test: Wanted<'m>, solver: &mut Solver<'m>) -> (String, String) {
    let (model, term) = (solver.evaluator.model, test.comparison().term);
    let name = |text: Symbol| match text {
        Symbol::NOBODY => "empty".to_owned(),
        _ => format!("`{}`", model.world.text(text)),
    };
    let names = |values: &Values| {
        let listed = values.listed().filter(|listed| (1..=MAX_NAMED).contains(&listed.len()))?;
        Some(listed.iter().map(|&it| name(Symbol::from_value(it))).collect::<Vec<_>>())
    };
    let held_by = |holders: Values, verb: &str| {
        let who = names(&holders).map_or("others".into(), |names| list_of(names, "and"));
        (
            format!(" here, as it only ever {verb} to {who}"),
            "check the scope in which it is given, and tested".to_owned(),
        )
    };
    let check = "correct the test, or remove it".to_owned();
    // A variable that is read through a link is told of as any other is.
    let read = std::iter::successors(Some(term), |it| match &it.kind {
        ExprKind::Within(_, inner) => Some(inner),
        _ => None,
    });
    let read = read.last().filter(|it| matches!(it.kind, ExprKind::Variable(_) | ExprKind::Element(..)));
    match read.unwrap_or(term).kind {
        ExprKind::HasModifier(_) if !test.holds => (", as nothing takes it away here".into(), check),
        ExprKind::HasModifier(modifier) => match solver.evaluator.holders(modifier) {
            nobody if nobody.is_empty() => {
                let marker = model.world.marker_of(modifier).0;
                (
                    format!(", as nothing that is read {} it", marker.adds()),
                    format!("have it {} somewhere, or remove the test", marker.added()),
                )
            }
            holders => held_by(holders, "goes"),
        },
        ExprKind::History(history, event) if solver.may_be(test, &Values::ANY) => {
            held_by(solver.evaluator.witnesses(history, event), "comes")
        }
        ExprKind::Year => (format!(" in a campaign that starts in {}", model.calendar.start.year()), check),
        ExprKind::Id => (" for anyone who gets here".into(), "check whom the event is sent to, and the scope".into()),
        ExprKind::Series(series) if solver.evaluator.is_unstarted(&model.series[series.index()]) => {
            (", as its journal is never started".into(), "start it with `startJournal`, or remove the test".into())
        }
        // Apart from its call or its `let`, there is no telling what it reads.
        ExprKind::Variable(id) if model.world.variable(id).is_local && test.call.is_some() => (String::new(), check),
        ExprKind::Variable(_) | ExprKind::Element(..) if solver.may_be(test, &Values::ANY) => {
            (" for anyone who gets here".into(), check)
        }
        ExprKind::Variable(id) | ExprKind::Element(id, _) => {
            let (values, variable) = (solver.evaluator.values(term, &Values::ANY), model.world.variable(id));
            let bounds = match (variable.of_type, values.range()) {
                (Type::String, _) if std::ptr::eq(term, test.expr) && !values.may_be(true) => None,
                (Type::String, _) => names(&values).map(|names| format!("is only ever {}", list_of(names, "or"))),
                (Type::Number, Some(range)) => Some(bounds_of(range.low, range.high)),
                (Type::Set, _) => Some("is always empty".into()),
                _ if variable.is_local => Some(format!("is always {}", values.may_be(true))),
                _ => Some("never changes that way".into()),
            };
            let reason = bounds.map(|bounds| format!(", as {} {bounds}", subject_of(term, test.expr, model)));
            let cure = if variable.is_local { "what it is given" } else { "have an effect move the value" };
            (reason.unwrap_or_default(), format!("correct the test, or {cure}"))
        }
        _ => (String::new(), check),
    }
}

/// A front end may give a variable the place of its whole test.
fn subject_of(term: &Expr, test: &Expr, model: &Model) -> String {
    if term.span == test.span { "the value".into() } else { format!("`{}`", excerpt(&model.sources, term.span)) }
}

fn bounds_of(low: f64, high: f64) -> String {
    match (low > f64::MIN, high < f64::MAX) {
        _ if low == high => format!("is always {}", number(low)),
        (true, true) => format!("stays between {} and {}", number(low), number(high)),
        (true, false) => format!("is never below {}", number(low)),
        (false, true) => format!("is never above {}", number(high)),
        (false, false) => "is always finite".into(),
    }
}
