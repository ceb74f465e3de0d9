//! The table of events.

use maud::{Markup, html};

use crate::study::EventOdds;

/// A cell that is sorted by a number.
pub fn sorted_by(key: f64, text: &str) -> Markup {
    html! { td.number data-key=(if key.is_nan() { -1.0 } else { key.min(1e300) as f32 }.min(f32::MAX)) { (text) } }
}

pub fn link(id: &str) -> Markup {
    html! { button.event type="button" data-event=(id) { (id) } }
}

/// Headings are as in [`Grid::with_headings`](crate::report::words::Grid::with_headings). Each row gives its cells after the first.
pub fn table<'e>(headings: &[&str], rows: impl ExactSizeIterator<Item = (&'e EventOdds, Markup)>) -> Markup {
    html! {
        h2 { "Events" }
        p { input #search type="search" placeholder="Search ids and titles" aria-label="Search the events"; " " span #count .quiet { (rows.len()) " shown" } }
        .wide.tall { table #events {
            thead { tr { @for heading in headings {
                th.number[heading.starts_with('>')] { button type="button" { (heading.trim_start_matches('>')) } }
            } } }
            tbody { @for (event, cells) in rows {
                tr { td { (link(&event.id)) @if let Some(title) = &event.title { " " span.title { (title) } } } (cells) }
            } }
        } }
    }
}
