//! Lays a script out afresh. Only the space between tokens and comments changes, so the meaning cannot.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::words::{BracketContent, Word, words};
use crate::model::Binary;
use crate::script::{self, Bracket, Kind};
use crate::source::{Diagnostic, Diagnostics, Error, FileId, Sources, Span};

/// A block that would end further right than this is spread over several lines.
const MAX_COLUMNS: usize = 120;
const TAB_COLUMNS: usize = 4;
const MINUS: Kind = Kind::Operator(Binary::Subtract);

/// The text of a script in the standard layout, with every comment. It fails if the script cannot be parsed.
///
/// ```
/// let tidy = portent::editor::format("{id=\"comet\"\nmtth={years=12}//rare\n}")?;
/// assert_eq!(tidy, "{\n\tid = \"comet\"\n\tmtth = { years = 12 } //rare\n}\n");
/// # Ok::<(), portent::Error>(())
/// ```
pub fn format(text: &str) -> Result<String, Error> {
    let mut sources = Sources::default();
    let file = sources.add("script", "script", text.to_owned());
    laid_out(&sources, file).map_err(|diagnostics| Error { diagnostics, sources: Arc::new(sources) })
}

/// The comments of a script that parses, or else its errors.
pub fn parsed(sources: &Sources, file: FileId) -> Result<Vec<Span>, Vec<Diagnostic>> {
    let mut diagnostics = Diagnostics::default();
    let comments = script::on_deep_stack(|| script::script(sources, sources.whole(file), &mut diagnostics).comments);
    if diagnostics.has_errors() { Err(diagnostics.into_sorted()) } else { Ok(comments) }
}

pub fn laid_out(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let (comments, tokens) = (parsed(sources, file)?, script::tokens(sources, sources.whole(file)).0);
    let (text, words) = (&sources.file(file).text, words(sources, &tokens, BracketContent::Items));
    let mut writer = Writer { text, comments: &comments, ..Writer::default() };
    writer.write(&words);

    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_mostly_crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    Ok(mark.to_owned() + &if is_mostly_crlf { writer.out.replace('\n', "\r\n") } else { writer.out })
}

/// What separates a word from the one before, when they share a line.
fn gap(words: &[Word], index: usize) -> &'static str {
    let (Some(before), word) = (index.checked_sub(1).map(|it| &words[it]), &words[index]) else { return "" };
    let is_sign = before.kind == MINUS && !words[..index - 1].last().is_some_and(Word::ends_value);
    match (before.kind, word.kind) {
        (_, Kind::Comma | Kind::Dot | Kind::Colon) | (Kind::Dot, _) | (Kind::Open(_), Kind::Close(_)) => "",
        (Kind::Open(Bracket::Round | Bracket::Square), _) | (_, Kind::Close(Bracket::Round | Bracket::Square)) => "",
        (Kind::Name, Kind::Open(Bracket::Round | Bracket::Square)) if before.ends_value() => "",
        (Kind::Open(_) | Kind::Comma, _) => " ",
        _ if word.starts_member => "  ",
        _ if is_sign && word.kind != MINUS => "",
        _ if is_dash_of_a_date(words, index) || is_dash_of_a_date(words, index - 1) => "",
        _ => " ",
    }
}

fn is_a_block(content: BracketContent) -> bool {
    !matches!(content, BracketContent::Group | BracketContent::Arguments { .. } | BracketContent::Parameters)
}

/// Whether a word belongs to something whose later lines are indented under its first.
fn has_a_head(word: &Word) -> bool {
    matches!(word.place, BracketContent::Fields(_) | BracketContent::Statements | BracketContent::Branches)
        || matches!(word.head, "let" | "const")
}

/// Whether a `{` opens the whole of a field's or a function's value.
fn is_a_whole_value(before: Option<&Word>, opener: &Word) -> bool {
    opener.head == "function" || before.is_some_and(|it| it.kind == Kind::Assign(None))
}

/// Spaces in `1848-03` would hide the warning that it is a subtraction.
fn is_dash_of_a_date(words: &[Word], index: usize) -> bool {
    matches!(words.get(index.saturating_sub(1)..index + 2), Some([left, dash, right])
        if [left.kind, dash.kind, right.kind] == [Kind::Number, MINUS, Kind::Number]
            && left.span.end + 1 == right.span.start)
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// By opening bracket: the columns that its pair would take on one line, or `None` if the author used several.
fn widths(text: &str, words: &[Word]) -> Vec<Option<usize>> {
    let (mut widths, mut open) = (vec![None; words.len()], Vec::new());
    let (mut column, mut breaks, mut end) = (0, 0, 0);
    for (index, word) in words.iter().enumerate() {
        let between = &text[end..word.span.start as usize];
        breaks += usize::from(between.contains(['\n', '\r']));
        // Comments do not count, so that adding one never moves the code.
        column += gap(words, index).len() + word.text.width();
        end = word.span.end as usize;
        match word.kind {
            Kind::Open(_) => open.push((index, column - 1, breaks)),
            Kind::Close(_) => {
                if let Some((opener, start, _)) = open.pop().filter(|opened| opened.2 == breaks) {
                    widths[opener] = Some(column - start);
                }
            }
            _ => {}
        }
    }
    widths
}

/// A pair of brackets that is being written.
#[derive(Clone, Copy)]
struct Level {
    /// Of the lines within it.
    indent: usize,
    style: Style,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    OneLine,
    /// Its brackets, and each of its members, get lines of their own.
    Spread,
    /// It is part of an expression, whose lines break where the author broke them.
    AsWritten,
}

#[derive(Default)]
struct Writer<'t> {
    text: &'t str,
    /// Those still to come.
    comments: &'t [Span],
    /// How much of `text` has been written.
    done: usize,
    out: String,
    /// The tabs that start the present line, and its columns so far without comments.
    indent: usize,
    column: usize,
    /// Whether the next line break leaves a blank line; by default, as the author had it.
    blank_line: Option<bool>,
}

