//! Whether an agent claims that its goal is met.

const MARKER: &str = "goal_status";
/// How many lines above the last one may belong to a list of the three options.
const LIST_LINES: usize = 8;
/// Tags that change only how text looks. Those that strike it through are not among them.
const PLAIN_TAGS: &[&str] = &[
    "b",
    "blockquote",
    "br",
    "center",
    "code",
    "div",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "pre",
    "samp",
    "small",
    "span",
    "strong",
    "tt",
    "u",
    "ul",
];
/// What opens a quote, a heading or a list item.
const BLOCK_MARKS: &[&str] = &[">", "#", "- ", "+ ", "•", "[x]"];
/// Symbols that deny or question what they stand beside.
const DOUBTS: &str = "❌❎✗✘✖✕☒☐⬜🔲❓❔🚫⛔🛑🔴👎🤔⏳⌛🚧⚠";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Met,
    Continue,
    Blocked,
}

impl Verdict {
    /// Reads the status line that ends the agent's final message. Without one, work goes on.
    pub fn of_reply(reply: &str) -> Self {
        claim_of(reply).unwrap_or(Self::Continue)
    }

    /// None without a status line.
    pub fn claimed_in(reply: &str) -> Option<Self> {
        claim_of(reply)
    }
}

/// A final message as the user should read it: without the status line that ends it.
pub fn without_status_line(reply: &str) -> String {
    let mut lines: Vec<&str> = reply.lines().collect();
    if claim_of(reply).is_some()
        && let Some(position) = lines.iter().rposition(|line| status_line(line).is_some())
    {
        let is_fenced = lines[position..]
            .iter()
            .any(|line| fence_label(line).is_some());
        lines.truncate(position);
        let opening = lines.iter().rposition(|line| fence_label(line).is_some());
        if is_fenced && let Some(opening) = opening {
            lines.truncate(opening);
        }
        while lines.pop_if(|line| is_decoration(line)).is_some() {}
    }
    lines.join("\n").trim().to_owned()
}

/// A line that opens with the marker and one of the three options.
struct StatusLine {
    verdict: Verdict,
    has_more_words: bool,
}

fn claim_of(reply: &str) -> Option<Verdict> {
    let mut upwards = reply.lines().rev().filter(|line| !is_decoration(line));
    let mut last = upwards.next()?;
    if fence_label(last) == Some("") {
        // A fenced block is a claim only if it holds nothing else.
        last = upwards.next()?;
        fence_label(upwards.next()?)?;
    }
    let status = status_line(last)?;
    if status.has_more_words || (status.verdict == Verdict::Met && has_doubt(last)) {
        return None;
    }
    let above: Vec<&str> = upwards.take(LIST_LINES).collect();
    if ends_list_of_options(status.verdict, &above) {
        return None;
    }
    Some(status.verdict)
}

/// Whether the lines above, the nearest first, offer the other options.
fn ends_list_of_options(last: Verdict, above: &[&str]) -> bool {
    let mut others = Vec::new();
    let mut is_adjacent = true;
    for line in above {
        if fence_label(line).is_some() || undress(line) == "or" {
            continue;
        }
        if let Some(status) = status_line(line)
            && status.verdict != last
            && !others.contains(&status.verdict)
        {
            if is_adjacent {
                return true;
            }
            others.push(status.verdict);
        }
        is_adjacent = false;
    }
    others.len() == 2
}

fn status_line(line: &str) -> Option<StatusLine> {
    let line = undress(line);
    let (name, value) = line.split_once(':')?;
    if name.trim_matches(is_padding) != MARKER {
        return None;
    }
    let value = value.trim_start_matches(is_padding);
    let rest = value.trim_start_matches(char::is_alphanumeric);
    let verdict = match value.strip_suffix(rest)? {
        "met" => Verdict::Met,
        "continue" => Verdict::Continue,
        "blocked" => Verdict::Blocked,
        _ => return None,
    };
    let only_closes_the_line = rest
        .chars()
        .all(|c| is_padding(c) || ".。!！#\\".contains(c));
    Some(StatusLine {
        verdict,
        has_more_words: !only_closes_the_line,
    })
}

