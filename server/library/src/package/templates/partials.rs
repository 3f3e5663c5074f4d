//! Follows partials before anything is rendered: none may include itself, or nest or multiply without bound.

use std::collections::HashMap;

use goalpost_model::{limits::TEMPLATE_DEPTH, phrase};
use handlebars::{
    Template,
    template::{DecoratorTemplate, Parameter, TemplateElement},
};

use super::{Code, Files, Findings, Templates, report_too_deep};

/// How many tags one template may come to with all its partials written out.
const MOST_TAGS: usize = 500_000;
const BLOCK: &str = "@partial-block";

enum Fault {
    IncludesItself(String),
    Undeclared(String),
    TooDeep,
    TooMany,
}

struct Walk<'a> {
    templates: &'a Templates,
    /// Partials that `{{#*inline}}` defines, anywhere in the package.
    inline: HashMap<&'a str, Vec<&'a Template>>,
    /// The partials being expanded, outermost first.
    open: Vec<&'a str>,
    /// The blocks that were handed to partials, innermost last.
    blocks: Vec<&'a Template>,
    tags: usize,
    /// Where the walk is within the template it started from.
    position: Option<(usize, usize)>,
}

pub fn check(templates: &Templates, files: &Files, findings: &mut Findings) {
    let compiled = || {
        templates
            .files
            .keys()
            .filter_map(|name| Some((name, templates.registry.get_template(name)?)))
    };
    let mut walk = Walk {
        templates,
        inline: HashMap::new(),
        open: Vec::new(),
        blocks: Vec::new(),
        tags: 0,
        position: None,
    };
    compiled().for_each(|(_, template)| walk.collect_inline(template));
    for (name, template) in compiled() {
        (walk.open, walk.blocks, walk.tags) = (vec![name.as_str()], Vec::new(), 0);
        let Err(fault) = walk.visit(template, 0) else {
            continue;
        };
        let place = || templates.place(name, walk.position, files);
        match fault {
            Fault::TooDeep => report_too_deep(place, findings),
            Fault::TooMany => {
                let message = phrase!(
                    "With its partials, this template passes the limit of %{most} tags.",
                    most = MOST_TAGS
                );
                let hint = phrase!("Use fewer blocks and partials within each other.");
                return findings.add(Code::TEMPLATE_TOO_DEEP, place, message, hint);
            }
            Fault::IncludesItself(partial) => {
                let message = phrase!("The partial “%{partial}” includes itself.", partial);
                findings.add(
                    Code::PARTIAL_INCLUDES_ITSELF,
                    place,
                    message,
                    phrase!("Remove the include that closes the circle."),
                );
            }
            Fault::Undeclared(partial) => {
                let message = phrase!("The partial “%{partial}” is not declared.", partial);
                findings.add(
                    Code::TEMPLATE_INVALID,
                    place,
                    message,
                    phrase!("Add it to partials, and include it by its plain name."),
                );
            }
        }
    }
}

impl<'a> Walk<'a> {
    fn collect_inline(&mut self, template: &'a Template) {
        for element in &template.elements {
            if let TemplateElement::DecoratorBlock(block) = element {
                let name = match block.params.first() {
                    Some(Parameter::Literal(name)) => name.as_str(),
                    _ => None,
                };
                // One whose name is computed could be any partial.
                self.inline
                    .entry(name.unwrap_or_default())
                    .or_default()
                    .extend(&block.template);
            }
            children(element).for_each(|child| self.collect_inline(child));
        }
    }

    fn visit(&mut self, template: &'a Template, depth: usize) -> Result<(), Fault> {
        if depth > TEMPLATE_DEPTH {
            return Err(Fault::TooDeep);
        }
        for (number, element) in template.elements.iter().enumerate() {
            if let (1, Some(mapping)) = (self.open.len(), template.mapping.get(number)) {
                self.position = Some((mapping.0, mapping.1));
            }
            self.tags += 1;
            match element {
                _ if self.tags > MOST_TAGS => return Err(Fault::TooMany),
                TemplateElement::PartialExpression(call) | TemplateElement::PartialBlock(call) => {
                    self.include(call, depth + 1)?;
                }
                TemplateElement::HelperBlock(_) => {
                    children(element).try_for_each(|child| self.visit(child, depth + 1))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn include(&mut self, call: &'a DecoratorTemplate, depth: usize) -> Result<(), Fault> {
        let name = call
            .name
            .as_name()
            .ok_or_else(|| Fault::Undeclared("(…)".into()))?;
        if name == BLOCK {
            let Some(block) = self.blocks.pop() else {
                return Ok(());
            };
            self.visit(block, depth)?;
            self.blocks.push(block);
            return Ok(());
        }
        if self.open.contains(&name) {
            return Err(Fault::IncludesItself(name.to_owned()));
        }
        let inline = [name, ""]
            .into_iter()
            .filter_map(|name| self.inline.get(name))
            .flatten()
            .copied();
        let bodies: Vec<&Template> = inline
            .chain(self.templates.registry.get_template(name))
            .collect();
        if bodies.is_empty() && !self.templates.files.contains_key(name) {
            return self.visit(
                call.template
                    .as_ref()
                    .ok_or_else(|| Fault::Undeclared(name.to_owned()))?,
                depth,
            );
        }
        let handed = self.blocks.len();
        self.blocks.extend(&call.template);
        self.open.push(name);
        bodies
            .into_iter()
            .try_for_each(|body| self.visit(body, depth))?;
        self.open.pop();
        self.blocks.truncate(handed);
        Ok(())
    }
}

fn children(element: &TemplateElement) -> impl Iterator<Item = &Template> {
    let bodies = match element {
        TemplateElement::HelperBlock(block) => [block.template.as_ref(), block.inverse.as_ref()],
        TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
            [block.template.as_ref(), None]
        }
        _ => [None, None],
    };
    bodies.into_iter().flatten()
}
