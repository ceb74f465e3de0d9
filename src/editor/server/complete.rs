//! What could be written at the cursor.

use std::collections::BTreeSet;

use gen_lsp_types::CompletionItemKind as Icon;

use super::headings::{Heading, items, starts_item};
use super::mentions::{Named, Resolver, follows_a_dot, is_raised, names_a_kind};
use super::project::{Project, touches};
use crate::editor::words::{BracketContent, OPENS_BLOCK, Word, words};
use crate::journal::Signature;
use crate::model::{KindId, Unit};
use crate::script::vocabulary::{
    BUILT_IN_VALUES, COMMANDS, FUNCTIONS, FieldShape, Function, ID_SUFFIX, ITEMS, Operation, PERIODS, STATEMENTS,
    Schema, TYPES, find_function,
};
use crate::script::{self, Kind, Token};
use crate::source::Span;

pub struct Offer {
    pub label: String,
    /// What to write.
    pub text: String,
    pub icon: Icon,
    pub example: Option<String>,
}

impl Offer {
    fn new(label: &str, icon: Icon) -> Self {
        Self { label: label.to_owned(), text: label.to_owned(), icon, example: None }
    }

    fn call(function: &Function) -> Self {
        Self { example: Some(function.example.into()), ..Self::new(function.name, Icon::Function) }
    }

    fn field(name: &str) -> Self {
        Self { text: format!("{name} = "), ..Self::new(name, Icon::Field) }
    }
}

/// The offers, and the span that any of them would replace.
pub fn offers(project: &Project, cursor: Span) -> Option<(Span, Vec<Offer>)> {
    let sources = &project.sources;
    let &(passage, outermost) = project.passages.iter().find(|passage| touches(passage.0, cursor))?;
    let (mut tokens, comments) = script::tokens(sources, passage);
    let is_open_at_its_end = |span: Span| sources.text(span).starts_with("//");
    let covers =
        |span: Span| span.start < cursor.start && cursor.start < span.end + u32::from(is_open_at_its_end(span));
    if comments.into_iter().any(covers) {
        return None;
    }
    let index = tokens.partition_point(|token| token.span.end < cursor.start);
    let under = tokens.get(index).filter(|token| token.span.start < cursor.start);
    let index = match under.map(|token| (token.kind, token.span)) {
        Some((Kind::Number, _)) => return None,
        Some((Kind::Text | Kind::Key, span)) if span.end == cursor.start => return None,
        Some((Kind::Name | Kind::And | Kind::Or | Kind::Not, _)) => {
            tokens[index].kind = Kind::Name;
            index
        }
        Some((Kind::Text | Kind::Key | Kind::Invalid, _)) => index,
        // A name of no length stands for the one to come.
        other => {
            let index = index + usize::from(other.is_some());
            tokens.insert(index, Token { kind: Kind::Name, span: cursor, starts_line: false, inside: 0 });
            index
        }
    };
    let words = words(sources, &tokens, outermost);
    let first = words[..=index].iter().rposition(starts_item).unwrap_or(0);
    let (item, index) = (items(&words[first..]).next()?, index - first);
    let (heading, before, word) = (Heading::of(item), &item[..index], &item[index]);
    let mut resolver = Resolver::new(heading.as_ref(), &project.declared, sources);
    resolver.read(item, index);
    resolver.scopes.pass(before, word);
    let earlier = words[..first + index].last();
    let site = CompletionSite { project, resolver, earlier, before, word, after: &item[index + 1..] };
    if site.word.kind == Kind::Name {
        return Some((site.word.span, site.names()));
    }
    let start = site.word.span.start + site.word.text.find('"')? as u32 + 1;
    let end = if site.word.kind == Kind::Invalid { cursor.start } else { site.word.span.end - 1 };
    (start <= cursor.start).then_some((Span { start, end, ..cursor }, site.texts("")?))
}

/// The word that is being typed, among the others of its item.
struct CompletionSite<'s> {
    project: &'s Project,
    /// It has read as far as the word.
    resolver: Resolver<'s>,
    /// The word before, even if that is another item's.
    earlier: Option<&'s Word<'s>>,
    before: &'s [Word<'s>],
    word: &'s Word<'s>,
    after: &'s [Word<'s>],
}

