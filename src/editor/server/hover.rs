//! What is said of the thing under the pointer, in Markdown.

use std::f64::consts::{LN_2, LN_10};

use super::mentions::{Mention, Named};
use super::project::{Project, touches};
use crate::editor::words::BracketContent;
use crate::model::{KindId, Law, Unit};
use crate::script;
use crate::script::ast::{Block, ExprKind, Item};
use crate::source::{Diagnostics, Sources, Span, count_of, excerpt, number, percent, printable};

/// A modifier may be given in hundreds of places.
const MOST_DEFINITIONS_SHOWN: usize = 8;
/// Of those just above a definition.
const MOST_COMMENT_LINES: usize = 12;

/// The text, and the span that it is about.
pub fn hover(project: &Project, cursor: Span) -> Option<(Span, String)> {
    let Some(mention) = project.mention_at(cursor) else {
        return with_event_at(project, cursor, |_, block| {
            let field = block.fields.iter().find(|field| field.name == "mtth")?;
            let mtth = block.blocks("mtth").first().filter(|mtth| touches(field.span.to(mtth.span), cursor))?;
            Some((field.span.to(mtth.span), timing(block, project)?))
        });
    };
    let definitions = project.definitions(mention);
    let text = match mention.subject {
        // Of several, it is the last mod's that is played.
        Named::Event => with_event_at(project, definitions.last()?.span, |item, block| {
            let heading = format!(
                "**{}** {}",
                if let Item::Decision(_) = item { "Decision" } else { "Event" },
                code(&mention.name)
            );
            let body = match (item, block.blocks("mtth").first()) {
                (Item::Decision(_), _) => "It is taken as soon as `eligibility` and `aiWillDo` hold.".into(),
                (_, Some(_)) => timing(block, project).unwrap_or_default(),
                (_, None) => "It has no `mtth`, so it happens only when it is fired.".into(),
            };
            Some(format!("{heading}\n\n{body}"))
        })?,
        _ => quote(&definitions, &project.sources)?,
    };
    Some((mention.span, text))
}

/// Looks at the event or decision that a cursor is in.
fn with_event_at<T>(project: &Project, cursor: Span, look: impl FnOnce(&Item, &Block) -> Option<T>) -> Option<T> {
    let (passage, _) =
        project.passages.iter().find(|it| touches(it.0, cursor) && matches!(it.1, BracketContent::Items))?;
    script::on_deep_stack(|| {
        let script = script::script(&project.sources, *passage, &mut Diagnostics::default());
        let (item, block) = script.items.iter().find_map(|item| match item {
            Item::Event(block) | Item::Decision(block) if touches(block.span, cursor) => Some((item, block)),
            _ => None,
        })?;
        look(item, block)
    })
}

fn timing(event: &Block, project: &Project) -> Option<String> {
    let mtth = event.blocks("mtth").first()?;
    let noun = event.kind().map_or("nation", |kind| project.sources.text(kind));
    let (unit, length) = Unit::ALL.into_iter().find_map(|unit| Some((unit, mtth.expr(unit.name())?)))?;
    let constant = || project.declared.heading(Named::Constant, project.sources.text(length.span))?.number;
    let amount = length.as_number().or_else(constant).filter(|amount| *amount >= 0.0)?;
    let months = unit.to_months(amount);
    let shown = |span: Span| code(&excerpt(&project.sources, span));
    let factor = |block: &Block| {
        let value = block.expr("factor")?;
        let effect = match value.kind {
            ExprKind::Number(factor) => format!("{} times as long ({})", number(factor), duration(months * factor)),
            _ => format!("{} times as long", shown(value.span)),
        };
        let when = block.expr("when").map_or(", always".into(), |when| format!(" when {}", shown(when.span)));
        Some(format!("\n- {effect}{when}"))
    };
    let factors: String = mtth.blocks("modifiers").iter().filter_map(factor).collect();
    let heading = if factors.is_empty() { "" } else { "\n\nThat is before its modifiers, which make the MTTH:\n" };
    Some(format!("{}{heading}{factors}", waits(months, unit, noun, project.law)))
}

fn waits(months: f64, unit: Unit, noun: &str, law: Law) -> String {
    let (period, length) = if unit == Unit::Days { ("day", Unit::Days.to_months(1.0)) } else { ("month", 1.0) };
    let who = if noun == "nation" { "a nation".to_owned() } else { format!("the {}", code(noun)) };
    if months == 0.0 {
        return format!("With an MTTH of **0**, it comes at the start of every {period} in which {who} is eligible.");
    }
    let mean = months / law.rate_for(if noun == "nation" { KindId::NATION } else { KindId::WORLD });
    format!(
        "An MTTH of **{}** is a chance of {} in each {period} that {who} is eligible, under the {} law. \
         The wait averages {}. Half of all waits are over within {}, and nine in ten within {}.",
        duration(months),
        percent((-libm::expm1(-length / mean)).min(1.0_f64.next_down())),
        law.name(),
        duration(mean),
        duration(mean * LN_2),
        duration(mean * LN_10),
    )
}

fn duration(months: f64) -> String {
    let (days, whole) = ((months / Unit::Days.to_months(1.0)).round() as usize, months.round() as usize);
    let is_whole = (months - months.round()).abs() < 1e-9;
    match whole {
        _ if months == 0.0 => "no time".into(),
        _ if days == 0 => "less than a day".into(),
        ..3 if !is_whole || whole == 0 => count_of(days, "day"),
        ..12 => count_of(whole, "month"),
        12..1200 if whole % 12 > 0 => format!("{} and {}", count_of(whole / 12, "year"), count_of(whole % 12, "month")),
        12..1_200_000_000 => count_of((whole + 6) / 12, "year"),
        _ => "ages".into(),
    }
}

/// The lines that define something, each with its place.
fn quote(definitions: &[&Mention], sources: &Sources) -> Option<String> {
    let line = |definition: &&Mention| {
        let (span, file) = (definition.span, sources.file(definition.span.file));
        let (number, bytes) = file.line_at(span.start);
        let place = format!("{}:{number}", file.path.file_name().unwrap_or_default().display());
        let is_an_item =
            matches!(definition.subject, Named::Constant | Named::Function | Named::Procedure | Named::Hook);
        let above = file.text[..bytes.start].lines().rev().map_while(|line| line.trim().strip_prefix("//"));
        let mut comment: Vec<&str> = above.take(if is_an_item { MOST_COMMENT_LINES } else { 0 }).collect();
        comment.reverse();
        let comment: String = comment.into_iter().map(|line| code(&format!("//{line}")) + "  \n").collect();
        format!("{comment}{} in {}", code(&excerpt(sources, Span::new(span.file, bytes))), code(&place))
    };
    let mut lines: Vec<String> = definitions.iter().take(MOST_DEFINITIONS_SHOWN).map(line).collect();
    lines.extend((definitions.len() > lines.len()).then(|| format!("and {} more", definitions.len() - lines.len())));
    (!lines.is_empty()).then(|| lines.join("\n\n"))
}

/// An author's text as a code span, in which Markdown gives no character a meaning.
fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}
