//! Reads the data that is packed into a saved page.
#![allow(dead_code)]

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// What its views are drawn from, with each event's details under `details`.
pub fn unpacked(html: &str) -> Value {
    let unpack = |rest: &str| -> Value {
        let packed = BASE64_STANDARD.decode(rest.split(['>', '<']).nth(1).unwrap()).unwrap();
        serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap()).unwrap()
    };
    let mut blocks = html.split("application/octet-stream").skip(1).map(unpack);
    let mut summary = blocks.next().unwrap();
    summary["details"] = blocks.flat_map(|block| block.as_array().unwrap().clone()).collect();
    summary
}

/// Every text in it, in order.
pub fn words(data: &Value) -> String {
    match data {
        Value::String(text) => format!("{text} "),
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(fields) => fields.values().map(words).collect(),
        _ => String::new(),
    }
}
