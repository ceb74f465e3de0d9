//! Texts that are compared with a variable but never given to it, and the other way round.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::Checker;
use crate::model::{Expr, ExprKind, Statement, StatementKind, Symbol, Type, Value, VariableId, World};
use crate::source::{Diagnostic, Span, is_slip};

/// A text, the variable that it meets, and where.
pub type TextUse = (VariableId, Symbol, Span);

/// What is done with the variables that hold text.
#[derive(Default)]
pub struct TextUses {
    given: Vec<TextUse>,
    compared: Vec<TextUse>,
    copies: Vec<[VariableId; 2]>,
    /// Those that are given a nation's id, and those that are given what cannot be foreseen.
    given_ids: Vec<VariableId>,
    given_anything: Vec<VariableId>,
    used_as_ids: Vec<VariableId>,
}

/// An expression without the `this`, `from` or `nation` around it.
fn core(expr: &Expr) -> &ExprKind {
    if let ExprKind::Within(_, inner) = &expr.kind { core(inner) } else { &expr.kind }
}

impl TextUses {
    /// Takes note of a statement, but not of those within it.
    pub fn note(&mut self, statement: &Statement, world: &World) {
        let StatementKind::Assign(variable, value) = &statement.kind else { return };
        match *core(value) {
            _ if world.variable(*variable).of_type != Type::String => {}
            ExprKind::Constant(text) => self.given.push((*variable, Symbol::from_value(text), value.span)),
            ExprKind::Variable(source) => self.copies.push([*variable, source]),
            ExprKind::Id => self.given_ids.push(*variable),
            _ => self.given_anything.push(*variable),
        }
    }

    /// Takes note of a parameter, or of anything else that no statement assigns.
    pub fn give_anything(&mut self, variable: VariableId) {
        self.given_anything.push(variable);
    }

    pub fn compare(&mut self, side: &Expr, other: &Expr) {
        if let (&ExprKind::Variable(variable), &ExprKind::Constant(text)) = (core(side), core(other)) {
            self.compared.push((variable, Symbol::from_value(text), other.span));
        }
    }

    pub fn use_as_id(&mut self, id: &Expr) {
        if let ExprKind::Variable(variable) = *core(id) {
            self.used_as_ids.push(variable);
        }
    }
}

/// Variables that are copied to one another are taken as one.
#[derive(Default)]
struct Group {
    /// With a place that gives each, if one is known.
    given: HashMap<Symbol, Option<Span>>,
    compared: HashSet<Symbol>,
    holds_ids: bool,
    holds_anything: bool,
    is_used_as_id: bool,
}

impl Checker<'_> {
    /// `written` holds what the TOML files and the settings give, even where a later one replaces it. Unless the world
    /// `is_complete`, a scenario may yet give any text, so only one that resembles another is reported.
    pub(super) fn lint_texts(&mut self, written: &[TextUse], is_complete: bool) {
        let (world, texts) = (&*self.world, &self.uses.texts);
        if texts.compared.is_empty() && texts.used_as_ids.is_empty() {
            return;
        }
        let mut copies = UnionFind::<u32>::new(world.variables.len());
        texts.copies.iter().for_each(|[to, from]| _ = copies.union(to.0, from.0));
        let groups = groups(texts, written, world, &copies);

        for &(variable, text, span) in &texts.compared {
            let group = &groups[&copies.find(variable.0)];
            let is_an_id = group.holds_ids && text.index() < world.entities.len();
            if text == Symbol::NOBODY || group.holds_anything || is_an_id || group.given.contains_key(&text) {
                continue;
            }
            let (name, text) = (world.variable(variable).full_name(), world.text(text));
            let ids = world.nation_ids().take_while(|_| group.holds_ids);
            let near = self.diagnostics.suggest(text, group.given.keys().map(|&it| world.text(it)).chain(ids));
            if near.is_some() || is_complete {
                let mut diagnostic =
                    Diagnostic::warning("text-never-given", format!("nothing gives `{name}` the value \"{text}\""))
                        .at(span)
                        .label("so the two are never equal")
                        .help("correct the spelling, or give it that value in an effect or in the scenario")
                        .did_you_mean(near);
                let place = near.and_then(|near| *group.given.get(&Symbol::new(world.symbols.find(near)?))?);
                diagnostic.related.extend(place.map(|place| (place, "or the mistake is here".into())));
                self.diagnostics.push(diagnostic);
            }
        }

        let mut seen: HashSet<Symbol> = texts.compared.iter().map(|mention| mention.1).collect();
        for &(variable, text, span) in written.iter().chain(&texts.given) {
            let group = &groups[&copies.find(variable.0)];
            let is_asked_about = group.is_used_as_id || !group.compared.is_empty();
            if !is_asked_about || text.index() < world.entities.len() || !seen.insert(text) {
                continue;
            }
            // One that is compared but never given has been reported above.
            let wanted = group.compared.iter().filter(|it| group.given.contains_key(it)).map(|&it| world.text(it));
            let (text, ids) = (world.text(text), world.nation_ids().take_while(|_| group.is_used_as_id));
            if let near @ Some(_) = self.diagnostics.suggest(text, wanted.chain(ids)).filter(|it| is_slip(text, it)) {
                let message = format!("nothing tests `{}` for \"{text}\"", world.variable(variable).full_name());
                self.diagnostics.push(Diagnostic::warning("text-never-tested", message).at(span).did_you_mean(near));
            }
        }
    }
}

/// By the representative of each.
fn groups(texts: &TextUses, written: &[TextUse], world: &World, copies: &UnionFind<u32>) -> HashMap<u32, Group> {
    let mut groups = HashMap::<u32, Group>::default();
    let mut change = |variable: VariableId, change: &dyn Fn(&mut Group)| {
        change(groups.entry(copies.find(variable.0)).or_default());
    };
    for &(variable, text, span) in written.iter().chain(&texts.given) {
        change(variable, &|group| _ = group.given.entry(text).or_insert(Some(span)));
    }
    let defaults = (0..).map(VariableId).zip(world.variables.iter().map(|variable| &variable.default));
    let starts = world.entities.iter().flat_map(|entity| &entity.values).map(|(variable, value)| (*variable, value));
    for (variable, value) in defaults.chain(starts) {
        if let (Type::String, &Value::Scalar(text)) = (world.variable(variable).of_type, value) {
            change(variable, &|group| _ = group.given.entry(Symbol::from_value(text)).or_default());
        }
    }
    for (variable, _) in (0..).map(VariableId).zip(&world.variables).filter(|(_, it)| it.refers_to.is_some()) {
        change(variable, &|group| group.holds_ids = true);
    }
    texts.compared.iter().for_each(|&(it, text, _)| change(it, &|group| _ = group.compared.insert(text)));
    texts.given_ids.iter().for_each(|&it| change(it, &|group| group.holds_ids = true));
    texts.given_anything.iter().for_each(|&it| change(it, &|group| group.holds_anything = true));
    texts.used_as_ids.iter().for_each(|&it| change(it, &|group| group.is_used_as_id = true));
    groups
}
