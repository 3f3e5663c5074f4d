//! Waits for data, and shows it or why it is not there.

use leptos::{prelude::*, tachys::reactive_graph::OwnedView};

use super::messages::{Loading, Refusal};
use crate::api::{Common, Data, Loaded, Pending};

/// Builds its children once, when the common data and the resources in `until` have loaded.
///
/// Hydration finds a resource's data by the order in which resources are made, and the server builds
/// the children later than what follows them. So children may call `api::load`, or hold another
/// `AfterLoading`, only if nothing further down the page does.
#[component]
pub fn AfterLoading(#[prop(optional)] until: Vec<Pending>, children: Children) -> impl IntoView {
    let common = Common::get().pending();
    // Beside the boundary and not under it, so that what the children load later holds nothing up.
    let owner = Owner::new();
    let content = async move {
        for resource in until.into_iter().chain(common) {
            resource.await;
        }
        // Without it, the server would run each closure among the children several times.
        Unsuspend::new(move || {
            let view = owner.with(|| untrack(children));
            OwnedView::new_with_owner(view, owner)
        })
    };
    view! { <Suspense fallback=|| view! { <Loading /> }>{Suspend::new(content)}</Suspense> }
}

/// Draws the data whenever it differs, with a placeholder before it and an error in its place.
pub fn show_loaded<T: Data, V: IntoAny>(
    data: Loaded<T>,
    draw: impl Fn(T) -> V + Send + Sync + 'static,
) -> AnyView {
    let content = move || match data.result() {
        None => view! { <Loading /> }.into_any(),
        Some(Ok(value)) => untrack(|| draw(value)).into_any(),
        Some(Err(error)) => view! { <Refusal error /> }.into_any(),
    };
    content.into_any()
}