impl Writer<'_> {
    fn write(&mut self, words: &[Word]) {
        const OUTSIDE: Level = Level { indent: 0, style: Style::Spread };
        let widths = widths(self.text, words);
        let (mut levels, mut last_closed) = (Vec::<Level>::new(), OUTSIDE);
        for (index, word) in words.iter().enumerate() {
            let (level, before) = (levels.last().copied().unwrap_or(OUTSIDE), words[..index].last());
            let inner = matches!(word.kind, Kind::Open(_)).then_some(word.holds).flatten();
            let opens_block = inner.is_some_and(is_a_block);
            let closes = matches!(word.kind, Kind::Close(_));
            let is_of_a_value = matches!(word.holds, Some(BracketContent::Expression));
            let runs_on = has_a_head(word)
                && !(word.starts_member || opens_block || closes || word.text == "else" && !is_of_a_value);
            let indent = level.indent + usize::from(runs_on);

            let follows_comment = self.comments_before(word.span.start, indent);
            let was_broken = self.breaks_before(word.span.start) > 0;
            let breaks = match word.kind {
                _ if follows_comment && was_broken => true,
                Kind::Close(_) if level.style == Style::AsWritten => was_broken,
                _ if closes || word.starts_member => level.style == Style::Spread,
                _ if level.style == Style::Spread && before.is_some_and(|it| matches!(it.kind, Kind::Open(_))) => true,
                Kind::Comma | Kind::Dot | Kind::Colon | Kind::Assign(_) => false,
                Kind::Name if word.text == "else" => was_broken && last_closed.style == Style::OneLine,
                _ => {
                    was_broken && !opens_block && (word.head == "const" || !matches!(word.place, BracketContent::Items))
                }
            };
            if closes {
                self.blank_line = Some(false);
            }
            if breaks {
                self.new_line(word.span.start, indent - usize::from(closes));
            } else {
                self.out += if follows_comment { " " } else { gap(words, index) };
                self.column += gap(words, index).len();
            }

            if inner.is_some() {
                let fits = |width: usize| self.column + width <= MAX_COLUMNS || width == "{}".len();
                levels.push(match widths[index] {
                    _ if !opens_block => Level { indent: self.indent + 1, style: Style::AsWritten },
                    Some(width) if fits(width) => Level { indent: level.indent + 1, style: Style::OneLine },
                    // The values of an `if` line up with the line that it is on.
                    _ if is_of_a_value && !is_a_whole_value(before, word) => {
                        Level { indent: self.indent + 1, style: Style::Spread }
                    }
                    _ => Level { indent: level.indent + 1, style: Style::Spread },
                });
                self.blank_line = Some(false);
            } else if closes {
                last_closed = levels.pop().unwrap_or(OUTSIDE);
                self.blank_line = (levels.is_empty() && last_closed.style == Style::Spread).then_some(true);
            } else if word.kind != Kind::Comma {
                self.blank_line = None;
            }
            self.out += word.text;
            self.column += word.text.width();
            self.done = word.span.end as usize;
        }
        self.comments_before(u32::MAX, 0);
        if !self.out.is_empty() {
            self.out.push('\n');
        }
    }

    /// Writes each on a line of its own, or at the end of one, as the author did. Returns whether there were any.
    fn comments_before(&mut self, offset: u32, indent: usize) -> bool {
        let count = self.comments.iter().take_while(|comment| comment.start < offset).count();
        for comment in self.comments.split_off(..count).unwrap_or_default() {
            if self.breaks_before(comment.start) > 0 {
                self.new_line(comment.start, indent);
            } else if !self.out.is_empty() {
                self.out.push(' ');
            }
            self.out += &with_plain_line_ends(self.text[comment.range()].trim_end());
            self.done = comment.end as usize;
        }
        count > 0
    }

    fn breaks_before(&self, offset: u32) -> usize {
        let space = &self.text[self.done..offset as usize];
        space.matches(['\n', '\r']).count() - space.matches("\r\n").count()
    }

    /// Starts the line of what the author wrote at `offset`.
    fn new_line(&mut self, offset: u32, indent: usize) {
        let is_blank = self.blank_line.take().unwrap_or_else(|| self.breaks_before(offset) > 1);
        if !self.out.is_empty() {
            self.out += if is_blank { "\n\n" } else { "\n" };
        }
        self.out.extend(std::iter::repeat_n('\t', indent));
        (self.indent, self.column) = (indent, indent * TAB_COLUMNS);
    }
}
