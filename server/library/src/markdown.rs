//! Markdown from agents, packages and skills, as HTML that can only show text.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// The page itself uses the first two levels of headings.
const FIRST_FREE_LEVEL: usize = 3;

/// Raw HTML is shown as text, only web links stay links, and an image becomes a link to it.
pub fn to_html(markdown: &str) -> String {
    convert(markdown, Event::SoftBreak)
}

/// The same for an agent's message, whose line breaks are meant.
pub fn message_to_html(markdown: &str) -> String {
    convert(markdown, Event::HardBreak)
}

/// For placing it in a document. One that would swallow what follows, as with an open fence, is fenced whole.
pub fn self_contained(markdown: &str) -> String {
    let followed = format!("{markdown}\n\n# Next");
    match parse(&followed).last() {
        Some(Event::End(TagEnd::Heading(_))) => markdown.to_owned(),
        _ => goalpost_model::markup::fenced(markdown),
    }
}

fn convert(markdown: &str, line_break: Event<'static>) -> String {
    let mut rewriter = Rewriter {
        line_break,
        top_level: top_heading_level(markdown),
        links_kept: Vec::new(),
    };
    let events = parse(markdown).filter_map(|event| rewriter.rewrite(event));
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn parse(markdown: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, options)
}

fn top_heading_level(markdown: &str) -> HeadingLevel {
    let mut top = HeadingLevel::H6;
    for event in parse(markdown) {
        if let Event::End(TagEnd::Heading(level)) = event {
            top = top.min(level);
        }
    }
    top
}

struct Rewriter {
    /// What a line break within a paragraph becomes.
    line_break: Event<'static>,
    top_level: HeadingLevel,
    /// For each link or image that is open, whether it stays a link.
    links_kept: Vec<bool>,
}

impl Rewriter {
    /// None leaves the event out.
    fn rewrite<'a>(&mut self, event: Event<'a>) -> Option<Event<'a>> {
        match event {
            Event::Start(tag) => self.rewrite_start(tag).map(Event::Start),
            Event::End(tag) => self.rewrite_end(tag).map(Event::End),
            Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
            Event::TaskListMarker(true) => Some(Event::Text("☑ ".into())),
            Event::TaskListMarker(false) => Some(Event::Text("☐ ".into())),
            Event::SoftBreak => Some(self.line_break.clone()),
            other => Some(other),
        }
    }

    fn rewrite_start<'a>(&mut self, tag: Tag<'a>) -> Option<Tag<'a>> {
        match tag {
            Tag::HtmlBlock => Some(Tag::CodeBlock(CodeBlockKind::Indented)),
            Tag::Heading { level, .. } => Some(Tag::Heading {
                level: self.below_the_page(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }
            | Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            } => {
                let is_within_link = self.links_kept.contains(&true);
                let is_kept = is_web_address(&dest_url) && !is_within_link;
                self.links_kept.push(is_kept);
                if !is_kept {
                    return None;
                }
                Some(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                })
            }
            other => Some(other),
        }
    }

    fn rewrite_end(&mut self, tag: TagEnd) -> Option<TagEnd> {
        match tag {
            TagEnd::HtmlBlock => Some(TagEnd::CodeBlock),
            TagEnd::Heading(level) => Some(TagEnd::Heading(self.below_the_page(level))),
            TagEnd::Link | TagEnd::Image => {
                let was_kept = self.links_kept.pop()?;
                if was_kept { Some(TagEnd::Link) } else { None }
            }
            other => Some(other),
        }
    }

    fn below_the_page(&self, level: HeadingLevel) -> HeadingLevel {
        let below_the_top = level as usize - self.top_level as usize;
        HeadingLevel::try_from(FIRST_FREE_LEVEL + below_the_top).unwrap_or(HeadingLevel::H6)
    }
}

pub fn is_web_address(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

/// A document's YAML front matter, if it has any, and the rest.
pub fn split_front_matter(document: &str) -> (Option<&str>, &str) {
    let document = document.trim_start();
    let mut lines = document.split_inclusive('\n');
    let first_line = lines.next().unwrap_or_default();
    if !is_fence(first_line) {
        return (None, document);
    }
    let start = first_line.len();
    let mut end = start;
    for line in lines {
        if is_fence(line) {
            let front_matter = &document[start..end];
            let body = &document[end + line.len()..];
            return (Some(front_matter), body.trim_start());
        }
        end += line.len();
    }
    (None, document)
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_the_text_stays_text() {
        assert_eq!(
            to_html("a <b onclick=x>b</b>"),
            "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>\n"
        );
        assert_eq!(
            to_html("<script>x</script>"),
            "<pre><code>&lt;script&gt;x&lt;/script&gt;</code></pre>\n"
        );
        assert_eq!(
            to_html("[a](JavaScript:x) [b](/api/runs) <javascript:x>"),
            "<p>a b javascript:x</p>\n"
        );
        assert_eq!(
            to_html("![cat](https://example.com/c.png)"),
            "<p><a href=\"https://example.com/c.png\">cat</a></p>\n"
        );
    }

    #[test]
    fn headings_start_below_those_of_the_page() {
        assert_eq!(
            to_html("## a\n### b\n###### c"),
            "<h3>a</h3>\n<h4>b</h4>\n<h6>c</h6>\n"
        );
    }

    #[test]
    fn markdown_that_is_left_open_swallows_nothing() {
        assert_eq!(self_contained("```\nshut\n```"), "```\nshut\n```");
        assert_eq!(self_contained("```sh\nopen"), "````text\n```sh\nopen\n````");
        assert_eq!(self_contained("<!-- open"), "```text\n<!-- open\n```");
    }
}
