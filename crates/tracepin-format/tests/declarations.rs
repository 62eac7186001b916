//! Emits `runtime-js/format.d.ts` from the Rust types, and fails if the file was stale.

use schemars::generate::{SchemaGenerator, SchemaSettings};
use serde_json::{Map, Value};
use tracepin_format::protocol::{self, lineup, mutants, probes, shadow, tables};
use tracepin_format::{boot, case, finding, program, tape, trace};

const HEAD: &str =
    "// Emitted from the types of crates/tracepin-format by its test `declarations`. Change those, and run it.\n";

/// What workers write and files store is described as Rust reads it; what only Rust writes, as Rust writes it.
fn definitions() -> Map<String, Value> {
    let mut written = SchemaGenerator::new(SchemaSettings::default().for_serialize());
    written.subschema_for::<(protocol::Job, program::ProgramDescription, program::Watch, lineup::Hints)>();

    let mut read = SchemaGenerator::new(SchemaSettings::default().for_deserialize());
    read.subschema_for::<(tape::Tape, tape::TapeEvent, boot::StoredBoot, case::ProbeResult, finding::Leniency)>();
    read.subschema_for::<(protocol::Survey, protocol::Carving, protocol::CarvedCase, protocol::Answer)>();
    read.subschema_for::<(mutants::Reached, mutants::TrialLine, mutants::Caught)>();
    read.subschema_for::<(shadow::InStep, tables::Chosen, tables::Checked, probes::ProbeAnswer, lineup::Lineup)>();
    read.subschema_for::<(mutants::Told, trace::Unrecorded)>();

    let mut all = written.take_definitions(true);
    all.extend(read.take_definitions(true));
    all.sort_keys();
    all
}

fn comment(schema: &Value, indent: &str) -> String {
    match schema["description"].as_str().map(str::trim) {
        None | Some("") => String::new(),
        Some(text) => format!("{indent}/** {} */\n", text.replace('\n', " ")),
    }
}

fn choices(schema: &Value) -> Option<&Vec<Value>> {
    schema["anyOf"].as_array().or(schema["oneOf"].as_array())
}

fn type_of(schema: &Value, indent: &str) -> String {
    if let Some(path) = schema["$ref"].as_str() {
        return path.trim_start_matches("#/$defs/").into();
    }
    if let Some(constant) = schema.get("const") {
        return constant.to_string();
    }
    let members: Vec<String> = if let Some(choices) = choices(schema) {
        choices.iter().map(|choice| type_of(choice, indent)).collect()
    } else if let Some(constants) = schema["enum"].as_array() {
        constants.iter().map(Value::to_string).collect()
    } else if let Some(names) = schema["type"].as_array() {
        names.iter().map(|name| named_type(name, schema, indent)).collect()
    } else {
        vec![named_type(&schema["type"], schema, indent)]
    };
    members.join(" | ")
}

fn named_type(name: &Value, schema: &Value, indent: &str) -> String {
    match name.as_str() {
        Some("integer") => "number".into(),
        Some("array") => array(schema, indent),
        Some("object") => object(schema, indent),
        Some(primitive) => primitive.into(),
        None => "unknown".into(),
    }
}

fn array(schema: &Value, indent: &str) -> String {
    let list = |item: &Value| match type_of(item, indent) {
        union if union.contains(" | ") => format!("({union})[]"),
        single => format!("{single}[]"),
    };
    let Some(leading) = schema["prefixItems"].as_array() else { return list(&schema["items"]) };
    let label = |part: &Value| part["title"].as_str().map_or(String::new(), |title| format!("{title}: "));
    let mut parts: Vec<String> = leading.iter().map(|part| label(part) + &type_of(part, indent)).collect();
    if let rest @ Value::Object(_) = &schema["items"] {
        parts.push(format!("...{}{}", label(rest), list(rest)));
    }
    format!("[{}]", parts.join(", "))
}

fn object(schema: &Value, indent: &str) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        let by_number = schema["patternProperties"].as_object().and_then(|patterns| patterns.values().next());
        return format!("Record<string, {}>", type_of(by_number.unwrap_or(&schema["additionalProperties"]), indent));
    };
    let inner = format!("{indent}  ");
    let mut text = String::from("{\n");
    for (name, property) in properties {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
        let of = type_of(property, &inner);
        // A field that may be left out is left out, and never null for that.
        let (mark, of) = if is_required { ("", &*of) } else { ("?", of.trim_end_matches(" | null")) };
        let name = if name.contains('-') { format!("{name:?}") } else { name.clone() };
        text += &format!("{}{inner}{name}{mark}: {of};\n", comment(property, &inner));
    }
    format!("{text}{indent}}}")
}

fn declaration(name: &str, schema: &Value) -> String {
    let body = match choices(schema) {
        Some(choices) => {
            let line = |choice| format!("\n{}    | {}", comment(choice, "    "), type_of(choice, "    "));
            choices.iter().map(line).collect()
        }
        None => format!(" {}", type_of(schema, "  ")),
    };
    format!("{}  type {name} ={body};\n", comment(schema, "  "))
}

#[test]
fn the_runtime_is_checked_against_todays_types() {
    let declarations: Vec<String> = definitions().iter().map(|(name, schema)| declaration(name, schema)).collect();
    let fresh = format!("{HEAD}\ndeclare namespace Format {{\n{}}}\n", declarations.join("\n"));
    // Cargo runs a test in its package's folder.
    let path = "../../runtime-js/format.d.ts";
    if std::fs::read_to_string(path).is_ok_and(|stored| stored.replace("\r\n", "\n") == fresh) {
        return;
    }
    std::fs::write(path, fresh).unwrap();
    panic!("runtime-js/format.d.ts was stale, and has been written again: check it with tsc, and commit it");
}
