//! Where the format differs from plain Handlebars: a list prints as `a, b`, and `#each` goes over
//! a text's lines.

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

pub fn reset_item_budget() {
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

/// What `#each` goes over.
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
    let count = match &items {
        Value::Array(list) => list.len(),
        Value::Object(object) => object.len(),
        _ => 0,
    };
    let Some(left) = ITEMS_LEFT.get().checked_sub(count) else {
        let reason = format!("its loops pass the limit of {MOST_ITEMS} items");
        return Err(RenderErrorReason::Other(reason).into());
    };
    ITEMS_LEFT.set(left);
    Ok(items)
}

/// A helper that turns its one parameter into another value.
struct Converter {
    convert: fn(&Value) -> Result<Value, RenderError>,
}

impl HelperDef for Converter {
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
        let converted = (self.convert)(value.value())?;
        Ok(ScopedJson::Derived(converted))
    }
}

pub fn register(registry: &mut Handlebars<'_>) {
    let printer = Converter {
        convert: |value| Ok(Value::String(print(value))),
    };
    registry.register_helper(PRINT, Box::new(printer));
    registry.register_helper(ITEMS, Box::new(Converter { convert: items }));
}

/// Routes every printed value and every `#each` through the helpers above.
pub fn apply(template: &mut Template) {
    for element in &mut template.elements {
        match element {
            TemplateElement::Expression(tag) | TemplateElement::HtmlExpression(tag) => {
                apply_to_expression(tag);
            }
            TemplateElement::HelperBlock(block) => apply_to_block(block),
            TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
                if let Some(body) = &mut block.template {
                    apply(body);
                }
            }
            _ => {}
        }
    }
}

/// Makes `{{topic}}` into `{{goalpost-print topic}}`.
fn apply_to_expression(tag: &mut HelperTemplate) {
    let has_arguments = !tag.params.is_empty() || !tag.hash.is_empty();
    if !has_arguments && matches!(tag.name, Parameter::Path(_)) {
        let value = std::mem::replace(&mut tag.name, Parameter::Name(PRINT.to_owned()));
        tag.params = vec![value];
    }
}

/// Makes `{{#each topic}}` into `{{#each (goalpost-items topic)}}`.
fn apply_to_block(block: &mut HelperTemplate) {
    if block.name.as_name() == Some("each")
        && let Some(list) = block.params.first_mut()
    {
        let helper = Parameter::Name(ITEMS.to_owned());
        let call = Subexpression::new(helper, vec![list.clone()], HashMap::new());
        *list = Parameter::Subexpression(call);
    }
    if let Some(body) = &mut block.template {
        apply(body);
    }
    if let Some(inverse) = &mut block.inverse {
        apply(inverse);
    }
}
