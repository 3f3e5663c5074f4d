//! Where the format differs from plain Handlebars: a list prints as `a, b`, and `#each` goes over a text's lines.

use std::{cell::Cell, collections::HashMap};

use handlebars::{
    Context, Handlebars, Helper, HelperDef, RenderContext, RenderError, RenderErrorReason,
    ScopedJson, Template,
    template::{HelperTemplate, Parameter, Subexpression, TemplateElement},
};
use serde_json::Value;

const PRINT: &str = "goalpost-print";
const ITEMS: &str = "goalpost-items";
const MOST_ITEMS: usize = 1_000_000;

thread_local! {
    /// Loops within loops can run for ever without printing a byte, so a render has a budget of items.
    static ITEMS_LEFT: Cell<usize> = const { Cell::new(0) };
}

pub fn refill() {
    ITEMS_LEFT.set(MOST_ITEMS);
}

/// A value as a prompt shows it.
pub fn print(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(print).collect::<Vec<_>>().join(", "),
        Value::Object(folder) if folder.contains_key("physicalPath") => {
            print(&folder["physicalPath"])
        }
        other => other.to_string(),
    }
}

fn items(value: &Value) -> Result<Value, RenderError> {
    let items = match value {
        Value::String(text) => text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect(),
        Value::Array(_) | Value::Object(_) => value.clone(),
        _ => Value::Array(Vec::new()),
    };
    let count = items
        .as_array()
        .map(Vec::len)
        .or(items.as_object().map(serde_json::Map::len))
        .unwrap_or_default();
    let too_many =
        || RenderErrorReason::Other(format!("its loops pass the limit of {MOST_ITEMS} items"));
    ITEMS_LEFT.set(ITEMS_LEFT.get().checked_sub(count).ok_or_else(too_many)?);
    Ok(items)
}

struct Convert(fn(&Value) -> Result<Value, RenderError>);

impl HelperDef for Convert {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        let value = helper
            .param(0)
            .ok_or(RenderErrorReason::ParamNotFoundForIndex(PRINT, 0))?;
        if registry.strict_mode() && value.is_value_missing() {
            return Err(RenderError::strict_error(value.relative_path()));
        }
        (self.0)(value.value()).map(ScopedJson::Derived)
    }
}

pub fn register(registry: &mut Handlebars<'_>) {
    registry.register_helper(PRINT, Box::new(Convert(|value| Ok(print(value).into()))));
    registry.register_helper(ITEMS, Box::new(Convert(items)));
}

/// Routes every printed value and every `#each` through the helpers above.
pub fn apply(template: &mut Template) {
    for element in &mut template.elements {
        match element {
            TemplateElement::Expression(tag) | TemplateElement::HtmlExpression(tag)
                if tag.params.is_empty()
                    && tag.hash.is_empty()
                    && matches!(tag.name, Parameter::Path(_)) =>
            {
                tag.params = vec![std::mem::replace(
                    &mut tag.name,
                    Parameter::Name(PRINT.into()),
                )];
            }
            TemplateElement::HelperBlock(block) => apply_to_block(block),
            TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
                block.template.iter_mut().for_each(apply);
            }
            _ => {}
        }
    }
}

fn apply_to_block(block: &mut HelperTemplate) {
    if block.name.as_name() == Some("each") && !block.params.is_empty() {
        let list = vec![block.params[0].clone()];
        block.params[0] = Parameter::Subexpression(Subexpression::new(
            Parameter::Name(ITEMS.into()),
            list,
            HashMap::new(),
        ));
    }
    block
        .template
        .iter_mut()
        .chain(&mut block.inverse)
        .for_each(apply);
}
