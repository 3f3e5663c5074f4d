//! The variables that tools need to find things.

use std::collections::BTreeMap;

use goalpost_support::Environment;

use super::secrets::{holds_credentials, is_secret_name, without_passwords};

/// In lower case. They go by both.
pub const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];
const NAMES: &str = "PATH HOME USER LOGNAME SHELL TERM COLORTERM TERMINFO LANG LANGUAGE TZ TMPDIR EDITOR VISUAL PAGER \
    CI NO_COLOR FORCE_COLOR DO_NOT_TRACK CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS VIRTUAL_ENV \
    _JAVA_OPTIONS GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH GIT_TEMPLATE_DIR GOPATH GOROOT GOBIN GOFLAGS GOPROXY GOPRIVATE \
    GONOPROXY GONOSUMDB GOSUMDB GOCACHE GOMODCACHE GOTOOLCHAIN GOOS GOARCH GO111MODULE GOEXPERIMENT GOINSECURE";
/// In upper case.
const STARTS: &str = "LC_ XDG_ GIT_AUTHOR_ GIT_COMMITTER_ GIT_SSL_ SSL_CERT_ CARGO_ RUST CGO_ NODE_ NVM_ FNM_ VOLTA_ \
    NPM_CONFIG_ PNPM_ YARN_ COREPACK_ BUN_ DENO_ PYTHON PYENV_ PIP_ PIPX_ UV_ POETRY_ CONDA_ MAMBA_ JAVA_ JDK_ MAVEN_ \
    GRADLE_ SDKMAN_ ANDROID_ DOTNET_ MISE_ ASDF_ RBENV_ RUBY GEM_ BUNDLE_ PERL CMAKE_ PKG_CONFIG LD_LIBRARY_ NIX_ \
    HOMEBREW_ PLAYWRIGHT_ PUPPETEER_ CCACHE_ SCCACHE_ CUDA_ OPENBLAS_ OMP_";
/// These pass if their value is a path.
const PATH_ENDINGS: [&str; 6] = ["PATH", "_HOME", "_ROOT", "_DIR", "_PREFIX", "_BIN"];
const CERTIFICATE_ENDINGS: [&str; 9] = [
    "_CA_BUNDLE",
    "_CA_CERTS",
    "_CERT",
    "_CERT_FILE",
    "_CERT_DIR",
    "_CERTS_FILE",
    "_CAINFO",
    "_CAFILE",
    "_ROOTS_FILE_PATH",
];

pub fn is_proxy_variable(name: &str) -> bool {
    PROXY_VARIABLES.contains(&name.to_lowercase().as_str())
}

/// Whether it names the authorities that a company has its tools trust.
pub fn names_certificates(name: &str) -> bool {
    let name = name.to_uppercase();
    !name.contains("CLIENT")
        && CERTIFICATE_ENDINGS
            .iter()
            .any(|ending| name.ends_with(ending))
}

fn is_everyday(name: &str, value: &str) -> bool {
    let upper = name.to_uppercase();
    let is_path = value.starts_with('/')
        && (names_certificates(name) || PATH_ENDINGS.iter().any(|end| upper.ends_with(end)));
    let is_known = NAMES.split(' ').any(|known| known == name)
        || STARTS.split(' ').any(|start| upper.starts_with(start));
    // Bundler names the key for a host after that host.
    let is_unfit = name.starts_with("GOALPOST")
        || name.starts_with("BUNDLE_") && name.contains("__")
        || upper.ends_with("_PROXY");
    (is_path || is_known) && !is_unfit && !is_secret_name(name)
}

/// Addresses in them come without their passwords.
pub fn everyday_variables(environment: &Environment) -> BTreeMap<String, String> {
    let everyday = environment
        .variables
        .iter()
        .filter(|(name, value)| is_everyday(name, value));
    let clean = everyday.map(|(name, value)| (name.clone(), without_passwords(value)));
    // Options such as `-Dpassword=…`.
    clean
        .filter(|(_, value)| !holds_credentials(&value.replace(' ', "\n")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_tools_are_known_to_need_passes_and_that_without_passwords() {
        let passed = [
            ("PATH", "/bin"),
            ("npm_config_registry", "https://r.example"),
            ("NODE_EXTRA_CA_CERTS", "/ca.pem"),
            ("KOTLIN_HOME", "/kotlin"),
            ("GIT_AUTHOR_NAME", "Me"),
            ("PIP_INDEX_URL", "https://me:pw@r.example"),
        ];
        let withheld = [
            ("GITHUB_TOKEN", "a"),
            ("NOBODY_LISTED_THIS", "a"),
            ("DATABASE_URL", "postgres://db"),
            ("SSH_AUTH_SOCK", "/a"),
            ("CARGO_REGISTRY_TOKEN", "a"),
            ("npm_config__authToken", "a"),
            ("NODE_AUTH_TOKEN", "a"),
            ("GOALPOST_HOME", "/a"),
            ("MAVEN_OPTS", "-Xmx1g -Ddb.password=a"),
            ("BUNDLE_GEMS__EXAMPLE__COM", "me:pw"),
            ("GOOGLE_API_KEY", "a"),
            ("UV_PUBLISH_PASSWORD", "a"),
            ("VAULT_PATH", "secret/a"),
        ];
        let variables = passed
            .iter()
            .chain(&withheld)
            .map(|(name, value)| (name.to_string(), value.to_string()));
        let environment = Environment {
            variables: variables.collect(),
            ..Environment::default()
        };

        let expected = passed.map(|(name, value)| (name.to_owned(), value.replace("me:pw@", "")));
        assert_eq!(everyday_variables(&environment), expected.into());
    }
}
