//! The models and levels of effort that a conversation offers.

use goalpost_model::{agent::ModelList, form::Choice};
use macro_rules_attribute::apply;

use crate::protocol::json::{List, lenient};

pub const MODEL: &str = "model";
pub const EFFORT: &str = "thought_level";

/// A part of the answer to opening a conversation, and to setting one of its options.
#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub config_options: List<ConfigOption>,
    pub models: OlderModels,
}

#[apply(lenient)]
pub struct ConfigOption {
    pub id: String,
    pub category: String,
    pub options: List<Named>,
}

/// As the protocol had them before its options.
#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct OlderModels {
    pub available_models: List<Named>,
}

#[apply(lenient)]
pub struct Named {
    #[serde(alias = "modelId")]
    pub value: String,
    pub name: String,
    /// Those of a group.
    pub options: List<Named>,
}

#[derive(Default)]
pub struct Choices {
    pub list: ModelList,
    /// The ids of the options that set them.
    pub model_option: Option<String>,
    pub effort_option: Option<String>,
}

impl From<Offer> for Choices {
    fn from(offer: Offer) -> Self {
        let mut choices = Self::default();
        choices.list.models = flattened(offer.models.available_models);
        for option in offer.config_options {
            let values = flattened(option.options);
            if option.category == MODEL {
                choices.list.models = values;
                choices.model_option = Some(option.id);
            } else if option.category == EFFORT {
                choices.list.efforts = values.into_iter().map(|choice| choice.value).collect();
                choices.effort_option = Some(option.id);
            }
        }
        choices
    }
}

fn flattened(entries: List<Named>) -> Vec<Choice> {
    let mut choices = Vec::new();
    for Named {
        value,
        name,
        options,
    } in entries
    {
        if !value.is_empty() {
            choices.push(Choice { value, label: name });
        }
        choices.extend(flattened(options));
    }
    choices
}
