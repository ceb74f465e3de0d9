//! Why a name means nothing where it stands, and what was likely meant.

use super::{Checker, Permissions};
use crate::model::{KindId, Type};
use crate::script::ast::Path;
use crate::script::parse::unspaced;
use crate::script::vocabulary::{BUILT_IN_VALUES, COMMANDS, FUNCTIONS, find_function, is_reserved, meaning};
use crate::source::{Diagnostic, Span, toml_key};

impl Checker<'_> {
    /// The first kind of entity that has a variable, or an id, of this name.
    pub(super) fn kind_that_has(&self, name: &str) -> Option<KindId> {
        self.kinds().find(|&kind| kind != KindId::WORLD && self.member(kind, name).is_some())
    }

    fn ended_local(&self, name: &str) -> Option<Span> {
        self.body.ended.iter().rev().copied().find(|&span| self.text(span) == name)
    }

    /// Whether a name means something here, or would in another place.
    pub(super) fn is_a_name_anywhere(&self, name: &str, setting: Permissions) -> bool {
        self.lookup(name, setting.scope).is_some()
            || self.kinds().any(|kind| self.member(kind, name).is_some())
            || self.ended_local(name).is_some()
    }

    /// Reports that what belongs to `kind` is used while none of its members is in scope.
    pub(super) fn out_of_scope<T>(&mut self, span: Span, kind: KindId, setting: Permissions) -> Option<T> {
        let (written, noun) = (self.text(span), &self.world.kind(kind).noun);
        let belongs = format!("`{written}` belongs to {}", self.a_member(kind));
        if setting.scope != KindId::WORLD {
            let help = match self.link(setting.scope, kind) {
                Some(link) => format!("did you mean `{link}.{written}`?"),
                None if setting.this == Some(kind) && !setting.is_outermost => {
                    format!("for the {noun} that this began with, use `this(...)`, or keep its id with `let`")
                }
                None => format!("put one in scope, with `with`, `every {noun}` or `for`; or reach one with a dot"),
            };
            let message = format!("{belongs}, but {} is in scope here", self.a_member(setting.scope));
            return self.fail(Diagnostic::error("scope", message).at(span).help(help));
        }
        let help = match (kind, setting.rule_of) {
            (KindId::NATION, Some(_)) => {
                "read it through `any`, `all`, `count`, `sum` or `nation(\"Austria\", ...)`".to_owned()
            }
            (KindId::NATION, None) if !setting.may_draw => {
                "name a nation (`nation = ...` in a goal, `--nation` with `--ask`), or use `any`, `all`, `count` or `sum`"
                    .to_owned()
            }
            (_, None) if setting.may_draw => format!("put one in scope, as in `every {noun} {{ ... }}` or `any({noun}, ...)`"),
            _ => format!("read it through a group, as in `any({noun}, ...)` or `sum({noun}, ...)`"),
        };
        let code = if kind == KindId::NATION { "no-nation" } else { "scope" };
        self.fail(Diagnostic::error(code, format!("{belongs}, and there is none here")).at(span).help(help))
    }

    /// Reports that what belongs to `kind` follows a dot after something else.
    pub(super) fn of_another_kind<T>(&mut self, span: Span, kind: KindId, holder: KindId) -> Option<T> {
        let written = self.text(span);
        let message = format!("`{written}` belongs to {}, not to {}", self.a_member(kind), self.a_member(holder));
        let help = match self.link(holder, kind) {
            Some(link) => format!("did you mean `{link}.{written}`?"),
            None => format!("put {} before the dot", self.a_member(kind)),
        };
        self.fail(Diagnostic::error("scope", message).at(span).help(help))
    }

    /// `whole` is the expression or the statement that the path begins.
    pub(super) fn unknown_owner<T>(
        &mut self,
        path: &Path,
        whole: Span,
        is_statement: bool,
        setting: Permissions,
    ) -> Option<T> {
        let (owner, rest) = (self.text(path.owner_name()?), self.text(Span { start: path.name.start, ..whole }));
        let help = match self.world.find_nation(owner) {
            None if self.world.find_kind(owner).is_some() => {
                format!("it is a kind; go through its members, as in `every {owner} {{ ... }}` or `any({owner}, ...)`")
            }
            None if ["this", "from"].contains(&owner) => format!("write `{owner}(...)`, as in `{owner}(prestige)`"),
            None => format!("if it is a journal, use a scenario that has `[journals.{}]`", toml_key(owner)),
            _ if is_statement && setting.rule_of.is_some() => {
                "this rule cannot change another nation; put this in `on month { ... }`".into()
            }
            _ if is_statement => format!("write `nation(\"{owner}\") {{ {rest} }}`"),
            _ => format!("for another nation's value, write `nation(\"{owner}\", {rest})`"),
        };
        let message = format!("`{owner}` is not `world`, a journal, or a name that holds an entity");
        let diagnostic = Diagnostic::error("unknown-name", message).at(path.span()).help(help);
        let (written, constants) = (unspaced(self.sources, path.span()), &self.definitions.constants);
        // Of a name with several dots, only the start has been read.
        let parts = written.matches('.').count() + 1;
        let starts =
            constants.keys().map(|name| name.match_indices('.').nth(parts - 1).map_or(&**name, |it| &name[..it.0]));
        if !constants.is_empty() {
            let start = format!("{written}.");
            if let Some(name) = constants.keys().filter(|name| name.starts_with(&start)).min() {
                return self.fail(diagnostic.help(format!("it begins the names of constants, such as `{name}`")));
            }
            if let near @ Some(_) = self.diagnostics.suggest(&written, starts) {
                let diagnostic = Diagnostic::error("unknown-name", format!("there is no constant `{written}`"));
                return self.fail(diagnostic.at(path.span()).did_you_mean(near));
            }
        }
        let variables = self.world.variables_of(setting.scope).map(|(_, variable)| variable);
        let locals = self.body.locals.iter().map(|local| self.world.variable(local.variable));
        let texts = variables.chain(locals).filter(|it| it.of_type == Type::String).map(|it| &*it.name);
        let known = self.journals.iter().map(|journal| journal.0).chain(["world"]).chain(texts);
        self.diagnostics.unknown(diagnostic, owner, known);
        None
    }

    /// `holder` is the kind before the dot, if there is one, and the whole path.
    pub(super) fn unknown_variable<T>(
        &mut self,
        written: Span,
        holder: Option<(KindId, Span)>,
        setting: Permissions,
    ) -> Option<T> {
        let (name, span) = (self.text(written), holder.map_or(written, |holder| holder.1));
        let diagnostic =
            Diagnostic::error("unknown-variable", format!("there is no variable `{}`", self.text(span))).at(span);
        if let Some(declared) = self.ended_local(name).filter(|_| holder.is_none()) {
            let diagnostic = Diagnostic::error("unknown-variable", format!("`{name}` is out of reach here")).at(span);
            let help = "move the `let` before the block, and set it inside";
            return self.fail(diagnostic.related(declared, "it lasts only until the end of this block").help(help));
        }
        match (holder, self.kind_that_has(name)) {
            (None, Some(kind)) => return self.out_of_scope(span, kind, setting),
            (Some((KindId::WORLD, _)), Some(_)) => return self.fail(diagnostic.did_you_mean(Some(name))),
            (Some((holder, _)), Some(kind)) => return self.of_another_kind(written, kind, holder),
            _ if self.member(KindId::WORLD, name).is_some() => {
                return self.fail(diagnostic.did_you_mean(Some(&format!("world.{name}"))));
            }
            (Some(_), _) if self.lookup(name, KindId::WORLD).is_some() => {
                return self.fail(diagnostic.did_you_mean(Some(name)));
            }
            _ => {}
        }
        let own = if setting.scope == KindId::WORLD { KindId::NATION } else { setting.scope };
        let kind = holder.map_or(own, |holder| holder.0);
        let table = match kind {
            KindId::WORLD => "[world]".to_owned(),
            KindId::NATION => "[variables]".to_owned(),
            _ => format!("[kinds.{}.variables]", toml_key(&self.world.kind(kind).noun)),
        };
        let help = match name {
            _ if let Some(callable) = self.find_callable(name) => {
                let help = format!("it is {}: write `{}`", self.sort_of(callable).described(), self.example(callable));
                return self.fail(diagnostic.help(help));
            }
            _ if self.world.find_kind(name).is_some() && holder.is_none() => {
                return self.fail(diagnostic.help(format!("it is a kind; the id of the one in scope is `{name}Id`")));
            }
            _ if let Some(function) = find_function(name).filter(|_| is_reserved(name)) => {
                return self.fail(diagnostic.help(format!("it is a function: write `{}`", function.example)));
            }
            _ if is_reserved(name) => "this is a word of the language, and cannot name a variable".to_owned(),
            _ if holder.is_some() => format!("declare it under `{table}` in mod.toml or in the scenario"),
            "yes" | "no" => "write `true` or `false`".to_owned(),
            _ if self.world.find_nation(name).is_some() => format!("a nation's id goes in quotes: \"{name}\""),
            _ if name.starts_with(char::is_uppercase) => {
                format!("put text in quotes, as in \"{name}\"; or declare it under `{table}`")
            }
            _ => format!("declare it under `{table}` in mod.toml or in the scenario"),
        };
        let near = self.nearest_name(name, kind, holder.is_none());
        self.fail(diagnostic.help(help).did_you_mean(near.as_deref()))
    }

    /// Among the variables of a kind and, if it `has_no_dot`, all else that a name can be.
    pub(super) fn nearest_name(&mut self, name: &str, kind: KindId, has_no_dot: bool) -> Option<String> {
        let id = format!("{}Id", self.world.kind(kind).noun);
        let locals = self.body.locals.iter().map(|local| self.world.variable(local.variable).name.as_str());
        let others = (BUILT_IN_VALUES.iter().map(|value| value.0).chain(["true", "false", &id]).chain(locals))
            .chain(self.definitions.constants.keys().map(|name| &**name))
            .chain(self.world.kinds[KindId::NATION.index() + 1..].iter().map(|kind| &*kind.noun));
        let variables = self.world.variables_of(kind).map(|(_, variable)| variable.name.as_str());
        self.diagnostics.suggest(name, variables.chain(others.take_while(|_| has_no_dot))).map(str::to_owned)
    }

    /// Reports a call of what is not a function, or else of what is not a command or a procedure.
    pub(super) fn unknown_call<T>(&mut self, path: &Path, whole: Span, is_statement: bool) -> Option<T> {
        let name = self.text(path.name);
        let defined = self.find_callable(name).map(|callable| self.sort_of(callable));
        let gives_a_value = find_function(name).is_some() || defined.is_some_and(|sort| sort.gives_a_value());
        let (problem, help) = match is_statement {
            true if gives_a_value => {
                ("gives a value, and does nothing by itself", "use it in an `if`, or give its value to a variable")
            }
            false if defined.is_some() || meaning(&COMMANDS, name).is_some() => {
                ("does something, and has no value", "move it into an `effect` or an `immediate`")
            }
            // Its definition may be what could not be read.
            _ if self.has_gaps => return None,
            _ => {
                let noun = if is_statement { "statement" } else { "function" };
                let diagnostic = Diagnostic::error("unknown-function", format!("there is no {noun} `{name}`"));
                let commands = COMMANDS.iter().map(|command| command.0).filter(|_| is_statement);
                let functions = FUNCTIONS.iter().map(|function| function.name).filter(|_| !is_statement);
                let known = commands.chain(functions).chain(self.definitions.callables.keys().map(|name| &**name));
                self.diagnostics.unknown(diagnostic.at(path.span()), name, known);
                return None;
            }
        };
        self.fail(Diagnostic::error("type", format!("`{name}` {problem}")).at(whole).help(help))
    }
}
