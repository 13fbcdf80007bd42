//! Keeps the JSON schema of `cllint.toml` in step with the types that read it.

use cllint_base::rules::Rule;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, json};

use crate::settings_file::Document;

/// A table with a key for each rule, so that an editor can complete and explain them.
pub(crate) fn levels<Level: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let level = generator.subschema_for::<Level>();
    let property = |rule: &Rule| json!({"description": rule.summary(), "allOf": [level]});
    let properties = Map::from_iter(Rule::all().map(|rule| (rule.name.to_owned(), property(rule))));
    json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
}

/// TOML has no null: an optional key is left out.
fn remove_null(schema: &mut Schema) {
    schema.remove("default");
    if let Some(types) = schema.get_mut("type")
        && types[1] == "null"
    {
        *types = types[0].take();
    }
}

#[test]
fn the_schema_is_fresh() {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(remove_null));
    let schema = settings.into_generator().into_root_schema_for::<Document>().to_value();
    expect_test::expect_file!["../../../docs/cllint.schema.json"]
        .assert_eq(&format!("{schema:#}\n"));
}
