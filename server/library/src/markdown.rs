//! Markdown from agents, packages and skills, as HTML that can only show text.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Raw HTML is shown as text, only web links stay links, and an image becomes a link to it.
pub fn to_html(markdown: &str) -> String {
    convert(markdown, &Event::SoftBreak)
}

/// The same for an agent's message, whose line breaks are meant.
pub fn message_to_html(markdown: &str) -> String {
    convert(markdown, &Event::HardBreak)
}

fn convert(markdown: &str, line_break: &Event<'static>) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let levels = Parser::new_ext(markdown, options).filter_map(|event| {
        if let Event::End(TagEnd::Heading(level)) = event {
            Some(level as usize)
        } else {
            None
        }
    });
    let top = levels.min().unwrap_or(1);
    // The page itself uses the first two levels.
    let below_the_page = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize + 3 - top).unwrap_or(HeadingLevel::H6)
    };
    let mut links_kept = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|event| {
        Some(match event {
            Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            Event::Start(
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
                },
            ) => {
                let kept = is_web_address(&dest_url) && !links_kept.contains(&true);
                links_kept.push(kept);
                kept.then_some(Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                links_kept.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: below_the_page(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => {
                Event::End(TagEnd::Heading(below_the_page(level)))
            }
            Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
            Event::SoftBreak => line_break.clone(),
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

pub fn is_web_address(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

/// A document's YAML front matter, if it has any, and the rest.
pub fn split_front_matter(document: &str) -> (Option<&str>, &str) {
    let document = document.trim_start();
    let mut lines = document.split_inclusive('\n');
    let is_fence = |line: &str| line.trim_end() == "---";
    let Some(start) = lines.next().filter(|line| is_fence(line)).map(str::len) else {
        return (None, document);
    };
    let mut end = start;
    for line in lines {
        if is_fence(line) {
            return (
                Some(&document[start..end]),
                document[end + line.len()..].trim_start(),
            );
        }
        end += line.len();
    }
    (None, document)
}

#[cfg(test)]
mod tests {
    use super::to_html;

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
}