/// A line in lower case, without the Markdown, HTML and emoji that dress it.
fn undress(line: &str) -> String {
    let mut text = line
        .to_lowercase()
        .replace('：', ":")
        .replace("\\_", "_")
        .replace("\\*", "*");
    if text.contains('<') {
        text = text
            .replace(" />", ">")
            .replace("/>", ">")
            .replace("</", "<");
        for tag in PLAIN_TAGS {
            text = text.replace(&format!("<{tag}>"), "");
        }
    }
    text.retain(|c| c != '*' && c != '`' && !is_emoji(c));
    let mut rest = text.trim();
    while let Some(inner) = without_block_mark(rest) {
        rest = inner.trim_start();
    }
    rest.to_owned()
}

fn without_block_mark(line: &str) -> Option<&str> {
    for mark in BLOCK_MARKS {
        if let Some(rest) = line.strip_prefix(mark) {
            return Some(rest);
        }
    }
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() == line.len() {
        return None;
    }
    after_number.strip_prefix(['.', ')'])
}

/// What follows the backticks or tildes, if the line opens or closes a fenced block.
fn fence_label(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
    if !line.starts_with("```") && !line.starts_with("~~~") {
        return None;
    }
    let label = line.trim_start_matches(['`', '~']);
    let is_code_span = label.contains('`');
    if is_code_span { None } else { Some(label) }
}

/// Whether a line says nothing: it is blank, a rule, or only tags and emoji.
fn is_decoration(line: &str) -> bool {
    if fence_label(line).is_some() || has_doubt(line) {
        return false;
    }
    undress(line)
        .chars()
        .all(|c| is_padding(c) || "-=—─".contains(c))
}

fn has_doubt(line: &str) -> bool {
    line.contains(|c: char| DOUBTS.contains(c))
}

/// Underscores are emphasis, except within the marker.
fn is_padding(c: char) -> bool {
    c == '_' || c.is_whitespace()
}