fn keywords<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<Offer> {
    words.into_iter().map(|word| Offer::new(word, Icon::Keyword)).collect()
}

fn with_examples(table: &[(&str, &str)], icon: Icon) -> Vec<Offer> {
    table.iter().map(|(word, example)| Offer { example: Some((*example).into()), ..Offer::new(word, icon) }).collect()
}

impl CompletionSite<'_> {
    fn names(&self) -> Vec<Offer> {
        let follows = |keyword: &str| self.earlier.is_some_and(|last| last.is(keyword));
        let follows_a_value = self.earlier.is_some_and(Word::ends_value);
        match self.word.place {
            _ if is_raised(self.before) => self.defined(Named::Hook, None),
            _ if follows_a_dot(self.before) => self.after_a_dot(),
            _ if names_a_kind(self.before, self.word) => self.kinds(),
            _ if follows("let") => Vec::new(),
            _ if follows("else") => keywords(["if"]),
            BracketContent::Items if self.word.starts_member || self.word.head != "const" => self.heading(),
            BracketContent::Items if follows("const") => Vec::new(),
            BracketContent::List(_) | BracketContent::Parameters => Vec::new(),
            BracketContent::Branches if self.word.starts_member => keywords(["weight"]),
            BracketContent::Fields(schema) if self.word.starts_member => self.fields(schema),
            BracketContent::Fields(_) if !matches!(self.word.shape(), Some(FieldShape::Value(_))) => Vec::new(),
            BracketContent::Statements if self.word.starts_member => self.statements(),
            BracketContent::Arguments { .. } if follows_a_value => keywords(["and", "or", "where"]),
            _ if follows_a_value && !self.word.starts_member => keywords(["and", "or"]),
            place => {
                let mut offers = self.texts("\"").unwrap_or_default();
                let subject = self.resolver.subject_of_text(self.before, self.word);
                if !matches!(subject, Some(Named::Event | Named::Modifier | Named::Journal)) {
                    offers.extend(self.values());
                }
                if matches!(place, BracketContent::Arguments { callee: "fireEvent" | "addModifier", position: 1.. }) {
                    offers.extend(Unit::ALL.map(|unit| Offer::field(unit.name())));
                    let parameters = self.resolver.scopes.callee().into_iter().flat_map(|event| &event.parameters);
                    offers.extend(parameters.map(|parameter| Offer::field(&parameter.name)));
                }
                offers
            }
        }
    }

    /// Outside all brackets.
    fn heading(&self) -> Vec<Offer> {
        let last = self.earlier.map_or(("", ""), |last| (last.head, last.text));
        match last {
            ("on", "on") => {
                let periods = keywords(PERIODS.map(|period| period.0));
                periods.into_iter().chain(self.defined(Named::Hook, None)).collect()
            }
            ("monthly", "monthly") | ("daily", "daily") => keywords(["for", "world"]),
            _ if !self.word.starts_member => Vec::new(),
            ("on" | "function" | "procedure", text) if text != "}" => keywords(["for"]),
            ("hook", _) => keywords(["for"]).into_iter().chain(with_examples(&ITEMS, Icon::Keyword)).collect(),
            _ => with_examples(&ITEMS, Icon::Keyword),
        }
    }

    fn kinds(&self) -> Vec<Offer> {
        let mut offers: Vec<Offer> = self.project.declared.nouns().map(|noun| Offer::new(noun, Icon::Class)).collect();
        match self.word.place {
            BracketContent::Parameters => offers.extend(keywords(TYPES.map(|of_type| of_type.0))),
            BracketContent::Items => offers.extend(keywords(["world"])),
            _ => {}
        }
        offers
    }

    fn statements(&self) -> Vec<Offer> {
        let last = self.before.last().filter(|last| last.ends_value());
        match last.map(|last| (last.head, last.text)) {
            Some(("every", text)) if text != "}" => return keywords(["and", "or", "where"]),
            Some(("oneOf", text)) if text != "}" => return keywords(["and", "or", "where", "by"]),
            _ => {}
        }
        let kind = self.resolver.scopes.kind();
        let mut offers = self.locals();
        offers.extend(self.variables(kind).into_iter().chain(self.defined(Named::Procedure, Some(kind))));
        offers.extend(
            with_examples(&COMMANDS, Icon::Function).into_iter().chain(with_examples(&STATEMENTS, Icon::Keyword)),
        );
        offers.extend(keywords(["nation", "world"]));
        offers.extend(
            last.map_or_else(Vec::new, |it| if it.text == "}" { keywords(["else"]) } else { keywords(["and", "or"]) }),
        );
        offers
    }

    fn after_a_dot(&self) -> Vec<Offer> {
        let path = self.before.iter().rev().enumerate();
        let length = path.take_while(|(at, it)| it.kind == if at % 2 == 0 { Kind::Dot } else { Kind::Name }).count();
        let path = &self.before[self.before.len() - length..];
        let prefix: String = path.iter().map(|word| word.text).collect();
        let constants = self.known(Named::Constant).into_iter().filter_map(|name| name.strip_prefix(&prefix));
        let mut offers: Vec<Offer> = constants.map(|rest| Offer::new(rest, Icon::Constant)).collect();
        if self.project.declared.journals.contains(prefix.trim_end_matches('.')) {
            offers.extend(Signature::ALL.iter().map(|query| Offer::new(query.name, Icon::Method)));
        }
        let Some(kind) = self.resolver.scopes.value() else { return offers };
        offers.extend(self.variables(kind));
        if path[0].starts_member && matches!(self.word.place, BracketContent::Statements) {
            offers.extend(self.defined(Named::Procedure, Some(kind)));
            offers.extend(with_examples(&COMMANDS, Icon::Function).into_iter().filter(|_| kind != KindId::WORLD));
        } else {
            let applies = |function: &&Function| match function.operation {
                Operation::History(_) => true,
                operation => operation == Operation::HasModifier && kind != KindId::WORLD,
            };
            offers.extend(FUNCTIONS.iter().filter(applies).map(Offer::call));
            offers.extend(self.defined(Named::Function, Some(kind)));
        }
        offers
    }

    /// With `kind`, only those that can be called with one of it in scope.
    fn defined(&self, subject: Named, kind: Option<KindId>) -> Vec<Offer> {
        let declared = &self.project.declared;
        let offer = |name: &str| {
            let heading = declared.heading(subject, name)?;
            let own = declared.subject_of(heading);
            let icon = if subject == Named::Constant { Icon::Constant } else { Icon::Function };
            let first_line = self.project.sources.text(heading.span).split(['{', '\n']).next();
            let example = first_line.map(|line| line.trim().to_owned());
            (own == KindId::WORLD || kind.is_none_or(|kind| kind == own))
                .then(|| Offer { example, ..Offer::new(name, icon) })
        };
        self.known(subject).into_iter().filter_map(offer).collect()
    }

    fn locals(&self) -> Vec<Offer> {
        let names: BTreeSet<&str> = self.resolver.scopes.locals.iter().map(|local| local.name).collect();
        names.into_iter().map(|name| Offer::new(name, Icon::Variable)).collect()
    }

    /// Those that the block does not have yet.
    fn fields(&self, schema: &Schema) -> Vec<Offer> {
        let earlier = siblings(self.before.iter().rev(), |kind| matches!(kind, Kind::Close(_)));
        let later = siblings(self.after.iter(), |kind| matches!(kind, Kind::Open(_)));
        let given: Vec<&str> = earlier.chain(later).collect();
        let has_sign = self.after.first().is_some_and(|next| next.kind == Kind::Assign(None));
        let missing = schema.fields.iter().map(|field| field.0).filter(|name| !given.contains(name));
        missing.map(|name| if has_sign { Offer::new(name, Icon::Field) } else { Offer::field(name) }).collect()
    }

    fn values(&self) -> Vec<Offer> {
        let mut offers = self.defined(Named::Constant, None);
        offers.extend(FUNCTIONS.iter().map(Offer::call));
        offers.extend(keywords(["not", "true", "false", "if"]));
        if matches!(self.word.place, BracketContent::Items) {
            return offers;
        }
        let (declared, kind) = (&self.project.declared, self.resolver.scopes.kind());
        offers.extend(self.locals().into_iter().chain(self.variables(kind)));
        // The condition that `every`, `any` and their like may begin with is asked of the nations.
        let is_of_a_group = match self.word.place {
            BracketContent::Arguments { callee, position: 0 } => {
                find_function(callee).is_some_and(|it| matches!(it.operation, Operation::Aggregate(_)))
            }
            _ => self.earlier.is_some_and(|last| last.is("every") || last.is("oneOf")),
        };
        if is_of_a_group {
            offers.extend(declared.nouns().skip(1).map(|noun| Offer::new(noun, Icon::Class)));
            offers.extend(self.variables(KindId::NATION));
        }
        offers.extend(self.defined(Named::Function, Some(kind)));
        offers.push(Offer::new(&format!("{}{ID_SUFFIX}", declared.noun(kind)), Icon::Constant));
        let dates = BUILT_IN_VALUES.iter().filter(|value| !value.0.ends_with(ID_SUFFIX));
        offers.extend(dates.map(|value| Offer::new(value.0, Icon::Constant)));
        offers.extend(self.known(Named::Journal).into_iter().map(|name| Offer::new(name, Icon::Module)));
        offers.extend(keywords(["world"]));
        match (self.word.place, self.earlier.map(|last| last.kind)) {
            (BracketContent::Statements, Some(Kind::Assign(_))) => offers.extend(keywords(["create"])),
            (BracketContent::Expression, last) if self.word.starts_member || last == Some(OPENS_BLOCK) => {
                offers.extend(keywords(["let"]))
            }
            _ => {}
        }
        let mut seen = BTreeSet::new();
        offers.retain(|offer| seen.insert(offer.label.clone()));
        offers
    }

    fn variables(&self, kind: KindId) -> Vec<Offer> {
        let mut names = self.known(Named::Variable(kind));
        names.extend((kind != KindId::WORLD).then_some("exists"));
        names.into_iter().map(|name| Offer::new(name, Icon::Variable)).collect()
    }

    /// The names that could stand here in quotes, with `quote` on either side of each.
    fn texts(&self, quote: &str) -> Option<Vec<Offer>> {
        let is_a_new_id = matches!(self.word.place, BracketContent::Fields(_)) && self.word.head == "id";
        let subject = self.resolver.subject_of_text(self.before, self.word).filter(|_| !is_a_new_id)?;
        let offer = |name: &str| {
            let escaped = name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            Offer { text: format!("{quote}{escaped}{quote}"), ..Offer::new(name, Icon::Value) }
        };
        Some(self.known(subject).into_iter().map(offer).collect())
    }

    /// The names that are defined; or, of variables and entities that nothing declares, those that are used.
    fn known(&self, subject: Named) -> BTreeSet<&str> {
        let wants_decision = match (subject, self.word.place) {
            (Named::Event, BracketContent::Arguments { callee: "takeDecision", .. }) => Some(true),
            (Named::Event, BracketContent::Arguments { callee: "fireEvent", .. }) => Some(false),
            _ => None,
        };
        let all = self.project.mentions.iter().filter(|it| it.subject == subject && !touches(self.word.span, it.span));
        let uses_count = match subject {
            Named::Variable(_) | Named::Entity(_) => !all.clone().any(|mention| mention.defines),
            _ => subject == Named::Modifier,
        };
        let fitting =
            all.filter(|it| (it.defines || uses_count) && wants_decision.is_none_or(|is| is == it.is_decision));
        fitting.map(|mention| mention.name.as_str()).filter(|name| !name.is_empty()).collect()
    }
}

/// The names of the members that `words` passes on its way out of a block. `enters` knows the brackets that lead in.
fn siblings<'w>(words: impl Iterator<Item = &'w Word<'w>>, enters: fn(Kind) -> bool) -> impl Iterator<Item = &'w str> {
    let with_depth = words.scan(0_usize, move |depth, word| {
        if matches!(word.kind, Kind::Open(_) | Kind::Close(_)) {
            *depth = if enters(word.kind) { *depth + 1 } else { depth.checked_sub(1)? };
        }
        Some((*depth, word))
    });
    with_depth.filter(|(depth, word)| *depth == 0 && word.starts_member).map(|(_, word)| word.text)
}
