//! The client for all that Goalpost itself asks of the web.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::{
    Agent, Body, SendBody,
    http::{HeaderValue, Request, Response, header::AUTHORIZATION},
    middleware::MiddlewareNext,
    tls::{RootCerts, TlsConfig},
};

/// It trusts the system's certificates, among which a company puts its own.
pub fn web_client() -> Agent {
    // ureq is built without a provider of its own. This fails only where one is set already.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far sooner"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let settings = Agent::config_builder().tls_config(tls.build());
    settings.middleware(sign_in).build().into()
}

/// ureq would send the password of an address as it is written there, escapes and all.
fn sign_in(
    mut request: Request<SendBody>,
    next: MiddlewareNext,
) -> Result<Response<Body>, ureq::Error> {
    let authority = request
        .uri()
        .authority()
        .map(ToString::to_string)
        .unwrap_or_default();
    if let Some((user, _)) = authority.rsplit_once('@') {
        let colon = if user.contains(':') { "" } else { ":" };
        let credentials: Vec<u8> = percent_decode_str(&format!("{user}{colon}")).collect();
        let header =
            HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(credentials)));
        request
            .headers_mut()
            .insert(AUTHORIZATION, header.map_err(ureq::http::Error::from)?);
    }
    next.handle(request)
}