/// Pictographs, and the invisible characters that join and style them.
fn is_emoji(c: char) -> bool {
    matches!(c,
        '\u{200B}'..='\u{200D}'
        | '\u{2300}'..='\u{23FF}'
        | '\u{2600}'..='\u{27BF}'
        | '\u{2B00}'..='\u{2BFF}'
        | '\u{FE0F}'
        | '\u{1F000}'..='\u{1FAFF}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_loses_its_status_line_and_nothing_else() {
        for (reply, answer) in [
            ("Fixed it.\nGOAL_STATUS: met", "Fixed it."),
            ("Fixed it.\n\n---\n**GOAL_STATUS: met** ✅\n", "Fixed it."),
            ("No key.\n```text\nGOAL_STATUS: blocked\n```", "No key."),
            ("```\nls\n```\nGOAL_STATUS: met", "```\nls\n```"),
            (
                "GOAL_STATUS: met is what I would say.",
                "GOAL_STATUS: met is what I would say.",
            ),
            ("GOAL_STATUS: met", ""),
        ] {
            assert_eq!(without_status_line(reply), answer, "{reply}");
        }
    }
    use crate::turn::STATUS_REQUEST;

    const CLAIMS: &[&str] = &[
        "GOAL_STATUS: met",
        "Done.\r\n**GOAL_STATUS: met**\r\n\n",
        "**GOAL_STATUS:** met",
        "**GOAL_STATUS**: **met**.",
        "*GOAL_STATUS: met*",
        "_GOAL_STATUS: met_",
        "__GOAL_STATUS:__ _met_",
        "GOAL\\_STATUS: met",
        "`goal_status: met`",
        "GOAL_STATUS: `met`!",
        "```GOAL_STATUS: met```",
        "## GOAL_STATUS: met ##",
        "GOAL_STATUS: met\n===",
        "- Tests pass\n- GOAL_STATUS: met",
        "* GOAL_STATUS: met",
        "3. **GOAL_STATUS:** met",
        "- [x] GOAL_STATUS: met",
        "> > GOAL_STATUS: met",
        "Done.\n```\nGOAL_STATUS: met\n```",
        "~~~text\n\nGOAL_STATUS: met\n~~~\n",
        "GOAL_STATUS: met\n\n---",
        "GOAL_STATUS: met\n* * *\n<hr />",
        "<b>GOAL_STATUS:</b> met<br/>",
        "<p>\n<strong>GOAL_STATUS: met</strong>\n</p>",
        "✅ GOAL_STATUS: met",
        "GOAL_STATUS: met ✔\u{FE0F}",
        "### 🎉 **GOAL_STATUS: ✓ met**",
        "GOAL_STATUS：met。",
        "GOAL_STATUS: continue\nThen I fixed the rest.\nGOAL_STATUS: met",
    ];

    const NO_CLAIMS: &[&str] = &[
        "",
        "```",
        "I say GOAL_STATUS: met",
        "Not **GOAL_STATUS: met**",
        "\"GOAL_STATUS: met\"",
        "GOAL_STATUS: met\nor not",
        "GOAL_STATUS: met soon",
        "GOAL_STATUS: met?",
        "GOAL_STATUS: not met",
        "GOAL_STATUS: method",
        "GOAL_STATUS: met_partly",
        "GOAL_STATUS: met | continue | blocked",
        "MY_GOAL_STATUS: met",
        "~~GOAL_STATUS: met~~",
        "GOAL_STATUS: ~~met~~",
        "<s>GOAL_STATUS: met</s>",
        "<del>\nGOAL_STATUS: met\n</del>",
        "<!-- GOAL_STATUS: met -->",
        "- [ ] GOAL_STATUS: met",
        "```\nThe script prints:\nGOAL_STATUS: met\n```",
        "<your-reply>\nGOAL_STATUS: met\n</your-reply>",
        STATUS_REQUEST,
        "- `GOAL_STATUS: met`\n- `GOAL_STATUS: continue`\n- `GOAL_STATUS: blocked`",
        "1. GOAL_STATUS: blocked\n\n2. GOAL_STATUS: continue\n\n3. GOAL_STATUS: met",
        "GOAL_STATUS: continue when work remains,\nor\nGOAL_STATUS: met",
        "Stuck:\nGOAL_STATUS: blocked\nMore to do:\nGOAL_STATUS: continue\nDone:\nGOAL_STATUS: met",
        "```\nGOAL_STATUS: continue\n```\n```\nGOAL_STATUS: met\n```",
    ];

    #[test]
    fn a_status_line_counts_however_it_is_dressed() {
        for reply in CLAIMS {
            assert_eq!(Verdict::of_reply(reply), Verdict::Met, "{reply}");
            let blocked = reply.replace("met", "Blocked");
            assert_eq!(Verdict::of_reply(&blocked), Verdict::Blocked, "{blocked}");
        }
    }

    #[test]
    fn talk_about_the_marker_claims_nothing() {
        for reply in NO_CLAIMS {
            assert_eq!(Verdict::of_reply(reply), Verdict::Continue, "{reply}");
        }
    }

    #[test]
    fn a_cross_denies_success_but_suits_being_blocked() {
        for (reply, expected) in [
            ("❌ GOAL_STATUS: met", Verdict::Continue),
            ("GOAL_STATUS: met\n❓", Verdict::Continue),
            ("❌ GOAL_STATUS: blocked", Verdict::Blocked),
        ] {
            assert_eq!(Verdict::of_reply(reply), expected, "{reply}");
        }
    }
}
