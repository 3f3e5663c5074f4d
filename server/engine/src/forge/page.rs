//! An issue or a pull request, as its address names it.

use goalpost_model::share;

use super::{
    api::{Api, Client},
    web_address::WebAddress,
};

const KINDS: [&str; 4] = ["issues", "work_items", "pull", "merge_requests"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub client: Client,
    pub repository: WebAddress,
    pub number: u64,
}

impl Page {
    pub fn parse(url: &str) -> Option<Self> {
        let url = url.split(['?', '#']).next()?.trim_end_matches('/');
        let (rest, number) = url.rsplit_once('/')?;
        let (repository, kind) = rest.rsplit_once('/')?;
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        if !is_web || !KINDS.contains(&kind) {
            return None;
        }
        let address = WebAddress::of(repository.trim_end_matches("/-"))?;
        let is_gitlab =
            repository.ends_with("/-") || kind == "merge_requests" || address.is_on("gitlab");
        // The path becomes a part of the API's.
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && name
                    .chars()
                    .all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one))
        };
        let is_sound = address.path.contains('/') && address.path.split('/').all(is_name);
        is_sound.then_some(Self {
            client: if is_gitlab {
                Client::GitLab
            } else {
                Client::GitHub
            },
            repository: address,
            number: number.parse().ok()?,
        })
    }

    pub fn api(&self) -> Api {
        Api {
            client: self.client,
            host: self.repository.host.clone(),
        }
    }

    /// Its repository's, in the REST API.
    pub(super) fn root(&self) -> String {
        match self.client {
            Client::GitHub => format!("repos/{}", self.repository.path),
            Client::GitLab => format!("projects/{}", share::segment(&self.repository.path)),
        }
    }

    pub(super) fn path_of_pull_request(&self) -> String {
        let kind = match self.client {
            Client::GitHub => "pulls",
            Client::GitLab => "merge_requests",
        };
        format!("{}/{kind}/{}", self.root(), self.number)
    }

    /// How a text in the `other` repository refers to this issue. None from another host.
    pub(super) fn reference_from(&self, other: &WebAddress) -> Option<String> {
        let is_same = self.repository.path.eq_ignore_ascii_case(&other.path);
        let path = if is_same { "" } else { &self.repository.path };
        (self.repository.host == other.host).then(|| format!("{path}#{}", self.number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_its_forge_and_repository() {
        let read = |url| Page::parse(url).map(|page| (page.client, page.root(), page.number));
        let on_github = Some((Client::GitHub, "repos/acme/shop".to_owned(), 7));
        assert_eq!(read("https://github.com/acme/shop/pull/7"), on_github);
        assert_eq!(
            read("https://github.com/acme/shop/issues/7/#issuecomment-1"),
            on_github
        );
        assert_eq!(
            read("http://code.example:8080/acme/web/shop/-/work_items/7?x=1"),
            Some((Client::GitLab, "projects/acme%2Fweb%2Fshop".to_owned(), 7))
        );
        for url in [
            "https://github.com/../user/issues/7",
            "https://github.com/acme/issues/7",
            "acme:a/b/issues/7",
            "https://github.com/a/b/issues/new",
        ] {
            assert_eq!(read(url), None, "{url}");
        }
    }
}
