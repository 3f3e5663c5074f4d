//! Follows partials before anything is rendered: none may include itself, or nest or multiply
//! without bound.

use std::collections::{BTreeMap, HashMap};

use goalpost_model::{limits::TEMPLATE_DEPTH, phrase};
use handlebars::{
    Handlebars, Template,
    template::{DecoratorTemplate, Parameter, TemplateElement},
};

use super::nesting;
use crate::package::{
    files::Files,
    finding::{Code, Findings, Place},
};

/// How many tags one template may come to with all its partials written out.
const MOST_TAGS: usize = 500_000;
/// What a partial calls the block that it was handed.
const HANDED_BLOCK: &str = "@partial-block";
/// Stands for the name of an inline partial that is computed, and so could be any.
const ANY_NAME: &str = "";

/// The partials that `{{#*inline}}` defines, anywhere in the package, by name.
type InlinePartials<'a> = HashMap<&'a str, Vec<&'a Template>>;

/// `paths` has the file of each declared name.
pub fn check(
    registry: &Handlebars<'static>,
    paths: &BTreeMap<String, String>,
    files: &Files,
    findings: &mut Findings,
) {
    let mut inline = InlinePartials::new();
    for name in paths.keys() {
        if let Some(template) = registry.get_template(name) {
            collect_inline(template, &mut inline);
        }
    }
    for (name, path) in paths {
        let Some(template) = registry.get_template(name) else {
            continue;
        };
        let mut walk = Walk {
            registry,
            paths,
            inline: &inline,
            expanding: vec![name.as_str()],
            handed_blocks: Vec::new(),
            tags: 0,
            line: 1,
            column: 1,
        };
        if let Err(fault) = walk.visit(template, 0) {
            fault.report(|| files.place(path, walk.line, walk.column), findings);
            // Each further template could take as long.
            if matches!(fault, Fault::TooManyTags) {
                return;
            }
        }
    }
}

fn collect_inline<'a>(template: &'a Template, inline: &mut InlinePartials<'a>) {
    for element in &template.elements {
        if let TemplateElement::DecoratorBlock(block) = element
            && let Some(body) = &block.template
        {
            let name = match block.params.first() {
                Some(Parameter::Literal(name)) => name.as_str().unwrap_or(ANY_NAME),
                _ => ANY_NAME,
            };
            inline.entry(name).or_default().push(body);
        }
        for body in bodies_of(element) {
            collect_inline(body, inline);
        }
    }
}

fn bodies_of(element: &TemplateElement) -> Vec<&Template> {
    match element {
        TemplateElement::HelperBlock(block) => {
            block.template.iter().chain(&block.inverse).collect()
        }
        TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
            block.template.iter().collect()
        }
        _ => Vec::new(),
    }
}

enum Fault {
    IncludesItself(String),
    Undeclared(String),
    TooDeep,
    TooManyTags,
}

impl Fault {
    fn report(&self, place: impl FnOnce() -> Place, findings: &mut Findings) {
        match self {
            Self::IncludesItself(partial) => {
                let message = phrase!("The partial “%{partial}” includes itself.", partial);
                let hint = phrase!("Remove the include that closes the circle.");
                findings.add(Code::PARTIAL_INCLUDES_ITSELF, place, message, hint);
            }
            Self::Undeclared(partial) => {
                let message = phrase!("The partial “%{partial}” is not declared.", partial);
                let hint = phrase!("Add it to partials, and include it by its plain name.");
                findings.add(Code::TEMPLATE_INVALID, place, message, hint);
            }
            Self::TooDeep => nesting::report_too_deep(place, findings),
            Self::TooManyTags => {
                let message = phrase!(
                    "With its partials, this template passes the limit of %{most} tags.",
                    most = MOST_TAGS
                );
                let hint = phrase!("Use fewer blocks and partials within each other.");
                findings.add(Code::TEMPLATE_TOO_DEEP, place, message, hint);
            }
        }
    }
}

/// Goes through one template as if every partial were written out in its place.
struct Walk<'a> {
    registry: &'a Handlebars<'static>,
    paths: &'a BTreeMap<String, String>,
    inline: &'a InlinePartials<'a>,
    /// The template that the walk started from, then the partials being expanded.
    expanding: Vec<&'a str>,
    /// The blocks that were handed to partials, innermost last.
    handed_blocks: Vec<&'a Template>,
    tags: usize,
    /// Where the walk is within the template that it started from.
    line: usize,
    column: usize,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, template: &'a Template, depth: usize) -> Result<(), Fault> {
        if depth > TEMPLATE_DEPTH {
            return Err(Fault::TooDeep);
        }
        for (number, element) in template.elements.iter().enumerate() {
            let is_within_partial = self.expanding.len() > 1;
            if !is_within_partial && let Some(mapping) = template.mapping.get(number) {
                self.line = mapping.0;
                self.column = mapping.1;
            }
            self.tags += 1;
            if self.tags > MOST_TAGS {
                return Err(Fault::TooManyTags);
            }
            match element {
                TemplateElement::PartialExpression(call) | TemplateElement::PartialBlock(call) => {
                    self.include(call, depth + 1)?;
                }
                TemplateElement::HelperBlock(_) => {
                    for body in bodies_of(element) {
                        self.visit(body, depth + 1)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn include(&mut self, call: &'a DecoratorTemplate, depth: usize) -> Result<(), Fault> {
        let Some(name) = call.name.as_name() else {
            return Err(Fault::Undeclared("(…)".to_owned()));
        };
        if name == HANDED_BLOCK {
            return self.include_handed_block(depth);
        }
        if self.expanding.contains(&name) {
            return Err(Fault::IncludesItself(name.to_owned()));
        }

        let definitions = self.definitions_of(name);
        if definitions.is_empty() && !self.paths.contains_key(name) {
            // The block of `{{#> name}}` stands in for a partial that does not exist.
            return match &call.template {
                Some(block) => self.visit(block, depth),
                None => Err(Fault::Undeclared(name.to_owned())),
            };
        }

        let handed_before = self.handed_blocks.len();
        if let Some(block) = &call.template {
            self.handed_blocks.push(block);
        }
        self.expanding.push(name);
        for definition in definitions {
            self.visit(definition, depth)?;
        }
        self.expanding.pop();
        self.handed_blocks.truncate(handed_before);
        Ok(())
    }

    /// Within a handed block, the same name means the block that was handed before it.
    fn include_handed_block(&mut self, depth: usize) -> Result<(), Fault> {
        if let Some(block) = self.handed_blocks.pop() {
            self.visit(block, depth)?;
            self.handed_blocks.push(block);
        }
        Ok(())
    }

    /// Every template that `name` could mean.
    fn definitions_of(&self, name: &str) -> Vec<&'a Template> {
        let mut definitions = Vec::new();
        for inline_name in [name, ANY_NAME] {
            if let Some(bodies) = self.inline.get(inline_name) {
                definitions.extend_from_slice(bodies);
            }
        }
        if let Some(declared) = self.registry.get_template(name) {
            definitions.push(declared);
        }
        definitions
    }
}
