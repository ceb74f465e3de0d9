//! What could be written at the cursor.

use std::collections::BTreeSet;

use gen_lsp_types::CompletionItemKind as Icon;

use super::mentions::{Named, subject_of_text};
use super::project::{Project, touches};
use crate::editor::words::{BracketContent, Word, words};
use crate::journal::Signature;
use crate::model::{KindId, Unit};
use crate::script::vocabulary::{BUILT_IN_VALUES, COMMANDS, FUNCTIONS, FieldShape, Schema};
use crate::script::{self, Kind, Token};
use crate::source::Span;

pub struct Offer {
    pub label: String,
    /// What to write.
    pub text: String,
    pub icon: Icon,
    pub example: Option<&'static str>,
}

impl Offer {
    fn new(label: &str, icon: Icon) -> Self {
        Self { label: label.to_owned(), text: label.to_owned(), icon, example: None }
    }

    fn call(name: &str, example: &'static str) -> Self {
        Self { example: Some(example), ..Self::new(name, Icon::Function) }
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
    let site = CompletionSite { project, before: &words[..index], word: &words[index], after: &words[index + 1..] };
    if site.word.kind == Kind::Name {
        return Some((site.word.span, site.names()));
    }
    let start = site.word.span.start + site.word.text.find('"')? as u32 + 1;
    let end = if site.word.kind == Kind::Invalid { cursor.start } else { site.word.span.end - 1 };
    (start <= cursor.start).then_some((Span { start, end, ..cursor }, site.texts("")?))
}

/// The word that is being typed, among the others of its passage.
struct CompletionSite<'s> {
    project: &'s Project,
    before: &'s [Word<'s>],
    word: &'s Word<'s>,
    after: &'s [Word<'s>],
}

impl CompletionSite<'_> {
    fn names(&self) -> Vec<Offer> {
        let keywords = |words: &[&str]| words.iter().map(|word| Offer::new(word, Icon::Keyword)).collect::<Vec<_>>();
        let last = self.before.last();
        match (self.before, self.word.place) {
            ([.., owner, dot], _) if dot.kind == Kind::Dot && owner.text == "world" => self.variables(KindId::WORLD),
            ([.., dot], _) if dot.kind == Kind::Dot => {
                Signature::ALL.iter().map(|query| Offer::new(query.name, Icon::Method)).collect()
            }
            ([.., rule], BracketContent::Items) if rule.text == "monthly" => keywords(&["world"]),
            (_, BracketContent::Items) => keywords(&["decision", "monthly"]),
            (_, BracketContent::List(_)) => Vec::new(),
            (_, BracketContent::Fields(schema)) if self.word.starts_member => self.fields(schema),
            (_, BracketContent::Fields(_)) if !matches!(self.word.shape(), Some(FieldShape::Value(_))) => Vec::new(),
            (_, BracketContent::Statements) if self.word.starts_member => {
                let mut offers = self.variables(KindId::NATION);
                offers.extend(COMMANDS.iter().map(|command| Offer::call(command.0, command.1)));
                offers.extend(keywords(&["if", "every", "oneOf", "nation", "world"]));
                offers.extend(keywords(match last {
                    Some(last) if last.text == "}" => &["else"],
                    Some(last) if last.ends_value() => &["and", "or"],
                    _ => &[],
                }));
                offers
            }
            ([.., other], _) if other.text == "else" => keywords(&["if"]),
            ([.., value], _) if value.ends_value() => keywords(&["and", "or"]),
            (_, place) => {
                let mut offers = self.texts("\"").unwrap_or_default();
                if !matches!(subject_of_text(self.before, self.word), Some(Named::Event | Named::Modifier)) {
                    offers.extend(self.values());
                    offers.extend(keywords(&["not", "true", "false", "world"]));
                }
                if matches!(place, BracketContent::Arguments { callee: "fireEvent" | "addModifier", position: 1.. }) {
                    offers.extend(Unit::ALL.map(|unit| Offer::field(unit.name())));
                }
                offers
            }
        }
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
        let mut offers = self.variables(KindId::NATION);
        offers.extend(BUILT_IN_VALUES.iter().map(|value| Offer::new(value.0, Icon::Constant)));
        offers.extend(FUNCTIONS.iter().map(|function| Offer::call(function.name, function.example)));
        offers.extend(self.known(Named::Journal).into_iter().map(|name| Offer::new(name, Icon::Module)));
        offers
    }

    fn variables(&self, kind: KindId) -> Vec<Offer> {
        let mut names = self.known(Named::Variable(kind));
        names.extend((kind == KindId::NATION).then_some("exists"));
        names.into_iter().map(|name| Offer::new(name, Icon::Variable)).collect()
    }

    /// The names that could stand here in quotes, with `quote` on either side of each.
    fn texts(&self, quote: &str) -> Option<Vec<Offer>> {
        let is_a_new_id = matches!(self.word.place, BracketContent::Fields(_)) && self.word.field == "id";
        let subject = subject_of_text(self.before, self.word).filter(|_| !is_a_new_id)?;
        let offer = |name: &str| {
            let escaped = name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            Offer { text: format!("{quote}{escaped}{quote}"), ..Offer::new(name, Icon::Value) }
        };
        Some(self.known(subject).into_iter().map(offer).collect())
    }

    /// The names that are defined; or, of variables and nations that nothing declares, those that are used.
    fn known(&self, subject: Named) -> BTreeSet<&str> {
        let wants_decision = match (subject, self.word.place) {
            (Named::Event, BracketContent::Arguments { callee: "takeDecision", .. }) => Some(true),
            (Named::Event, BracketContent::Arguments { callee: "fireEvent", .. }) => Some(false),
            _ => None,
        };
        let all = self.project.mentions.iter().filter(|it| it.subject == subject && !touches(self.word.span, it.span));
        let uses_count = match subject {
            Named::Variable(_) | Named::Nation => !all.clone().any(|mention| mention.defines),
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
