//! JSON Schemas of the TOML files, by which editors complete and check them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::journals::BY_SCRIPT;
use super::schema::{ModFile, ScenarioFile};
use crate::model::Law;

const DATE_PATTERN: &str = r"^\s*-?\d{1,5}(\s*[-./]\s*\d{1,2}){0,2}([Tt ].*)?\s*$";

/// The schemas of a scenario and of a mod.toml, each as the name and the text of a file.
pub fn json_schemas() -> [(&'static str, String); 2] {
    [("scenario.json", text_of::<ScenarioFile>()), ("mod.json", text_of::<ModFile>())]
}

/// In draft 7, the latest that editors of TOML all know.
fn text_of<T: JsonSchema>() -> String {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.with_transform(RecursiveTransform(forbid_null)).into_generator().into_root_schema_for::<T>();
    format!("{:#}\n", schema.as_value())
}

/// TOML has no null: what is optional is left out.
fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".into(), only.clone());
    }
}

/// Declares types that only stand for a schema.
macro_rules! forms {
    ($($name:ident = $schema:tt;)*) => {$(
        pub enum $name {}

        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

forms! {
    Anything = { "type": "object" };
    Date = {
        "type": ["integer", "string"],
        "pattern": DATE_PATTERN,
        "examples": [1836, "1836-04", "1836-04-30"]
    };
    JournalStart = {
        "type": ["integer", "string"],
        "pattern": (format!("^{BY_SCRIPT}$|{DATE_PATTERN}")),
        "examples": [1836, "1836-04", BY_SCRIPT]
    };
    Between = {
        "type": ["array", "object"],
        "items": { "type": "number" },
        "minItems": 2,
        "maxItems": 2,
        "additionalProperties": { "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 2 }
    };
    Count = { "type": "integer", "minimum": 1 };
    Seed = { "type": ["integer", "string"], "minimum": 0, "pattern": r"^\d+$" };
    LawName = { "type": "string", "enum": (Law::ALL.map(Law::name)) };
    OptionName = { "type": ["integer", "string"], "minimum": 1 };
    Variables = {
        "type": "object",
        "additionalProperties": {
            "description": "The default, which fixes the type: a number, true or false, text, or a list of nations. \
                To keep a number in range: { default = 30, min = 0, max = 100 }",
            "type": ["number", "boolean", "string", "array", "object"],
            "items": { "type": "string" },
            "properties": {
                "default": starting_value("The value that it starts with."),
                "min": { "description": "No assignment takes it lower.", "type": "number" },
                "max": { "description": "No assignment takes it higher.", "type": "number" },
                "per": { "description": "A kind, such as \"nation\": it has a value for each member.", "type": "string" },
                "link": { "description": "A kind, such as \"nation\": it holds one member, or nobody.", "type": "string" },
                "links": { "description": "A kind, such as \"nation\": it holds a set of members.", "type": "string" },
                "inverse": {
                    "description": "The variable that leads back along this link, and is kept in step with it.",
                    "type": "string"
                }
            },
            "additionalProperties": false
        }
    };
    Entity = {
        "type": "object",
        "properties": {
            "exists": { "description": "False if a script is to bring it into play.", "type": "boolean" },
            "modifiers": starting_value("The modifiers that it starts with, as in [\"atWar\"].")
        },
        "additionalProperties": {
            "description": "What this variable starts at. One with `per` takes a value for each id: { Austria = 10 }",
            "type": ["number", "boolean", "string", "array", "object"],
            "items": { "type": "string" },
            "additionalProperties": { "type": ["number", "boolean", "string"] }
        }
    };
}

fn starting_value(description: &str) -> Schema {
    json_schema!({
        "description": description,
        "type": ["number", "boolean", "string", "array"],
        "items": { "type": "string" }
    })
}
