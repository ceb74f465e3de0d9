//! The HTML around the data: the style and the scripts.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use miniz_oxide::deflate::compress_to_vec_zlib;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, json};

use super::Summary;
use super::details::Details;

static APP: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/report/html/app");

/// Higher levels take several times as long, to save a few percent of the page.
const COMPRESSION_LEVEL: u8 = 3;
/// To open an event unpacks the details of this many, however large the mod.
const DETAILS_PER_BLOCK: usize = 250;

pub fn write(summary: &Summary, details: Option<Details>, out: &mut dyn Write) -> io::Result<()> {
    let block = |details: &Details, first: usize| {
        packed(&(first..details.len().min(first + DETAILS_PER_BLOCK)).map(|at| details.of(at)).collect::<Vec<_>>())
    };
    let blocks = |details: &Details| {
        (0..details.len()).into_par_iter().step_by(DETAILS_PER_BLOCK).map(|first| block(details, first)).collect()
    };
    let (data, blocks) = rayon::join(|| packed(summary), || details.as_ref().map_or(Ok(Vec::new()), blocks));
    let data = html! {
        script #summary type="application/octet-stream" data-block=(DETAILS_PER_BLOCK) { (PreEscaped(data?)) }
        @for block in blocks? { script.details type="application/octet-stream" { (PreEscaped(block)) } }
    };
    let about = &summary.about;
    writeln!(out, "{}", page(&format!("{}: {}", about.title, about.kind), &about.conditions, "'none'", data))
}

/// The page with no data, which asks its server for that.
#[cfg(feature = "workbench")]
pub(crate) fn live_page() -> String {
    page("portent", "", "'self'", html! {})
}

/// A large mod's source shrinks tenfold, and nothing in it can then close the element that holds it.
fn packed(data: &impl Serialize) -> io::Result<String> {
    Ok(BASE64_STANDARD.encode(compress_to_vec_zlib(&serde_json::to_vec(data)?, COMPRESSION_LEVEL)))
}

/// Those of `app` whose names end so, each with the rest of its name.
fn files(ending: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    APP.files().filter_map(move |file| Some((file.path().to_str()?.strip_suffix(ending)?, file.contents_utf8()?)))
}

/// An import map lets modules import one another from within one file, with no bundler.
fn import_map() -> String {
    let address = |text: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    let modules = files(".js").map(|(name, text)| (format!("#{name}"), address(text).into()));
    json!({ "imports": modules.collect::<Map<_, _>>() }).to_string()
}

fn page(title: &str, description: &str, connects_to: &str, data: Markup) -> String {
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:; img-src data:; \
         base-uri 'none'; form-action 'none'; connect-src {connects_to}"
    );
    let icon = files("icon.svg").map(|(_, text)| BASE64_STANDARD.encode(text)).collect::<String>();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="description" property="og:description" content=(description);
                meta property="og:title" content=(title);
                link rel="icon" href={ "data:image/svg+xml;base64," (icon) };
                title { (title) }
                style { @for (_, text) in files(".css") { (PreEscaped(text)) } }
                script type="importmap" { (PreEscaped(import_map())) }
            }
            body {
                #app {}
                noscript { "This page draws itself with JavaScript, which is switched off." }
                (data)
                script type="module" { (PreEscaped(r##"import "#main";"##)) }
            }
        }
    };
    page.into_string()
}
