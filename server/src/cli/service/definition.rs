//! The file that tells systemd or launchd how to start Goalpost.

use std::{collections::BTreeMap, fmt::Write};

pub const LAUNCHD_LABEL: &str = "app.goalpost.server";

pub struct Definition {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Definition {
    pub fn systemd_unit(&self) -> String {
        let mut command = vec![unit_word(&self.words[0])];
        // In an argument, and only there, systemd would expand a variable.
        command.extend(
            self.words[1..]
                .iter()
                .map(|word| unit_word(&word.replace('$', "$$"))),
        );
        let mut variables = String::new();
        for (name, value) in &self.variables {
            let _ = writeln!(
                variables,
                "Environment={}",
                unit_word(&format!("{name}={value}"))
            );
        }
        format!(
            "[Unit]\n\
             Description=Goalpost\n\
             StartLimitIntervalSec=0\n\
             \n\
             [Service]\n\
             ExecStart={}\n\
             {variables}\
             Restart=on-failure\n\
             RestartSec=10\n\
             # Goalpost ends its agents itself, and stores how far their runs have come.\n\
             KillMode=mixed\n\
             # A build that runs out of memory must not take the other runs with it.\n\
             OOMPolicy=continue\n\
             # It would print the link with the token. Goalpost has a log of its own.\n\
             StandardOutput=null\n\
             StandardError=journal\n\
             \n\
             [Install]\n\
             WantedBy=default.target\n",
            command.join(" ")
        )
    }

    pub fn launchd_list(&self) -> String {
        let mut words = String::new();
        for word in &self.words {
            let _ = writeln!(
                words,
                "    <string>{}</string>",
                html_escape::encode_text(word)
            );
        }
        let mut variables = String::new();
        for (name, value) in &self.variables {
            let value = html_escape::encode_text(value);
            let _ = writeln!(variables, "    <key>{name}</key><string>{value}</string>");
        }
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LAUNCHD_LABEL}</string>
  <key>ProgramArguments</key>
  <array>
{words}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        )
    }
}

fn unit_word(text: &str) -> String {
    let mut word = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => word.extend(['\\', character]),
            '%' => word.push_str("%%"),
            _ if character.is_ascii_control() => {
                let _ = write!(word, "\\x{:02x}", u32::from(character));
            }
            _ => word.push(character),
        }
    }
    word + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    fn odd() -> Definition {
        Definition {
            words: vec!["/opt/my tools/goalpost".into(), "$HOME/50%".into()],
            variables: [("PATH".into(), "/a \"b\"\\\nExecStartPre=/x:<&>$c".into())].into(),
        }
    }

    #[test]
    fn a_path_stays_text_in_a_unit() {
        let unit = odd().systemd_unit();
        assert!(
            unit.contains("\nExecStart=\"/opt/my tools/goalpost\" \"$$HOME/50%%\"\n"),
            "{unit}"
        );
        let variable = r#"Environment="PATH=/a \"b\"\\\x0aExecStartPre=/x:<&>$c""#;
        assert!(unit.lines().any(|line| line == variable), "{unit}");
    }

    #[test]
    fn a_path_stays_text_in_a_property_list() {
        assert!(odd().launchd_list().contains("/x:&lt;&amp;&gt;$c</string>"));
    }
}
